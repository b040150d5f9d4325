"""A video file's frames."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from leukostation.errors import StationError
from leukostation.imaging import Picture


def read_frames(path: Path) -> Iterator[Picture]:
    if not path.is_file():
        raise StationError("the file cannot be opened: No such file or directory")
    if path.stat().st_size == 0:
        raise StationError("the file is empty")
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        promised, frames = video.get(cv2.CAP_PROP_FRAME_COUNT), 0
        while (frame := video.read()[1]) is not None:
            frames += 1
            yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        if not frames:
            raise StationError("the file is not a video that can be played, or is cut short")
        # The header's count is an estimate in some containers.
        if frames < 0.9 * promised - 5:
            raise StationError(f"the video is cut short: {frames} of {promised:.0f} frames could be read")
    finally:
        video.release()
