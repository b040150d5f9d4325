"""Progress and warnings, on standard error."""

import sys
from collections.abc import Iterable, Sequence

from tqdm import tqdm


def progress[Item](items: Sequence[Item], title: str, /) -> Iterable[Item]:
    """A bar on a terminal; elsewhere one line, so that a log shows the stage."""
    if not sys.stderr.isatty():
        warn(f"{title}: {len(items)} to do")
    return tqdm(items, title, leave=False, disable=None)


def warn(text: str) -> None:
    tqdm.write(text, sys.stderr)
