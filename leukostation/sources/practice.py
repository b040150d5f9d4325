"""An endless drawn slide, the same on every run, for learning the station without a microscope."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import cv2
import numpy as np

from leukostation.imaging import Array, Picture
from leukostation.labels import Label
from leukostation.sources.drawn_cells import RED_CELL_PX, Sprite, red_cell, white_cell

FIELD_SIZE = (1280, 800)
GLASS = (246, 238, 232)
_PATCH = 320
_SHARES = {
    Label.NEUTROPHIL: 0.55,
    Label.LYMPHOCYTE: 0.28,
    Label.MONOCYTE: 0.08,
    Label.EOSINOPHIL: 0.045,
    Label.BASOPHIL: 0.02,
    Label.BLAST: 0.015,
    Label.NRBC: 0.01,
}


@dataclass(frozen=True, slots=True)
class _Drawn:
    x: int
    y: int
    sprite: Sprite
    label: Label | None


@cache
def _small_sprites() -> tuple[list[Sprite], list[Sprite]]:
    rng = np.random.default_rng(0)
    return [red_cell(rng) for _ in range(40)], [white_cell(rng, Label.PLATELET) for _ in range(8)]


@lru_cache(maxsize=128)
def _contents(column: int, row: int) -> list[_Drawn]:
    """What lies in one patch of the slide. Shapes may reach into the neighbouring patches."""
    rng = np.random.default_rng([column % 2**32, row % 2**32])
    corner = np.array([column, row]) * _PATCH
    reds, platelets = _small_sprites()
    drawn, taken = [], np.zeros((0, 3))

    def place(spot: Array, radius: float, sprite: Sprite, label: Label | None) -> None:
        nonlocal taken
        if (np.hypot(*(taken[:, :2] - spot).T) > 0.93 * (taken[:, 2] + radius)).all():
            taken = np.vstack([taken, [*spot, radius]])
            x, y = (corner + spot).astype(int).tolist()
            drawn.append(_Drawn(x, y, sprite, label))

    if rng.random() < 0.5:
        label = list(_SHARES)[rng.choice(len(_SHARES), p=list(_SHARES.values()))]
        sprite = white_cell(rng, label)
        place(rng.uniform(70, _PATCH - 70, 2), len(sprite[1]) / 2.5, sprite, label)
    for spot in rng.uniform(12, _PATCH - 12, (90, 2)):
        place(spot, RED_CELL_PX / 2, reds[rng.integers(len(reds))], None)
    for spot in rng.uniform(30, _PATCH - 30, (6, 2)):
        place(spot, 12, platelets[rng.integers(len(platelets))], None)
    return drawn[::-1]


@lru_cache(maxsize=80)
def _patch(column: int, row: int) -> Picture:
    margin = 160
    canvas = np.full((_PATCH + 2 * margin, _PATCH + 2 * margin, 3), GLASS, np.float32)
    for near in product((column - 1, column, column + 1), (row - 1, row, row + 1)):
        for drawn in _contents(*near):
            colour, opacity = drawn.sprite
            side = len(opacity)
            x, y = drawn.x - column * _PATCH - side // 2, drawn.y - row * _PATCH - side // 2
            if -side < x < _PATCH and -side < y < _PATCH:
                under = canvas[y + margin : y + margin + side, x + margin : x + margin + side]
                under += (colour - under) * opacity[..., None]
    return cv2.convertScaleAbs(canvas[margin:-margin, margin:-margin])


def _patches(x: int, y: int, size: tuple[int, int]) -> tuple[range, range]:
    return range(x // _PATCH, (x + size[0] - 1) // _PATCH + 1), range(y // _PATCH, (y + size[1] - 1) // _PATCH + 1)


def practice_field(x: int = 0, y: int = 0, size: tuple[int, int] = FIELD_SIZE) -> Picture:
    """What the camera would see with the field's top left corner at (x, y) on the slide."""
    columns, rows = _patches(x, y, size)
    whole = np.vstack([np.hstack([_patch(column, row) for column in columns]) for row in rows])
    return whole[y % _PATCH : y % _PATCH + size[1], x % _PATCH : x % _PATCH + size[0]].copy()


def drawn_cells(x: int = 0, y: int = 0, size: tuple[int, int] = FIELD_SIZE) -> list[tuple[int, int, Label, Array]]:
    """Centre in the field, label and opacity of each nucleated cell: the truth, for training and tests."""
    return [
        (drawn.x - x, drawn.y - y, drawn.label, drawn.sprite[1])
        for patch in product(*_patches(x, y, size))
        for drawn in _contents(*patch)
        if drawn.label and 0 <= drawn.x - x < size[0] and 0 <= drawn.y - y < size[1]
    ]


class PracticeSlide:
    """The practice slide as a live source: a camera whose stage the mouse or the program moves."""

    name = "Practice slide"
    # A field is left a little overlap with the last, as a technician would.
    STEP = FIELD_SIZE[0] - 200

    def __init__(self) -> None:
        self.x = self.y = 0.0
        self.walking = False
        self._shown: tuple[int, int, Picture] | None = None
        self._ticks = 0

    def move(self, across: float, down: float) -> None:
        self.x, self.y = self.x + across, self.y + down

    def tick(self) -> None:
        """One frame of a scan with no hand on the stage: a glide to the next field, then a rest."""
        self._ticks += 1
        if self.walking and self._ticks % 20 >= 10:
            self.move(self.STEP / 10, 0)

    def newest(self) -> Picture:
        x, y, shown = round(self.x), round(self.y), self._shown
        if shown is None or shown[:2] != (x, y):
            shown = self._shown = x, y, practice_field(x, y)
        # A new object each time, as a camera gives.
        return shown[2][:]

    def close(self) -> None:
        self.walking = False
