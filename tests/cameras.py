"""A stand-in for cv2.VideoCapture, with the faults of real cameras."""

import threading
import time

import cv2
import numpy as np

from leukostation.sources.camera import Camera, Device


class Webcam:
    """The device. As with V4L2: it opens at 640x480, `set` always says yes, and large sizes need MJPG first."""

    def __init__(self, scene=None, largest=(1280, 720), frame_seconds=0.005):
        self.scene = np.full((largest[1], largest[0], 3), (200, 120, 60), np.uint8) if scene is None else scene
        self.largest, self.frame_seconds = largest, frame_seconds
        self.plugged, self.busy, self.frozen, self.index, self.path = True, False, False, 0, ""
        self.can_open, self.can_read = threading.Event(), threading.Event()
        self.can_open.set()
        self.can_read.set()

    def devices(self):
        return [Device("Scope", self.index, path=self.path)] * self.plugged

    def camera(self, resolution=None, patience=0.4):
        return Camera("Scope", resolution, devices=self.devices, video_capture=self._open, patience=patience)

    def _open(self, index, backend):
        self.can_open.wait()
        return _Capture(self, self.plugged and not self.busy and index == self.index)


class _Capture:
    def __init__(self, webcam, opened):
        self.webcam, self.opened, self.size, self.mjpg, self.frames = webcam, opened, [640, 480], False, 0

    def isOpened(self):
        return self.opened

    def set(self, name, value):
        self.mjpg |= name == cv2.CAP_PROP_FOURCC and value == cv2.VideoWriter.fourcc(*"MJPG")
        if self.mjpg and name in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
            axis = int(name == cv2.CAP_PROP_FRAME_HEIGHT)
            self.size[axis] = min(value, self.webcam.largest[axis])
        return self.opened

    def read(self):
        webcam = self.webcam
        time.sleep(webcam.frame_seconds)
        webcam.can_read.wait()
        self.opened &= webcam.plugged
        if not self.opened:
            return False, None
        self.frames += not webcam.frozen
        frame = cv2.cvtColor(webcam.scene[: self.size[1], : self.size[0]], cv2.COLOR_RGB2BGR)
        frame[0, 0] = self.frames % 251  # the sensor's noise
        return True, frame

    def release(self):
        self.opened = False
