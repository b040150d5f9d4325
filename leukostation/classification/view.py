"""What the classifier network is shown of a cell. Training and the station share it."""

import cv2
import numpy as np

from leukostation.imaging import Picture, crop_square, white_balanced
from leukostation.segmentation.shape import Shape, whole_centre

SIDE = 112
# The crop's side in cell diameters: its corners show the red cells, as a reference for the stain.
CONTEXT = 1.4


def standardised(crop: Picture) -> Picture:
    """Neutral glass, and one depth of stain for the darkest part of the cell."""
    balanced = white_balanced(crop)
    middle = balanced[SIDE // 5 : -SIDE // 5 : 2, SIDE // 5 : -SIDE // 5 : 2, 1].ravel()
    in_frame = np.sort(middle[middle > 0])
    darkest = float(in_frame[len(in_frame) // 10]) if len(in_frame) else 60.0
    power = np.clip(np.log(70 / 250) / np.log((min(darkest, 220) + 10) / 250), 0.55, 2.2)
    curve = 250 * ((np.arange(256) + 10) / 250) ** power - 10
    curve[0] = 0
    return cv2.LUT(balanced, curve.clip(0, 255).round().astype(np.uint8))


def relative_size(diameter: float, red_cell: float | None) -> float:
    """The cell against the red cells: 0 for a usual white cell, and where no red cell was measured."""
    return float(np.clip(3 * np.log(diameter / red_cell / 1.85), -5, 2.5)) if red_cell else 0.0


def network_view(picture: Picture, shape: Shape, red_cell: float | None) -> tuple[Picture, float]:
    # The frame takes area from a cell, but leaves its length along the frame.
    diameter = max(shape.diameter, 0.95 * shape.major_axis * min(shape.frame_contact * 1.1, 1))
    crop = crop_square(picture, whole_centre(shape, picture.shape), CONTEXT * diameter, SIDE)
    return standardised(crop), relative_size(diameter, red_cell)
