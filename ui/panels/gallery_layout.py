"""Where each heading and tile of the gallery lies."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPoint, QRect

from leukostation.cases.records import Cell
from leukostation.cases.review import Group
from leukostation.segmentation.shape import CUT_OUT_SIDE

HEADING, CAPTION, GAP = 30, 18, 6
ACROSS, DOWN = CUT_OUT_SIDE + GAP, CUT_OUT_SIDE + CAPTION + GAP


class GalleryLayout:
    def __init__(self, groups: Sequence[Group], width: int) -> None:
        self.width, columns = width, max(1, (width - GAP) // ACROSS)
        # A row with no cells is its group's heading.
        self.rows: list[tuple[Group, list[Cell]]] = []
        self._tops: list[int] = []
        self.height = 0
        for group in groups:
            for cells in ([], *(group.cells[start : start + columns] for start in range(0, len(group.cells), columns))):
                self.rows.append((group, cells))
                self._tops.append(self.height)
                self.height += DOWN if cells else HEADING
        self.places = {
            cell.id: (row, place) for row, (_, cells) in enumerate(self.rows) for place, cell in enumerate(cells)
        }
        self.order = list(self.places)

    def rect_of(self, cell: int) -> QRect:
        row, place = self.places[cell]
        return QRect(GAP + place * ACROSS, self._tops[row], CUT_OUT_SIDE, CUT_OUT_SIDE + CAPTION)

    def rows_between(self, top: int, bottom: int) -> Iterator[tuple[int, Group, list[Cell]]]:
        for row in range(max(bisect_right(self._tops, top) - 1, 0), bisect_right(self._tops, bottom)):
            yield self._tops[row], *self.rows[row]

    def at(self, point: QPoint) -> tuple[Group | None, Cell | None, bool]:
        """The group and the cell under a point, and whether it is on the group's heading."""
        if not 0 <= point.y() < self.height:
            return None, None, False
        _, group, cells = next(self.rows_between(point.y(), point.y()))
        return group, next((cell for cell in cells if self.rect_of(cell.id).contains(point)), None), not cells

    def beside(self, cell: int, across: int, down: int) -> int:
        if across:
            return self.order[min(max(self.order.index(cell) + across, 0), len(self.order) - 1)]
        row, place = self.places[cell]
        further = self.rows[row + 1 :] if down > 0 else self.rows[:row][::-1]
        return next((cells[min(place, len(cells) - 1)].id for _, cells in further if cells), cell)
