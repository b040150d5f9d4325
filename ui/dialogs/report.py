"""The report's preview, of any version, with printing and export."""

from typing import TYPE_CHECKING

from PySide6.QtPrintSupport import QPrintDialog, QPrinter, QPrintPreviewWidget
from PySide6.QtWidgets import QComboBox

from .. import exports
from ..pdf import page_layout, paint_report
from ..widgets import Dialog, button, having

if TYPE_CHECKING:
    from ..window import Window


class ReportDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Report")
        station = window.station
        self._case, self._store, self.shown = station.case, station.store, station.snapshot
        self.version = having(QComboBox(), accessibleName="Version")
        if not self._case.locked:
            self.version.addItem("As it stands (preliminary)", None)
        for signature in reversed(self._case.signatures):
            self.version.addItem(
                f"Version {signature.version}, signed {signature.time:%Y-%m-%d %H:%M}", signature.version
            )
        self._printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        self._printer.setPageLayout(page_layout(self.shown))
        self._preview = QPrintPreviewWidget(self._printer)
        self._preview.paintRequested.connect(self._paint)
        self._preview.fitToWidth()
        self.version.currentIndexChanged.connect(self._choose_version)
        buttons = (
            button("&Print…", self._print),
            button("Save P&DF…", lambda: exports.pdf(self, station, self.shown)),
            button("Save &CSV…", lambda: exports.csv(self, station, self.shown)),
        )
        self.lay_out(self._preview, grow=self._preview, extra=(self.version, *buttons))
        self.resize(820, 690)

    def _paint(self, printer: QPrinter) -> None:
        paint_report(self.shown, printer, self._case.picture)

    def _choose_version(self) -> None:
        self.shown = self._store.snapshot(self._case, self.version.currentData())
        self._preview.updatePreview()

    def _print(self) -> None:
        if QPrintDialog(self._printer, self).exec():
            self._paint(self._printer)
