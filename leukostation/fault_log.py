"""The log of unexpected errors."""

import traceback
from contextlib import suppress
from pathlib import Path

from leukostation import __version__
from leukostation.cases.records import now

LARGEST = 1_000_000


def log_fault(error: BaseException, folder: Path) -> Path:
    """Only the kind of error and where in the code: an error's own message may quote a name or a file."""
    lines = [f"{now().isoformat()} LeukoStation {__version__}: {type(error).__qualname__}"]
    lines += [
        f"  {Path(*Path(f.filename).parts[-2:])}:{f.lineno} in {f.name}"
        for f in traceback.extract_tb(error.__traceback__)
    ]
    path = folder / "errors.log"
    # The fault may be the full disk itself.
    with suppress(OSError):
        path.touch(0o600)
        with path.open("a" if path.stat().st_size < LARGEST else "w", encoding="utf-8") as log:
            log.write("\n".join(lines) + "\n")
    return path
