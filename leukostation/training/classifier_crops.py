"""The classifier's training samples: which cell comes next, and which answers are right for it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from leukostation.classification.view import relative_size
from leukostation.imaging import Array, Picture
from leukostation.labels import KINDS, Label
from leukostation.training.augment import log_uniform, with_dirt, with_platelet
from leukostation.training.looks import Looks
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
    also: dict[Label, float] = {}
    if specimen.label is Label.ARTEFACT:
        also = {Label.PLATELET: 1}
    elif specimen.label is Label.LYMPHOCYTE and specimen.lab not in ("jhu", "practice"):
        also = {Label.REACTIVE_LYMPHOCYTE: 0.3}
    elif specimen.label is Label.REACTIVE_LYMPHOCYTE and specimen.lab == "jhu":
        # Some patients' blasts were filed as variant lymphocytes, which must not be learnt.
        also = {Label.BLAST: 0.2}
    return np.array(
        [(label is specimen.label and specimen.stage in (None, stage)) or also.get(label, 0) for label, stage in KINDS],
        np.float32,
    )


class Crops:
    def __init__(self, specimens: Sequence[Specimen], rng: Generator) -> None:
        self.rng, self.looks = rng, Looks(specimens)
        self.cells = [specimen for specimen in specimens if specimen.cells]
        sizes = Counter((cell.lab, cell.label) for cell in self.cells)
        weights = np.array(
            [LAB_WEIGHTS.get(cell.lab, 1) * max(sizes[cell.lab, cell.label], 60) ** -0.3 for cell in self.cells]
        )
        self.running_share = np.cumsum(weights / weights.sum())
        shown: dict[str, set[Label | None]] = defaultdict(lambda: {Label.ARTEFACT})
        for lab, label in sizes:
            shown[lab].add(label)
        # Added to the logits in the loss, so that a laboratory's look tells little about the class.
        self.priors = {
            lab: np.log([1 if label in labels else ABSENT_CLASS_SHARE for label, _ in KINDS], dtype=np.float32)
            for lab, labels in shown.items()
        } | dict.fromkeys(("pig", "chula"), np.zeros(len(KINDS), np.float32))

    def _false_find(self, host: Specimen) -> Specimen:
        """Red cells, dirt or a platelet on a red cell, away from every white cell."""
        rng, empty = self.rng, self.looks.empty
        if empty and (host.colours is None or rng.random() < 0.4):
            host = empty[rng.integers(len(empty))]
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
        return replace(host, label=Label.ARTEFACT, picture=picture, red_cell=red_cell, cells=((centre, diameter),))

    def sample(self) -> tuple[Picture, Array, Array, Array]:
        """A crop, its size against the red cells, the outputs that are right, and its laboratory's prior."""
        rng = self.rng
        cell = self.cells[min(int(np.searchsorted(self.running_share, rng.random())), len(self.cells) - 1)]
        possible, priors = possible_kinds(cell), self.priors[cell.lab]
        if rng.random() < FALSE_FIND_SHARE:
            cell = self._false_find(cell)
            possible, priors = np.float32([label is Label.ARTEFACT for label, _ in KINDS]), np.zeros_like(priors)
        # Red cells differ between patients, and the finder measures them only roughly.
        diameter = cell.cells[0][1] * np.exp(rng.normal(0, 0.1))
        size = relative_size(diameter, cell.red_cell if rng.random() > 0.08 else None)
        return self.looks.crop(rng, cell), np.float32([size]), possible, priors
