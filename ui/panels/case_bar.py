"""Whose slide this is. It is always in sight."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from leukostation.cases import edits
from leukostation.reporting import wording

from ..station import Station
from ..theme import CAUTION, GOOD, MUTED, PRACTICE, filled, font
from ..widgets import ask, guarded, having, label, row, side_by_side


class CaseBar(QWidget):
    typing_done = Signal()

    def __init__(self, station: Station, *buttons: QWidget) -> None:
        super().__init__()
        self._station = station
        self.specimen = having(
            QLineEdit(placeholderText="Specimen number", maxLength=80), accessibleName="Specimen number"
        )
        self.specimen.setFont(font(16, bold=True))
        self.specimen.setFixedWidth(220)
        self.specimen.setToolTip("Type it, or scan the barcode at any time (F2)")
        self.specimen.editingFinished.connect(self.settle)
        self.specimen.installEventFilter(self)
        self.specimen.returnPressed.connect(self.typing_done, Qt.ConnectionType.QueuedConnection)
        self.patient, self.state = label(pixels=15), label(bold=True)
        self.patient.setMinimumWidth(1)
        self.setLayout(row(self.specimen, self.state, self.patient, *buttons, grow=self.patient))
        station.switched.connect(self._show_number)
        station.changed.connect(self._draw)
        self._draw()

    def start_typing(self) -> None:
        self.specimen.setFocus()
        self.specimen.selectAll()

    def _show_number(self) -> None:
        self.specimen.setText(self._station.case.details.specimen)

    def _draw(self) -> None:
        case, details = self._station.snapshot, self._station.case.details
        # Cells may arrive while the number is being typed.
        if not self.specimen.isModified():
            self._show_number()
        self.patient.setText(side_by_side(details.patient_name, details.patient_id, wording.age(case)))
        self.state.setText(wording.status(case) + " · signed and locked" * bool(case.signature))
        style = filled(PRACTICE if case.practice else GOOD if case.signature else CAUTION if case.amendment else MUTED)
        if style != self.state.styleSheet():
            self.state.setStyleSheet(style)

    def settle(self) -> bool:
        """Take a number that is still being typed. False if the user backed out, and the old number stands."""
        if not self.specimen.isModified():
            return True
        self.specimen.setModified(False)
        number = self.specimen.text().strip()
        guarded(self, lambda: self.take_number(number))
        self._show_number()
        self.typing_done.emit()
        return self.specimen.text().casefold() == number.casefold()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The space bar captures though the empty number field has the keyboard, and Esc leaves the field."""
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.ShortcutOverride:
            if event.key() == Qt.Key.Key_Escape:
                self._show_number()
            if event.key() == Qt.Key.Key_Escape or (event.key() == Qt.Key.Key_Space and not self.specimen.text()):
                self.typing_done.emit()
                event.ignore()
                return True
        return False

    def take_number(self, number: str) -> None:
        """From the keyboard or a barcode reader. Whenever it could mean two things, the user is asked."""
        station, number = self._station, number.strip()
        case = station.case
        if number == case.details.specimen:
            return
        if others := number and [other for other in station.store.with_specimen(number) if other.id != case.id]:
            found = others[0]
            who = f", {found.details.patient_name}" * bool(found.details.patient_name)
            text = f"Specimen {number} has a case already ({found.created:%Y-%m-%d %H:%M}, {found.state}{who})."
            stay = "\n\nThe cells on the screen stay in their own case, in the case list." * bool(case.cells)
            choice = ask(self, text + stay, "Reopen that case", "Use the number again")
            if choice == 0:
                station.open_case(found.id)
            if choice != 1:
                return
        if not number and case.locked:
            return
        if case.locked or case.practice:
            station.new_case()
        elif case.details.specimen and number:
            text = f"The open case is {case.details.specimen}. Is {number} another slide, or was the number wrong?"
            choice = ask(self, text, "Another slide: start a new case", "Correct this case's number")
            if choice is None:
                return
            if choice == 0:
                station.new_case()
        station.edit(edits.set_details, replace(station.case.details, specimen=number))
