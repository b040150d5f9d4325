"""A picture that zooms and pans, with labelled boxes on it. It knows nothing of cases."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from ..theme import CAUTION, STAGE, font
from ..widgets import having, tag


@dataclass(frozen=True, slots=True)
class Box:
    id: int
    rect: QRectF
    text: str
    colour: QColor
    dashed: bool
    selected: bool


class PictureView(QWidget):
    """Points are in the field's own pixels, though the image may be a smaller copy."""

    clicked = Signal(QPointF)
    # A drag while the whole picture is in sight, for a source whose stage the mouse moves.
    dragged = Signal(QPointF)
    line_drawn = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        having(self, focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="Field")
        self.setMinimumSize(300, 170)
        self.image, self.extent = QImage(), QSizeF(1, 1)
        self.boxes: list[Box] = []
        self.notice = ""
        self.draws_line = False
        self.zoom, self._middle = 1.0, QPointF(0.5, 0.5)
        self._pressed = self._last = QPointF()
        self._line: QLineF | None = None

    def show_picture(self, image: QImage, width: int, height: int, boxes: list[Box], notice: str = "") -> None:
        self.image, self.extent, self.boxes, self.notice = image, QSizeF(width, height), boxes, notice
        self.update()

    def reset_zoom(self) -> None:
        self.zoom = 1.0
        self.update()

    def to_screen(self) -> QTransform:
        width, height = self.extent.width(), self.extent.height()
        scale = self.zoom * min(self.width() / width, self.height() / height)
        reach = min(self.width() / scale / width, 1) / 2, min(self.height() / scale / height, 1) / 2
        x, y = (
            min(max(value, limit), 1 - limit)
            for value, limit in zip((self._middle.x(), self._middle.y()), reach, strict=True)
        )
        self._middle = QPointF(x, y)
        return QTransform(
            scale, 0, 0, scale, self.width() / 2 - scale * x * width, self.height() / 2 - scale * y * height
        )

    def _in_field(self, point: QPointF) -> QPointF:
        return QPointF(self.to_screen().inverted()[0].map(point))

    def _pan(self, by: QPointF) -> None:
        self._middle -= QPointF(by.x() / self.extent.width(), by.y() / self.extent.height())
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = about or QRectF(self.rect()).center()
        before = self._in_field(about)
        self.zoom = min(max(self.zoom * factor, 1), 16)
        self._pan(self._in_field(about) - before)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), STAGE)
            transform = self.to_screen()
            area = transform.mapRect(QRectF(QPointF(), self.extent))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.image)
            painter.setFont(font(11, bold=True))
            painter.setClipRect(area)
            for box in sorted(self.boxes, key=lambda box: box.selected):
                self._paint_box(painter, box, transform.mapRect(box.rect).adjusted(-2, -2, 2, 2), area)
            painter.setClipping(False)
            if self._line:
                painter.setPen(QPen(CAUTION, 2))
                painter.drawLine(transform.map(self._line))
            if self.notice:
                painter.setFont(font(13, bold=True))
                room = QRectF(self.rect()).adjusted(12, 8, -12, -8)
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
                painter.fillRect(painter.boundingRect(room, flags, self.notice).adjusted(-8, -3, 8, 3), CAUTION)
                painter.setPen(Qt.GlobalColor.black)
                painter.drawText(room, flags, self.notice)

    def _paint_box(self, painter: QPainter, box: Box, rect: QRectF, area: QRectF) -> None:
        painter.setPen(QPen(QColor("white" if box.selected else "#70000000"), 7 if box.selected else 4))
        painter.drawRect(rect)
        painter.setPen(
            QPen(box.colour, 3 if box.selected else 2, Qt.PenStyle.DashLine if box.dashed else Qt.PenStyle.SolidLine)
        )
        painter.drawRect(rect)
        corner = rect.topLeft() - QPointF(1, painter.fontMetrics().height() + 2)
        # In a crowded field the names would hide the cells until it is zoomed.
        if (box.selected or len(self.boxes) <= 12 or rect.width() > 70) and rect.intersects(QRectF(self.rect())):
            tag(painter, corner, box.text, box.colour, area.intersected(QRectF(self.rect())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(math.exp(event.angleDelta().y() / 600), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
        if step := steps.get(Qt.Key(event.key())):
            self._drag(QPointF(*step) * self.extent.width() / self.zoom / 10)
        else:
            event.ignore()

    def _drag(self, by: QPointF) -> None:
        if self.zoom > 1:
            self._pan(by)
        else:
            self.dragged.emit(by)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.draws_line:
            self._line = QLineF(self._in_field(self._pressed), self._in_field(event.position()))
            self.update()
        else:
            self._drag(self._in_field(event.position()) - self._in_field(self._last))
        self._last = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        line, self._line = self._line, None
        point = self._in_field(event.position())
        if line:
            self.line_drawn.emit(line.length())
        elif (event.position() - self._pressed).manhattanLength() < 5 and QRectF(QPointF(), self.extent).contains(
            point
        ):
            self.clicked.emit(point)
