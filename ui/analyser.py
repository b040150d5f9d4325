"""The worker thread: captures and files queue here, and each result goes to the case that it was taken for."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from queue import PriorityQueue, ShutDown

from PySide6.QtCore import QObject, Signal

from leukostation.cases.capture import Capture
from leukostation.cases.case import Case
from leukostation.cases.intake import Added, add_capture
from leukostation.cases.settings import calibration_key
from leukostation.counting import analysed
from leukostation.errors import StationError
from leukostation.pipeline import Pipeline
from leukostation.sources.files import expanded
from leukostation.sources.shots import Failure, Shot, shots_in

from .station import Station


@dataclass(slots=True, eq=False)
class Job:
    """One capture, or one file."""

    case: Case
    pipeline: Callable[[], Pipeline]
    shots: Iterator[Shot | Failure]
    path: Path | None = None
    is_scan: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


class Analyser(QObject):
    added = Signal(Shot, Added)
    failed = Signal(Job, Failure)
    progressed = Signal()
    ready = Signal()
    _delivered = Signal(Job, object, object)

    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station = station
        self._queue: PriorityQueue[tuple[bool, int, Job]] = PriorityQueue()
        self._numbers = count()
        # Results wait for the window with their pictures, so only a few may.
        self._room = threading.Semaphore(3)
        self.pending: dict[Job, None] = {}
        self.files_done = self.files_total = 0
        self._delivered.connect(self._receive)
        self._thread = threading.Thread(
            target=self._work, args=(station.pipeline_loader(),), name="analyser", daemon=True
        )

    def start(self) -> None:
        self._thread.start()

    def add_shot(self, shot: Shot, case: Case) -> None:
        self._submit(Job(case, self._loader(case), iter([shot]), is_scan=shot.scanner is not None))
        self.progressed.emit()

    def add_files(self, paths: Sequence[Path | str], case: Case) -> None:
        loader = self._loader(case)
        for name, fault in expanded(paths):
            path = Path(name)
            self.files_total += 1
            stop = threading.Event()
            shots = iter([Failure(path.name, fault)]) if fault else shots_in(path, path.name, stop)
            self._submit(Job(case, loader, shots, path, cancelled=stop))
        self.progressed.emit()

    def _loader(self, case: Case) -> Callable[[], Pipeline]:
        return self._station.pipeline_loader(case.details.segmenter, case.details.classifier)

    def _submit(self, job: Job) -> None:
        self.pending[job] = None
        # A capture goes ahead of files: someone is waiting at the microscope.
        self._queue.put((job.path is not None, next(self._numbers), job))

    def is_busy_with(self, case: str) -> bool:
        return any(job.case.id == case for job in self.pending)

    def cancel(self, which: Callable[[Job], bool] = lambda job: job.path is not None) -> None:
        for job in [job for job in self.pending if which(job)]:
            job.cancelled.set()
            self._finish(job)
        self.progressed.emit()

    def stop(self) -> None:
        self.cancel(lambda _: True)
        self._queue.shutdown(immediate=True)
        self._room.release(1000)
        if self._thread.is_alive():
            self._thread.join()

    def _work(self, first_pipeline: Callable[[], Pipeline]) -> None:
        try:
            first_pipeline()
            self.ready.emit()
        except StationError as error:
            self._station.warned.emit(str(error))
        while True:
            try:
                job = self._queue.get()[2]
            except ShutDown:
                return
            try:
                self._analyse(job)
            except Exception as error:  # raised again in the window's thread, where it is shown and logged
                self._deliver(job, None, error)
            self._deliver(job, None, None)

    def _analyse(self, job: Job) -> None:
        while not job.cancelled.is_set() and (shot := next(job.shots, None)):
            if isinstance(shot, Shot) and job.path:
                key = calibration_key("", shot.picture.shape[1], shot.picture.shape[0])
                shot = replace(shot, micrometres_a_pixel=self._station.settings.calibrations.get(key))
            outcome = analysed(shot, job.pipeline(), job.case.scales) if isinstance(shot, Shot) else shot
            if outcome:
                self._deliver(job, shot, outcome)

    def _deliver(self, job: Job, shot: Shot | Failure | None, outcome: Capture | Failure | Exception | None) -> None:
        if not job.cancelled.is_set():
            self._room.acquire()
            self._delivered.emit(job, shot, outcome)

    def _finish(self, job: Job) -> None:
        del self.pending[job]
        self.files_done += job.path is not None
        if self.files_done == self.files_total:
            self.files_done = self.files_total = 0

    def _receive(self, job: Job, shot: Shot, outcome: Capture | Failure | Exception | None) -> None:
        self._room.release()
        match outcome:
            case _ if job.cancelled.is_set():
                pass
            case None:
                self._finish(job)
                self.progressed.emit()
            case Failure():
                self.failed.emit(job, outcome)
            case Capture():
                self._add(job, shot, outcome)
            case StationError():
                self._station.warned.emit(str(outcome))
            case _:
                raise outcome

    def _add(self, job: Job, shot: Shot, capture: Capture) -> None:
        try:
            added = add_capture(job.case, capture, only_if_better=shot.scanner is not None)
        except StationError as error:
            if shot.scanner:
                shot.scanner.forget()
            self.failed.emit(job, Failure(shot.source, f"not counted. {error}"))
            return
        if added and job.case is self._station.case:
            self._station.refresh()
            self.added.emit(shot, added)
        elif added:
            specimen = job.case.details.specimen or "with no number"
            self._station.told.emit(f"{shot.source} went to the case it was taken for ({specimen}).")
