"""Loading the shipped networks, and the form in which they take pictures."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from leukostation.imaging import Array, Picture


def resource(name: str) -> Path:
    return Path(str(files("leukostation_resources") / name))


def as_input(pictures: Sequence[Picture]) -> Array:
    """Batch, channel, row, column; about zero mean and unit spread."""
    return (np.stack(pictures).transpose(0, 3, 1, 2).astype(np.float32, order="C") - 160) / 64


@cache
def session(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A spinning worker would take one of the two cores from the live view and the other network.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
