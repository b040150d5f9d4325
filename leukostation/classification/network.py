"""The default classifier: the shipped network, and when to doubt it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from leukostation.classification import Verdict
from leukostation.classification.model_file import read_model
from leukostation.classification.projection import Projection
from leukostation.classification.view import network_view
from leukostation.imaging import Array, Picture
from leukostation.labels import FIVE_TYPES, KINDS, LABELS, Label
from leukostation.networks import as_input, resource, session
from leukostation.segmentation.shape import Shape

# Chosen on `val`; docs/model-card.md has what they let through.
TRUSTED = 0.7
REAL_CHANCE_OF_BLAST = 0.02
SURE_WITHOUT_TURNING = 0.8
# Nearly all cells that users see are normal, and the training cells were not.
_PRIORS = np.array([0 if label.counted_as in FIVE_TYPES else -0.5 for label, _ in KINDS], np.float32)

# From the network's outputs to labels, and from labels to the lines of a differential.
TO_LABELS = np.array([[kind is label for label in LABELS] for kind, _ in KINDS], np.float32)
_SAME_LINE = np.array([[a.counted_as is b.counted_as for a in LABELS] for b in LABELS], np.float32)
BLAST = LABELS.index(Label.BLAST)


def softmax(logits: Array) -> Array:
    """scipy's would take longer to import than a field takes to analyse."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def embed(views: Sequence[Picture], sizes: Array) -> tuple[Array, Array]:
    """The network's logits and features for each view.

    Never in batches: the 8-bit layers take their scale from the whole batch, so a cell's neighbours would sway it.
    """
    network = session(resource("classifier.onnx"))

    def run(view: Picture, size: float) -> list[Array]:
        return network.run(None, {"pictures": as_input([view]), "sizes": np.float32([[size]])})

    # One small picture does not keep two cores busy.
    with ThreadPoolExecutor(2) as threads:
        outputs = list(threads.map(run, views, sizes))
    logits, features = (np.concatenate(parts) for parts in zip(*outputs, strict=True))
    return logits, features


def turned_views(view: Picture) -> list[Picture]:
    return [view[::-1, ::-1], view.swapaxes(0, 1), view[::-1, ::-1].swapaxes(0, 1)]


def unit(features: Array) -> Array:
    return np.asarray(features / np.linalg.norm(features, axis=-1, keepdims=True))


class NetworkClassifier:
    name = "network"

    def __init__(self) -> None:
        self.reference = read_model(resource("classifier-reference.npz")).arrays
        self.version, self.projection = str(self.reference["version"]), Projection.from_arrays(self.reference)
        self.familiar = self.reference["prototypes"].astype(np.float32)
        session(resource("classifier.onnx"))

    def classify(self, picture: Picture, shapes: Sequence[Shape], red_cell: float | None) -> list[Verdict]:
        if not shapes:
            return []
        views, sizes = zip(*(network_view(picture, shape, red_cell) for shape in shapes), strict=True)
        return self.verdicts(*self.outputs(views, np.array(sizes)))

    def outputs(self, views: Sequence[Picture], sizes: Array) -> tuple[Array, Array]:
        """Logits and features; for a doubtful cell, the mean over four turns and mirrors."""
        logits, features = embed(views, sizes)
        doubtful = np.flatnonzero((softmax(logits) @ TO_LABELS @ _SAME_LINE).max(axis=1) < SURE_WITHOUT_TURNING)
        if len(doubtful):
            more = embed(
                [turned for i in doubtful.tolist() for turned in turned_views(views[i])], sizes[doubtful].repeat(3)
            )
            for first, others in zip((logits, features), more, strict=True):
                first[doubtful] = (first[doubtful] + others.reshape(len(doubtful), 3, -1).sum(axis=1)) / 4
        return logits + _PRIORS, features

    def verdicts(self, logits: Array, features: Array) -> list[Verdict]:
        unfamiliar = (unit(features) @ self.familiar.T).max(axis=1) < self.reference["least_likeness"]
        rows = zip(softmax(logits), unfamiliar.tolist(), self.projection.points(features), strict=True)
        return [_verdict(*row) for row in rows]


def _verdict(kinds: Array, unfamiliar: bool, point: tuple[float, float, float]) -> Verdict:
    chances = kinds @ TO_LABELS
    # Doubt between a lymphocyte and a reactive one changes no count, so the two are weighed together.
    lines = chances @ _SAME_LINE
    best = int(np.argmax(chances * (lines >= lines.max() - 1e-6)))
    stage = KINDS[int(np.argmax(kinds * TO_LABELS[:, best]))][1]
    others = tuple((LABELS[i], round(float(chances[i]), 4)) for i in np.argsort(-chances)[:4] if i != best)[:3]
    doubt = lines[best] < TRUSTED or unfamiliar or (best != BLAST and chances[BLAST] > REAL_CHANCE_OF_BLAST)
    return Verdict(LABELS[best], stage, round(float(chances[best]), 4), bool(doubt), others, point)
