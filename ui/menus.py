"""Every command of the window, with its key and when it is possible."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from leukostation.cases import edits
from leukostation.cases.settings import DEFAULT_KEYS
from leukostation.cases.standing import Standing
from leukostation.labels import STAGES, Label
from leukostation.methods import CLASSIFIERS, SEGMENTERS

from . import exports
from .keyboard import kind_named
from .panels.field import Tool
from .widgets import progress_over

if TYPE_CHECKING:
    from .window import Window


def caption_of(name: str) -> str:
    label, stage = kind_named(name)
    return (
        "Reject (artefact)" if label is Label.ARTEFACT else f"{stage} {label}".capitalize() if stage else label.caption
    )


class Menus:
    def __init__(self, window: Window) -> None:
        self._window, self._station = window, window.station
        self.named: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[], object]] = {}
        bar = window.menuBar()
        self._case_menu(bar.addMenu("&Case"))
        bar.addMenu(window.sources.menu)
        self._field_menu(bar.addMenu("&Field"))
        self.cell_menu = bar.addMenu("C&ell")
        self._cell_menu(self.cell_menu)
        self._method_menu(bar.addMenu("&Method"))
        self._station_menu(bar.addMenu("S&tation"))
        for signal in (self._station.changed, self._station.selected, window.field.chose_field):
            signal.connect(self._enable)
        self._station.settings_changed.connect(self._show_keys)
        self._show_keys()
        self._enable()

    def _add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        act: Callable[[], object],
        key: str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = self.named[name] = menu.addAction(text, lambda: self._window.run(act))
        action.setShortcuts([QKeySequence(each) for each in key.split("|") if each])
        action.setAutoRepeat(False)
        if when:
            self._conditions[action] = when
        return action

    def _dialog(self, module: str, name: str) -> Callable[[], object]:
        """A dialog's code is loaded when it is first opened, so that start-up does not wait for it."""
        return lambda: getattr(import_module(f".dialogs.{module}", __package__), name)(self._window).open()

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
        details = self._station.case.details
        self.named[f"segmenter {details.segmenter}"].setChecked(True)
        self.named[f"classifier {details.classifier}"].setChecked(True)

    def _show_keys(self) -> None:
        for name in DEFAULT_KEYS:
            key = self._station.settings.keys.get(name, "")
            self.named[name].setText(f"{caption_of(name)}\t{key}")
            self.named[f"tally {name}"].setText(f"{caption_of(name)}\tShift+{key}")

    def _is_open(self) -> bool:
        return not self._station.case.locked

    def _case_menu(self, menu: QMenu) -> None:
        window, station, add = self._window, self._station, self._add
        add(menu, "new", "&New case", window.new_case, "Ctrl+N")
        add(menu, "number", "Type the specimen n&umber", lambda: window.case_bar.start_typing(), "F2")
        add(menu, "details", "&Details…", self._dialog("details", "DetailsDialog"), "Ctrl+D")
        add(menu, "cases", "Case &list…", self._dialog("case_list", "CaseList"), "Ctrl+L")
        menu.addSeparator()
        add(menu, "sign", "&Sign…", self._dialog("sign", "SignDialog"), "Ctrl+S")
        add(menu, "amend", "&Amend…", self._dialog("sign", "AmendDialog"), when=lambda: station.case.locked)
        add(menu, "audit", "Audit &trail…", self._dialog("audit", "AuditDialog"))
        menu.addSeparator()
        add(menu, "report", "&Report: preview and print…", self._dialog("report", "ReportDialog"), "Ctrl+P")
        add(menu, "pdf", "Export &PDF…", lambda: exports.pdf(window, station, station.snapshot), "Ctrl+E")
        add(menu, "csv", "Export &CSV…", lambda: exports.csv(window, station, station.snapshot), "Ctrl+Shift+E")
        add(
            menu,
            "cells",
            "Export &each cell as CSV…",
            lambda: exports.csv(window, station, station.snapshot, cells=True),
        )
        menu.addSeparator()
        add(menu, "quit", "&Quit", window.close, "Ctrl+Q")

    def _field_menu(self, menu: QMenu) -> None:
        window, panel, add = self._window, self._window.field, self._add
        add(menu, "capture", "&Capture && Analyze", window.capture, "Space")
        add(menu, "scan", "Start or stop &scan mode", lambda: window.live.set_scanning(not window.live.scanning), "F5")
        add(menu, "open", "&Open pictures or a video…", window.sources.choose_files, "Ctrl+O")
        add(menu, "folder", "Open a &folder…", window.sources.choose_folder, "Ctrl+Shift+O")
        menu.addSeparator()
        add(menu, "earlier", "&Earlier field", lambda: panel.step(-1), "PgUp")
        add(menu, "later", "&Later field", lambda: panel.step(1), "PgDown")
        add(menu, "live", "Back to the live &view", panel.back, "Esc")
        add(menu, "zoom in", "Zoom &in", lambda: panel.view.zoom_by(1.5), "Ctrl++|Ctrl+=")
        add(menu, "zoom out", "Zoo&m out", lambda: panel.view.zoom_by(1 / 1.5), "Ctrl+-")
        menu.addSeparator()
        add(menu, "add", "&Add a missed cell", lambda: panel.use_tool(Tool.ADD), "Ins", self._is_open)
        add(
            menu,
            "exclude",
            "E&xclude or include this field",
            self._exclude,
            "Ctrl+Del",
            lambda: panel.field and self._is_open(),
        )
        add(menu, "calibrate", "Cali&brate on a stage micrometer", lambda: panel.use_tool(Tool.CALIBRATE))

    def _exclude(self) -> None:
        if field := self._window.field.field:
            self._station.edit(edits.exclude_field, field.id, not field.excluded)

    def _cell_menu(self, menu: QMenu) -> None:
        window, station, add = self._window, self._station, self._add

        def selected() -> bool:
            return bool(station.selection) and self._is_open()

        def uncounted() -> bool:
            return selected() and any(
                station.case.standing[id_] in (Standing.REPEAT, Standing.AT_EDGE) for id_ in station.selection
            )

        add(
            menu,
            "undo",
            "&Undo",
            lambda: station.undo(past_arrivals=window.live.scanning or window.analyser.files_total > 0),
            "Ctrl+Z",
        )
        add(menu, "redo", "&Redo", lambda: station.undo(redo=True), "Ctrl+Y|Ctrl+Shift+Z")
        menu.addSeparator()
        add(menu, "confirm", "&Confirm\tEnter", station.confirm_selected, when=selected)
        add(menu, "confirm group", "Confirm the whole &group\tShift+Enter", station.confirm_group, when=selected)
        add(menu, "select group", "Select the whole group", self._select_group, "Ctrl+A")
        add(
            menu,
            "review",
            "Go to the &first cell to review",
            lambda: station.select_first_to_review(by_user=True),
            "Ctrl+R",
        )
        menu.addSeparator()
        tally, stages = QMenu("&Tally a cell seen by eye", menu), QMenu("&Stage", menu)
        for name in DEFAULT_KEYS:
            for place, prefix in ((menu, ""), (tally, "tally ")):
                act = partial(window.keyboard.label, name, tally=bool(prefix))
                add(place, prefix + name, "", act, "Del" * (prefix + name == "artefact"), None if prefix else selected)
        for label, its_stages in STAGES.items():
            for stage in its_stages:
                add(
                    stages,
                    f"stage {stage}",
                    stage.capitalize(),
                    partial(station.label_selected, label, stage),
                    when=selected,
                )
        menu.addMenu(stages)
        menu.addSeparator()
        add(menu, "split", "S&plit the clump in two", self._split, "Ctrl+K", selected)
        add(
            menu,
            "overrule",
            "Count it &anyway",
            lambda: station.edit(edits.count_anyway, station.selection),
            "Ctrl+U",
            uncounted,
        )
        add(
            menu,
            "merge",
            "These are &one cell",
            lambda: station.edit(edits.merge, station.selection),
            "Ctrl+M",
            lambda: selected() and len(station.selection) > 1,
        )
        menu.addMenu(tally)
        add(menu, "context", "Show cut-outs, or cells among red cells", window.in_context.toggle, "F4")

    def _select_group(self) -> None:
        if group := self._station.group_of_selection():
            self._station.select([cell.id for cell in reversed(group.cells)])

    def _split(self) -> None:
        station = self._station
        halves = station.edit(edits.split, station.selection[-1], station.pipeline_loader()().classifier)
        station.select([halves[0].id])

    def _method_menu(self, menu: QMenu) -> None:
        for kind, names in (("segmenter", SEGMENTERS), ("classifier", CLASSIFIERS)):
            submenu, group = menu.addMenu(f"&{kind.capitalize()}"), QActionGroup(menu)
            for name in names:
                choose = partial(self._choose_method, kind, name)
                group.addAction(self._add(submenu, f"{kind} {name}", name, choose, when=self._is_open)).setCheckable(
                    True
                )
        self._add(menu, "steps", "S&teps of the 2014 method…", self._dialog("steps", "StepsDialog"), "F6")
        self._add(menu, "variance", "&Variance that the components explain…", self._dialog("steps", "VarianceDialog"))
        menu.addSeparator()
        self._add(menu, "learning", "&Learn this laboratory…", self._dialog("learning", "LearningDialog"))

    def _choose_method(self, kind: str, name: str) -> None:
        station = self._station
        try:
            if kind == "classifier":
                station.edit(
                    edits.retype, station.pipeline_loader(classifier=name)().classifier, progress_over(self._window)
                )
            else:
                station.edit(edits.set_details, replace(station.case.details, segmenter=name))
                station.told.emit(f"The {name} segmenter finds the cells of this case's next pictures.")
        finally:
            self._enable()

    def _station_menu(self, menu: QMenu) -> None:
        window, station, add = self._window, self._station, self._add
        add(menu, "settings", "&Settings…", self._dialog("settings", "SettingsDialog"), "Ctrl+,")
        add(menu, "backup", "&Back up…", lambda: exports.backup(window, station))
        add(menu, "restore", "&Restore a backup, or take in a case file…", lambda: exports.restore(window, station))
        menu.addSeparator()
        add(menu, "keys", "&Keys", self._dialog("help", "KeysDialog"), "F1")
        add(menu, "about", "&About LeukoStation", self._dialog("help", "AboutDialog"))
