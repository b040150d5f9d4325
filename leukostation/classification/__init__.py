"""Giving each found cell its label."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from leukostation.classification.projection import Projection
from leukostation.errors import StationError
from leukostation.imaging import Picture
from leukostation.labels import Label, Stage
from leukostation.methods import CLASSIFIERS, PUBLISHED
from leukostation.segmentation.shape import Shape


@dataclass(frozen=True, slots=True)
class Verdict:
    label: Label
    stage: Stage | None
    confidence: float
    needs_review: bool
    runners_up: tuple[tuple[Label, float], ...]
    # Where the cell lies on the classifier's first three principal components.
    point: tuple[float, float, float]


class Classifier(Protocol):
    name: str
    version: str
    projection: Projection

    def classify(self, picture: Picture, shapes: Sequence[Shape], red_cell: float | None) -> list[Verdict]: ...


def load_classifier(name: str | None = None, model: Path | bytes | None = None) -> Classifier:
    """A shipped classifier, or the one in a file written by `train` or `adapt`."""
    from leukostation.classification.model_file import read_model

    stored = read_model(model) if model else None
    if stored and name not in (None, stored.classifier):
        raise StationError(f"{stored.source} holds a model for the {stored.classifier} classifier, not for {name}")
    name = stored.classifier if stored else name or "network"
    if name == "network":
        from leukostation.classification.adapted import AdaptedClassifier
        from leukostation.classification.network import NetworkClassifier

        return AdaptedClassifier(stored) if stored else NetworkClassifier()
    if name in PUBLISHED:
        from leukostation.classification.published import PublishedClassifier
        from leukostation.networks import resource

        return PublishedClassifier(stored or read_model(resource(f"{name}.npz")))
    raise StationError(f"there is no classifier called {name!r}; choose from {', '.join(CLASSIFIERS)}")
