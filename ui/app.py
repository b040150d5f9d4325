"""Starting the window: one copy at a time, and a plain dialog for whatever goes wrong."""

import os
import sys
import threading
from collections.abc import Sequence

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from leukostation.cases.store import Store, data_folder
from leukostation.errors import StationError
from leukostation.fault_log import log_fault
from leukostation.networks import resource

from .station import Station
from .widgets import ask, having
from .window import Window


class Faults(QObject):
    """Takes what nothing else caught, from any thread."""

    _raised = Signal(BaseException)

    def __init__(self) -> None:
        super().__init__()
        self._is_showing = False
        self._raised.connect(self._show)

    def install(self) -> None:
        sys.excepthook = lambda _, error, __: self._raised.emit(error)
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)

    def _show(self, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
            return
        text = str(error)
        if not isinstance(error, StationError):
            log = log_fault(error, data_folder())
            text = f"Something unexpected went wrong. The case is saved.\n\nThe log holds no patient details: {log}"
        # A fault that comes with every frame or repaint must not bury the window in dialogs.
        if not self._is_showing:
            self._is_showing = True
            QTimer.singleShot(0, self, lambda: self._tell(text))

    def _tell(self, text: str) -> None:
        ask(QApplication.activeWindow(), text)
        self._is_showing = False


def open_store() -> tuple[Store, QLockFile]:
    store = Store()
    lock = QLockFile(str(store.path.with_suffix(".lock")))
    # Then only a lock whose process has died is stale.
    lock.setStaleLockTime(0)
    if not lock.tryLock(100):
        store.close()
        if lock.error() is QLockFile.LockError.LockFailedError:
            raise StationError("LeukoStation is running already. Use the window that is open.")
        raise StationError(f"{store.path.parent} cannot be written: the disk may be full.")
    return store, lock


def run_window(paths: Sequence[str]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise StationError("there is no display for the window. `leukostation analyze PATH` works without one.")
    application = having(QApplication(["leukostation"]), applicationName="LeukoStation")
    application.setStyle("Fusion")
    application.setDesktopFileName("leukostation")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    try:
        store, lock = open_store()
        station = Station(store)
    except StationError as error:
        print(f"leukostation: {error}", file=sys.stderr, flush=True)
        ask(None, str(error))
        return 1
    faults = Faults()
    faults.install()
    window = Window(station)
    window.show()
    if window.screen().availableGeometry().height() < 800:
        window.showMaximized()
    QTimer.singleShot(0, window, lambda: window.start(list(paths)))
    status = application.exec()
    store.close()
    lock.unlock()
    return status
