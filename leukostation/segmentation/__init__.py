"""Finding and measuring white cells."""

from dataclasses import dataclass
from typing import Protocol

from leukostation.errors import StationError
from leukostation.imaging import Picture
from leukostation.methods import SEGMENTERS
from leukostation.segmentation.shape import Shape

MAX_CELLS = 2000


@dataclass(frozen=True, slots=True)
class Segmentation:
    shapes: tuple[Shape, ...]
    # The usual red cell's diameter in pixels, from a segmenter that measures it.
    red_cell: float | None = None
    is_smear: bool = True


class Segmenter(Protocol):
    name: str

    def segment(self, picture: Picture) -> Segmentation: ...


def refuse_crowds(cells: int) -> None:
    if cells > MAX_CELLS:
        raise StationError(f"the picture holds more than {MAX_CELLS:,} cells; use a higher magnification")


def load_segmenter(name: str) -> Segmenter:
    # Imported here: scikit-image takes longer to load than the whole window.
    match name:
        case "network":
            from leukostation.segmentation.network import NetworkSegmenter

            return NetworkSegmenter()
        case "otsu":
            from leukostation.segmentation.otsu import OtsuSegmenter

            return OtsuSegmenter()
    raise StationError(f"there is no segmenter called {name!r}; choose from {', '.join(SEGMENTERS)}")
