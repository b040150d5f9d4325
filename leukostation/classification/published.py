"""The five published classifiers behind the Classifier protocol, and fitting one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from leukostation.classification import Verdict
from leukostation.classification.model_file import Model, reading
from leukostation.classification.nearest import WINDOWS, NearestNeighbour
from leukostation.classification.network import softmax
from leukostation.classification.perceptron import Perceptron
from leukostation.classification.projection import Projection
from leukostation.errors import StationError
from leukostation.imaging import Picture, crop_square, lamp_colour
from leukostation.labels import Label
from leukostation.progress import Progress, quietly
from leukostation.segmentation.shape import CUT_OUT_SIDE, Shape, cut_out

METHODS: dict[str, Perceptron | NearestNeighbour] = {
    "mlp": Perceptron((45, 50, 60, 60), uses_pca=False),
    "pca-mlp": Perceptron((35, 40, 40), uses_pca=True),
    "hsv-blocks": NearestNeighbour("hsv"),
    "hsv-crop": NearestNeighbour("hsv", crops=True),
    "rgb-texture": NearestNeighbour("rgb"),
}
FEWEST_PICTURES = 3
TRUSTED = 0.8


def published_view(picture: Picture, shape: Shape) -> Picture:
    """The cut-out under a neutral lamp, scaled so that the cell fills it at any magnification."""
    lamp = lamp_colour(crop_square(picture, shape.centre, 2 * shape.mean_axis, 64))
    return cv2.transform(cut_out(picture, shape.outline, shape.centre, 1.15 * shape.major_axis), np.diag(240 / lamp))


class PublishedClassifier:
    def __init__(self, model: Model) -> None:
        self.name, self.version = model.classifier, model.digest
        with reading(model.source):
            self._method = METHODS[model.classifier]
            self.arrays = {k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in model.arrays.items()}
            self.labels = [Label(name) for name in self.arrays["labels"]]
            self.projection = Projection.from_arrays(self.arrays)
            self.classify_views([np.full((CUT_OUT_SIDE, CUT_OUT_SIDE, 3), 128, np.uint8)])

    def classify(self, picture: Picture, shapes: Sequence[Shape], red_cell: float | None) -> list[Verdict]:
        return self.classify_views([published_view(picture, shape) for shape in shapes]) if shapes else []

    def classify_views(self, views: Sequence[Picture]) -> list[Verdict]:
        features = self._method.features(self.arrays, views)
        verdicts = []
        all_chances = softmax(self._method.scores(self.arrays, features))
        for chances, point in zip(all_chances, self.projection.points(features), strict=True):
            (label, confidence), *others = sorted(
                zip(self.labels, chances.tolist(), strict=True), key=lambda pair: -pair[1]
            )
            verdicts.append(Verdict(label, None, confidence, confidence < TRUSTED, tuple(others[:3]), point))
        return verdicts


def check_counts(counts: Mapping[Label, int]) -> None:
    for label, count in counts.items():
        if count < FEWEST_PICTURES:
            raise StationError(
                f"{label} has too few usable pictures: {count}, where each label needs {FEWEST_PICTURES}"
            )
    if len(counts) < 2:
        raise StationError("training needs pictures of at least two labels")


def fit_published(
    name: str,
    views: Sequence[Picture],
    labels: Sequence[Label],
    *,
    window: int = WINDOWS[0],
    progress: Progress = quietly,
) -> Model:
    method = METHODS[name]
    if isinstance(method, NearestNeighbour):
        method = replace(method, window=window)
    names, classes = np.unique([label.value for label in labels], return_inverse=True)
    return Model(name, method.fit(views, classes, names, progress) | {"labels": names})
