"""The main window: it places the panels and passes on keys and drops."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QPushButton, QSplitter, QStackedWidget, QWidget

from leukostation.cases.intake import Added
from leukostation.errors import StationError

from .analyser import Analyser
from .counter import Counter
from .keyboard import Keyboard
from .live import Live
from .menus import Menus
from .panels.capture_bar import CaptureBar
from .panels.case_bar import CaseBar
from .panels.cell_view import CellView
from .panels.differential import DifferentialPanel
from .panels.field import FieldPanel
from .panels.gallery import Gallery
from .panels.notices import Notices
from .panels.scatter import Scatter
from .panels.source_bar import SourceBar
from .panels.welcome import Welcome
from .station import LOADING_MODEL, Station
from .theme import apply_theme
from .widgets import Part, ask, button, column, guarded, having, label, row


def _holder(*parts: Part, grow: Part, margin: int = 0) -> QWidget:
    widget = QWidget()
    widget.setLayout(column(*parts, grow=grow, margin=margin))
    return widget


class Window(QMainWindow):
    def __init__(self, station: Station) -> None:
        super().__init__()
        having(self, windowTitle="LeukoStation", acceptDrops=True)
        apply_theme(station.settings.theme)
        self.station, self.analyser = station, Analyser(station)
        self.live = Live(station, self.analyser)
        self.counter = Counter(station, self.live, self.analyser)
        self.keyboard = Keyboard(station, lambda act: guarded(self, act))
        self.notices, self.sources = Notices(), SourceBar(station, self.live, self.analyser, self.trigger)
        self.field, self.gallery = FieldPanel(station, self.live), Gallery(station)
        self.capture_bar, self.cell_view = (
            CaptureBar(station, self.live, self.analyser, self.trigger),
            CellView(station),
        )
        self.differential, self.scatter = DifferentialPanel(station), Scatter(station, self.analyser)
        sources = self.sources
        choices = {"Choose a camera": sources.choose_camera, "Open pictures": lambda: self.trigger("open")}
        self.welcome = Welcome(choices | {"Try the practice slide": sources.use_practice})
        self.in_context = having(
            QPushButton("Show among red cells"), checkable=True, focusPolicy=Qt.FocusPolicy.TabFocus
        )
        self.menus = Menus(self)
        shortcuts = {"Details…": "details", "Sign…": "sign", "Report…": "report", "Cases…": "cases", "New case": "new"}
        self.case_bar = CaseBar(
            station, *(button(text, partial(self.trigger, name)) for text, name in shortcuts.items())
        )
        self._lay_out()
        self._connect()
        self.resize(1366, 720)
        self.gallery.setFocus()

    def _lay_out(self) -> None:
        self._stage = QStackedWidget()
        self._stage.addWidget(self.welcome)
        self._stage.addWidget(self.field)
        left = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        left.addWidget(_holder(self.sources, self._stage, self.capture_bar, grow=self._stage))
        left.addWidget(self.cell_view)
        left.setSizes([4200, 2200])
        hint = label("A letter relabels · Enter confirms · Shift+Enter: the group", pixels=11, muted=True)
        hint.setMinimumWidth(1)
        middle = _holder(row(hint, self.in_context, grow=hint), self.gallery, grow=self.gallery)
        panes = QSplitter(childrenCollapsible=False, handleWidth=8)
        for pane in (left, middle, _holder(self.differential, self.scatter, grow=self.scatter)):
            panes.addWidget(pane)
        panes.setSizes([4880, 5340, 3140])
        self.setCentralWidget(_holder(self.case_bar, self.notices, panes, grow=panes, margin=7))
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(
            label("Not a certified device; no diagnosis  ·  F1 shows the keys ", pixels=11, muted=True)
        )

    def _connect(self) -> None:
        station = self.station
        station.told.connect(self.statusBar().showMessage)
        station.warned.connect(self.notices.add)
        station.switched.connect(self._start_case)
        station.settings_changed.connect(lambda: apply_theme(station.settings.theme))
        self.analyser.failed.connect(lambda _, failure: self.notices.add(f"{failure.source}: {failure.cause}"))
        self.analyser.added.connect(self._show_arrival)
        self.live.source_changed.connect(lambda: self.gallery.setFocus() if self.live.is_practice else None)
        self.keyboard.barcode.connect(lambda number: guarded(self, lambda: self.case_bar.take_number(number)))
        self.case_bar.typing_done.connect(self.gallery.setFocus)
        self.in_context.toggled.connect(self._show_in_context)
        self.gallery.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.gallery.customContextMenuRequested.connect(
            lambda point: self.menus.cell_menu.popup(self.gallery.mapToGlobal(point))
        )
        self.field.shown.connect(self._choose_stage)
        self._choose_stage()

    def _clear_loading_message(self) -> None:
        if self.statusBar().currentMessage() == LOADING_MODEL:
            self.statusBar().clearMessage()

    def start(self, paths: Sequence[str] = ()) -> None:
        """What can wait until the window is on the screen."""
        if self.station.settings.models:
            self.statusBar().showMessage(LOADING_MODEL)
            self.analyser.ready.connect(self._clear_loading_message)
        self.analyser.start()
        self.station.select_first_to_review()
        if paths:
            # Whatever case was open last may be another patient's.
            self.station.new_case()
            self.run(lambda: self.sources.open(list(paths)))
        elif self.station.case.practice:
            self.sources.use_practice()
        else:
            self.sources.resume()
            self._await_number()

    def _show_in_context(self, among_red_cells: bool) -> None:
        self.gallery.set_on_black(not among_red_cells)
        self.in_context.setText("Show cut-outs" if among_red_cells else "Show among red cells")

    def _choose_stage(self) -> None:
        self._stage.setCurrentWidget(self.field if self.live.source or self.station.case.fields else self.welcome)

    def _start_case(self) -> None:
        self.statusBar().clearMessage()
        # A real case is never shown beside the practice slide.
        if self.live.is_practice and not self.station.case.practice:
            self.sources.resume()

    def _show_arrival(self, _: object, added: Added) -> None:
        if self.case_bar.specimen.hasFocus() and not self.case_bar.specimen.text():
            self.gallery.setFocus()
        if not self.live.source and not self.station.reviewing:
            self.field.show_field(added.field.id)

    def run(self, act: Callable[[], object]) -> None:
        """Keys and a specimen number that are still on their way take effect first."""
        self.keyboard.flush()
        if self.case_bar.settle():
            guarded(self, act)

    def trigger(self, command: str) -> None:
        self.menus.named[command].trigger()

    def new_case(self) -> None:
        self.station.new_case(practice=self.live.is_practice)
        self._await_number()

    def _await_number(self) -> None:
        """What is typed next is most likely the specimen number, whose letters must not tally cells."""
        if not (self.station.case.revision or self.station.case.practice):
            self.case_bar.start_typing()

    def capture(self) -> None:
        if self.live.source:
            self.station.reviewing = False
            self.field.show_field(None)
            self.live.capture()
        elif self.live.watched:
            self.station.told.emit(
                "Take the picture in the camera's own program; it is analysed as soon as it is saved."
            )
        elif self.station.case.fields or self.analyser.pending:
            self.station.told.emit("Pictures are analysed as soon as they are opened. Open more, or choose a camera.")
        else:
            raise StationError(
                "There is nothing to capture yet. Choose a camera, open pictures, or try the practice slide."
            )

    def event(self, event: QEvent) -> bool:
        # A space inside a barcode is not the space bar.
        if event.type() is QEvent.Type.ShortcutOverride and self.keyboard.is_barcode:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.case_bar.specimen.hasFocus() or not self.keyboard.press(event):
            self.gallery.keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.run(lambda: self.sources.open(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.keyboard.flush()
        self.case_bar.settle()
        waiting = f"{len(self.analyser.pending)} pictures are still waiting to be analysed."
        if self.analyser.pending and ask(self, waiting, "Quit without them") is None:
            event.ignore()
            return
        self.live.use(None)
        self.analyser.stop()
