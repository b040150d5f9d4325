"""Pictures on their way to the pipeline, from files, folders and videos."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from leukostation.errors import StationError
from leukostation.imaging import Picture
from leukostation.scanning.scanner import Scanner
from leukostation.scanning.tracking import Place
from leukostation.sources.files import is_video, read_pictures
from leukostation.sources.video import read_frames


@dataclass(frozen=True, slots=True, eq=False)
class Shot:
    picture: Picture
    source: str
    practice: bool = False
    # Set for a frame that scan mode chose; its analysis tells the scanner how large red cells are.
    scanner: Scanner | None = None
    frame: int | None = None
    place: Place | None = None
    micrometres_a_pixel: float | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    source: str
    cause: str


def shots_in(path: Path, source: str, stop: Event | None = None) -> Iterator[Shot | Failure]:
    """Each page of a picture file, or each field of a video that is worth counting."""
    try:
        if is_video(path):
            yield from _scanned(path, source, stop)
        else:
            yield from (Shot(picture, source) for picture in read_pictures(path))
    except StationError as error:
        yield Failure(source, str(error))


def _scanned(path: Path, source: str, stop: Event | None) -> Iterator[Shot]:
    scanner = Scanner()
    for number, frame in enumerate(read_ahead(read_frames(path))):
        if stop and stop.is_set():
            return
        glimpse = scanner.look(frame)
        if glimpse.worth_capturing:
            yield Shot(frame, source, scanner=scanner, frame=number, place=glimpse.place)
    if not scanner.has_counted:
        hints = "".join(f" ({hint.caption.lower()})" for hint in scanner.last_hints)
        raise StationError(f"the video never shows a still, sharp and well-lit field of a smear{hints}")


def read_ahead[Item](items: Iterable[Item]) -> Iterator[Item]:
    """The same items, each made in another thread while the one before it is used."""
    iterator = iter(items)
    with ThreadPoolExecutor(1, "read-ahead") as thread:
        coming = thread.submit(next, iterator, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, iterator, None)
            yield item
