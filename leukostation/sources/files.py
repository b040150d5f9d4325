"""Picture files, as people save them, and the folders that hold them."""

import os
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import Image, ImageOps, UnidentifiedImageError

from leukostation.errors import StationError
from leukostation.imaging import Array, Picture, thinned

MAX_PIXELS = 120_000_000
SMALLEST_SIDE = 24
PICTURE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".bmp",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".tif",
    ".tiff",
)
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts")
_TOO_LARGE = f"the picture is larger than the limit of {MAX_PIXELS // 10**6} megapixels"

# Pillow's own limit is lower than ours, and only warns. It still refuses at twice its limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")


def files_in(folder: Path) -> list[Path]:
    """Pictures and videos, 2 before 10. Subfolders are left alone: they may be other patients'."""
    try:
        with os.scandir(folder) as entries:
            paths = [Path(entry) for entry in entries if not entry.name.startswith(".") and not entry.is_dir()]
    except OSError as error:
        raise StationError(f"the folder cannot be read: {error.strerror}") from error
    return natsorted(
        (path for path in paths if is_picture(path) or is_video(path)), lambda p: p.name, alg=ns.PATH | ns.IGNORECASE
    )


def expanded(paths: Iterable[Path | str]) -> Iterator[tuple[str, str | None]]:
    """Each file among and inside `paths`, named as it was given; or a folder, with the reason that it gave none."""
    for path in map(str, paths):
        try:
            inside = [os.path.join(path, file.name) for file in files_in(Path(path))] if os.path.isdir(path) else [path]
        except StationError as error:
            yield path, str(error)
            continue
        if not inside:
            yield path, "the folder holds no pictures (folders inside it are not searched)"
        yield from ((file, None) for file in inside)


def read_pictures(path: Path) -> Iterator[Picture]:
    """The upright RGB picture in a file; one for each full-size page of a TIFF."""
    try:
        if path.stat().st_size == 0:
            raise StationError("the file is empty")
        for pixels in _decoded(path):
            yield _checked(pixels)
    except StationError:
        raise
    except Image.DecompressionBombError as error:
        raise StationError(_TOO_LARGE) from error
    except MemoryError as error:
        raise StationError("there is not enough memory for this picture") from error
    except UnidentifiedImageError as error:
        raise StationError("the file is not a picture of a kind that can be read, or is cut short") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise StationError(f"the file cannot be opened: {error.strerror}") from error
    except Exception as error:  # each decoder has its own kinds of error
        raise StationError(f"the file is cut short or damaged ({error})") from error


def read_picture(path: Path | str) -> Picture:
    """The first picture in a file."""
    return next(read_pictures(Path(path)))


@cache
def _register_heif() -> None:
    # pillow-heif without its GPL encoder, which the bundle could not ship.
    import pi_heif

    pi_heif.register_heif_opener()


def _decoded(path: Path) -> Iterator[Array]:
    _register_heif()
    with Image.open(path) as image:
        _refuse_size(*image.size)
        if image.format == "TIFF" and image.mode not in ("P", "CMYK"):
            yield from _tiff_pages(path)
            return
        if image.format == "PNG" and image.mode in ("RGB", "RGBA"):
            import imagecodecs

            # Pillow keeps only the high byte of 16 bits, which is nearly black for a 12-bit camera.
            yield _upright(
                imagecodecs.png_decode(path.read_bytes()), image.getexif().get(274, 1) if "exif" in image.info else 1
            )
            return
        ImageOps.exif_transpose(image, in_place=True)
        yield np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _tiff_pages(path: Path) -> Iterator[Array]:
    """Through tifffile, which keeps all 16 bits and reads planar pages."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        pages = [page.aspage() for page in tiff.pages]
        largest = max(page.imagewidth * page.imagelength for page in pages)
        for page in pages:
            _refuse_size(page.imagewidth, page.imagelength)
            if 2 * page.imagewidth * page.imagelength > largest:
                if np.add(page.dataoffsets, page.databytecounts).max() > tiff.filehandle.size:
                    raise StationError("the file is cut short")
                pixels = page.asarray()
                pixels = np.moveaxis(pixels, page.axes.index("S"), -1) if "S" in page.axes else pixels
                yield _upright(pixels, int(page.tags.valueof("Orientation", 1)))


def _upright(pixels: Array, exif_orientation: int) -> Array:
    if exif_orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if exif_orientation in (3, 4, 7, 8) else 1, :: -1 if exif_orientation in (2, 3, 6, 7) else 1]


def _refuse_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise StationError(_TOO_LARGE)


def _checked(pixels: Array) -> Picture:
    grey = StationError("the picture is grey, and cell types need colour")
    if pixels.ndim == 2 or pixels.shape[2] < 3:
        raise grey
    if min(pixels.shape[:2]) < SMALLEST_SIDE:
        raise StationError(f"the picture is too small: under {SMALLEST_SIDE} pixels on a side")
    pixels = np.ascontiguousarray(pixels[..., :3])
    if pixels.dtype != np.uint8:
        # Cameras store 10, 12 or 14 bits in 16 without saying so.
        white = next((2**bits - 1 for bits in (8, 10, 12, 14) if pixels.max() < 2**bits), 65535)
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / white)
    sample = thinned(pixels, 20_000)
    # A lens cap or bare glass has no colour either, but is only an empty field.
    if np.ptp(sample, axis=2).max() <= 2 and sample.std() > 4:
        raise grey
    return pixels
