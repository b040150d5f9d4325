"""The live view, or a stored field, with a box on each cell."""

from enum import StrEnum

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QImage, Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from leukostation.cases import edits
from leukostation.cases.pictures import field_key
from leukostation.cases.records import Cell, Field
from leukostation.cases.settings import calibration_key
from leukostation.cases.standing import Standing
from leukostation.errors import StationError
from leukostation.scanning.quality import Hint
from leukostation.sources.camera import Camera
from leukostation.sources.practice import PracticeSlide

from ..live import Frame, Live
from ..station import Station
from ..theme import CELL_COLOURS, MUTED
from ..widgets import button, column, guarded, label, row
from .picture_view import Box, PictureView

NOT_COUNTED = {Standing.REPEAT: "Repeat", Standing.AT_EDGE: "At the edge", Standing.EXCLUDED: "Excluded"}


class Tool(StrEnum):
    SELECT = ""
    ADD = "Click the missed cell. Esc stops."
    CALIBRATE = "Drag a line along the stage micrometer's scale. Esc stops."


class FieldPanel(QWidget):
    shown = Signal()
    chose_field = Signal()

    def __init__(self, station: Station, live: Live) -> None:
        super().__init__()
        self._station, self._live = station, live
        # None shows the live view.
        self.field_id: int | None = None
        self._image: tuple[int | None, QImage] = (None, QImage())
        self.tool = Tool.SELECT
        self.view, self._title = PictureView(), label(muted=True)
        self._title.setMinimumWidth(1)
        self._back = button("‹", lambda: self.step(-1), "Earlier field (Page Up)")
        self._forward = button("›", lambda: self.step(1), "Later field (Page Down)")
        self._to_live = button("Live", self.back, "Back to the live view (Esc)")
        self._add = button("Add cell", lambda: self.use_tool(Tool.ADD), "Click a cell that was missed (Insert)")
        for small in (self._back, self._forward):
            small.setFixedWidth(28)
        bar = row(self._back, self._forward, self._title, self._add, self._to_live, grow=self._title)
        self.setLayout(column(self.view, bar, grow=self.view))
        self.view.clicked.connect(lambda point: guarded(self, lambda: self._click(point)))
        self.view.dragged.connect(self._move_stage)
        self.view.line_drawn.connect(lambda length: guarded(self, lambda: self._calibrate(length)))
        station.switched.connect(self._start_case)
        station.changed.connect(self._draw)
        station.selected.connect(self._follow_selection)
        live.source_changed.connect(self._start_case)
        live.frame_arrived.connect(lambda: self._draw() if self.field_id is None else None)
        self._start_case()

    @property
    def field(self) -> Field | None:
        return self._station.case.fields.get(self.field_id or 0)

    def _start_case(self) -> None:
        self._image = (None, QImage())
        self.show_field(None)

    def show_field(self, field: int | None) -> None:
        if field != self.field_id or field is None:
            self.view.reset_zoom()
        self.field_id = field
        self.use_tool(Tool.SELECT)

    def step(self, by: int) -> None:
        """The live view comes after the last field; on the practice slide, a step past it moves the stage."""
        if self.field_id is None and by > 0 and isinstance(self._live.source, PracticeSlide):
            self._live.source.move(PracticeSlide.STEP, 0)
            return
        order: list[int | None] = [*self._station.case.fields, *([None] if self._live.source else [])]
        if self.field_id in order:
            self.show_field(order[min(max(order.index(self.field_id) + by, 0), len(order) - 1)])

    def use_tool(self, tool: Tool) -> None:
        if tool is Tool.ADD and self.field_id is None:
            if not self._station.case.fields:
                raise StationError("Capture a field first, then add the cell that was missed.")
            self.field_id = max(self._station.case.fields)
        if tool is Tool.CALIBRATE:
            if not isinstance(self._live.source, Camera) and not (self.field and not self._station.case.practice):
                raise StationError("Show a stage micrometer first: under the camera, or as an opened picture.")
            self.field_id = None if isinstance(self._live.source, Camera) else self.field_id
        self.tool, self.view.draws_line = tool, tool is Tool.CALIBRATE
        self.view.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self._draw()
        self.chose_field.emit()

    def back(self) -> None:
        if self.tool:
            self.use_tool(Tool.SELECT)
        else:
            self._station.reviewing = False
            self.show_field(None)

    def _follow_selection(self) -> None:
        cell = self._station.cell
        if cell and cell.field and (self._station.reviewing or not self._live.source) and not self._live.scanning:
            self.show_field(cell.field)
        else:
            self._draw()

    def _box(self, cell: Cell, rect: QRectF, *, live: bool = False) -> Box:
        station = self._station
        standing = station.case.standing[cell.id]
        text = f"{cell.label.caption} {station.result.size_percent.get(cell.id, 100):.0f}%" + f" ×{cell.count}" * (
            cell.count > 1
        )
        text = NOT_COUNTED.get(standing) or ("? " if cell.id in station.case.doubtful else "✓ " * live) + text
        colour = MUTED if standing in NOT_COUNTED else CELL_COLOURS[cell.label]
        return Box(cell.id, rect, text, colour, standing in NOT_COUNTED, cell.id in station.selection)

    def _draw(self) -> None:
        case, source = self._station.case, self._live.source
        if self.field is None:
            self.field_id = None if source else max(case.fields, default=None)
        if field := self.field:
            self._draw_stored(field)
        elif frame := self._live.frame:
            self._draw_live(frame)
        else:
            self.view.show_picture(QImage(), 1, 1, [], source.state if isinstance(source, Camera) else "")
            self._title.setText("")
        self._to_live.setVisible(bool(source and self.field))
        self._add.setEnabled(bool(case.fields) and not case.locked)
        self.shown.emit()

    def _draw_stored(self, field: Field) -> None:
        case = self._station.case
        if self._image[0] != field.id:
            self._image = field.id, QImage.fromData(case.picture(field_key(field.id)) or b"")
        boxes = [self._box(c, QRectF(*c.shape.box)) for c in case.cells.values() if c.field == field.id and c.shape]
        faults = ["Excluded from the count"] if field.excluded else [hint.caption for hint in field.hints]
        self.view.show_picture(self._image[1], field.width, field.height, boxes, self.tool or " · ".join(faults))
        self._title.setText(f"Field {list(case.fields).index(field.id) + 1} of {len(case.fields)} · {field.source}")

    def _draw_live(self, frame: Frame) -> None:
        case, here = self._station.case, frame.glimpse.place
        height, width = frame.picture.shape[:2]
        near = {
            field.id: QPointF(place.x - here.x, place.y - here.y)
            for field in case.fields.values()
            if (place := field.place)
            and place.track == here.track
            and max(abs(place.x - here.x), abs(place.y - here.y)) < 2 * width
        }
        counted = {cell.identity: cell for cell in case.counted}
        in_sight = {
            cell.identity: QRectF(*cell.shape.box).translated(near[cell.field])
            for cell in case.cells.values()
            if cell.field in near and cell.shape and not cell.shape.at_edge and cell.identity in counted
        }
        boxes = [self._box(counted[identity], rect, live=True) for identity, rect in in_sight.items()]
        boxes = [box for box in boxes if box.rect.intersects(QRectF(0, 0, width, height))]
        # Blur while the stage moves is no fault; focus is shown by the meter, not by a stale capture.
        hints = frame.glimpse.hints if frame.glimpse.still else ()
        hints = hints or tuple(hint for hint in self._live.scanner.last_hints if hint is not Hint.OUT_OF_FOCUS)
        self.view.show_picture(
            frame.image, width, height, boxes, self.tool or " · ".join(hint.caption for hint in hints)
        )
        practice = "Drag the slide, or press Page Down for the next field"
        self._title.setText(practice if self._live.is_practice else f"Live · {width} × {height}")

    def _click(self, point: QPointF) -> None:
        station = self._station
        if self.tool is Tool.ADD and self.field_id:
            classifier = station.pipeline_loader()().classifier
            station.select([station.edit(edits.add_missed, self.field_id, (point.x(), point.y()), classifier).id])
        elif hits := [box for box in self.view.boxes if box.rect.contains(point)]:
            station.select([min(hits, key=lambda box: (box.rect.center() - point).manhattanLength()).id])

    def _move_stage(self, by: QPointF) -> None:
        if self.field_id is None and isinstance(self._live.source, PracticeSlide):
            self._live.source.walking = False
            self._live.source.move(-by.x(), -by.y())

    def _calibrate(self, pixels: float) -> None:
        if pixels < 20:
            raise StationError(
                "That line is too short to calibrate with. Drag along as much of the scale as you can see."
            )
        length, given = QInputDialog.getDouble(self, "Calibrate", "The line's length in micrometres:", 50, 1, 5000, 1)
        if given:
            extent, settings = self.view.extent.toSize(), self._station.settings
            camera = self._live.source.name if isinstance(self._live.source, Camera) else ""
            key = calibration_key(camera, extent.width(), extent.height())
            self._station.configure(calibrations={**settings.calibrations, key: length / pixels})
            self._station.told.emit(
                f"Calibrated: {length / pixels:.4f} µm a pixel, for captures at this size from now on."
            )
        self.use_tool(Tool.SELECT)
