"""The core that every panel is handed: the open case, what is selected, and the settings."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Concatenate
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, Signal

from leukostation.cases import edits, review
from leukostation.cases.case import Case
from leukostation.cases.records import Cell, Details
from leukostation.cases.store import Store
from leukostation.errors import StationError
from leukostation.labels import Label, Stage
from leukostation.pipeline import Pipeline
from leukostation.reporting.differential import differential

LOADING_MODEL = "Loading this laboratory's model. After an upgrade this can take a minute, once."


class Station(QObject):
    changed = Signal()
    switched = Signal()
    selected = Signal()
    settings_changed = Signal()
    # Sent before the selection or the case moves, so that keys still on their way act on the old one.
    about_to_move = Signal()
    told = Signal(str)
    warned = Signal(str)

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store, self.settings = store, store.settings()
        self.selection: list[int] = []
        # False while the selection only follows the newest cell.
        self.reviewing = False
        # A case that is still being analysed must be the same object when it is opened again.
        self._in_use: WeakValueDictionary[str, Case] = WeakValueDictionary()
        self._pipelines: dict[tuple[str, ...], Pipeline] = {}
        self._loading = threading.Lock()
        try:
            self.case = self._opened(self.settings.open_case)
        except StationError:
            self.case = self._blank(practice=False)
            self._remember_case()
        self._calculate()

    def _blank(self, *, practice: bool) -> Case:
        details = Details(operator=self.settings.operator, target=self.settings.target)
        return self._adopted(self.store.new_case(details, practice=practice))

    def _opened(self, id_: str) -> Case:
        case = self._in_use.get(id_)
        stored = self.store.rows("SELECT revision FROM cases WHERE id = ?", id_)
        return case if case and stored == [(case.revision,)] else self._adopted(self.store.open_case(id_))

    def _adopted(self, case: Case) -> Case:
        case.user = lambda: self.settings.operator
        self._in_use[case.id] = case
        return case

    def new_case(self, *, practice: bool = False) -> None:
        self._switch(self._blank(practice=practice))

    def open_case(self, id_: str) -> None:
        self._switch(self._opened(id_))

    def _switch(self, case: Case) -> None:
        self.about_to_move.emit()
        self.case, self.selection, self.reviewing = case, [], False
        self._calculate()
        self.switched.emit()
        self.changed.emit()
        self.select_first_to_review()
        self._remember_case()

    def _remember_case(self) -> None:
        try:
            self.settings = replace(self.settings, open_case=self.case.id)
            self.store.save_settings(self.settings)
        except StationError as error:
            self.warned.emit(str(error))

    def case_for(self, *, practice: bool) -> Case:
        """Where a new picture goes: never into a signed case, and never across practice and real."""
        if self.case.locked or self.case.practice != practice:
            had_work, methods = self.case.revision > 0, self.case.details
            self.new_case(practice=practice)
            if had_work:
                self.told.emit(f"Started a new {'practice ' * practice}case. The last one is in the case list.")
            else:
                self.case.details = methods
        return self.case

    def configure(self, **changes: Any) -> None:
        settings = replace(self.settings, **changes)
        self.store.save_settings(settings)
        self.settings = settings
        self.settings_changed.emit()
        self.refresh()

    def pipeline_loader(self, segmenter: str | None = None, classifier: str | None = None) -> Callable[[], Pipeline]:
        """The methods as they are chosen now. Loading is slow, so the caller picks its thread."""
        segmenter, classifier = segmenter or self.case.details.segmenter, classifier or self.case.details.classifier
        model = self.settings.models[-1] if self.settings.models and classifier == "network" else ""
        key = (segmenter, classifier, model)
        contents = self.store.asset(model) if model and key not in self._pipelines else None

        def load() -> Pipeline:
            with self._loading:
                if key not in self._pipelines:
                    self._pipelines[key] = Pipeline(segmenter, classifier, contents)
                return self._pipelines[key]

        return load

    def _calculate(self) -> None:
        self.snapshot = (
            self.store.snapshot(self.case) if self.case.locked else self.case.snapshot(self.settings.laboratory)
        )
        self.result = differential(self.snapshot)
        self.groups = review.groups(self.case)

    def refresh(self) -> None:
        self._calculate()
        self.selection = [id_ for id_ in self.selection if id_ in self.case.cells]
        self.changed.emit()

    def edit[**Arguments, Returned](
        self,
        change: Callable[Concatenate[Case, Arguments], Returned],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Returned:
        """Panels see an edit only once it is saved."""
        result = change(self.case, *args, **kwargs)
        self.refresh()
        return result

    @property
    def cell(self) -> Cell | None:
        """The cell that was selected last."""
        return self.case.cells[self.selection[-1]] if self.selection else None

    def select(self, ids: Sequence[int], *, by_user: bool = True) -> None:
        if by_user:
            self.about_to_move.emit()
        self.selection, self.reviewing = list(ids), by_user and bool(ids)
        self.selected.emit()

    def select_first_to_review(self, *, by_user: bool = False) -> None:
        first = review.next_to_review(self.groups)
        self.select([] if first is None else [first], by_user=by_user)

    def label_selected(self, label: Label, stage: Stage | None = None) -> None:
        self._review(self.selection, lambda case, ids: edits.relabel(case, ids, label, stage))

    def confirm_selected(self) -> None:
        self._review(self.selection, edits.confirm)

    def confirm_group(self, group: review.Group | None = None) -> None:
        group = group or self.group_of_selection()
        self._review([cell.id for cell in group.cells] if group else [], edits.confirm)

    def group_of_selection(self) -> review.Group | None:
        cell = self.cell
        return next((group for group in self.groups if any(member is cell for member in group.cells)), None)

    def _review(self, ids: list[int], change: Callable[[Case, list[int]], None]) -> None:
        if not ids:
            self.told.emit("Select a cell first.")
            return
        following = review.next_to_review(self.groups, set(ids))
        self.edit(change, ids)
        if following is not None:
            self.select([following])
        elif self.case.why_not_signable() is None:
            self.told.emit("Every cell is reviewed. Ctrl+S signs the case.")

    def undo(self, *, redo: bool = False, past_arrivals: bool = False) -> None:
        before = dict(self.case.cells)
        if what := self.edit(Case.redo) if redo else self.edit(Case.undo, past_arrivals=past_arrivals):
            self.told.emit(f"{'Redid' if redo else 'Undid'}: {what}")
            if touched := [id_ for id_, cell in self.case.cells.items() if before.get(id_) is not cell]:
                self.select(touched[:1])
