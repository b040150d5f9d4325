"""Between the library's pictures and Qt's."""

import numpy as np
from PySide6.QtGui import QImage

from leukostation.cases.pictures import in_patch
from leukostation.cases.records import Field
from leukostation.imaging import Picture, crop_square, decoded
from leukostation.segmentation.shape import CUT_OUT_SIDE, Shape, cut_out

# Every tile spans this many red cells, so that sizes compare. The largest white cells just fit.
TILE_IN_RED_CELLS = 3.3


def as_image(picture: Picture) -> QImage:
    pixels = np.ascontiguousarray(picture)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def tile(patch: bytes, shape: Shape, field: Field, *, on_black: bool, size: int = CUT_OUT_SIDE) -> QImage:
    picture = decoded(patch)
    inside, zoom = in_patch(picture, shape, field)
    side = TILE_IN_RED_CELLS * field.scale * zoom
    if on_black:
        return as_image(cut_out(picture, inside.outline, inside.centre, side, size))
    return as_image(crop_square(picture, inside.centre, side, size))
