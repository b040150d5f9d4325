"""The live source: a camera, the practice slide or a watched folder; and scan mode."""

import threading
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from leukostation.cases.case import Case
from leukostation.cases.intake import Added
from leukostation.cases.settings import calibration_key
from leukostation.errors import StationError
from leukostation.imaging import Picture, scaled
from leukostation.scanning.scanner import Glimpse, Scanner
from leukostation.sources.camera import Camera
from leukostation.sources.practice import PracticeSlide
from leukostation.sources.shots import Failure, Shot
from leukostation.sources.watched import WatchedFolder

from .analyser import Analyser, Job
from .images import as_image
from .station import Station

SHOWN_WIDTH = 1280
LONGEST_SCAN_QUEUE = 6


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    picture: Picture
    image: QImage
    glimpse: Glimpse


class Live(QObject):
    source_changed = Signal()
    scanning_changed = Signal()
    frame_arrived = Signal()
    _looked = Signal()
    _chose = Signal(Frame, Case, Scanner)

    def __init__(self, station: Station, analyser: Analyser) -> None:
        super().__init__()
        self._station, self._analyser = station, analyser
        self.source: Camera | PracticeSlide | None = None
        self.watched: WatchedFolder[Case | None] | None = None
        self.frame: Frame | None = None
        self.scanner = Scanner()
        self._scanning_for: Case | None = None
        self._unshown = False
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._watch_timer = QTimer(self, interval=250)
        self._watch_timer.timeout.connect(self._poll_folder)
        self._looked.connect(self._show)
        self._chose.connect(self._capture_scanned)
        analyser.failed.connect(self._retry_later)
        analyser.added.connect(self._learn_from_capture)
        # A scan never runs on into the next patient's case.
        station.switched.connect(lambda: self.set_scanning(False))
        station.switched.connect(self._hand_over_folder)
        self._folder_owner = station.case

    def use(self, source: Camera | PracticeSlide | WatchedFolder[Case | None] | None) -> None:
        self.set_scanning(False)
        self._stop.set()
        if self._thread:
            self._thread.join()
        if self.source:
            self.source.close()
        self._watch_timer.stop()
        self.source = self.watched = self.frame = self._thread = None
        if isinstance(source, WatchedFolder):
            self.watched = source
            self._watch_timer.start()
        elif source:
            self.source, self.scanner, self._stop = source, Scanner(), threading.Event()
            self._thread = threading.Thread(target=self._follow, args=(source,), name="live", daemon=True)
            self._thread.start()
        if source and self._station.case.practice != self.is_practice:
            self._station.case_for(practice=self.is_practice)
        self.source_changed.emit()

    @property
    def is_practice(self) -> bool:
        return isinstance(self.source, PracticeSlide)

    @property
    def scanning(self) -> bool:
        return self._scanning_for is not None

    def set_scanning(self, on: bool) -> None:
        if on and self.source is None:
            raise StationError("Scan mode needs a camera or the practice slide. To scan a video, open it.")
        case = self._station.case_for(practice=self.is_practice) if on else None
        if on:
            self.scanner.forget()
        self._scanning_for = case
        if isinstance(self.source, PracticeSlide):
            self.source.walking = on
        self.scanning_changed.emit()

    def capture(self) -> None:
        assert self.source is not None
        if (picture := self.source.newest()) is None:
            raise StationError(f"Nothing was captured. {self.source.state if isinstance(self.source, Camera) else ''}")
        # The tracked place is a frame old, which is near enough only if the slide is at rest.
        frame = self.frame
        place = frame.glimpse.place if frame and frame.glimpse.still else None
        shot = Shot(
            picture, self.source.name, self.is_practice, place=place, micrometres_a_pixel=self.calibration(picture)
        )
        self._analyser.add_shot(shot, self._station.case_for(practice=self.is_practice))

    def calibration(self, picture: Picture) -> float | None:
        key = calibration_key(self.source.name if self.source else "", picture.shape[1], picture.shape[0])
        return self._station.settings.calibrations.get(key)

    def _follow(self, source: Camera | PracticeSlide) -> None:
        last = None
        while not self._stop.wait(0.03 if isinstance(source, PracticeSlide) else 0.004):
            if isinstance(source, PracticeSlide):
                source.tick()
            if (picture := source.newest()) is last:
                continue
            last, case = picture, self._scanning_for
            if picture is None:
                self.frame = None
            else:
                scanning = case is not None and len(self._analyser.pending) < LONGEST_SCAN_QUEUE
                glimpse = self.scanner.look(picture, scanning=scanning)
                shown = scaled(picture, SHOWN_WIDTH / picture.shape[1]) if picture.shape[1] > SHOWN_WIDTH else picture
                self.frame = Frame(picture, as_image(shown), glimpse)
                if glimpse.worth_capturing:
                    self._chose.emit(self.frame, case, self.scanner)
            # A busy window skips frames; it never queues them.
            if not self._unshown:
                self._unshown = True
                self._looked.emit()

    def _show(self) -> None:
        self._unshown = False
        self.frame_arrived.emit()

    def _capture_scanned(self, frame: Frame, case: Case, scanner: Scanner) -> None:
        if self.source and case is self._scanning_for:
            place, calibration = frame.glimpse.place, self.calibration(frame.picture)
            self._analyser.add_shot(
                Shot(frame.picture, self.source.name, self.is_practice, scanner, None, place, calibration), case
            )

    def _learn_from_capture(self, shot: Shot, added: Added) -> None:
        """A manual capture, too, tells the focus meter how large the red cells are."""
        if self.source and shot.source == self.source.name and not shot.scanner and added.field.red_cell:
            self.scanner.learn(added.field.scale, ())

    @property
    def is_receiving(self) -> bool:
        """Whether a picture is on its way into the watched folder."""
        self._poll_folder()
        return bool(self.watched and self.watched.is_receiving)

    def _hand_over_folder(self) -> None:
        """Pictures that appeared since the last look belong to the case that was open then."""
        self._poll_folder()
        self._folder_owner = self._station.case

    def _poll_folder(self) -> None:
        # A picture that appears while a signed or practice case is open starts a new one.
        case = None if self._folder_owner.locked or self._folder_owner.practice else self._folder_owner
        try:
            ready = self.watched.poll(case) if self.watched else []
        except StationError as error:
            self._station.warned.emit(str(error))
            return
        for path, owner in ready:
            self._analyser.add_files([path], owner or self._station.case_for(practice=False))

    def _retry_later(self, job: Job, failure: Failure) -> None:
        if self.watched and job.path and job.path.parent == self.watched.folder and "cut short" in failure.cause:
            self.watched.unfinished(job.path, job.case)
