"""The selected cell, large, in its surroundings, with what the machine thought of it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from leukostation.cases.pictures import in_patch, patch_key
from leukostation.cases.records import Cell
from leukostation.imaging import decoded

from ..images import as_image
from ..station import Station
from ..theme import CELL_COLOURS, STAGE, font
from ..widgets import having


class CellView(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        having(self, accessibleName="Selected cell")
        self.setMinimumHeight(160)
        self._station = station
        self._shown: tuple[tuple[str, int], QImage, QPolygonF] | None = None
        station.changed.connect(self.update)
        station.selected.connect(self.update)

    def facts(self, cell: Cell) -> list[str]:
        station = self._station
        facts = [
            "Confirmed" if cell.confirmed else "Doubtful" if cell.id in station.case.doubtful else "Not confirmed yet"
        ]
        if len(station.selection) > 1:
            facts[0] += f" · {len(station.selection)} cells selected"
        if cell.shape and cell.field:
            major, minor = cell.shape.major_axis, cell.shape.minor_axis
            pixel = station.case.fields[cell.field].micrometres_a_pixel
            axes = f"{major * pixel:.1f} × {minor * pixel:.1f} µm" if pixel else f"{major:.0f} × {minor:.0f} px"
            facts.append(f"{axes} · {station.result.size_percent[cell.id]:.0f}% of the case's mean")
        return facts

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            muted = self.palette().placeholderText().color()
            painter.setPen(muted)
            if (cell := self._station.cell) is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Select a cell to see it large.")
                return
            side = min(self.height(), self.width() - 230)
            self._paint_picture(painter, cell, QRectF(0, (self.height() - side) / 2, side, side))
            line = QRectF(side + 10, 4, self.width() - side - 18, 24)

            def write(text: str, pixels: int, colour: QColor, right: str = "") -> None:
                painter.setFont(font(pixels, bold=pixels > 12))
                painter.setPen(colour)
                line.setHeight(pixels + 7)
                fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, fitted)
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, right)
                line.translate(0, pixels + 7)

            ink = self.palette().text().color()
            write(cell.label.caption + (f", {cell.stage}" if cell.stage else ""), 15, ink)
            for fact in self.facts(cell):
                write(fact, 11, muted)
            if machine := cell.machine:
                line.translate(0, 4)
                write("The machine's opinion", 11, muted)
                for label, chance in ((machine.label, machine.confidence), *machine.runners_up):
                    painter.fillRect(
                        QRectF(line.left(), line.top() + 17, line.width() * chance, 3), CELL_COLOURS[label]
                    )
                    write(label.caption, 12, ink, f"{chance:.0%}" if chance >= 0.01 else "<1%")
                    line.translate(0, 1)

    def _paint_picture(self, painter: QPainter, cell: Cell, area: QRectF) -> None:
        case = self._station.case
        painter.fillRect(area, STAGE)
        if not (cell.shape and cell.field):
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Tallied by eye")
            return
        if self._shown is None or self._shown[0] != (case.id, cell.id):
            if not (data := case.picture(patch_key(cell.id))):
                return
            patch = decoded(data)
            outline = in_patch(patch, cell.shape, case.fields[cell.field])[0].outline
            self._shown = (
                (case.id, cell.id),
                as_image(patch),
                QPolygonF([QPointF(*point) for point in outline.tolist()]),
            )
        _, image, polygon = self._shown
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        # The patch's middle: the cell, and the red cells that touch it.
        extent = polygon.boundingRect()
        scale = area.width() / min(
            max(0.66 * image.width(), 1.3 * extent.width(), 1.3 * extent.height()), image.width()
        )
        painter.setClipRect(area)
        painter.translate(area.center())
        painter.scale(scale, scale)
        painter.translate(-image.width() / 2, -image.height() / 2)
        painter.drawImage(0, 0, image)
        # Thin and dotted, so that the cell's own edge can be judged.
        painter.setPen(QPen(QColor(0, 0, 0, 130), 0, Qt.PenStyle.DotLine))
        painter.drawPolygon(polygon)
        painter.restore()
