"""Classifiers A and B of the 2014 paper: tanh perceptrons on the 120x120 cut-out, without and with PCA."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from leukostation.classification.projection import Projection
from leukostation.imaging import Array, Picture, grey
from leukostation.progress import Progress
from leukostation.segmentation.shape import CUT_OUT_SIDE

COMPONENTS = 242
TURNS = range(0, 360, 30)
NOISE_VARIANCES = (0.0, 0.01, 0.025)
# A folder of a few cells is gone through again until the perceptron has made this many updates.
FEWEST_UPDATES = 1500


def complement(cut_out: Picture) -> Array:
    """Steps 2, 3 and 12: the grey cell, dark where it was light, on black; from 0 to 1."""
    shades = grey(cut_out)
    return np.where(shades > 0, 1 - shades / np.float32(255), 0).astype(np.float32)


def turned(picture: Array, degrees: float) -> Array:
    middle = (len(picture) - 1) / 2
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((middle, middle), degrees, 1), picture.shape[1::-1])


@dataclass(frozen=True, slots=True)
class Perceptron:
    hidden_layers: tuple[int, ...]
    uses_pca: bool

    def features(self, arrays: dict[str, Array], cut_outs: Sequence[Picture]) -> Array:
        return np.stack([complement(cut_out).ravel() for cut_out in cut_outs])

    def scores(self, arrays: dict[str, Array], features: Array) -> Array:
        signal = self._inputs(arrays, features)
        for layer in range(len(self.hidden_layers) + 1):
            signal = (np.tanh(signal) if layer else signal) @ arrays[f"weights_{layer}"] + arrays[f"biases_{layer}"]
        return signal

    def _inputs(self, arrays: dict[str, Array], pixels: Array) -> Array:
        centred = pixels - arrays["mean"]
        return np.asarray((centred @ arrays["components"].T if self.uses_pca else centred) * arrays["gain"])

    def fit(self, cut_outs: Sequence[Picture], classes: Array, labels: Array, progress: Progress) -> dict[str, Array]:
        from sklearn.neural_network import MLPClassifier

        rng, cells = np.random.default_rng(0), len(cut_outs)
        pictures = self.features({}, cut_outs).reshape(cells, CUT_OUT_SIDE, CUT_OUT_SIDE)

        def pixels(chosen: Array, turns: Array) -> Array:
            return np.stack([turned(pictures[c], TURNS[t]).ravel() for c, t in zip(chosen, turns, strict=True)])

        sample = rng.permutation(cells * len(TURNS))[:4000]
        sample_pixels = pixels(*np.divmod(sample, len(TURNS)))
        arrays = {"mean": sample_pixels.mean(axis=0), "gain": np.array(0.5, np.float32)}
        if self.uses_pca:
            arrays |= _principal_components(sample_pixels)
            reduced = np.stack(
                [self._inputs(arrays, pixels(np.arange(cells), np.full(cells, t))) for t in range(len(TURNS))]
            )

        # Each round shows every cell once, in a turn and noise that it has not had yet.
        variants = np.array(list(product(range(len(TURNS)), NOISE_VARIANCES)))
        plan = rng.permuted(np.tile(np.arange(len(variants)), (cells, 1)), axis=1)
        batch = min(128, cells)
        rounds = max(len(variants) * (6 if self.uses_pca else 1), FEWEST_UPDATES * batch // cells)
        network = MLPClassifier(self.hidden_layers, "tanh", alpha=0.02, batch_size=batch, random_state=0)
        for round_ in progress(range(rounds), "Training"):
            for chosen in np.array_split(rng.permutation(cells), max(1, cells // 1024)):
                turns, variances = variants[plan[chosen, round_ % len(variants)]].T
                turns = turns.astype(int)
                inputs = reduced[turns, chosen] if self.uses_pca else self._inputs(arrays, pixels(chosen, turns))
                # White noise is still white noise, of the same variance, after an orthonormal projection.
                spread = (np.sqrt(variances)[:, None] * arrays["gain"]).astype(np.float32)
                inputs += spread * rng.standard_normal(inputs.shape, np.float32)
                network.partial_fit(inputs, classes[chosen], classes=np.arange(len(labels)))
            # scikit-learn has no schedule for Adam, and at a fixed rate the last updates undo the fine ones.
            network._optimizer.learning_rate_init = 2e-3 * (1 - round_ / rounds) / (1 if self.uses_pca else 2)

        weights, biases = list(network.coefs_), list(network.intercepts_)
        if len(labels) == 2:  # scikit-learn gives two classes one output
            weights[-1], biases[-1] = np.c_[0 * weights[-1], weights[-1]], np.r_[0 * biases[-1], biases[-1]]
        arrays |= {f"weights_{layer}": values for layer, values in enumerate(weights)}
        arrays |= {f"biases_{layer}": values for layer, values in enumerate(biases)}
        own = arrays["components"][:3].astype(np.float32) if self.uses_pca else None
        return arrays | Projection.fitted(sample_pixels, labels[classes[sample // len(TURNS)]], own).arrays()


def _principal_components(pixels: Array) -> dict[str, Array]:
    """Fitted on training cells only, and no more of them than their rank."""
    from sklearn.decomposition import PCA

    pca = PCA(min(COMPONENTS, len(pixels) - 1), svd_solver="randomized", iterated_power=2, random_state=0).fit(pixels)
    # Half-way to whitening: the first components would saturate the tanh units, and the last are mostly noise.
    gain = (0.4 / (pca.explained_variance_ + 0.05) ** 0.25).astype(np.float32)
    return {"components": pca.components_.astype(np.float16), "explained": pca.explained_variance_ratio_, "gain": gain}
