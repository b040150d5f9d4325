"""Writing a file whole or not at all."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leukostation.errors import StationError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write; the file takes the place of `path` only once all of it is on the disk."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            draft = Path(folder) / f"draft{path.suffix}"
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise StationError(f"{path} cannot be written: {error.strerror or error}") from error


def check_writable(path: Path) -> None:
    """Before long work whose result would otherwise be lost."""
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise StationError(f"{path} cannot be written: it is a folder, or its folder is missing or read-only")


def file_name(text: str) -> str:
    """Text that is safe as part of a file name on every system."""
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60]
