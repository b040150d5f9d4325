"""How often the machine and the reviewers agree, and fitting the network to this laboratory."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from leukostation.cases import signed_cells
from leukostation.classification import load_classifier
from leukostation.classification.adapting import adapt
from leukostation.reporting.wording import figure

from ..station import LOADING_MODEL
from ..widgets import Dialog, ask, awaited, button, label, progress_over, row, table

if TYPE_CHECKING:
    from ..window import Window


class LearningDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Learn this laboratory")
        self._station, self._store = window.station, window.station.store
        rows = [
            (
                line.label.caption,
                line.cells,
                figure(100 * line.agreed / line.cells),
                line.usual_mistake.caption if line.usual_mistake else "",
            )
            for line in signed_cells.agreement(self._store)
        ]
        self.table = table(("The reviewers' label", "Cells", "The machine agreed (%)", "When it did not, mostly"), rows)
        heading = (
            f"The network's labels against the signed ones, in the latest {signed_cells.LATEST_CASES} signed cases"
        )
        self.in_use, self.back = label(bold=True), button("Go &back to the model before", self.go_back)
        actions = row(button("&Adapt to the signed cells", self.adapt), self.back, None)
        extra = (button("Use a model &file…", self._use_file), button("&Export signed cells…", self._export))
        self.lay_out(label(heading, muted=True), self.table, self.in_use, actions, grow=self.table, extra=extra)
        self.resize(720, 520)
        self._draw()

    def _draw(self) -> None:
        models = self._station.settings.models
        load = self._station.pipeline_loader(classifier="network")
        version = awaited(self, LOADING_MODEL, load, quiet_seconds=1).classifier.version
        self.in_use.setText(f"In use: the {'adapted' if models else 'shipped'} model, {version}")
        self.back.setEnabled(bool(models))

    def _use(self, models: tuple[str, ...]) -> None:
        self._station.configure(models=models)
        self._draw()

    def adapt(self) -> None:
        progress = progress_over(self)
        result = adapt(signed_cells.examples(self._store, progress), progress)
        if (
            ask(
                self,
                f"{result}\n\nSigned cases never change, and you can go back at any time.",
                "Use the adapted model",
            )
            == 0
        ):
            self._use((*self._station.settings.models, self._store.add_asset("model", result.model.to_bytes())))

    def go_back(self) -> None:
        self._use(self._station.settings.models[:-1])

    def _use_file(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "A model written by leukostation adapt")[0]:
            version = awaited(
                self, LOADING_MODEL, lambda: load_classifier("network", Path(chosen)), quiet_seconds=1
            ).version
            if ask(self, f"Type new cells with model {version}?", "Use it") == 0:
                self._use((*self._station.settings.models, self._store.add_asset("model", Path(chosen).read_bytes())))

    def _export(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "An empty folder for the labelled cells"):
            written = signed_cells.export_labelled(self._store, Path(folder), progress_over(self))
            ask(self, f"{written} cells were written, with no patient details.")
