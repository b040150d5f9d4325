"""The review keys, and telling them from a barcode reader that types."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent

from leukostation.cases import edits
from leukostation.labels import Label, Stage

from .station import Station

# A reader sends its characters closer together than this many milliseconds; fingers do not.
READER_GAP = 30
# Once a digit shows that it is a barcode, the rest may come slowly.
BARCODE_GAP = 400


def kind_named(name: str) -> tuple[Label, Stage | None]:
    """The neutrophil's key says segmented, so that it takes back the band's."""
    stages = {"band": Stage.BAND, "neutrophil": Stage.SEGMENTED}
    return (Label.NEUTROPHIL, stages[name]) if name in stages else (Label(name), None)


class Keyboard(QObject):
    """A letter waits a moment before it acts, so that the L of a scanned LAB123 relabels nothing."""

    barcode = Signal(str)

    def __init__(self, station: Station, run: Callable[[Callable[[], object]], None]) -> None:
        super().__init__()
        self._station, self._run = station, run
        self._waiting: list[tuple[str, bool]] = []
        self._since_a_key, self._follows_a_key = QElapsedTimer(), False
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.flush)
        station.about_to_move.connect(self.flush)

    @property
    def is_barcode(self) -> bool:
        return any(character.isdigit() for character, _ in self._waiting)

    def press(self, event: QKeyEvent) -> bool:
        """Whether the key was one of ours."""
        modifiers = Qt.KeyboardModifier
        shift = bool(event.modifiers() & modifiers.ShiftModifier)
        if event.modifiers() & (modifiers.ControlModifier | modifiers.AltModifier | modifiers.MetaModifier):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            ends_barcode = self.is_barcode
            self.flush()
            # A held key would confirm cells that nobody looked at.
            if not ends_barcode and not event.isAutoRepeat():
                self._run(self._station.confirm_group if shift else self._station.confirm_selected)
            return True
        if not event.text() or not event.text().isprintable():
            return False
        if not event.isAutoRepeat():
            if not self._waiting:
                self._follows_a_key = self._since_a_key.isValid() and self._since_a_key.elapsed() < BARCODE_GAP
            # From here the selection stays put, though new cells arrive before the key acts.
            self._station.reviewing |= bool(self._station.selection) and not shift
            self._waiting.append((event.text(), shift))
            self._timer.start(BARCODE_GAP if self.is_barcode else READER_GAP)
        return True

    def flush(self) -> None:
        is_barcode, keys, self._waiting = self.is_barcode, self._waiting, []
        self._timer.stop()
        if is_barcode and self._follows_a_key:
            self._station.warned.emit(
                "That looked like a specimen number, and its letters acted as keys. "
                "Undo them with Ctrl+Z, then press F2 and enter it again."
            )
        elif is_barcode and len(keys) >= 3:
            self.barcode.emit("".join(character for character, _ in keys))
        elif not is_barcode:
            names = {key.casefold(): name for name, key in self._station.settings.keys.items()}
            for character, shift in keys:
                self._since_a_key.start()
                if name := names.get(character.casefold()):
                    self._run(partial(self.label, name, tally=shift))

    def label(self, name: str, *, tally: bool) -> None:
        station = self._station
        if not tally:
            station.label_selected(*kind_named(name))
            return
        station.case_for(practice=station.case.practice)
        cell = station.edit(edits.tally, *kind_named(name))
        station.told.emit(f"Tallied: {cell.label.caption.lower()}")
