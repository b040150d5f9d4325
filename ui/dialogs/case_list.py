"""Finding, opening, exporting and deleting stored cases."""

from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QDate, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QDateEdit, QLineEdit, QTableView

from leukostation.cases import transfer
from leukostation.cases.store import Listing, State
from leukostation.errors import StationError
from leukostation.reporting.tables import write_csv
from leukostation.saving import file_name

from ..exports import SUFFIX
from ..widgets import Dialog, ask, button, guarded, having, label, progress_over, row, save_path

if TYPE_CHECKING:
    from ..window import Window

type Index = QModelIndex | QPersistentModelIndex
_HEADINGS = ("Specimen", "Patient", "Patient ID", "Started", "State")
_ROOT = QModelIndex()


class Listings(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.cases: list[Listing] = []

    def show(self, cases: list[Listing]) -> None:
        self.beginResetModel()
        self.cases = cases
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.cases)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return (
            _HEADINGS[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = 0) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        case = self.cases[index.row()]
        details, state = case.details, case.state.capitalize() + ", practice" * case.practice
        texts = (
            details.specimen or "(no number)",
            details.patient_name,
            details.patient_id,
            f"{case.created:%Y-%m-%d %H:%M}",
            state,
        )
        return texts[index.column()]


class CaseList(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Cases")
        self._window, self._station, self._store = window, window.station, window.station.store
        self.text = QLineEdit(placeholderText="Specimen number, name or patient ID", clearButtonEnabled=True)
        self.state, self.period = (
            having(QComboBox(), accessibleName="State"),
            having(QComboBox(), accessibleName="Period"),
        )
        self.state.addItems(["Any state", *(state.capitalize() for state in State)])
        self.period.addItems(["Any date", "Today", "Last 7 days", "Between…"])
        self._dates = [
            having(QDateEdit(QDate.currentDate()), calendarPopup=True, displayFormat="yyyy-MM-dd") for _ in range(2)
        ]
        self.listings, self.table, self._found = (
            Listings(),
            having(QTableView(), tabKeyNavigation=False),
            label(muted=True),
        )
        self.table.setModel(self.listings)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setDefaultSectionSize(165)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.doubleClicked.connect(lambda: guarded(self, self.apply))
        changes = (self.text.textChanged, self.state.currentIndexChanged, self.period.currentIndexChanged)
        for signal in (*changes, *(edit.dateChanged for edit in self._dates)):
            signal.connect(self._search)
        extra = (
            button("Export &CSV…", self.export_csv),
            button("Save as case &file…", self.export_case),
            button("&Delete…", self.delete),
        )
        filters = row(self.text, self.state, self.period, *self._dates, grow=self.text)
        self.lay_out(filters, self.table, grow=self.table, accept="Open", extra=(*extra, self._found))
        self.resize(900, 560)
        self._search()

    def _search(self) -> None:
        today, period = date.today(), self.period.currentIndex()
        between = tuple(date.fromisoformat(edit.date().toString(Qt.DateFormat.ISODate)) for edit in self._dates)
        since, until = ((None, None), (today, None), (today - timedelta(6), None), between)[period]
        for edit in self._dates:
            edit.setVisible(period == 3)
        state = (None, *State)[self.state.currentIndex()]
        self.listings.show(self._store.search(self.text.text(), state=state, since=since, until=until))
        self.table.selectRow(0)
        self._found.setText(f"{len(self.listings.cases)} found")

    def _chosen(self, *, one: bool = False) -> list[Listing]:
        chosen = [self.listings.cases[index.row()] for index in self.table.selectionModel().selectedRows()]
        if not chosen or (one and len(chosen) > 1):
            raise StationError("Select one case." if one else "Select the cases first.")
        return chosen

    def apply(self) -> None:
        self._station.open_case(self._chosen(one=True)[0].id)
        self.accept()

    def export_csv(self) -> None:
        chosen, store = self._chosen(), self._store
        # Practice counts never share a table with real ones.
        chosen = [case for case in chosen if not case.practice] or chosen
        if path := save_path(self, "Export CSV", f"differentials_{date.today()}.csv"):
            write_csv(
                (store.snapshot(store.open_case(case.id)) for case in progress_over(self)(chosen, "Exporting")), path
            )
            self._found.setText(f"{len(chosen)} saved to {path.name}")

    def export_case(self) -> None:
        case = self._chosen(one=True)[0]
        if path := save_path(self, "Save as case file", f"{file_name(case.details.specimen) or 'case'}{SUFFIX}"):
            transfer.export_case(self._store, case.id, path)
            self._found.setText(f"Saved to {path.name}")

    def delete(self) -> None:
        chosen = self._chosen()
        names = ", ".join(case.details.specimen or "(no number)" for case in chosen[:8]) + "…" * (len(chosen) > 8)
        if (
            ask(
                self,
                f"Delete {names} with all pictures and signed reports? This cannot be undone.",
                f"Delete {len(chosen)}",
            )
            == 0
        ):
            self._window.analyser.cancel(lambda job: any(job.case.id == case.id for case in chosen))
            for case in chosen:
                self._store.delete(case.id)
                if case.id == self._station.case.id:
                    self._station.new_case(practice=self._window.live.is_practice)
            self._search()
