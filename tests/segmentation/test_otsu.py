import math

import cv2
import numpy as np
import pytest

from leukostation.segmentation.otsu import OtsuSegmenter, otsu_steps
from leukostation.segmentation.shape import cut_out, usual_axis
from leukostation.sources.practice import drawn_cells, practice_field

# The 2014 paper's Table 1: major axis, minor axis, size in percent.
TABLE_1 = [
    (36.07, 28.07, 102.88),
    (33.62, 25.95, 95.55),
    (31.07, 24.00, 88.32),
    (70.76, 26.57, 156.11),
    (33.49, 23.62, 91.60),
    (33.11, 28.50, 98.81),
    (31.53, 22.53, 86.71),
    (30.48, 22.17, 84.44),
    (38.42, 26.26, 103.73),
    (54.31, 28.45, 132.74),
    (26.19, 24.05, 80.58),
    (25.38, 23.59, 78.53),
]


def blobs(axes, glass=(240, 235, 235), stain=(90, 40, 140)):
    large = np.full((800, 800 * len(axes), 3), glass, np.uint8)
    for place, (major, minor, *_) in enumerate(axes):
        cv2.ellipse(large, ((400 + 800 * place, 400), (8 * major, 8 * minor), 25 * place), stain, -1)
    return cv2.resize(large, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)


def found(picture):
    return sorted(OtsuSegmenter().segment(picture).shapes, key=lambda shape: shape.centre)


@pytest.mark.parametrize("colours", [{}, {"glass": (255, 255, 255), "stain": (110, 70, 120)}, {"stain": (60, 30, 160)}])
def test_table_1(colours):
    shapes = found(blobs(TABLE_1, **colours))
    assert [100 * shape.mean_axis / usual_axis(shapes) for shape in shapes] == pytest.approx(
        [row[2] for row in TABLE_1], abs=1.5
    )
    assert sum(shape.count for shape in shapes) == 14


def test_a_large_round_cell_stays_one_and_a_platelet_goes():
    assert [shape.count for shape in found(blobs([(30, 28), (31, 30), (52, 48), (29, 28), (9, 8)]))] == [1, 1, 1, 1]


def test_red_cells_are_left_out():
    shapes = found(practice_field(0, 900))
    whole = [cell for cell in drawn_cells(0, 900) if 60 < cell[0] < 1220 and 60 < cell[1] < 740]
    assert all(any(math.dist(shape.centre, cell[:2]) < 30 for shape in shapes) for cell in whole)
    assert len(whole) <= len(shapes) <= len(drawn_cells(-50, 850, (1380, 900)))


def test_each_cell_is_centred_on_black():
    picture = blobs([(40, 30)])
    (shape,) = found(picture)
    tile = cut_out(picture, shape.outline, shape.centre, 120)
    assert tile.shape == (120, 120, 3)
    assert np.argwhere(tile.any(axis=2)).mean(axis=0) == pytest.approx((59.5, 59.5), abs=1)
    assert not tile[:35].any()


@pytest.mark.parametrize("shade", [0, 128, 255])
def test_a_blank_picture_has_no_cells(shade):
    assert otsu_steps(np.full((90, 120, 3), shade, np.uint8)).segmentation.shapes == ()
