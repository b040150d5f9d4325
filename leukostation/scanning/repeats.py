"""Knowing a cell again by the red cells around it, which no other cell has in the same places."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leukostation.imaging import Array, Picture, Point, crop_square, square_around
from leukostation.scanning.tracking import Place

SIDE = 44
SPAN_IN_RED_CELLS = 8
# Pixels of the pattern. The middle of a cell that the frame cuts is only a guess.
SEARCH = 4
REMEMBERED = 2000
SHORTLIST = 5
# Correlations that make two views one cell: by the pattern alone, and where the stage's track agrees.
SURE, SURE_IN_PLACE = 0.65, 0.42

_RADII = np.hypot(*(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)) * SPAN_IN_RED_CELLS / SIDE


@dataclass(frozen=True, slots=True, eq=False)
class Surroundings:
    """Band-passed brightness around a cell as int8, 0 on it and beyond the frame. `radius` is in red cells."""

    pattern: bytes
    radius: float
    red_cell: float
    place: Place | None

    @property
    def values(self) -> Array:
        return np.frombuffer(self.pattern, np.int8).reshape(SIDE, SIDE).astype(np.float32)


def surroundings(
    picture: Picture, centre: Point, diameter: float, red_cell: float, field: Place | None
) -> Surroundings:
    span = SPAN_IN_RED_CELLS * red_cell
    left, top, whole = square_around(centre, span)
    middles = (np.arange(SIDE) + 0.5) * whole / SIDE
    across, down = (
        (start + middles > whole / SIDE) & (start + middles < limit - whole / SIDE)
        for start, limit in ((left, picture.shape[1]), (top, picture.shape[0]))
    )
    green = crop_square(picture, centre, span, 2 * SIDE)[..., 1]
    shades = np.log(cv2.resize(green, (SIDE, SIDE), interpolation=cv2.INTER_AREA) + np.float32(16))
    # The cell is left out before filtering: its dark edge would put the same bright ring around every cell.
    inside = (np.outer(down, across) & (diameter / 2 / red_cell + 0.2 < _RADII)).astype(np.float32)

    def soft(sigma: float) -> Array:
        return np.asarray(
            cv2.GaussianBlur(shades * inside, (0, 0), sigma) / (cv2.GaussianBlur(inside, (0, 0), sigma) + 1e-6)
        )

    detail = soft(0.6) - soft(2.2)
    # Compressed, so that one speck of dust on the optics weighs no more than one red cell.
    usual = 1.5 * np.median(np.abs(detail[inside > 0])) + 0.004 if inside.any() else 1
    levels = np.round(126 * np.tanh(detail / usual))
    pattern = (np.where(levels == 0, 1, levels) * inside).astype(np.int8)
    place = field and Place(field.track, field.x + centre[0], field.y + centre[1])
    return Surroundings(pattern.tobytes(), diameter / 2 / red_cell, red_cell, place)


def likeness(first: Surroundings, second: Surroundings) -> float:
    """The best correlation outside the cell itself, so that two cells that look alike gain nothing by it."""
    outside = max(first.radius, second.radius) + 0.35 < _RADII
    a = (first.values * outside).ravel()
    b = sliding_window_view(np.pad(second.values, SEARCH), (SIDE, SIDE)).reshape(-1, SIDE * SIDE)
    shared = (b != 0) & (a != 0)
    pixels = shared.sum(axis=1)
    correlation = b @ a / (np.sqrt((shared @ a**2) * (shared * b**2).sum(axis=1)) + 1e-6)
    # A few shared red cells can agree by chance, so a small overlap has to agree better.
    return float(np.max(correlation - 4 / np.maximum(pixels, 1) ** 0.5 * (1 - correlation) - (pixels < 90)))


class Memory:
    """The latest cells' surroundings, searched in a time that does not grow with the case."""

    def __init__(self) -> None:
        self._vectors = np.zeros((REMEMBERED, SIDE * SIDE), np.float32)
        self._seen: list[tuple[int, Surroundings]] = []
        self._added = 0

    def add(self, cell: int, seen: Surroundings) -> None:
        slot = self._added % REMEMBERED
        self._seen[slot : slot + 1] = [(cell, seen)]
        self._vectors[slot] = _unit(seen)
        self._added += 1

    def matches(self, new: Surroundings) -> list[int]:
        """The earlier cells that are this one, likeliest first."""
        shifted = sliding_window_view(np.pad(_unit(new).reshape(SIDE, SIDE), SEARCH), (SIDE, SIDE))[::2, ::2]
        rough = (self._vectors[: len(self._seen)] @ shifted.reshape(-1, SIDE * SIDE).T).max(axis=1)
        in_place = {slot for slot, (_, old) in enumerate(self._seen) if _same_place(old, new)} if new.place else set()
        scored = []
        for slot in in_place.union(np.argsort(-rough)[:SHORTLIST].tolist()):
            cell, old = self._seen[slot]
            if slot in in_place or rough[slot] > 0.17:
                score = likeness(old, new)
                if score > (SURE_IN_PLACE if slot in in_place else SURE):
                    scored.append((score, cell))
        return [cell for _, cell in sorted(scored, reverse=True)]


def _unit(seen: Surroundings) -> Array:
    values = (seen.values * (seen.radius + 0.35 < _RADII)).ravel()
    return np.asarray(values / (np.linalg.norm(values) + 1e-6))


def _same_place(old: Surroundings, new: Surroundings) -> bool:
    if not (old.place and new.place) or old.place.track != new.place.track:
        return False
    return math.dist((old.place.x, old.place.y), (new.place.x, new.place.y)) < new.radius * new.red_cell
