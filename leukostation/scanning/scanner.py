"""Deciding, frame by frame, when to capture."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from leukostation.imaging import Picture
from leukostation.scanning.quality import Hint, exposure_hints, guessed_red_cell, sharpness
from leukostation.scanning.tracking import Place, Tracker

# Shares of the field's width moved in one frame.
STILL, CREEPING = 0.004, 0.03
# The share of the field that must be new ground, at those two speeds.
NEW_WHEN_STILL, NEW_WHEN_CREEPING = 0.03, 0.3
SHARPER = 1.2
REMEMBERED = 300
LONG_REST = 12  # frames
_GRID = np.linspace(0, 1, 24)


@dataclass(frozen=True, slots=True)
class Glimpse:
    place: Place
    focus: float
    hints: tuple[Hint, ...]
    still: bool
    worth_capturing: bool


class Scanner:
    def __init__(self) -> None:
        self.red_cell: float | None = None
        # What was wrong with the last capture, which only its analysis could tell.
        self.last_hints: tuple[Hint, ...] = ()
        self.has_counted = False
        self._red_cells: deque[float] = deque(maxlen=5)
        self._tracker, self._rested = Tracker(), 0
        self._last: Glimpse | None = None
        self._judged_with: float | None = None
        self._captured: deque[tuple[float, float, float]] = deque(maxlen=REMEMBERED)

    def learn(self, red_cell: float | None, hints: tuple[Hint, ...]) -> None:
        """From a capture's analysis, in any thread: focus is judged against the size of the red cells."""
        self.last_hints = hints
        self.has_counted |= not hints
        if red_cell:
            # The median, so that one badly measured field does not move the limit of focus.
            self._red_cells.append(red_cell)
            usual = median_low(self._red_cells)
            if not (self.red_cell and 0.8 < usual / self.red_cell < 1.25):
                self.red_cell = usual

    def forget(self) -> None:
        """Every ground is new again, as it is for another case."""
        self._captured = deque(maxlen=REMEMBERED)

    def look(self, frame: Picture, *, scanning: bool = True) -> Glimpse:
        place, last = self._tracker.locate(frame), self._last
        red_cell = self.red_cell or guessed_red_cell(frame)
        focus, hints = sharpness(frame, red_cell), exposure_hints(frame)
        can_be_seen = focus > 0 and not hints
        if not hints and focus < (1 if self.red_cell else 0.35):
            hints = (Hint.OUT_OF_FOCUS,) if focus else (Hint.NO_SMEAR,)
        if self.red_cell != self._judged_with:
            self._rejudge(focus)
        speed, focusing = math.inf, False
        if last is None or last.place.track != place.track:
            self.forget()
        else:
            speed = math.dist((place.x, place.y), (last.place.x, last.place.y)) / frame.shape[1]
            focusing = 1.08 * last.focus < focus < 1.5
        self._rested = self._rested + 1 if speed < STILL else 0
        # The red cells may not be the size that focus is judged by: at the start, or under another objective.
        # Only an analysis can tell, so a field that is rested on gets one.
        is_sharp = not hints or not self.red_cell or self._rested == LONG_REST
        wanted = scanning and can_be_seen and is_sharp and speed < CREEPING and not focusing
        wanted = wanted and self._shows_more(frame, place, red_cell, focus, still=speed < STILL)
        if wanted:
            self._captured.append((place.x, place.y, focus))
        self._last = Glimpse(place, focus, hints, speed < STILL, wanted)
        return self._last

    def _rejudge(self, focus: float) -> None:
        """Focus readings taken against another red cell do not compare with the new ones."""
        ratio = focus / self._last.focus if self._last and self._last.focus else 1
        self._captured = deque(((x, y, earlier * ratio) for x, y, earlier in self._captured), maxlen=REMEMBERED)
        self._judged_with = self.red_cell

    def _shows_more(self, frame: Picture, place: Place, red_cell: float, focus: float, *, still: bool) -> bool:
        """Ground counts as seen only where a whole cell on it was inside a capture that was about as sharp."""
        if not (captured := list(self._captured)):
            return still or focus > 1.3
        x, y, earlier = np.array(captured).T
        width, height = (max(side - 2 * red_cell, side / 2) for side in frame.shape[1::-1])
        slack = 0.3 * red_cell
        across = np.abs(place.x + _GRID * width - x[:, None] - width / 2) <= width / 2 + slack
        down = np.abs(place.y + _GRID * height - y[:, None] - height / 2) <= height / 2 + slack
        # A capture at the limit of focus may have been thrown away, so any gain on it is taken.
        good_enough = (earlier * np.where(earlier < 1.1, 1.05, SHARPER) >= focus)[:, None]
        seen = (down & good_enough).T @ across
        return bool(1 - seen.mean() > (NEW_WHEN_STILL if still else NEW_WHEN_CREEPING))
