"""Capture & Analyze, scan mode, the focus meter and the path so far."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QProgressBar, QWidget

from ..analyser import Analyser
from ..live import Live
from ..station import Station
from ..theme import ACCENT, CAUTION, GOOD, MUTED, filled, font
from ..widgets import button, column, having, label, row


class Gauges(QWidget):
    """The focus meter, beside a map of the stage's path. A lost track starts the map again."""

    def __init__(self, station: Station, live: Live) -> None:
        super().__init__()
        having(self, toolTip="Focus (past the mark is sharp enough) and the path over the slide")
        self.setFixedSize(136, 54)
        self._live = live
        self._path: deque[QPointF] = deque(maxlen=3000)
        self._track = ""
        live.frame_arrived.connect(self._follow)
        station.switched.connect(self._path.clear)

    def _follow(self) -> None:
        if frame := self._live.frame:
            place = frame.glimpse.place
            if place.track != self._track:
                self._track = place.track
                self._path.clear()
            point = QPointF(place.x, place.y)
            if not self._path or (point - self._path[-1]).manhattanLength() > frame.picture.shape[1] / 5:
                self._path.append(point)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (frame := self._live.frame):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            meter, focus = QRectF(13, 0, 12, 40), frame.glimpse.focus
            painter.fillRect(meter, self.palette().base())
            painter.fillRect(meter.adjusted(0, 40 / (1 + focus / 2), 0, 0), GOOD if focus >= 1 else CAUTION)
            painter.setPen(self.palette().text().color())
            painter.drawLine(QPointF(9, 40 / 1.5), QPointF(29, 40 / 1.5))
            painter.setFont(font(10))
            painter.drawText(QRectF(0, 40, 38, 14), Qt.AlignmentFlag.AlignCenter, "Focus")
            area, place = QRectF(42, 0, 94, 54), frame.glimpse.place
            painter.fillRect(area, self.palette().base())
            here = QRectF(0, 0, frame.picture.shape[1], frame.picture.shape[0])
            path = QPolygonF([*self._path, QPointF(place.x, place.y)]).translated(here.center())
            here.translate(place.x, place.y)
            whole = path.boundingRect().united(here)
            scale = min(86 / whole.width(), 46 / whole.height(), 26 / here.width())
            shift = area.center() - whole.center() * scale
            to_map = QTransform(scale, 0, 0, scale, shift.x(), shift.y())
            painter.setPen(QPen(MUTED, 1.5))
            painter.drawPolyline(to_map.map(path))
            painter.setPen(QPen(ACCENT, 1.5))
            painter.drawRect(to_map.mapRect(here))


class CaptureBar(QWidget):
    def __init__(self, station: Station, live: Live, analyser: Analyser, trigger: Callable[[str], None]) -> None:
        super().__init__()
        self._station, self._live, self._analyser = station, live, analyser
        self.capture = button("Capture && Analyze", lambda: trigger("capture"), "Space")
        self.capture.setFont(font(18, bold=True))
        self.capture.setStyleSheet(
            f"QPushButton {{ {filled(ACCENT)} border: none; }}"
            f"QPushButton:pressed, QPushButton:focus {{ background: {ACCENT.darker(130).name()}; }}"
        )
        self.scan = button("Scan", lambda: trigger("scan"), "Count by itself while you move the slide (F5)")
        self.scan.setFixedWidth(72)
        for large in (self.capture, self.scan):
            large.setFixedHeight(54)
        self._gauges = Gauges(station, live)
        self._progress, self._waiting = QProgressBar(format="%v of %m files"), label(muted=True)
        self.cancel = button("Cancel", analyser.cancel)
        progress = row(self._progress, self._waiting, self.cancel, grow=self._progress)
        self.setLayout(column(row(self.capture, self.scan, self._gauges, grow=self.capture), progress))
        for signal in (live.scanning_changed, live.source_changed, analyser.progressed):
            signal.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        analyser, live = self._analyser, self._live
        self.scan.setStyleSheet(filled(GOOD) if live.scanning else "")
        self.scan.setText("Stop" if live.scanning else "Scan")
        for widget in (self.scan, self._gauges):
            widget.setVisible(live.source is not None)
        # One file has no progress to show but that it is being worked on.
        self._progress.setRange(0, analyser.files_total if analyser.files_total > 1 else 0)
        self._progress.setValue(analyser.files_done)
        for part in (self._progress, self.cancel):
            part.setVisible(analyser.files_total > 0)
        captures = len(analyser.pending) - (analyser.files_total - analyser.files_done)
        self._waiting.setText(f"{captures} captures waiting")
        self._waiting.setVisible(captures > 2 and not live.scanning)
