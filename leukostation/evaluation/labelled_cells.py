"""The one cell that a labelled picture shows, for `train`, `adapt` and `evaluate`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from leukostation.errors import StationError
from leukostation.evaluation.smears import Smear
from leukostation.imaging import Picture
from leukostation.labels import Label
from leukostation.pipeline import USUAL_CELL
from leukostation.progress import Progress
from leukostation.segmentation import Segmenter
from leukostation.segmentation.shape import Shape, circle
from leukostation.sources.files import read_picture
from leukostation.sources.shots import read_ahead

type Skip = Callable[[Path, str], object]


def central(shapes: Iterable[Shape], picture: Picture) -> Shape | None:
    """The cell nearest the middle, if it is near enough to be the one that is meant."""
    middle = (picture.shape[1] / 2, picture.shape[0] / 2)
    nearest = min(shapes, key=lambda shape: (not shape.contains(middle), math.dist(shape.centre, middle)), default=None)
    is_near = nearest and math.dist(nearest.centre, middle) < max(0.3 * min(picture.shape[:2]), nearest.major_axis)
    return nearest if is_near else None


def labelled_shape(smear: Smear, shapes: Iterable[Shape], picture: Picture) -> Shape | None:
    """The cell that a smear's label is for: a field's largest, or the one in a single cell's middle."""
    return max(shapes, key=lambda shape: shape.area, default=None) if smear.is_field else central(shapes, picture)


def labelled_pictures(
    files: Sequence[tuple[Path, Label]], progress: Progress, skip: Skip
) -> Iterator[tuple[Path, Label, Picture]]:
    def read() -> Iterator[tuple[Path, Label, Picture]]:
        for path, label in progress(files, "Finding the cells"):
            try:
                yield path, label, read_picture(path)
            except StationError as error:
                skip(path, str(error))

    return read_ahead(read())


def labelled_cells(
    files: Sequence[tuple[Path, Label]], segmenter: Segmenter, progress: Progress, skip: Skip
) -> Iterator[tuple[Picture, Shape, float | None, Label]]:
    """The picture, its cell, the size of its red cells, and the label."""
    for path, label, picture in labelled_pictures(files, progress, skip):
        found = segmenter.segment(picture)
        shape = central(found.shapes, picture)
        if shape is None and label is Label.ARTEFACT and found.red_cell:
            shape = circle((picture.shape[1] / 2, picture.shape[0] / 2), USUAL_CELL * found.red_cell, picture.shape)
        if shape:
            yield picture, shape, found.red_cell, label
        else:
            skip(path, "no cell was found near its middle")
