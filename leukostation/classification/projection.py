"""PCA with k=3, fitted once on the training cells so that points never move."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from leukostation.imaging import Array

BACKDROP_POINTS = 1200


@dataclass(frozen=True, slots=True, eq=False)
class Projection:
    mean: Array
    axes: Array  # features x 3, scaled so that the training cells fit in a ball of radius 1
    backdrop: Array  # some training cells, as points
    backdrop_labels: Array

    def points(self, features: Array) -> list[tuple[float, float, float]]:
        return [tuple(point) for point in ((features - self.mean) @ self.axes).astype(float).round(4).tolist()]

    @classmethod
    def fitted(cls, features: Array, labels: Array, components: Array | None = None) -> Projection:
        """`components` are a classifier's own, where it has them."""
        if components is None:
            from sklearn.decomposition import PCA

            components = PCA(3, random_state=0).fit(features).components_
        mean = features.mean(axis=0)
        points = (features - mean) @ components.T
        radius = np.quantile(np.linalg.norm(points, axis=1), 0.99)
        shown = np.random.default_rng(0).permutation(len(points))[:BACKDROP_POINTS]
        return cls(
            mean, (components.T / radius).astype(np.float32), (points[shown] / radius).astype(np.float32), labels[shown]
        )

    def arrays(self) -> dict[str, Array]:
        return {f"plot_{name}": getattr(self, name) for name in self.__slots__}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Projection:
        return cls(*(arrays[f"plot_{name}"] for name in cls.__slots__))
