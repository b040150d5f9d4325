"""Writing a file whole or not at all."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import fsync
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
                fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise StationError(f"{path} cannot be written: {error.strerror or error}") from error


def file_name(text: str) -> str:
    """Text that is safe as part of a file name on every system."""
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60]
