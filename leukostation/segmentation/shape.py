"""A cell's outline, its measures (equations 1 to 3 of the 2014 paper) and its cut-out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import cv2
import numpy as np

from leukostation.imaging import Array, Picture, Point, crop_square, square_around

CUT_OUT_SIDE = 120


@dataclass(frozen=True, slots=True)
class Shape:
    """In pixels of the upright picture. The axes are those of the ellipse with the same second moments."""

    packed_outline: bytes  # little-endian int32 x, y pairs: a case keeps thousands of these
    box: tuple[int, int, int, int]
    centre: Point
    major_axis: float
    minor_axis: float
    # How much of its width lies along the picture's frame, from 0 to 1.
    frame_contact: float = 0.0
    at_edge: bool = False
    count: int = 1

    @property
    def outline(self) -> Array:
        return np.frombuffer(self.packed_outline, "<i4").reshape(-1, 2)

    @property
    def mean_axis(self) -> float:
        return (self.major_axis + self.minor_axis) / 2

    @property
    def area(self) -> float:
        return cv2.contourArea(self.outline)

    @property
    def hull_area(self) -> float:
        return cv2.contourArea(cv2.convexHull(self.outline))

    @property
    def diameter(self) -> float:
        """Of the circle with the same area."""
        return max(2 * math.sqrt(self.area / math.pi), 2.0)

    def contains(self, point: Point) -> bool:
        return cv2.pointPolygonTest(self.outline, (float(point[0]), float(point[1])), False) >= 0


def outer_contour(mask: Array) -> Array:
    """The x, y points around the largest piece of a mask."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea).reshape(-1, 2)


def measure(contour: Array, frame: Sequence[int]) -> Shape:
    """The shape within `contour`, in a picture whose `shape` is `frame`."""
    limits = np.array([frame[1] - 1, frame[0] - 1])
    points = np.clip(contour.round(), 0, limits).astype("<i4")
    x, y, width, height = cv2.boundingRect(points)
    # Large cells are measured on a smaller copy, so that 20 megapixels cost no more than 2.
    shrink = max(1, max(width, height) / 160)
    mask = np.zeros((round(height / shrink) + 1, round(width / shrink) + 1), np.uint8)
    moments = cv2.moments(cv2.fillPoly(mask, [((points - (x, y)) / shrink).round().astype(np.int32)], 1))
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    minor, major = (4 * shrink * np.sqrt(np.linalg.eigvalsh(spread).clip(1 / 16))).tolist()
    centre = (x + shrink * moments["m10"] / moments["m00"], y + shrink * moments["m01"] / moments["m00"])
    outline = cv2.approxPolyDP(points, max(0.5, major / 200), True).astype("<i4")
    return Shape(outline.tobytes(), (x, y, width, height), centre, major, minor, *_cut_by_frame(points, limits))


def _cut_by_frame(points: Array, limits: Array) -> tuple[float, bool]:
    """A round cell that has lost a quarter of its area meets the frame along nine tenths of its width."""
    extent = np.ptp(points, axis=0) + 1
    contacts, cut = [0.0], False
    for across, along in ((0, 1), (1, 0)):
        for border in (0, limits[across]):
            touching = points[np.abs(points[:, across] - border) <= 1 + 0.03 * extent.max(), along]
            if len(touching):
                share, depth = float(np.ptp(touching) + 1) / extent[along], extent[across] / extent[along]
                contacts.append(float(share))
                cut |= bool((share > 0.95 and depth < 1.1) or (share > 0.8 and depth < 0.7))
    # In a corner two edges each take their part.
    return max(contacts), cut or (len(contacts) == 3 and sum(contacts) > 1.4)


def usual_axis(shapes: Sequence[Shape]) -> float:
    """Equation 2. Cells cut by the frame are left out: they would pull the mean down."""
    return fmean(shape.mean_axis for shape in [shape for shape in shapes if not shape.at_edge] or shapes)


def cut_out(picture: Picture, outline: Array, centre: Point, side: float, size: int = CUT_OUT_SIDE) -> Picture:
    """Step 15: the cell alone, in the middle of a black picture that spans `side` of the field's pixels."""
    left, top, whole = square_around(centre, side)
    inside = np.zeros((size, size), np.uint8)
    sixteenths = ((outline - (left, top) + 0.5) * size / whole - 0.5) * 16
    cv2.fillPoly(inside, [sixteenths.round().astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return cv2.multiply(crop_square(picture, centre, side, size), cv2.merge([inside] * 3), scale=1 / 255)


def whole_centre(shape: Shape, frame: Sequence[int]) -> Point:
    """Where the middle of a cell lies though the frame cuts it: that of the circle through its free outline."""
    margin = 1 + 0.04 * shape.major_axis
    free = shape.outline[
        ((shape.outline > margin) & (shape.outline < np.subtract(frame[1::-1], 1 + margin))).all(axis=1)
    ]
    if shape.frame_contact < 0.5 or len(free) < 5:
        return shape.centre
    offsets = free - np.array(shape.centre)
    fit = np.linalg.lstsq(np.c_[2 * offsets, np.ones(len(free))], (offsets**2).sum(axis=1))[0]
    x, y = shape.centre + np.clip(fit[:2], -shape.major_axis / 2, shape.major_axis / 2)
    return float(x), float(y)


def circle(centre: Point, diameter: float, frame: Sequence[int]) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return measure(centre + diameter / 2 * np.c_[np.cos(angles), np.sin(angles)], frame)


def transformed(shape: Shape, corner: Point, scale: float, frame: Sequence[int]) -> Shape:
    """The same shape in a copy of the picture that starts at `corner` and is `scale` times the size."""
    moved = measure((shape.outline - corner + 0.5) * scale - 0.5, frame)
    return replace(moved, frame_contact=shape.frame_contact, at_edge=shape.at_edge, count=shape.count)


def halves(shape: Shape, frame: Sequence[int]) -> list[Shape]:
    """A clump cut in two across its long axis."""
    shrink, corner = max(1, shape.major_axis / 160), np.array(shape.box[:2])
    mask = np.zeros((round(shape.box[3] / shrink) + 1, round(shape.box[2] / shrink) + 1), np.uint8)
    cv2.fillPoly(mask, [((shape.outline - corner) / shrink).round().astype(np.int32)], 1)
    pixels = np.argwhere(mask)
    offsets = pixels - pixels.mean(axis=0)
    far_side = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1] > 0
    mask[tuple(pixels[far_side].T)] = 2
    return [measure(outer_contour(mask == side) * shrink + corner, frame) for side in (1, 2)]
