"""The classifier's training crops: every class in every laboratory's colours and optics."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from leukostation.classification.view import CONTEXT, SIDE, relative_size, standardised
from leukostation.imaging import Array, Picture, Point, resized, scaled
from leukostation.labels import KINDS, Label
from leukostation.training.augment import (
    View,
    beyond_frame,
    log_uniform,
    photographed,
    restained,
    retoned,
    stain_transfer,
    with_dirt,
    with_platelet,
)
from leukostation.training.specimens import Specimen

FALSE_FIND_SHARE = 0.045
# Small laboratories are shown more often than their size: they are most like a user's camera.
LAB_WEIGHTS = {"bccd": 1.5, "krd": 1.5, "chula": 2, "pig": 0.6, "practice": 0.35}
# A laboratory that labelled no blasts still teaches, this much, that its cells are not blasts.
ABSENT_CLASS_SHARE = 0.1


def possible_kinds(specimen: Specimen) -> Array:
    """Which outputs are right. A source that gave no stage, or did not sort its lymphocytes, allows several."""
    if specimen.label is None:
        return np.array([label.is_white_cell for label, _ in KINDS], np.float32)
    if specimen.label is Label.ARTEFACT:
        return np.array([label in (Label.ARTEFACT, Label.PLATELET) for label, _ in KINDS], np.float32)
    unsorted = specimen.label is Label.LYMPHOCYTE and specimen.lab not in ("jhu", "practice")
    return np.array(
        [
            (label is specimen.label and specimen.stage in (None, stage))
            + 0.3 * (unsorted and label is Label.REACTIVE_LYMPHOCYTE)
            for label, stage in KINDS
        ],
        np.float32,
    )


class Crops:
    def __init__(self, specimens: Sequence[Specimen], rng: Generator) -> None:
        self.rng = rng
        # Of crops that keep their own laboratory's look.
        self.plain_share = 0.0
        self.cells = [specimen for specimen in specimens if specimen.cells]
        self.empty = [specimen for specimen in specimens if not specimen.cells]
        sizes = Counter((cell.lab, cell.label) for cell in self.cells)
        weights = np.array(
            [LAB_WEIGHTS.get(cell.lab, 1) * max(sizes[cell.lab, cell.label], 60) ** -0.3 for cell in self.cells]
        )
        self.running_share = np.cumsum(weights / weights.sum())
        self.palettes: dict[str, list[Array]] = defaultdict(list)
        shares: dict[str, Counter[Label | None]] = defaultdict(Counter)
        for cell, weight in zip(self.cells, weights, strict=True):
            shares[cell.lab][cell.label] += weight
            if cell.label and cell.label.is_white_cell and cell.lab != "practice" and cell.colours is not None:
                self.palettes[cell.lab].append(cell.colours)
        # Added to the logits in the loss, so that a laboratory's look tells little about the class.
        self.priors = {
            lab: np.log(
                [1.0 if label in share or label is Label.ARTEFACT else ABSENT_CLASS_SHARE for label, _ in KINDS]
            )
            for lab, share in shares.items()
        } | dict.fromkeys(("pig", "chula"), np.zeros(len(KINDS)))

    def _crop(self, picture: Picture, colours: Array | None, centre: Point, diameter: float) -> Picture:
        rng = self.rng
        middle = centre + rng.normal(0, 0.03 * diameter, 2)
        crop = View(rng, tuple(middle), SIDE / (CONTEXT * diameter * log_uniform(rng, 0.88, 1.14)), SIDE).of_picture(
            picture
        )
        if rng.random() < self.plain_share:
            return standardised(restained(rng, crop, None, 0.25))
        transfer = None
        if colours is not None and rng.random() < 0.6:
            palette = list(self.palettes.values())[rng.integers(len(self.palettes))]
            transfer = stain_transfer(colours, palette[rng.integers(len(palette))])
        if rng.random() < 0.6:
            crop = retoned(rng, crop)
        if rng.random() < 0.07:
            crop = resized(scaled(crop, rng.uniform(0.24, 0.45)), SIDE, SIDE)
        crop = photographed(
            rng, restained(rng, crop, transfer, rng.uniform(0.3, 1.1)), blur=rng.choice([1.6, 2.0, 3.0])
        )
        if rng.random() < 0.08:
            crop[beyond_frame(rng, SIDE, 0.17 * SIDE)] = 0
        return standardised(crop)

    def _false_find(self, host: Specimen) -> tuple[Picture, float]:
        """Red cells, dirt or a platelet on a red cell, away from every white cell."""
        rng = self.rng
        if self.empty and (host.colours is None or rng.random() < 0.4):
            host = self.empty[rng.integers(len(self.empty))]
        picture, red_cell = host.picture, host.red_cell or 65
        diameter = red_cell * log_uniform(rng, 0.6, 1.8)
        spots = rng.uniform(0.1, 0.9, (6, 2)) * picture.shape[1::-1]
        clearance = [min((np.hypot(*(spot - c)) - d / 2 for c, d in host.cells), default=0) for spot in spots]
        centre = tuple(spots[np.argmax(clearance)])
        if (chance := rng.random()) < 0.3 and max(clearance) > red_cell * bool(host.cells) - 1:
            patch = cv2.getRectSubPix(picture, (round(3 * red_cell),) * 2, centre)
            reach = round(red_cell)
            middle = cv2.GaussianBlur(patch[..., 1], (0, 0), red_cell / 3)[reach:-reach, reach:-reach]
            centre, diameter = tuple(np.add(cv2.minMaxLoc(middle)[2], reach)), red_cell * rng.uniform(0.8, 1.1)
            picture = with_platelet(rng, patch, centre, red_cell)
        elif chance < 0.75:
            patch = cv2.getRectSubPix(picture, (round(2.4 * diameter),) * 2, centre)
            centre = (1.2 * diameter, 1.2 * diameter)
            picture = with_dirt(rng, patch, centre, diameter)
        return self._crop(picture, host.colours, centre, diameter), relative_size(diameter, red_cell)

    def sample(self) -> tuple[Picture, float, Array, Array]:
        """A crop, its size against the red cells, the outputs that are right, and its laboratory's prior."""
        rng = self.rng
        cell = self.cells[min(int(np.searchsorted(self.running_share, rng.random())), len(self.cells) - 1)]
        if rng.random() < FALSE_FIND_SHARE:
            crop, size = self._false_find(cell)
            return crop, size, np.float32([label is Label.ARTEFACT for label, _ in KINDS]), np.zeros(len(KINDS))
        centre, diameter = cell.cells[0]
        # Red cells differ between patients, and the finder measures them only roughly.
        size = relative_size(diameter * np.exp(rng.normal(0, 0.1)), cell.red_cell if rng.random() > 0.08 else None)
        return (
            self._crop(cell.picture, cell.colours, centre, diameter),
            size,
            possible_kinds(cell),
            self.priors[cell.lab],
        )
