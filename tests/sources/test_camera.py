import os
import time
from contextlib import closing

import pytest

from leukostation.sources.camera import CameraState
from tests.cameras import Webcam


def reaches(camera, state):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        if camera.state is state:
            return True
        time.sleep(0.005)
    return False


@pytest.mark.parametrize(("asked", "shape"), [(None, (720, 1280, 3)), ((800, 600), (600, 800, 3))])
def test_frames_are_rgb_at_the_chosen_or_highest_size(asked, shape):
    with closing(Webcam().camera(asked, patience=5)) as camera:
        assert reaches(camera, CameraState.LIVE)
        assert camera.newest().shape == shape
        assert tuple(camera.newest()[5, 5]) == (200, 120, 60)


def test_an_unplugged_camera_resumes_under_another_index():
    webcam = Webcam()
    with closing(webcam.camera()) as camera:
        assert reaches(camera, CameraState.LIVE)
        webcam.plugged = False
        assert reaches(camera, CameraState.UNPLUGGED)
        assert camera.newest() is None
        webcam.index, webcam.plugged = 3, True
        assert reaches(camera, CameraState.LIVE)


@pytest.mark.parametrize("fault", ["repeats its last frame", "blocks"])
def test_a_frozen_camera_gives_no_stale_frame(fault):
    webcam = Webcam()
    with closing(webcam.camera()) as camera:
        assert reaches(camera, CameraState.LIVE)
        webcam.frozen = fault != "blocks"
        if fault == "blocks":
            webcam.can_read.clear()
        assert reaches(camera, CameraState.FROZEN)
        for _ in range(30):
            assert camera.newest() is None
            time.sleep(0.04)
        webcam.frozen = False
        webcam.can_read.set()
        assert reaches(camera, CameraState.LIVE)


def test_a_busy_camera_is_named_and_then_taken():
    webcam = Webcam()
    webcam.busy = True
    with closing(webcam.camera()) as camera:
        assert reaches(camera, CameraState.BUSY)
        webcam.busy = False
        assert reaches(camera, CameraState.LIVE)


def test_a_refused_camera_is_named(tmp_path, monkeypatch):
    webcam = Webcam()
    webcam.busy, webcam.path = True, str(tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may open anything
    with closing(webcam.camera()) as camera:
        assert reaches(camera, CameraState.REFUSED)


def test_a_slow_camera_blocks_nobody():
    webcam = Webcam()
    webcam.can_open.clear()
    with closing(webcam.camera()) as camera:
        assert reaches(camera, CameraState.SLOW)
        webcam.can_open.set()
        assert reaches(camera, CameraState.LIVE)


def test_a_camera_whose_first_read_blocks_is_seen_to_be_unplugged():
    webcam = Webcam()
    webcam.can_read.clear()
    with closing(webcam.camera()) as camera:
        assert reaches(camera, CameraState.SLOW)
        webcam.plugged = False
        assert reaches(camera, CameraState.UNPLUGGED)
    webcam.can_read.set()
