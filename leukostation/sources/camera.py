"""A camera that is read all the time in its own thread, and reopened when it fails."""

import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import cv2
import numpy as np

from leukostation.imaging import Picture, thinned

RESOLUTIONS = ((3840, 2160), (2592, 1944), (2048, 1536), (1920, 1080), (1600, 1200), (1280, 720), (640, 480))
# A driver answers a request that is too large with the nearest size that it has.
HIGHEST = (10_000, 10_000)


class CameraState(StrEnum):
    OPENING = "Opening the camera…"
    SLOW = "The camera is slow to open. Still trying…"
    LIVE = "Live"
    UNPLUGGED = "The camera is unplugged. The view resumes when it is back."
    BUSY = "The camera is busy: close any other program that uses it."
    FROZEN = "The camera's picture has frozen. Reconnecting…"
    REFUSED = (
        "The system refuses access to the camera: allow it in the privacy settings (on Linux, join the video group)."
    )


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    index: int
    backend: int = cv2.CAP_ANY
    path: str = ""


def list_cameras() -> list[Device]:
    from cv2_enumerate_cameras import enumerate_cameras

    backend = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
    devices, names = [], []
    for found in enumerate_cameras(backend):
        names.append(found.name)
        twin = names.count(found.name)
        devices.append(Device(found.name + (f" ({twin})" if twin > 1 else ""), found.index, backend, found.path or ""))
    return devices


class Camera:
    """Known by name, because indexes change between runs. No method blocks."""

    def __init__(
        self,
        name: str,
        resolution: tuple[int, int] | None = None,
        *,
        devices: Callable[[], list[Device]] = list_cameras,
        video_capture: Callable[[int, int], Any] = cv2.VideoCapture,
        patience: float = 1.5,
    ) -> None:
        self.name, self._resolution = name, resolution or HIGHEST
        self._devices, self._video_capture, self._patience = devices, video_capture, patience
        self._newest: tuple[float, Picture] | None = None
        self._fault, self._since = CameraState.OPENING, time.monotonic()
        self._closed = threading.Event()
        self._reader: threading.Thread | None = None
        threading.Thread(target=self._supervise, name="camera", daemon=True).start()

    def newest(self) -> Picture | None:
        """The latest frame at full size; None rather than a stale one."""
        newest = self._newest
        return newest[1] if newest and time.monotonic() - newest[0] < self._patience / 2 else None

    @property
    def state(self) -> CameraState:
        if self.newest() is not None:
            return CameraState.LIVE
        slow = self._fault is CameraState.OPENING and time.monotonic() - self._since > 2 * self._patience
        return CameraState.SLOW if slow else self._fault

    def close(self) -> None:
        self._closed.set()
        self._reader = self._newest = None

    def _device(self) -> Device | None:
        return next((device for device in self._devices() if device.name == self.name), None)

    def _supervise(self) -> None:
        started = time.monotonic()
        while not self._closed.is_set():
            newest = self._newest
            # After unplugging, `read` may block for ever: such a thread is left behind.
            waited = time.monotonic() - (newest[0] if newest else started)
            stuck = waited > 2 * self._patience and (newest or waited > 20 * self._patience or not self._device())
            if stuck or not (self._reader and self._reader.is_alive()):
                self._reader, self._newest, started = None, None, time.monotonic()
                if (device := self._device()) is None:
                    self._fault = CameraState.UNPLUGGED
                else:
                    self._reader = threading.Thread(target=self._read, args=(device,), name="frames", daemon=True)
                    self._reader.start()
            self._closed.wait(self._patience / 3)

    def _read(self, device: Device) -> None:
        video = self._video_capture(device.index, device.backend)
        try:
            # The format first: most USB cameras give their large sizes only as MJPG.
            video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            video.set(cv2.CAP_PROP_FRAME_WIDTH, self._resolution[0])
            video.set(cv2.CAP_PROP_FRAME_HEIGHT, self._resolution[1])
            previous = None
            while (frame := video.read()[1]) is not None:
                if self._reader is not threading.current_thread() or self._closed.is_set():
                    return
                sample = thinned(frame).copy()
                # A live sensor's noise never repeats. The first frame may be one left over in the driver.
                if previous is not None and (not np.array_equal(sample, previous) or np.ptp(sample) == 0):
                    self._newest = time.monotonic(), cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
                elif self._newest is None:
                    self._newest = time.monotonic() - self._patience / 2, frame
                self._fault, previous = CameraState.FROZEN, sample
            if self._reader is threading.current_thread():
                self._newest, self._fault = None, self._cause(device, video.isOpened(), previous is not None)
        except cv2.error:
            self._newest, self._fault = None, CameraState.FROZEN
        finally:
            video.release()

    def _cause(self, device: Device, opened: bool, was_live: bool) -> CameraState:
        if self._device() is None:
            return CameraState.UNPLUGGED
        if was_live:
            return CameraState.FROZEN
        # macOS shares a camera between programs, so there a failure to open is a refusal.
        forbidden = os.path.exists(device.path) and not os.access(device.path, os.R_OK | os.W_OK)
        return CameraState.REFUSED if forbidden or (sys.platform == "darwin" and not opened) else CameraState.BUSY
