"""Writing a file whole or not at all."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leukostation.errors import StationError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write; the file takes the place of `path` only once all of it is on the disk."""
    # Beside the file, not in a temporary folder, whose owner-only rights it would keep on Windows.
    draft = path.parent / f".saving-{uuid.uuid4().hex[:8]}{path.suffix}"
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise StationError(f"{path} cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: Path) -> None:
    """Before long work whose result would otherwise be lost."""
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise StationError(f"{path} cannot be written: it is a folder, or its folder is missing or read-only")


def file_name(text: str) -> str:
    """Text that is safe as part of a file name on every system."""
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60]
