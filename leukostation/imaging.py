"""Pure functions on pictures. A picture is RGB uint8, rows first; points are (x, y) in pixels."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Picture = Array
type Point = tuple[float, float]


def resized(picture: Picture, width: int, height: int) -> Picture:
    """Resize by halvings and one last step: little aliasing, and several times faster than an area average."""
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    method = cv2.INTER_LINEAR if picture.shape[1] >= width else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=method)


def scaled(picture: Picture, scale: float) -> Picture:
    return resized(picture, max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale)))


def square_around(centre: Point, side: float) -> tuple[int, int, int]:
    """Left, top and side, in whole pixels, of the square that `crop_square` takes."""
    whole = max(2, round(side))
    return round(centre[0] + 0.5 - whole / 2), round(centre[1] + 0.5 - whole / 2), whole


def crop_square(picture: Picture, centre: Point, side: float, size: int) -> Picture:
    """The square of `side` pixels around `centre`, resized to `size`; black beyond the frame."""
    left, top, whole = square_around(centre, side)
    inside = picture[max(top, 0) : max(top + whole, 0), max(left, 0) : max(left + whole, 0)]
    if inside.shape[:2] == (whole, whole):
        return resized(inside, size, size)
    square = np.zeros((whole, whole, *picture.shape[2:]), picture.dtype)
    y, x = max(-top, 0), max(-left, 0)
    square[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
    return resized(square, size, size)


def thinned(picture: Picture, pixels: int = 4096) -> Picture:
    """An even sample of about this many pixels, for statistics."""
    step = max(1, round((picture.shape[0] * picture.shape[1] / pixels) ** 0.5))
    return picture[::step, ::step]


def lamp_colour(picture: Picture) -> Array:
    """The colour of the bare glass between the cells: the mean of the brightest 8% of pixels."""
    pixels = thinned(picture).reshape(-1, 3)
    brightness = pixels @ np.float32([0.3, 0.5, 0.2])
    brightest = np.argpartition(brightness, int(0.92 * len(pixels)))[int(0.92 * len(pixels)) :]
    return np.maximum(pixels[brightest].mean(axis=0), 8).astype(np.float32)


def white_balanced(picture: Picture) -> Picture:
    """The picture with its bare glass made a neutral 240, whatever the lamp and the exposure."""
    return cv2.transform(picture, np.diag(240 / lamp_colour(picture)))


def grey(picture: Picture) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def encoded(picture: Picture, quality: int, *, full_colour: bool = False) -> bytes:
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444 if full_colour else cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def decoded(data: bytes) -> Picture:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB))
