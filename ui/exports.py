"""Asking where a file goes, and writing it."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from leukostation.cases import transfer
from leukostation.cases.records import Snapshot, now
from leukostation.reporting.tables import write_csv
from leukostation.saving import file_name

from .station import Station
from .widgets import ask, in_background, save_path

SUFFIX = ".leuko"


def name_for(case: Snapshot) -> str:
    """No patient's name: file names show in places that the report does not."""
    state = f"v{case.signature.version}" if case.signature else "preliminary"
    return "_".join(
        filter(
            None, ("practice" * case.practice, file_name(case.details.specimen), f"{case.created:%Y-%m-%d_%H%M}", state)
        )
    )


def pdf(parent: QWidget, station: Station, case: Snapshot) -> None:
    from .pdf import write_pdf

    if path := save_path(parent, "Export PDF", f"{name_for(case)}.pdf"):
        write_pdf(case, path, lambda key: station.store.picture(case.id, key))
        station.told.emit(f"Saved {path}")


def csv(parent: QWidget, station: Station, case: Snapshot, *, cells: bool = False) -> None:
    if path := save_path(parent, "Export CSV", f"{name_for(case)}{'_cells' * cells}.csv"):
        write_csv(case, path, cells=cells)
        station.told.emit(f"Saved {path}")


def backup(parent: QWidget, station: Station) -> None:
    if path := save_path(parent, "Back up", f"LeukoStation_backup_{now():%Y-%m-%d}{SUFFIX}"):
        in_background(parent, "Backing up…", station.store.path, lambda store: transfer.back_up(store, path))
        station.told.emit(f"Backed up to {path}")


def restore(parent: QWidget, station: Station) -> None:
    chosen, _ = QFileDialog.getOpenFileName(
        parent, "A backup or a case file", "", f"LeukoStation (*{SUFFIX});;All files (*)"
    )
    if chosen:
        result = in_background(
            parent, "Restoring…", station.store.path, lambda store: transfer.restore(store, Path(chosen))
        )
        station.settings = station.store.settings()
        station.configure(open_case=station.case.id)
        if station.case.id in result.added:
            station.open_case(station.case.id)
        ask(parent, str(result))
