"""Training pictures with a numbered mask of their white cells."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from leukostation.evaluation.smears import RED_CELL_PX, Smear
from leukostation.imaging import Array, Picture, Point, decoded, white_balanced
from leukostation.labels import Label, Stage
from leukostation.training.augment import stain_colours


@dataclass(frozen=True, slots=True)
class Specimen:
    lab: str
    label: Label | None
    stage: Stage | None
    picture: Picture  # white-balanced
    numbers: Array
    red_cell: float | None
    # Centre and diameter of each cell. The first, numbered 1 in the mask, is the labelled one.
    cells: tuple[tuple[Point, float], ...]
    colours: Array | None


def specimen_of(smear: Smear, picture: Picture, numbers: Array, red_cell: float | None) -> Specimen:
    picture, numbers = white_balanced(picture), numbers.astype(np.uint8)
    cells = []
    for number in range(1, numbers.max() + 1):
        moments = cv2.moments((numbers == number).astype(np.uint8))
        if area := moments["m00"]:
            cells.append(((moments["m10"] / area, moments["m01"] / area), 2 * (area / np.pi) ** 0.5))
    colours = stain_colours(picture, numbers == 1) if cells and smear.lab != "pig" else None
    return Specimen(smear.lab, smear.label, smear.stage, picture, numbers, red_cell, tuple(cells), colours)


def read_rgb(path: Path) -> Picture:
    return decoded(path.read_bytes())


def field_specimen(field: Smear) -> Specimen:
    """A camera field with its source's mask, or with its boxes as ellipses."""
    if field.mask:
        _, blobs, stats, _ = cv2.connectedComponentsWithStats((read_rgb(field.mask)[..., 0] > 64).astype(np.uint8))
        areas = stats[1:, cv2.CC_STAT_AREA]
        renumber = np.zeros(len(stats), np.uint8)
        largest_first = [blob for blob in np.argsort(-areas) if areas[blob] > 200]
        renumber[np.add(largest_first, 1).astype(int)] = range(1, len(largest_first) + 1)
        numbers = renumber.take(np.asarray(blobs, int))
    else:
        numbers = np.zeros(read_rgb(field.path).shape[:2], np.uint8)
        for number, (x, y, width, height) in enumerate(field.boxes or (), 1):
            cv2.ellipse(numbers, ((x + width / 2, y + height / 2), (0.9 * width, 0.9 * height), 0), number, -1)
    return specimen_of(field, read_rgb(field.path), numbers, RED_CELL_PX.get(field.lab))
