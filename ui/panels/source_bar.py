"""Choosing where pictures come from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCameraPermission, Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QMenu, QPushButton, QWidget

from leukostation.errors import StationError
from leukostation.sources.camera import RESOLUTIONS, Camera, CameraState, list_cameras
from leukostation.sources.files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from leukostation.sources.practice import PracticeSlide
from leukostation.sources.watched import WatchedFolder

from ..analyser import Analyser
from ..live import Live
from ..station import Station
from ..widgets import button, guarded, having, row


class SourceBar(QWidget):
    def __init__(self, station: Station, live: Live, analyser: Analyser, trigger: Callable[[str], None]) -> None:
        super().__init__()
        self._station, self._live, self._analyser = station, live, analyser
        self._choice = having(
            QPushButton(), focusPolicy=Qt.FocusPolicy.TabFocus, toolTip="Choose a camera or another source"
        )
        self._choice.setMinimumWidth(120)
        self.menu = QMenu("&Source", self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self._choice.setMenu(self.menu)
        self._resolution = having(QComboBox(), focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="Resolution")
        self._resolution.addItems(["Highest", *(f"{width} × {height}" for width, height in RESOLUTIONS)])
        self._resolution.activated.connect(lambda index: guarded(self, lambda: self._choose_resolution(index)))
        opener = button(
            "Open…", lambda: trigger("open"), "Open pictures or a video (Ctrl+O), or drop them on the window"
        )
        self.setLayout(row(self._choice, self._resolution, opener, grow=self._choice))
        live.source_changed.connect(self._draw)
        # A camera that gives no frames has only its state to show, and that changes by itself.
        timer = QTimer(self, interval=400)
        timer.timeout.connect(lambda: live.frame_arrived.emit() if live.source and not live.frame else None)
        timer.start()
        self._draw()

    def _draw(self) -> None:
        source, watched = self._live.source, self._live.watched
        name = source.name if source else f"Watching {watched.folder.name}" if watched else "Choose a source"
        self._choice.setText(name.replace("&", "&&"))
        self._resolution.setVisible(isinstance(source, Camera))
        chosen = self._station.settings.resolutions.get(name)
        self._resolution.setCurrentIndex(RESOLUTIONS.index(chosen) + 1 if chosen in RESOLUTIONS else 0)

    def _fill_menu(self) -> None:
        self.menu.clear()
        cameras = [device.name for device in list_cameras()]
        if not cameras:
            self.menu.addAction("No camera found: plug one in").setEnabled(False)
        choices: dict[str, Callable[[], None]] = {
            name.replace("&", "&&"): partial(self.use_camera, name) for name in cameras
        }
        choices |= {"&Practice slide": self.use_practice, "&Watch a folder…": self.watch_folder, "&None": self.use_none}
        for text, act in choices.items():
            self.menu.addAction(text, partial(guarded, self, act))

    def choose_camera(self) -> None:
        cameras = list_cameras()
        if not cameras:
            raise StationError(
                "No camera was found. Plug one in and try again.\n\n"
                "If yours works only with its maker's program, choose Source, Watch a folder."
            )
        if len(cameras) == 1:
            self.use_camera(cameras[0].name)
        else:
            self._choice.showMenu()

    def use_camera(self, name: str) -> None:
        # macOS asks for permission only from the main thread; elsewhere Qt answers Granted.
        application, permission = QApplication.instance(), QCameraPermission()
        assert application
        match application.checkPermission(permission):
            case Qt.PermissionStatus.Undetermined:
                application.requestPermission(
                    permission, self, lambda _: guarded(self, lambda: self._open_camera(name))
                )
            case Qt.PermissionStatus.Denied:
                raise StationError(CameraState.REFUSED)
            case _:
                self._open_camera(name)

    def _open_camera(self, name: str) -> None:
        self._live.use(None)
        self._live.use(Camera(name, self._station.settings.resolutions.get(name)))
        self._station.configure(camera=name, watched_folder="")

    def _choose_resolution(self, index: int) -> None:
        settings = self._station.settings
        others = {name: size for name, size in settings.resolutions.items() if name != settings.camera}
        self._station.configure(resolutions=others | ({settings.camera: RESOLUTIONS[index - 1]} if index else {}))
        self._open_camera(settings.camera)

    def resume(self) -> None:
        """Back to the real source that was used last."""
        settings = self._station.settings
        self._live.use(None)
        try:
            if settings.watched_folder:
                self._live.use(WatchedFolder(Path(settings.watched_folder)))
            elif settings.camera:
                self.use_camera(settings.camera)
        except StationError as error:
            self._station.warned.emit(str(error))

    def use_practice(self) -> None:
        self._live.use(PracticeSlide())

    def use_none(self) -> None:
        self._live.use(None)
        self._station.configure(camera="", watched_folder="")

    def watch_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The folder into which the camera's program saves"):
            self._live.use(WatchedFolder(Path(folder)))
            self._station.configure(watched_folder=folder)

    def choose_files(self) -> None:
        kinds = " ".join(f"*{suffix}" for suffix in (*PICTURE_SUFFIXES, *VIDEO_SUFFIXES))
        self.open(
            QFileDialog.getOpenFileNames(self, "Open pictures", "", f"Pictures and videos ({kinds});;All files (*)")[0]
        )

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of pictures"):
            self.open([folder])

    def open(self, paths: list[str]) -> None:
        if paths:
            if self._live.is_practice:
                self._live.use(None)
            self._analyser.add_files(paths, self._station.case_for(practice=False))
