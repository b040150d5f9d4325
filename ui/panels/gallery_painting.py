"""Drawing the gallery's headings and tiles."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPalette, QPen

from leukostation.cases.pictures import patch_key
from leukostation.cases.records import Cell
from leukostation.cases.review import Group
from leukostation.cases.standing import Standing
from leukostation.labels import Label, Stage
from leukostation.reporting.wording import plural
from leukostation.segmentation.shape import CUT_OUT_SIDE

from ..images import tile
from ..station import Station
from ..theme import ACCENT, CAUTION, CELL_COLOURS, GOOD, MUTED, STAGE, font
from ..widgets import tag
from .gallery_layout import CAPTION

KEPT_TILES = 400
_TITLES = {
    None: "Doubtful: look at these first",
    Label.ARTEFACT: "Rejected",
    Standing.REPEAT: "Repeats, counted elsewhere",
    Standing.AT_EDGE: "Cut by the frame, not counted",
    Standing.EXCLUDED: "In excluded fields, not counted",
}
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def awaits_confirming(group: Group) -> bool:
    return not isinstance(group.kind, Standing) and not all(cell.confirmed for cell in group.cells)


class GalleryPainter:
    def __init__(self, station: Station) -> None:
        self._station = station
        self.on_black = True
        self._tiles: dict[tuple[str, int, bool, float], QImage] = {}

    def heading(self, painter: QPainter, area: QRect, group: Group, palette: QPalette) -> None:
        kind = group.kind
        colour = CELL_COLOURS[kind] if isinstance(kind, Label) else MUTED if kind else CAUTION
        painter.fillRect(area.left(), area.top() + 8, 5, 15, colour)
        painter.setFont(font(13, bold=True))
        painter.setPen(palette.text().color())
        title = _TITLES.get(kind) or (plural(kind) if kind is not Label.REACTIVE_LYMPHOCYTE else "Reactive lymphocytes")  # type: ignore[arg-type]
        painter.drawText(area.adjusted(12, 0, 0, 0), _MIDDLE, f"{title}   {sum(cell.count for cell in group.cells)}")
        if awaits_confirming(group):
            painter.setFont(font(12, bold=True))
            tag(
                painter,
                QPointF(area.right() - painter.fontMetrics().horizontalAdvance("Confirm all") - 8, area.top() + 6),
                "Confirm all",
                ACCENT,
            )

    def cell(self, painter: QPainter, area: QRect, cell: Cell, palette: QPalette, *, selected: bool) -> None:
        station, picture = self._station, area.adjusted(0, 0, 0, -CAPTION)
        painter.fillRect(area, ACCENT if selected else palette.alternateBase().color())
        painter.fillRect(picture, STAGE)
        painter.setFont(font(11))
        if image := self._tile(cell, painter.device().devicePixelRatioF()):
            painter.drawImage(picture, image)
        else:
            painter.setPen(MUTED)
            painter.drawText(picture, Qt.AlignmentFlag.AlignCenter, "Tallied by eye")
        size = f"{station.result.size_percent[cell.id]:.0f}%" if cell.id in station.result.size_percent else ""
        name = cell.stage.capitalize() if cell.stage not in (None, Stage.SEGMENTED) else cell.label.caption
        words = area.adjusted(4, CUT_OUT_SIDE, -4, 0)
        painter.setPen((palette.highlightedText() if selected else palette.text()).color())
        painter.drawText(words, _MIDDLE, painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 82))
        painter.drawText(words, _MIDDLE | Qt.AlignmentFlag.AlignRight, size)
        painter.setFont(font(12, bold=True))
        if cell.confirmed or cell.id in station.case.doubtful:
            tag(painter, QPointF(area.topLeft()), *(("✓", GOOD) if cell.confirmed else ("?", CAUTION)))
        if cell.count > 1:
            tag(painter, QPointF(area.right() - 26, area.top()), f"×{cell.count}", CAUTION)
        if selected:
            painter.setPen(QPen(ACCENT, 4, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(area)

    def _tile(self, cell: Cell, density: float) -> QImage | None:
        case = self._station.case
        key = (case.id, cell.id, self.on_black, density)
        if key not in self._tiles and cell.shape and cell.field and (patch := case.picture(patch_key(cell.id))):
            if len(self._tiles) >= KEPT_TILES:
                del self._tiles[next(iter(self._tiles))]
            size = round(CUT_OUT_SIDE * density)
            self._tiles[key] = tile(patch, cell.shape, case.fields[cell.field], on_black=self.on_black, size=size)
        return self._tiles.get(key)
