"""The first three principal components, turned by dragging. Drawn flat, so it needs no OpenGL."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from leukostation.classification.projection import Projection
from leukostation.imaging import Array
from leukostation.labels import Label

from ..analyser import Analyser
from ..station import Station
from ..theme import CELL_COLOURS, font
from ..widgets import having


def _axes_of(model_version: str) -> str:
    """An adapted model keeps its network's axes."""
    return model_version.partition("+")[0]


class Scatter(QWidget):
    def __init__(self, station: Station, analyser: Analyser) -> None:
        super().__init__()
        having(self, focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="PCA plot")
        self.setMinimumSize(240, 130)
        self._station = station
        self.rotation: Array = cv2.Rodrigues(np.array([0.35, -0.45, 0.0]))[0]
        self._zoom = 1.0
        self._projection: Projection | None = None
        self._is_loaded = False
        self._pressed = self._last = QPointF()
        analyser.ready.connect(self._start)
        station.changed.connect(self._collect)
        station.selected.connect(self.update)
        self._collect()

    def _start(self) -> None:
        self._is_loaded = True
        self._collect()

    def _collect(self) -> None:
        case = self._station.case
        typed = [(c, c.machine.point) for c in case.counted if c.machine and c.classifier == case.details.classifier]
        # Points from two networks have different axes, so only the latest cell's are shown.
        axes = _axes_of(typed[-1][0].model_version) if typed else None
        cells = [(cell, point) for cell, point in typed if _axes_of(cell.model_version) == axes]
        self.caption = ""
        # Until the worker has loaded the models the window does not wait for them.
        if self._is_loaded:
            classifier = self._station.pipeline_loader()().classifier
            self._projection, self.caption = classifier.projection, "Faint: training cells"
            if typed and axes != _axes_of(classifier.version):
                self._projection, self.caption = None, "Typed by an earlier model"
        if len(cells) < len(typed):
            self.caption += f"\nNot shown: {len(typed) - len(cells)} of another model"
        self.ids = np.array([cell.id for cell, _ in cells], int)
        self._labels = np.array([cell.label.value for cell, _ in cells])
        self._points = np.array([point for _, point in cells]).reshape(-1, 3)
        self.update()

    def on_screen(self, points: Array | None = None) -> Array:
        flat = (self._points if points is None else points) @ self.rotation[:2].T
        return np.asarray(
            flat * (1, -1) * self._zoom * 0.48 * min(self.width(), self.height())
            + (self.width() / 2, self.height() / 2)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            palette = self.palette()
            painter.fillRect(self.rect(), palette.base())
            painter.setFont(font(11))
            painter.setPen(palette.placeholderText().color())
            painter.drawText(self.rect().adjusted(6, 4, 0, 0), "PCA, k=3 · drag to turn")
            painter.drawText(self.rect().adjusted(6, 0, 0, -4), Qt.AlignmentFlag.AlignBottom, self.caption)
            middle = QPointF(self.width() / 2, self.height() / 2)
            for number, (x, y) in enumerate(self.on_screen(0.9 * np.eye(3) / self._zoom), 1):
                painter.setPen(palette.mid().color())
                painter.drawLine(middle, QPointF(x, y))
                painter.setPen(palette.placeholderText().color())
                painter.drawText(QPointF(x + 3, y + 4), f"PC{number}")
            if projection := self._projection:
                self._dots(painter, self.on_screen(projection.backdrop), projection.backdrop_labels, 2, 75)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(self.ids) < 400)
            spots = self.on_screen()
            self._dots(painter, spots, self._labels, 7 if len(self.ids) < 400 else 4, 255)
            painter.setPen(QPen(palette.text().color(), 2))
            for x, y in spots[np.isin(self.ids, self._station.selection)]:
                painter.drawEllipse(QPointF(x, y), 7, 7)

    def _dots(self, painter: QPainter, spots: Array, labels: Array, width: int, opacity: int) -> None:
        for name in np.unique(labels):
            colour = QColor(CELL_COLOURS[Label(name)])
            colour.setAlpha(opacity)
            painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap if width > 4 else Qt.PenCapStyle.SquareCap))
            painter.drawPointsNp(*np.ascontiguousarray(spots[labels == name].T))

    def turn(self, by: QPointF) -> None:
        self.rotation = cv2.Rodrigues(np.array([by.y(), by.x(), 0]) / 90)[0] @ self.rotation
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.turn(event.position() - self._last)
        self._last = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        distances = np.hypot(*(self.on_screen() - (point.x(), point.y())).T)
        if (point - self._pressed).manhattanLength() < 4 and (distances < 10).any():
            self._station.select([int(self.ids[distances.argmin()])])

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom = float(np.clip(self._zoom * np.exp(event.angleDelta().y() / 800), 0.4, 6))
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: (-9, 0), Qt.Key.Key_Right: (9, 0), Qt.Key.Key_Up: (0, -9), Qt.Key.Key_Down: (0, 9)}
        if step := steps.get(Qt.Key(event.key())):
            self.turn(QPointF(*step))
        else:
            event.ignore()
