"""The default segmenter: one look at the whole field, then a close one at each candidate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import cv2
import numpy as np

from leukostation.imaging import Array, Picture, Point, crop_square, scaled, square_around, white_balanced
from leukostation.networks import as_input, resource, session
from leukostation.segmentation import Segmentation, refuse_crowds
from leukostation.segmentation.instances import CELL, SMEAR, STRIDE, enlarged_cells, red_cell_size
from leukostation.segmentation.shape import Shape, measure, outer_contour

CLOSE_UP = 96
CLOSE_UP_DIAMETERS = 1.75
# Red cells of this many pixels suit the network best.
GOOD_RED_CELL = (10.5, 15.0, 27.0)
SMALLEST_OVERVIEW, LARGEST_OVERVIEW = 80 * 80, 2_500_000
# In red cells. Anything smaller is an ordinary platelet or a speck.
SMALLEST_CELL = 0.55


@dataclass(frozen=True, slots=True)
class Overview:
    maps: Array
    scale: float
    red_cell: float | None


class NetworkSegmenter:
    name = "network"

    def __init__(self) -> None:
        self._session = session(resource("finder.onnx"))

    def segment(self, picture: Picture) -> Segmentation:
        overview = self.overview(picture)
        if overview.red_cell is None:
            return Segmentation((), is_smear=False)
        candidates = self._candidates(picture, overview)
        shapes = [
            shape for shape in self.outlines(picture, candidates) if shape.mean_axis > SMALLEST_CELL * overview.red_cell
        ]
        return Segmentation(tuple(sorted(shapes, key=lambda shape: shape.centre[::-1])), overview.red_cell)

    def overview(self, picture: Picture) -> Overview:
        """The whole field, at a scale that is guessed from its size and then corrected by its red cells."""
        pixels = picture.shape[0] * picture.shape[1]
        low, best, high = GOOD_RED_CELL
        overview = self._look(picture, min(8 / pixels**0.25, 1.0))
        for _ in range(2):
            if overview.red_cell is None or low <= overview.red_cell * overview.scale <= high:
                break
            # A blurred field looks like giant red cells at every scale, so the overview shrinks only so far.
            scale = max(best / overview.red_cell, min(SMALLEST_OVERVIEW / pixels, 1) ** 0.5)
            scale = min(scale, 2.0, (LARGEST_OVERVIEW / pixels) ** 0.5)
            if abs(scale / overview.scale - 1) < 0.1:
                break
            overview = self._look(picture, scale)
        return overview

    def _look(self, picture: Picture, scale: float) -> Overview:
        small = white_balanced(scaled(picture, scale))
        height, width = small.shape[:2]
        padded = cv2.copyMakeBorder(small, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        maps = self._maps([padded])[0, :, : -(-height // STRIDE), : -(-width // STRIDE)]
        red_cell = red_cell_size(maps)
        return Overview(maps, scale, red_cell and red_cell / scale)

    def _maps(self, pictures: Sequence[Picture]) -> Array:
        return np.asarray(self._session.run(None, {"pictures": as_input(pictures)})[0])

    def _candidates(self, picture: Picture, overview: Overview) -> list[Shape]:
        # A faint trace is enough for a candidate: the close look decides.
        eager = overview.maps.copy()
        eager[CELL] += 1.0
        numbers = enlarged_cells(eager)
        refuse_crowds(int(numbers.max()))
        smallest = 0.4 * (overview.red_cell or 0)
        shapes = _shapes(numbers, (0, 0), 1 / overview.scale, picture)
        return [shape for shape in shapes if shape.mean_axis > smallest]

    def outlines(self, picture: Picture, candidates: Sequence[Shape]) -> list[Shape]:
        """The true outline of each cell that lies in a candidate: none for a false one, several for a clump."""
        settled: list[Shape] = []
        for last_look in (False, True):
            unsettled: list[Shape] = []
            for candidate, shape in self._close_looks(picture, candidates):
                ratio = shape.mean_axis / candidate.mean_axis
                (settled if last_look or 0.78 < ratio < 1.22 else unsettled).append(shape)
            candidates = _distinct(unsettled)
        return _distinct(settled)

    def _close_looks(self, picture: Picture, candidates: Sequence[Shape]) -> Iterator[tuple[Shape, Shape]]:
        for batch in batched(candidates, 32, strict=False):
            sides = [max(CLOSE_UP_DIAMETERS * shape.mean_axis, 1.3 * shape.major_axis) for shape in batch]
            crops = [
                white_balanced(crop_square(picture, s.centre, side, CLOSE_UP))
                for s, side in zip(batch, sides, strict=True)
            ]
            for candidate, side, maps in zip(batch, sides, self._maps(crops), strict=True):
                if not (on_cell := maps[CELL] > 0).any() or maps[SMEAR][on_cell].mean() < 0:
                    continue
                left, top, whole = square_around(candidate.centre, side)
                for shape in _shapes(enlarged_cells(maps), (left, top), whole / CLOSE_UP, picture):
                    if candidate.contains(shape.centre) or shape.contains(candidate.centre):
                        yield candidate, shape


def _shapes(numbers: Array, corner: Point, magnify: float, picture: Picture) -> Iterator[Shape]:
    rows, columns = np.nonzero(numbers)
    order = np.argsort(numbers[rows, columns], kind="stable")
    starts = np.flatnonzero(np.diff(numbers[rows, columns][order])) + 1
    for pixels in np.split(np.column_stack([columns, rows])[order].astype(np.int32), starts):
        if len(pixels) < 6:
            continue
        x, y, width, height = cv2.boundingRect(pixels)
        mask = np.zeros((height + 2, width + 2), np.uint8)
        mask[pixels[:, 1] - y + 1, pixels[:, 0] - x + 1] = 255
        # Traced at three times the size: a contour runs through the middles of the outermost pixels.
        smooth = cv2.blur(cv2.resize(mask, None, fx=3, fy=3), (5, 5))
        if smooth.max() > 110:
            contour = (outer_contour(smooth > 110) + 0.5) / 3 + (x - 1, y - 1)
            yield measure(contour * magnify - 0.5 + corner, picture.shape)


def _distinct(shapes: Sequence[Shape]) -> list[Shape]:
    """Neighbouring close-ups can see the same cell; keep the larger outline."""
    kept: list[Shape] = []
    centres = np.zeros((len(shapes), 2))
    for shape in sorted(shapes, key=lambda shape: -shape.mean_axis):
        nearest = np.argsort(np.hypot(*(centres[: len(kept)] - shape.centre).T))[:3]
        if not any(kept[index].contains(shape.centre) for index in nearest):
            centres[len(kept)] = shape.centre
            kept.append(shape)
    return kept
