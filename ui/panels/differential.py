"""The running differential."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QProgressBar, QWidget

from leukostation.labels import Label, Stage
from leukostation.methods import PUBLISHED
from leukostation.reporting import wording
from leukostation.reporting.differential import MAIN_LINES, PARTS

from ..station import Station
from ..theme import ALARM, CAUTION, CELL_COLOURS, filled
from ..widgets import column, having, label, row

_ORDER = [kind for line in MAIN_LINES for kind in (line, *PARTS.get(line, ()))]


class DifferentialPanel(QWidget):
    def __init__(self, station: Station) -> None:
        super().__init__()
        having(self, accessibleName="Differential")
        self._station = station
        self.total, self._target = label(pixels=26, bold=True), label(muted=True)
        self._progress = having(QProgressBar(textVisible=False), maximumHeight=7)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(9)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(2, 1)
        # Colour, key, name, count, percent and absolute count of each line.
        self.lines: dict[Label | Stage, list[QLabel]] = {}
        self._headings = self._add_row(0, pixels=11, muted=True)
        self._notes = label(pixels=11, muted=True, wrap=True)
        self.alarm, self.caution = label(bold=True, wrap=True), label(pixels=11, wrap=True)
        self.alarm.setStyleSheet(filled(ALARM))
        self.caution.setStyleSheet(filled(CAUTION))
        heading = row(self.total, self._target, None)
        self.setLayout(column(heading, self._progress, self.alarm, self.caution, self._grid, self._notes))
        station.changed.connect(self._draw)
        self._draw()

    def _add_row(self, index: int, pixels: int, *, muted: bool) -> list[QLabel]:
        cells = [
            label(pixels=min(pixels, 11) if place == 1 else pixels, muted=muted or place == 1) for place in range(6)
        ]
        for place, cell in enumerate(cells):
            cell.setAlignment(
                Qt.AlignmentFlag.AlignVCenter
                | (Qt.AlignmentFlag.AlignRight if place > 2 else Qt.AlignmentFlag.AlignLeft)
            )
            self._grid.addWidget(cell, index, place)
        cells[0].setFixedSize(10, 10)
        return cells

    def _draw(self) -> None:
        case, result, keys = self._station.snapshot, self._station.result, self._station.settings.keys
        unit, target = case.laboratory.unit, case.details.target
        self.total.setText(str(result.white_cells))
        self._target.setText(
            f"of {target} white cells" + f" · {result.unconfirmed} to confirm" * bool(result.unconfirmed)
        )
        self._progress.setRange(0, target)
        self._progress.setValue(min(result.white_cells, target))
        for cell, text in zip(
            self._headings[1:], ("Key", "", "Count", "%", "" if result.total_wbc is None else unit), strict=True
        ):
            cell.setText(text)
        self._draw_lines(keys)
        flags = [flag for flag in wording.flags(case, result) if flag.startswith(("Blasts", "Immature"))]
        self.alarm.setText("\n".join(flag.partition(" of ")[0] for flag in flags))
        self.alarm.setVisible(bool(flags))
        self.caution.setText(f"The {case.details.classifier} classifier {wording.FIVE_TYPES_ONLY}.")
        self.caution.setVisible(case.details.classifier in PUBLISHED)
        seen = [note for note in wording.outside_the_count(result) if "(0 seen)" not in note]
        self._notes.setText("\n".join(filter(None, [*seen, wording.grown_cells(case, result)])))

    def _draw_lines(self, keys: Mapping[str, str]) -> None:
        result, unit = self._station.result, self._station.snapshot.laboratory.unit
        shown = {line.kind: line for line in result.lines if line.count or not line.part_of}
        for line in shown.values():
            if line.kind not in self.lines:
                self.lines[line.kind] = self._add_row(
                    _ORDER.index(line.kind) + 1, 11 if line.part_of else 13, muted=bool(line.part_of)
                )
                if not line.part_of:
                    self.lines[line.kind][0].setStyleSheet(f"background: {CELL_COLOURS[Label(line.kind)].name()};")
        for kind, cells in self.lines.items():
            for cell in cells:
                cell.setVisible(kind in shown)
            if line := shown.get(kind):  # type: ignore[assignment]
                absolute = f"{wording.concentration(line.absolute, unit)} {line.mark}".strip()
                texts = (
                    keys.get(kind, ""),
                    wording.line_name(line),
                    str(line.count),
                    wording.figure(line.percent),
                    absolute,
                )
                for cell, text in zip(cells[1:], texts, strict=True):
                    cell.setText(text)
                cells[4].setToolTip((line.interval and f"95% interval: {wording.interval(line.interval)}%") or "")
