"""Small pieces that several panels and dialogs share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, QRectF, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMessageBox,
    QProgressDialog,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from leukostation.cases.store import Store
from leukostation.errors import StationError
from leukostation.progress import Progress

from .theme import font, ink_on

type Part = QWidget | QLayout | None


def having[Object: QObject](target: Object, **properties: object) -> Object:
    """Sets Qt properties. The constructors take inherited ones too, but their type stubs do not say so."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(name)
    return target


def label(text: str = "", *, pixels: int = 0, bold: bool = False, muted: bool = False, wrap: bool = False) -> QLabel:
    """Always plain text: Qt would otherwise take a name such as <b> for markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if pixels or bold:
        widget.setFont(font(pixels or 13, bold=bold))
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return widget


def side_by_side(*texts: str) -> str:
    """Each text keeps its own direction, so that an Arabic name does not pull the number after it to its left."""
    return "\N{LEFT-TO-RIGHT MARK}" + "  ·  ".join(
        f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}" for text in texts if text
    )


def button(text: str, act: Callable[[], object], tip: str = "") -> QPushButton:
    """A click leaves the keyboard where it was, so that the review keys go on working."""
    widget = having(QPushButton(text, autoDefault=False), toolTip=tip, focusPolicy=Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: guarded(widget.window(), act))
    return widget


def _filled[Box: QBoxLayout](box: Box, parts: Iterable[Part], grow: Part, margin: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(6)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def row(*parts: Part, grow: Part = None, margin: int = 0) -> QHBoxLayout:
    """None is a gap that takes the spare room."""
    return _filled(QHBoxLayout(), parts, grow, margin)


def column(*parts: Part, grow: Part = None, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, grow, margin)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> QTableWidget:
    widget = QTableWidget(len(rows), len(headings))
    widget.setHorizontalHeaderLabels(headings)
    widget.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    widget.verticalHeader().hide()
    widget.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    for index, values in enumerate(rows):
        for place, value in enumerate(values):
            widget.setItem(index, place, QTableWidgetItem(str(value)))
    widget.horizontalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
    widget.horizontalHeader().setStretchLastSection(True)
    return widget


def tag(painter: QPainter, corner: QPointF, text: str, colour: QColor, within: QRectF | None = None) -> QRectF:
    """Text on a patch of colour, which reads on any picture."""
    metrics = painter.fontMetrics()
    box = QRectF(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 8, metrics.height() + 1)
    if within:
        box.moveLeft(max(within.left(), min(box.left(), within.right() - box.width())))
        box.moveTop(max(within.top(), box.top()))
    painter.fillRect(box, colour)
    painter.setPen(ink_on(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return box


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        having(self, windowTitle=title)
        self.finished.connect(self.deleteLater)

    def lay_out(self, *parts: Part, grow: Part = None, accept: str = "", extra: Sequence[QWidget] = ()) -> None:
        """With `accept`, a button of that name runs `apply`, and the dialog stays open if that fails."""
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel if accept else kinds.Close)
        for each in buttons.buttons():
            each.setIcon(QIcon())
        if accept:
            buttons.button(kinds.Ok).setText(accept)
        buttons.accepted.connect(lambda: guarded(self, self.apply))
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, row(*extra, None, buttons), grow=grow, margin=14))

    def apply(self) -> None:
        self.accept()


def ask(parent: QWidget | None, text: str, *choices: str) -> int | None:
    """The index of the choice, or None for Cancel, which is what Enter gives: a barcode reader sends Enter."""
    box = QMessageBox(
        QMessageBox.Icon.Question if choices else QMessageBox.Icon.Information, "LeukoStation", text, parent=parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(choice, QMessageBox.ButtonRole.ActionRole) for choice in choices]
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel if choices else QMessageBox.StandardButton.Ok))
    box.exec()
    box.deleteLater()
    return next((index for index, each in enumerate(buttons) if each is box.clickedButton()), None)


class CancelledError(Exception):
    """The user stopped some slow work."""


def guarded(parent: QWidget | None, act: Callable[[], object]) -> None:
    """Run what the user asked for, and say so if it cannot be done."""
    try:
        act()
    except StationError as error:
        ask(parent, str(error))
    except CancelledError:
        pass


def progress_over(parent: QWidget) -> Progress:
    def progress[Item](items: Sequence[Item], title: str, /) -> Iterator[Item]:
        dialog = QProgressDialog(title, "Cancel", 0, len(items), parent, minimumDuration=300)
        dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
        try:
            for done, item in enumerate(items):
                dialog.setValue(done)
                if dialog.wasCanceled():
                    raise CancelledError
                yield item
        finally:
            dialog.reset()
            dialog.deleteLater()

    return progress


def in_background[Result](parent: QWidget, title: str, store: Path, work: Callable[[Store], Result]) -> Result:
    """Long work on the store, with a connection of its own, while the window goes on painting."""

    def run() -> Result:
        with Store(store) as own:
            return work(own)

    return awaited(parent, title, run)


def awaited[Result](parent: QWidget, title: str, work: Callable[[], Result], quiet_seconds: float = 0) -> Result:
    """Work on another thread. If it takes longer than `quiet_seconds`, a dialog says what is going on."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work)
        if wait([future], quiet_seconds).not_done:
            dialog = QProgressDialog(title, "", 0, 0, parent)
            dialog.setCancelButton(None)
            timer = QTimer(dialog, interval=30)
            timer.timeout.connect(lambda: dialog.accept() if future.done() else None)
            timer.start()
            dialog.exec()
            dialog.deleteLater()
        return future.result()


def save_path(parent: QWidget, title: str, name: str) -> Path | None:
    """Starts in the folder used last; `name` has the suffix that the file must have."""
    window, suffix = parent.window(), Path(name).suffix
    while (owner := window.parentWidget()) is not None:
        window = owner.window()
    folder = window.property("folder") or QStandardPaths.writableLocation(
        QStandardPaths.StandardLocation.DocumentsLocation
    )
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(Path(folder, name)), f"{suffix[1:].upper()} (*{suffix})")
    if not chosen:
        return None
    path = Path(chosen if chosen.lower().endswith(suffix) else chosen + suffix)
    if path != Path(chosen) and path.exists() and ask(parent, f"{path.name} exists.", "Replace it") is None:
        return None
    window.setProperty("folder", str(path.parent))
    return path
