"""Following the slide from frame to frame."""

import uuid
from dataclasses import dataclass

import cv2
import numpy as np

from leukostation.imaging import Array, Picture, grey, resized

WIDTH = 256
SAME_GROUND = 0.55


@dataclass(frozen=True, slots=True)
class Place:
    """The field's top left corner on the slide, in pixels. Only places on one track can be compared."""

    track: str
    x: float
    y: float


def _detail(frame: Picture) -> Array:
    """The red cells without the lamp: a band-pass of the log brightness takes out vignetting and exposure."""
    height = max(16, round(WIDTH * frame.shape[0] / frame.shape[1]))
    shades = cv2.log(grey(resized(frame, WIDTH, height)).astype(np.float32) + 16)
    detail = cv2.GaussianBlur(shades, (0, 0), 0.8) - cv2.blur(shades, (15, 15))
    # Dust is darker than any cell, and stays put; clipped, it cannot outvote the cells.
    limit = 1.5 * float(np.median(np.abs(detail[::3, ::3]))) + 0.004
    return np.asarray(np.clip(detail, -limit, limit))


def _agreement(first: Array, second: Array, x: int, y: int) -> float:
    """The correlation of the ground that both show, if `second` lies at (x, y) on `first`."""
    height, width = first.shape
    a = first[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)].ravel()
    b = second[max(-y, 0) : height + min(-y, 0), max(-x, 0) : width + min(-x, 0)].ravel()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-9))


class Tracker:
    """Each frame is laid on a key frame, not on the last one, so that jitter does not add up to drift."""

    def __init__(self) -> None:
        self._key: tuple[Array, Array, Place] | None = None
        self._fixed: Array | None = None

    def locate(self, frame: Picture) -> Place:
        """A frame that fits nowhere starts a new track."""
        raw = _detail(frame)
        if self._fixed is None or self._fixed.shape != raw.shape:
            self._key, self._fixed = None, np.zeros_like(raw)
        detail = raw - self._fixed
        # Cross-correlation, not phase correlation: whitening would give sharp dust the loudest voice.
        spectrum = cv2.dft(detail)
        place, moved = Place(uuid.uuid4().hex[:8], 0, 0), 1.0
        if self._key and (shift := self._shift(*self._key[:2], detail, spectrum)):
            key, pixel = self._key[2], frame.shape[1] / WIDTH
            place = Place(key.track, key.x + shift[0] * pixel, key.y + shift[1] * pixel)
            moved = max(abs(shift[0]) / WIDTH, abs(shift[1]) / len(raw))
        if moved > 0.12:
            # What is the same in many different fields is on the optics, not on the slide.
            self._fixed += 0.04 * (raw - self._fixed)
            self._key = detail, spectrum, place
        return place

    def _shift(self, key: Array, key_spectrum: Array, detail: Array, spectrum: Array) -> tuple[float, float] | None:
        product = cv2.mulSpectrums(key_spectrum, spectrum, 0, conjB=True)
        surface = cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT)
        height, width = surface.shape
        column, row = cv2.minMaxLoc(surface)[3]
        x, y = (column + width // 2) % width - width // 2, (row + height // 2) % height - height // 2
        if _agreement(key, detail, x, y) < SAME_GROUND:
            return None

        def between(line: Array, peak: int) -> float:
            before, at, after = line.take([peak - 1, peak, peak + 1], mode="wrap")
            return float((before - after) / (2 * (before - 2 * at + after) - 1e-9))

        return x + between(surface[row], column), y + between(surface[:, column], row)
