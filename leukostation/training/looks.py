"""How a training crop looks: as it is, or as another laboratory might have stained and photographed it."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from leukostation.classification.view import CONTEXT, SIDE, standardised
from leukostation.imaging import Array, Picture, Point, resized, scaled
from leukostation.labels import WHITE_CELLS, Label
from leukostation.training.augment import (
    View,
    bent,
    beyond_frame,
    cheaply_filmed,
    log_uniform,
    photographed,
    restained,
    retoned,
    stain_transfer,
)
from leukostation.training.specimens import Specimen
from leukostation.training.tones import FAMILIES, blended, tones_of, with_tones

# A laboratory lends the tones of a family only if it has this many of its cells.
FEWEST_LENDERS = 5


class Look(Enum):
    PLAIN = auto()
    MILD = auto()
    BORROWED = auto()
    WILD = auto()


LOOK_SHARES = {Look.PLAIN: 0.3, Look.MILD: 0.15, Look.BORROWED: 0.3, Look.WILD: 0.25}


def _any[T](rng: Generator, things: Sequence[T]) -> T:
    return things[int(rng.integers(len(things)))]


def _tones(cell: Specimen) -> Array | None:
    return tones_of(cell.picture, cell.numbers == 1, *cell.cells[0]) if cell.colours is not None else None


class Looks:
    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self.empty = [specimen for specimen in specimens if not specimen.cells]
        by_lab = defaultdict(list)
        for cell in specimens:
            if cell.label in WHITE_CELLS and cell.lab != "practice" and cell.colours is not None:
                by_lab[cell.lab].append(cell)
        self.stains: list[list[Any]] = [[cell.colours for cell in cells] for cells in by_lab.values()]
        self.lenders: dict[Label | None, list[list[Specimen]]] = {}
        for family in FAMILIES:
            labs = [[cell for cell in cells if cell.label in family] for cells in by_lab.values()]
            for label in family:
                self.lenders[label] = [cells for cells in labs if len(cells) >= FEWEST_LENDERS]

    def crop(self, rng: Generator, cell: Specimen) -> Picture:
        """The labelled cell, turned and a little off centre."""
        look = list(LOOK_SHARES)[rng.choice(len(LOOK_SHARES), p=list(LOOK_SHARES.values()))]
        view = _view(rng, *cell.cells[0])
        crop, transfer = view.of_picture(cell.picture), None
        if look is Look.PLAIN:
            return standardised(restained(rng, crop, None, 0.25))
        if look is Look.BORROWED and rng.random() < 0.85 and (tones := self._own_and_borrowed_tones(rng, cell)):
            crop = with_tones(crop, view.of_numbers(cell.numbers) == 1, *tones)
        elif cell.colours is not None and rng.random() < 0.6:
            transfer = stain_transfer(cell.colours, _any(rng, _any(rng, self.stains)))
        is_outlined = cell.colours is not None and cell.label is not Label.ARTEFACT
        if look is Look.WILD and is_outlined and self.empty and rng.random() < 0.25:
            crop = self._among_other_red_cells(rng, crop, view.of_numbers(cell.numbers) == 1)
        crop = (_wild if look is Look.WILD else _mild)(rng, crop, transfer)
        if rng.random() < 0.06:
            crop[beyond_frame(rng, SIDE, 0.17 * SIDE)] = 0
        return standardised(crop)

    def _own_and_borrowed_tones(self, rng: Generator, cell: Specimen) -> tuple[Array, Array] | None:
        if not self.lenders.get(cell.label):
            return None
        own, other = _tones(cell), _tones(_any(rng, _any(rng, self.lenders[cell.label])))
        return None if own is None or other is None else (own, own + (other - own) * rng.uniform(0.6, 1.1))

    def _among_other_red_cells(self, rng: Generator, crop: Picture, cell: Array) -> Picture:
        """A leukaemia patient's red cells would otherwise give the blast away."""
        field = _any(rng, self.empty)
        spot = tuple(rng.uniform(0.3, 0.7, 2) * field.picture.shape[1::-1])
        view = _view(rng, spot, (field.red_cell or 36) * log_uniform(rng, 1.4, 2.4))
        return blended(crop, view.of_picture(field.picture), cv2.dilate(cell.astype(np.uint8), np.ones((5, 5))))


def _view(rng: Generator, centre: Point, diameter: float) -> View:
    middle = tuple(centre + rng.normal(0, 0.03 * diameter, 2))
    return View(rng, middle, SIDE / (CONTEXT * diameter * log_uniform(rng, 0.88, 1.14)), SIDE)


def _coarse(rng: Generator, crop: Picture, chance: float) -> Picture:
    return resized(scaled(crop, rng.uniform(0.24, 0.45)), SIDE, SIDE) if rng.random() < chance else crop


def _mild(rng: Generator, crop: Picture, transfer: Array | None) -> Picture:
    crop = _coarse(rng, retoned(rng, crop) if rng.random() < 0.25 else crop, 0.04)
    return photographed(rng, restained(rng, crop, transfer, rng.uniform(0.2, 0.7)), blur=rng.choice([1.5, 2.2]))


def _wild(rng: Generator, crop: Picture, transfer: Array | None) -> Picture:
    crop = _coarse(rng, retoned(rng, crop) if rng.random() < 0.6 else crop, 0.07)
    crop = restained(rng, bent(rng, crop) if rng.random() < 0.4 else crop, transfer, rng.uniform(0.3, 1.1))
    return photographed(rng, cheaply_filmed(rng, crop), blur=rng.choice([1.6, 2.0, 3.0]))
