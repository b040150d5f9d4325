"""Masks for pictures that came without: model-labelled by the first finder, or drawn by the program."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from leukostation.evaluation.smears import RED_CELL_PX, Smear
from leukostation.imaging import Array, Picture, resized, white_balanced
from leukostation.labels import Label, Stage
from leukostation.networks import as_input, session
from leukostation.segmentation.instances import CELL, DEPTH, separate_cells
from leukostation.segmentation.network import NetworkSegmenter
from leukostation.sources import drawn_cells, practice
from leukostation.training.specimens import Specimen, read_rgb, specimen_of


def _central(numbers: Array, reach: float) -> int:
    middle = cv2.circle(
        np.zeros(numbers.shape, np.uint8), (numbers.shape[1] // 2, len(numbers) // 2), round(reach), 1, -1
    )
    shares = np.bincount(numbers[middle > 0], minlength=2)[1:]
    return int(shares.argmax()) + 1 if shares.any() else 0


def _stained_blobs(balanced: Picture) -> Array:
    """What is bluer than a red cell: enough for the platelets and small dense cells that the first finder misses."""
    soft = cv2.GaussianBlur(balanced, (0, 0), 1.5).astype(np.float32) + 8
    blueness = np.log(soft[..., 2] / soft[..., 1])
    stained = (blueness > np.median(blueness) + 0.35 * (blueness.max() - np.median(blueness))).astype(np.uint8)
    return cv2.connectedComponents(cv2.morphologyEx(stained, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)))[1]


def model_labelled(cell: Smear, finder: Path) -> Specimen | None:
    """The finder's outlines, averaged over a half turn and two scales; None where it saw no cell."""
    picture, red_cell = white_balanced(read_rgb(cell.path)), RED_CELL_PX[cell.lab]
    size = picture.shape[1::-1]
    maps = np.zeros((*picture.shape[:2], 2), np.float32)
    for side, turns in ((96, 0), (128, 2)):
        output = session(finder).run(None, {"pictures": as_input([np.rot90(resized(picture, side, side), turns)])})[0][
            0
        ]
        maps += (
            cv2.resize(np.rot90(np.dstack([output[CELL], output[DEPTH]]), -turns), size, interpolation=cv2.INTER_CUBIC)
            / 2
        )
    found = separate_cells(maps[..., 0], maps[..., 1])
    red_area = np.pi * red_cell**2 / 4
    labelled = found == (_central(found, 0.4 * red_cell) or -1)
    if cell.label is Label.PLATELET or labelled.sum() < 0.4 * red_area:
        stained = _stained_blobs(picture)
        labelled = stained == (_central(stained, 0.4 * red_cell) or -1)
    if not red_area * (0.1 if cell.label is Label.PLATELET else 0.25) < labelled.sum() < 14 * red_area:
        return None
    stained = _stained_blobs(picture) > 0
    numbers = labelled.astype(np.uint8)
    for number in range(1, found.max() + 1):
        other = found == number
        cut_by_frame = other[[0, -1]].any() or other[:, [0, -1]].any()
        large = other.sum() > red_area * (0.2 if cut_by_frame else 0.7)
        # The first finder takes some dark red cells for white ones; they have no nucleus.
        if large and labelled[other].mean() < 0.1 and stained[other].mean() > 0.1:
            numbers[other & ~labelled] = numbers.max() + 1
    return specimen_of(cell, picture, numbers, red_cell)


def with_red_cell(specimen: Specimen) -> Specimen:
    """For a laboratory of many magnifications, the shipped finder's measure of its red cells."""
    if specimen.red_cell:
        return specimen
    return replace(specimen, red_cell=NetworkSegmenter().overview(specimen.picture).red_cell)


def for_the_classifier(specimens: Sequence[Specimen]) -> list[Specimen]:
    """Adds the shipped finder's own false finds, as artefacts, and each untyped white cell by itself."""
    finder, more = NetworkSegmenter(), []
    # Only in these fields is everything outside the masks known to be no white cell.
    for field in (specimen for specimen in specimens if specimen.lab in ("pig", "chula", "bccd")):
        for shape in finder.segment(field.picture).shapes:
            is_clear = all(
                math.dist(shape.centre, centre) > (size + shape.major_axis) / 2 for centre, size in field.cells
            )
            if is_clear and not shape.frame_contact:
                more.append(replace(field, label=Label.ARTEFACT, cells=((shape.centre, shape.diameter),)))
        more += [replace(field, cells=(cell,)) for cell in field.cells[1:] if field.lab == "pig"]
    return [*map(with_red_cell, specimens), *more]


def practice_specimens(each: int = 30) -> list[Specimen]:
    """Drawn cells, from far beyond where anyone will pan the practice slide."""
    specimens: list[Specimen] = []
    seen: Counter[Label] = Counter()
    side, far = 256, 10**7
    for left in count(far, 3200):
        for x, y, label, opacity in practice.drawn_cells(left, far, (3200, 320)):
            corner = (left + x - side // 2, far + y - side // 2)
            if seen[label] >= each or len(practice.drawn_cells(corner[0] - 60, corner[1] - 60, (side + 120,) * 2)) > 1:
                continue
            seen[label] += 1
            picture = practice.practice_field(*corner, (side, side))
            smear = Smear(Path(), "practice", label, Stage.SEGMENTED if label is Label.NEUTROPHIL else None)
            numbers = np.pad(opacity > 0.5, (side - len(opacity)) // 2)
            specimens.append(specimen_of(smear, picture, numbers, drawn_cells.RED_CELL_PX))
        if len(specimens) >= 6.3 * each:
            break
    return specimens
