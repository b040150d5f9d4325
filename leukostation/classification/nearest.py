"""The three methods of the 2012 paper: the Euclidean nearest neighbour among class prototypes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from leukostation.classification.colour_texture import BLOCK, block_means, texture
from leukostation.classification.perceptron import complement, turned
from leukostation.classification.projection import Projection
from leukostation.imaging import Array, Picture, resized
from leukostation.progress import Progress

WINDOWS = (57, 47)
PROTOTYPES = 80
# Each prototype is the mean of about this many cells or more, so none is anyone's picture.
CELLS_A_PROTOTYPE = 8


def upright_cell(cut_out: Picture) -> Picture:
    """The cell's own rectangle, long axis across, with its darker end to the left and at the top."""
    moments = cv2.moments((cut_out.max(axis=2) > 0).astype(np.uint8))
    level = turned(cut_out, np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2))
    x, y, width, height = cv2.boundingRect(level.max(axis=2))
    cell = level[y : y + height, x : x + width] if width else level
    dark = complement(cell) ** 3
    down, across = (np.linspace(-1, 1, side) for side in dark.shape)
    return np.ascontiguousarray(cell[:: -1 if dark.sum(1) @ down > 0 else 1, :: -1 if dark.sum(0) @ across > 0 else 1])


@dataclass(frozen=True, slots=True)
class NearestNeighbour:
    """A feature row is the colour blocks (none for RGB), the texture, and the number of block rows."""

    colour_space: str
    crops: bool = False
    window: int = WINDOWS[0]

    def features(self, arrays: dict[str, Array], cut_outs: Sequence[Picture]) -> Array:
        return np.stack([self._describe(upright_cell(cut_out), int(arrays["window"])) for cut_out in cut_outs])

    def _describe(self, cell: Picture, side: int) -> Array:
        # For cropping the window keeps the cell's proportions, so that two windows differ in height.
        height = int(np.clip(round(side * cell.shape[0] / cell.shape[1]), 2 * BLOCK, side)) if self.crops else side
        window = resized(cell, side, height)
        if self.colour_space == "rgb":
            return np.concatenate([*(texture(window[..., channel]) for channel in range(3)), [0]], dtype=np.float32)
        blocks = block_means(window)
        spare = side // BLOCK - len(blocks)
        padded = np.pad(blocks, ((spare // 2, spare - spare // 2), (0, 0), (0, 0)))
        return np.concatenate([padded.ravel(), texture(window.max(axis=2)), [len(blocks)]], dtype=np.float32)

    def scores(self, arrays: dict[str, Array], features: Array) -> Array:
        distances = np.stack([self._squared_distances(arrays, row) for row in features])
        nearest = np.stack([distances[:, arrays["classes"] == c].min(axis=1) for c in range(len(arrays["labels"]))], 1)
        return np.asarray(-6 * np.log(nearest + 1e-9))

    def _squared_distances(self, arrays: dict[str, Array], row: Array) -> Array:
        """Equation 12. Window cropping compares only the rows that the smaller picture has."""
        prototypes = arrays["prototypes"]
        squares = ((prototypes[:, :-1] - row[:-1]) * arrays["scales"]) ** 2
        if not self.crops:
            return np.asarray(squares.sum(axis=1))
        side = int(arrays["window"]) // BLOCK
        by_row = squares[:, : 3 * side**2].reshape(len(prototypes), side, -1).sum(axis=2)
        shared = np.minimum(prototypes[:, -1].round(), row[-1])[:, None]
        from_top = np.arange(side) - (side - shared) // 2
        kept = (from_top >= 0) & (from_top < shared)
        return np.asarray(by_row.mean(axis=1, where=kept) * side + squares[:, 3 * side**2 :].sum(axis=1))

    def fit(self, cut_outs: Sequence[Picture], classes: Array, labels: Array, progress: Progress) -> dict[str, Array]:
        from sklearn.cluster import KMeans

        arrays = {"window": np.array(self.window)}
        features = np.concatenate(
            [self.features(arrays, [cut_outs[cell]]) for cell in progress(range(len(cut_outs)), "Measuring")]
        )
        scales = self._scales(features[:, :-1])
        prototypes, owners = [], []
        for class_ in range(len(labels)):
            own = features[classes == class_]
            clusters = int(np.clip(len(own) // CELLS_A_PROTOTYPE, 1, PROTOTYPES))
            members = KMeans(clusters, n_init=1, random_state=0).fit_predict(own[:, :-1] * scales)
            sizes = np.bincount(members)
            for cluster in np.flatnonzero(sizes >= min(3, int(sizes.max()))):
                prototypes.append(own[members == cluster].mean(axis=0))
                owners.append(class_)
        plot = Projection.fitted(features * np.r_[scales, 0], labels[classes])
        return (
            arrays
            | plot.arrays()
            | {
                "prototypes": np.stack(prototypes),
                "classes": np.array(owners),
                "scales": scales,
                "plot_mean": features.mean(axis=0),
                "plot_axes": plot.axes * np.r_[scales, 0][:, None],
            }
        )

    def _scales(self, features: Array) -> Array:
        """Hue, saturation and texture each get the same total variance."""
        variances = features.var(axis=0) + 1e-9
        scales = 1 / np.sqrt(5 * variances)
        if self.colour_space == "hsv":
            colour, spread = scales[:-5].reshape(-1, 3), variances[:-5].reshape(-1, 3)
            colour[:, :2], colour[:, 2] = spread[:, :2].sum() ** -0.5, spread[:, 2].sum() ** -0.5
        return np.asarray(scales, np.float32)
