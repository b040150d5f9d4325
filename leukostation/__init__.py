"""White-cell differential counts from an ordinary microscope and camera. docs/api.md describes these names."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# The station is offline. onnxruntime would keep a device id and queue an event for its maker as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Without this, Windows' default camera back end takes many seconds to open. It is read when cv2 loads.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# A bad camera or video gets a plain message from us, not a page of the libraries' own.
os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

_HOMES = {
    "Count": "counting",
    "Details": "cases.records",
    "Label": "labels",
    "Pipeline": "pipeline",
    "StationError": "errors",
    "Store": "cases.store",
    "differential": "reporting.differential",
    "read_picture": "sources.files",
    "write_csv": "reporting.tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that `leukostation --help` does not wait for OpenCV."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
