"""Whether a picture is good enough to type cells in."""

from enum import StrEnum

import cv2
import numpy as np

from leukostation.imaging import Picture, grey, lamp_colour, scaled, thinned

# Focus is judged with red cells of this many pixels, whatever the camera.
JUDGED_RED_CELL = 32
# The width of an edge, as a Gaussian's sigma in red-cell diameters, past which chromatin is lost.
WORST_BLUR = 0.075
SMALLEST_RED_CELL = 14


class Hint(StrEnum):
    NO_SMEAR = "no_smear"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    OUT_OF_FOCUS = "out_of_focus"
    TOO_THICK = "too_thick"
    LOW_MAGNIFICATION = "low_magnification"

    @property
    def caption(self) -> str:
        return _CAPTIONS.get(self) or self.replace("_", " ").capitalize()


_CAPTIONS = {
    Hint.NO_SMEAR: "No smear in sight",
    Hint.TOO_THICK: "Smear too thick",
    Hint.LOW_MAGNIFICATION: "Magnification too low to type cells",
}


def guessed_red_cell(picture: Picture) -> float:
    """For use until the finder has measured one: a usual x1000 field is about 18 red cells wide."""
    return max(picture.shape[:2]) / 18


def sharpness(picture: Picture, red_cell: float) -> float:
    """1 at the limit of focus, more where sharper; 0 with nothing to focus on.

    Blurring an edge further lowers its slope by a ratio that gives the edge's own width, whatever
    its contrast. The worst of four directions is taken, which catches a moving stage.
    """
    half = round(5 * red_cell)
    row, column = picture.shape[0] // 2, picture.shape[1] // 2
    middle = picture[max(row - half, 0) : row + half, max(column - half, 0) : column + half]
    scale = min(JUDGED_RED_CELL / red_cell, 1.0)
    shades = grey(scaled(middle, scale)).astype(np.float32)
    first, second = 1.0, 2.5
    slopes = []
    for sigma in (first, second):
        soft = cv2.GaussianBlur(shades, (0, 0), sigma)
        across, down = (cv2.Sobel(soft, -1, *order)[::2, ::2].ravel() for order in ((1, 0), (0, 1)))
        xx, yy, xy = across @ across, down @ down, across @ down
        slopes.append(np.array([xx, yy, (xx + yy) / 2 + xy, (xx + yy) / 2 - xy]) / len(across))
    if slopes[1].mean() < 0.0002 * shades.mean() ** 2 + 0.5:
        return 0.0
    # Among round cells the slopes' energy falls about with the 1.5th power of the width.
    ratio = min(float(np.max(slopes[1] / (slopes[0] + 1e-6))) ** (4 / 3), 0.99)
    width = max((ratio * second**2 - first**2) / (1 - ratio), 0.1) ** 0.5
    return float(WORST_BLUR * red_cell * scale / width)


def exposure_hints(picture: Picture) -> tuple[Hint, ...]:
    sample = thinned(picture)
    if lamp_colour(sample).max() < 60:
        return (Hint.TOO_DARK,)
    # Bare glass may be pure white; it is too bright once the red cells are lost too.
    burnt = (sample >= 252).sum(axis=2) >= 2
    return (Hint.TOO_BRIGHT,) if burnt.mean() > 0.8 else ()


def smear_hints(picture: Picture, red_cell: float, focus: float) -> tuple[Hint, ...]:
    if red_cell < SMALLEST_RED_CELL:
        return (Hint.LOW_MAGNIFICATION,)
    faults = {Hint.OUT_OF_FOCUS: 0 < focus < 1, Hint.TOO_THICK: _is_thick(picture, red_cell)}
    return tuple(hint for hint, found in faults.items() if found)


def _is_thick(picture: Picture, red_cell: float) -> bool:
    """Red cells lie in layers: almost no bare glass is left, in a field wide enough to tell."""
    if picture.shape[0] * picture.shape[1] < 40 * red_cell**2:
        return False
    green = thinned(picture, 10_000)[..., 1]
    glass = np.quantile(green, 0.995)
    lit = green[green > 0.12 * glass]
    return bool(len(lit) and np.quantile(lit, 0.88) < 0.72 * glass)
