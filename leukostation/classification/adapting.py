"""Fitting the network to one laboratory's cells, and checking the result on cells that were held back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from leukostation.classification.adapted import corrected_verdicts
from leukostation.classification.correction import FEWEST_CELLS, Correction
from leukostation.classification.model_file import Model
from leukostation.classification.network import NetworkClassifier
from leukostation.errors import StationError
from leukostation.imaging import Array, Picture, encoded
from leukostation.labels import LABELS, Label
from leukostation.progress import Progress, quietly

FEWEST_EXAMPLES = 10
FOLDS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    view: Picture
    size: float
    label: Label
    # Cells of one case are held back together; "" where the case is not known.
    case: str = ""


@dataclass(frozen=True, slots=True)
class Adaptation:
    model: Model
    # For each label: its cells, and how many were right before and after.
    scores: dict[Label, tuple[int, int, int]]
    by_case: bool

    def __str__(self) -> str:
        cells, before, after = np.sum(list(self.scores.values()), axis=0)
        held = "its whole case" if self.by_case else "it"
        lines = [f"Each of {cells} cells was checked with {held} held back."]
        lines.append(f"Right before: {before / cells:.1%}. Right after: {after / cells:.1%}.")
        lines += [f"  {label.caption}: {was} → {is_} of {total}" for label, (total, was, is_) in self.scores.items()]
        if few := [label.caption.lower() for label, (total, _, _) in self.scores.items() if total < FEWEST_CELLS]:
            lines.append(f"Too few to learn from: {', '.join(few)}.")
        return "\n".join(lines if after > before else [*lines, "The adapted model is no better on these cells."])


def adapt(examples: Sequence[Example], progress: Progress = quietly) -> Adaptation:
    if len(examples) < FEWEST_EXAMPLES:
        raise StationError(f"Adapting needs at least {FEWEST_EXAMPLES} labelled cells, and has {len(examples)}.")
    if len({example.label for example in examples}) < 2:
        raise StationError(f"Adapting needs cells of at least two labels, and has only {examples[0].label}.")
    network = NetworkClassifier()
    outputs = [
        network.outputs([example.view for example in batch], np.array([example.size for example in batch]))
        for batch in progress(list(batched(examples, 16, strict=False)), "Looking at the cells")
    ]
    logits, features = (np.concatenate(parts) for parts in zip(*outputs, strict=True))
    labels = np.array([example.label.value for example in examples])
    folds, by_case = _folds(examples)
    truth = np.array([example.label.counted_as for example in examples])
    before = truth == [verdict.label.counted_as for verdict in network.verdicts(logits, features)]
    after = before.copy()
    for fold in progress(np.unique(folds).tolist(), "Checking on held-back cells"):
        held = folds == fold
        trial = Correction.fitted(logits[~held], features[~held], labels[~held], network.reference)
        verdicts = corrected_verdicts(network, trial, logits[held], features[held])
        after[held] = truth[held] == [verdict.label.counted_as for verdict in verdicts]
    scores = {
        label: (int(own.sum()), int(before[own].sum()), int(after[own].sum()))
        for label in LABELS
        if (own := truth == label).any()
    }
    jpegs = [encoded(example.view, 95, full_colour=True) for example in examples]
    arrays = Correction.fitted(logits, features, labels, network.reference).arrays() | {
        "fitted_on": network.reference["version"],
        "jpegs": np.frombuffer(b"".join(jpegs), np.uint8),
        "jpeg_ends": np.cumsum([len(jpeg) for jpeg in jpegs]),
        "sizes": np.array([example.size for example in examples], np.float32),
        "labels": labels,
    }
    return Adaptation(Model("network", arrays), scores, by_case)


def _folds(examples: Sequence[Example]) -> tuple[Array, bool]:
    """By case where there are several; otherwise each label's cells are dealt round in turn."""
    cases, case_of = np.unique([example.case for example in examples], return_inverse=True)
    if len(cases) > 1:
        return case_of % FOLDS, True
    return np.argsort(np.argsort([example.label.value for example in examples], kind="stable")) % FOLDS, False
