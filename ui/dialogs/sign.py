"""Signing a case, and amending a signed one."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFormLayout, QLineEdit

from leukostation.errors import StationError
from leukostation.reporting import wording

from ..theme import CAUTION, filled
from ..widgets import Dialog, ask, label, side_by_side

if TYPE_CHECKING:
    from ..window import Window


class SignDialog(Dialog):
    def __init__(self, window: Window) -> None:
        station = window.station
        self._window, self._case = window, station.case
        window.live.set_scanning(False)
        self._check()
        super().__init__(window, "Sign the case")
        case, result, self._revision = station.snapshot, station.result, station.case.revision
        who = side_by_side(case.details.specimen or "Practice", case.details.patient_name, case.details.patient_id)
        figures = [
            f"{wording.line_name(line)} {wording.figure(line.percent)}%"
            for line in result.lines
            if line.count and not line.part_of
        ]
        flags = label("\n".join(wording.flags(case, result)), wrap=True)
        flags.setStyleSheet(filled(CAUTION) if flags.text() else "")
        self.name = QLineEdit(station.settings.operator or case.details.operator, maxLength=120)
        self.name.selectAll()
        form = QFormLayout()
        form.addRow("Signed &by", self.name)
        summary = label(f"{result.white_cells} white cells: {', '.join(figures)}", wrap=True)
        locking = label(
            "A signed case is locked. Changing it later needs a reason, and gives a new version.", muted=True, wrap=True
        )
        self.lay_out(label(who, pixels=17, bold=True, wrap=True), summary, flags, form, locking, accept="Sign")
        self.setMinimumWidth(480)

    def _check(self) -> None:
        if self._window.live.is_receiving or self._window.analyser.is_busy_with(self._case.id):
            raise StationError("Pictures of this case are still being analysed. Sign when they are done.")
        if reason := self._case.why_not_signable():
            if self._case.unconfirmed:
                self._window.station.select_first_to_review(by_user=True)
            raise StationError(reason)

    def apply(self) -> None:
        station = self._window.station
        self._check()
        if self._case.revision != self._revision:
            self.reject()
            raise StationError("The case changed while this was open. Look at it again before signing.")
        # A barcode reader that was meant for the next slide types here, and ends with Enter.
        name = self.name.text().strip()
        is_odd = name != station.settings.operator and any(map(str.isdigit, name))
        if is_odd and ask(self, f"“{name}” does not look like a name.", "Sign with it") is None:
            return
        self._case.sign(self.name.text(), station.settings.laboratory)
        self.accept()
        station.refresh()
        station.configure(operator=station.settings.operator or name)
        station.told.emit("Signed. Ctrl+P prints the report, Ctrl+E saves it, and Ctrl+N starts the next case.")


class AmendDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Amend the case")
        self._station, self._case = window.station, window.station.case
        self.reason, form = QLineEdit(maxLength=300), QFormLayout()
        form.addRow("&Reason", self.reason)
        version = len(self._case.signatures)
        text = (
            f"Version {version} stays as it is and can still be printed. Version {version + 1} will show this reason."
        )
        self.lay_out(label(text, wrap=True), form, accept="Amend")
        self.setMinimumWidth(480)

    def apply(self) -> None:
        self._case.amend(self.reason.text())
        self._station.refresh()
        self.accept()
