"""Every cell at 120x120, by class. Only what is in sight is drawn."""

from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from leukostation.labels import LABELS, Label

from ..station import Station
from ..theme import CELL_COLOURS, MUTED, font, ink_on
from ..widgets import guarded, having, tag
from .gallery_layout import ACROSS, GAP, HEADING, GalleryLayout
from .gallery_painting import GalleryPainter, awaits_confirming

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class Gallery(QAbstractScrollArea):
    def __init__(self, station: Station) -> None:
        super().__init__()
        having(self, accessibleName="Gallery", verticalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumWidth(2 * ACROSS + 26)
        self.verticalScrollBar().setSingleStep(40)
        self._station, self._painter = station, GalleryPainter(station)
        self._pressed: QPoint | None = None
        self._dragging: QPoint | None = None
        station.changed.connect(self._arrange)
        station.selected.connect(self._show_selection)
        self._arrange()

    def set_on_black(self, on_black: bool) -> None:
        self._painter.on_black = on_black
        self.viewport().update()

    def _arrange(self) -> None:
        self.plan = GalleryLayout(self._station.groups, self.viewport().width())
        self.verticalScrollBar().setRange(0, max(0, self.plan.height - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _show_selection(self) -> None:
        if (cell := self._station.cell) and self._pressed is None:
            rect, bar = self.plan.rect_of(cell.id), self.verticalScrollBar()
            bar.setValue(min(max(bar.value(), rect.bottom() + GAP - self.viewport().height()), rect.top() - HEADING))
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        top, area, selection = self.verticalScrollBar().value(), self.viewport().rect(), set(self._station.selection)
        with QPainter(self.viewport()) as painter:
            if not self.plan.rows:
                painter.setPen(MUTED)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Cells appear here, doubtful ones first.")
            for y, group, cells in self.plan.rows_between(top, top + area.height()):
                if not cells:
                    self._painter.heading(
                        painter, QRect(GAP, y - top, area.width() - 2 * GAP, HEADING), group, self.palette()
                    )
                for cell in cells:
                    rect = self.plan.rect_of(cell.id).translated(0, -top)
                    self._painter.cell(painter, rect, cell, self.palette(), selected=cell.id in selection)
            if self._dragging:
                self._paint_drag(painter, self._dragging)

    def _drop_places(self) -> dict[Label, QRect]:
        """While cells are dragged, every label is in reach, though its group be empty or out of sight."""
        area, height = self.viewport().rect(), min(30, self.viewport().height() // len(LABELS))
        return {label: QRect(area.width() - 150, index * height, 150, height - 1) for index, label in enumerate(LABELS)}

    def _label_under(self, point: QPoint) -> Label | None:
        group = (
            self.plan.at(point + QPoint(0, self.verticalScrollBar().value()))[0]
            if self.viewport().rect().contains(point)
            else None
        )
        own = group is self._station.group_of_selection()
        in_gallery = group.kind if group and not own and isinstance(group.kind, Label) else None
        return next((label for label, rect in self._drop_places().items() if rect.contains(point)), in_gallery)

    def _paint_drag(self, painter: QPainter, point: QPoint) -> None:
        painter.setFont(font(12, bold=True))
        for label, rect in self._drop_places().items():
            painter.fillRect(rect, CELL_COLOURS[label])
            painter.setPen(ink_on(CELL_COLOURS[label]))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, label.caption)
        target = self._label_under(point)
        text = f"{len(self._station.selection)} → {target.caption if target else 'drop on a group'}"
        tag(
            painter,
            QPointF(point) - QPointF(painter.fontMetrics().horizontalAdvance(text) + 12, 0),
            text,
            self.palette().text().color(),
        )

    def _extend_to(self, cell: int) -> None:
        order, selection = self.plan.order, self._station.selection
        first, last = order.index(selection[0] if selection else cell), order.index(cell)
        self._station.select(order[first : last + 1] if first <= last else order[last : first + 1][::-1])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        station, point = self._station, event.position().toPoint()
        group, cell, on_heading = self.plan.at(point + QPoint(0, self.verticalScrollBar().value()))
        is_left = event.button() is Qt.MouseButton.LeftButton
        self._pressed = point if cell and is_left else None
        if group and on_heading:
            if is_left and awaits_confirming(group) and point.x() > self.viewport().width() - 100:
                guarded(self, lambda: station.confirm_group(group))
            else:
                station.select([member.id for member in reversed(group.cells)])
        elif cell and event.modifiers() & _SHIFT:
            self._extend_to(cell.id)
        elif cell and event.modifiers() & _CONTROL:
            others = [id_ for id_ in station.selection if id_ != cell.id]
            station.select(others if cell.id in station.selection else [*others, cell.id])
        elif cell:
            station.select(station.selection if cell.id in station.selection else [cell.id])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed is not None and (self._dragging or (point - self._pressed).manhattanLength() > 16):
            self._dragging = point
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragging, point = self._pressed, self._dragging, event.position().toPoint()
        self._pressed = self._dragging = None
        self.viewport().update()
        if pressed is None:
            return
        cell = self.plan.at(pressed + QPoint(0, self.verticalScrollBar().value()))[1]
        # The labels cover the last column as the drag starts, so a slip of the hand must not count as a drop.
        if dragging and (point - pressed).manhattanLength() > 40 and (label := self._label_under(point)):
            guarded(self, lambda: self._station.label_selected(label))
        elif cell and not dragging and not event.modifiers():
            self._station.select([cell.id])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, order = Qt.Key(event.key()), self.plan.order
        if not order or key not in (*_ARROWS, Qt.Key.Key_Home, Qt.Key.Key_End):
            event.ignore()
            return
        self._station.about_to_move.emit()
        cell = self._station.cell
        target = (
            self.plan.beside(cell.id, *_ARROWS[key]) if cell and key in _ARROWS else order[-(key == Qt.Key.Key_End)]
        )
        if event.modifiers() & _SHIFT:
            self._extend_to(target)
        else:
            self._station.select([target])
