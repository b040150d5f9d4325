"""What happens as cells arrive: the tick, the target, and which cell is shown."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from leukostation.cases.intake import Added
from leukostation.sources.shots import Shot

from .analyser import Analyser
from .live import Live
from .station import Station


class Counter(QObject):
    def __init__(self, station: Station, live: Live, analyser: Analyser) -> None:
        super().__init__()
        self._station, self._live, self._analyser = station, live, analyser
        self._was_short = self._is_short
        self._had_files = False
        station.switched.connect(self._start_case)
        station.changed.connect(self._check_target)
        analyser.added.connect(self._arrived)
        analyser.progressed.connect(self._after_files)

    @property
    def _is_short(self) -> bool:
        return self._station.result.white_cells < self._station.case.details.target

    def _start_case(self) -> None:
        self._was_short = self._is_short

    def sound(self, times: int) -> None:
        for beat in range(times * self._station.settings.sounds):
            QTimer.singleShot(220 * beat, QApplication.beep)

    def _check_target(self) -> None:
        if self._was_short and not self._is_short:
            if self._live.scanning:
                self._live.set_scanning(False)
                self._analyser.cancel(lambda job: job.is_scan)
            self.sound(3)
            QTimer.singleShot(0, self, self._start_review)
        self._was_short = self._is_short

    def _start_review(self) -> None:
        self._station.told.emit(f"The target of {self._station.case.details.target} cells is reached.")
        if not self._station.reviewing:
            self._station.select_first_to_review()

    def _arrived(self, shot: Shot, added: Added) -> None:
        station, new = self._station, added.new_cells
        if new and shot.place:
            self.sound(1)
        if new and not station.reviewing:
            station.select([new[0].id], by_user=False)
        if added.same_picture:
            station.told.emit(f"{shot.source}: this picture is in the case already, so its cells count once.")
        else:
            found = f"{len(new)} new {'cell' if len(new) == 1 else 'cells'}" if added.cells else "no white cells found"
            notes = [f"{len(added.repeats)} counted before"] * bool(added.repeats) + [
                h.caption.lower() for h in added.field.hints
            ]
            station.told.emit(f"{shot.source}: {', '.join([found, *notes])}.")

    def _after_files(self) -> None:
        has_files = self._analyser.files_total > 0
        if self._had_files and not has_files and not self._station.reviewing and not self._live.watched:
            self._station.select_first_to_review()
        self._had_files = has_files
