"""The pictures that a case keeps: a small copy of each field, and a sharp patch around each cell."""

from leukostation.cases.records import Field
from leukostation.imaging import Picture, crop_square, encoded, scaled, square_around
from leukostation.segmentation.shape import Shape, transformed

FIELD_SIDE = 1440
# So that a case of 100 cells stays under 25 MB, though as many fields again hold none.
FIELD_BYTES, EMPTY_FIELD_BYTES = 100_000, 50_000
PATCH_SIDE = 448
PATCH_IN_RED_CELLS = 5


def field_key(field: int) -> str:
    return f"field/{field}"


def patch_key(cell: int) -> str:
    return f"patch/{cell}"


def pattern_key(cell: int) -> str:
    return f"pattern/{cell}"


def stored_field(picture: Picture, *, has_cells: bool) -> bytes:
    most = FIELD_BYTES if has_cells else EMPTY_FIELD_BYTES
    small = scaled(picture, min(1.0, FIELD_SIDE / max(picture.shape[:2])))
    for quality in (80, 60, 45):
        if len(data := encoded(small, quality)) <= most:
            return data
    return encoded(scaled(small, 0.97 * (most / len(data)) ** 0.5), 45)


def patch_span(shape: Shape, scale: float) -> float:
    """How many of the field's pixels a cell's patch spans."""
    return max(PATCH_IN_RED_CELLS * scale, 2 * shape.major_axis)


def stored_patch(picture: Picture, shape: Shape, scale: float, reduction: float = 1.0) -> bytes:
    """`reduction` is the size of `picture` against the field in which the shape was measured."""
    span, (x, y) = patch_span(shape, scale) * reduction, shape.centre
    return encoded(
        crop_square(picture, (x * reduction, y * reduction), span, min(round(span), PATCH_SIDE)), 92, full_colour=True
    )


def in_patch(patch: Picture, shape: Shape, field: Field) -> tuple[Shape, float]:
    """The shape in its patch's pixels, and how many of those make one of the field's."""
    left, top, whole = square_around(shape.centre, patch_span(shape, field.scale))
    zoom = len(patch) / whole
    return transformed(shape, (left, top), zoom, patch.shape), zoom
