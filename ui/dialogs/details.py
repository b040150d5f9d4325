"""The patient's details, the total WBC and the comment."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast, get_args

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox

from leukostation.cases import edits
from leukostation.cases.records import AgeUnit
from leukostation.cases.typed_numbers import DoubtfulTotalError, parse_age, parse_total

from ..widgets import Dialog, ask, having, label, row

if TYPE_CHECKING:
    from ..window import Window


class DetailsDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Details")
        self._station, self._case = window.station, window.station.case
        details, self._unit = self._case.details, window.station.snapshot.laboratory.unit
        self.name, self.patient_id, self.operator = (
            QLineEdit(text, maxLength=120)
            for text in (details.patient_name, details.patient_id, details.operator or self._station.settings.operator)
        )
        self.age, self.age_unit = QLineEdit("" if details.age is None else f"{details.age:g}"), QComboBox()
        self.age_unit.addItems(get_args(AgeUnit.__value__))
        self.age_unit.setCurrentText(details.age_unit)
        self._total_shown = "" if details.total_wbc is None else f"{details.total_wbc * self._unit.factor:.7g}"
        self.total = QLineEdit(self._total_shown, placeholderText="From the analyser, for absolute counts")
        self.includes_nrbc = having(
            QCheckBox("That total includes nucleated red cells: correct it"), checked=details.wbc_includes_nrbc
        )
        self.target = QSpinBox(minimum=1, maximum=5000, singleStep=100, value=details.target)
        self.comment, self.notes = (
            having(QPlainTextEdit(text, tabChangesFocus=True), maximumHeight=70)
            for text in (details.comment, details.notes)
        )
        form = QFormLayout()
        form.addRow("Specimen", label(details.specimen or "not given yet", bold=True))
        form.addRow("Patient's &name", self.name)
        form.addRow("Patient &ID", self.patient_id)
        form.addRow("Age", row(self.age, self.age_unit))
        form.addRow(f"Total &WBC ({self._unit})", self.total)
        form.addRow("", self.includes_nrbc)
        form.addRow("Cells to &count", self.target)
        form.addRow("&Operator", self.operator)
        form.addRow("Comment (on the &report)", self.comment)
        form.addRow("Notes (not &printed)", self.notes)
        self.lay_out(form, accept="" if self._case.locked else "Save")
        for index in range(form.count() * self._case.locked):
            if (item := form.itemAt(index)) and (widget := item.widget()):
                widget.setEnabled(False)
        self.setMinimumWidth(540)

    def _total(self) -> tuple[float | None, bool]:
        """The total, and whether the user has settled what it is."""
        if self.total.text() == self._total_shown:
            return self._case.details.total_wbc, True
        try:
            return parse_total(self.total.text(), self._unit), True
        except DoubtfulTotalError as doubt:
            choices = [f"{value:g} ×10⁹/L ({value * 1000:.0f} cells/µL)" for value in doubt.readings]
            choice = ask(self, f"{doubt} Which do you mean?", *choices)
            return doubt.readings[choice or 0], choice is not None

    def apply(self) -> None:
        age_unit = cast("AgeUnit", self.age_unit.currentText())
        age, (total, settled) = parse_age(self.age.text(), age_unit), self._total()
        if not settled:
            return
        details = replace(
            self._case.details,
            patient_name=self.name.text().strip(),
            patient_id=self.patient_id.text().strip(),
            age=age,
            age_unit=age_unit,
            operator=self.operator.text().strip(),
            comment=self.comment.toPlainText().strip(),
            notes=self.notes.toPlainText().strip(),
            total_wbc=total,
            wbc_includes_nrbc=self.includes_nrbc.isChecked(),
            target=self.target.value(),
        )
        edits.set_details(self._case, details)
        self._station.refresh()
        if details.operator and not self._station.settings.operator:
            self._station.configure(operator=details.operator)
        self.accept()
