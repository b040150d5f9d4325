"""Making one laboratory's picture look like any other's: stain, optics and camera."""

import cv2
import numpy as np
from numpy.random import Generator

from leukostation.imaging import Array, Picture, Point, scaled

DENSITY_OF = -np.log((np.arange(256, dtype=np.float32) + 4) / 244)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


class View:
    """A random turn, mirror and slight stretch that puts `centre` in the middle of a square."""

    def __init__(self, rng: Generator, centre: Point, scale: float, size: int) -> None:
        angle, stretch = rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.94, 1.06)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = scale * turn @ np.diag([stretch * rng.choice([-1, 1]), 1 / stretch])
        self.matrix = np.column_stack([linear, (size - 1) / 2 - linear @ centre])
        self.scale, self.size = scale, size

    def of_picture(self, picture: Picture, border: int = cv2.BORDER_REFLECT) -> Picture:
        matrix = self.matrix
        if self.scale < 0.75:
            small = scaled(picture, self.scale * 1.2)
            shrink = np.divide(picture.shape[1::-1], small.shape[1::-1])
            matrix = np.column_stack([matrix[:, :2] * shrink, matrix[:, 2] + matrix[:, :2] @ (shrink - 1) / 2])
            picture = small
        return cv2.warpAffine(picture, matrix, (self.size, self.size), borderMode=border)

    def of_numbers(self, numbers: Array, border: int = cv2.BORDER_REFLECT) -> Array:
        size = (self.size, self.size)
        return cv2.warpAffine(numbers, self.matrix, size, flags=cv2.INTER_NEAREST, borderMode=border)


def stain_colours(balanced: Picture, numbers: Array) -> Array:
    """Optical densities of the labelled cell's nucleus and of the red cells, as two rows."""
    density = DENSITY_OF[balanced[::2, ::2]]
    numbers = numbers[::2, ::2]

    def darkest(pixels: Array, low: float, high: float) -> Array:
        order = np.argsort(pixels[:, 1])
        return np.asarray(pixels[order[int(low * len(order)) : int(high * len(order)) + 1]].mean(axis=0))

    return np.stack([darkest(density[numbers == 1], 0.7, 0.95), darkest(density[numbers == 0], 0.7, 0.9)])


def stain_transfer(source: Array, target: Array) -> Array:
    """The density matrix nearest to no change that takes one pair of stain colours to another."""
    weights = 1 / np.linalg.norm(source, axis=1, keepdims=True)
    source, target, ridge = source * weights, target * weights, 0.02 * np.eye(3)
    return np.linalg.solve(source.T @ source + ridge, source.T @ target + ridge).T


def restained(rng: Generator, balanced: Picture, transfer: Array | None = None, strength: float = 1.0) -> Picture:
    """Mix the stains in optical density, then change the tone curve, saturation and lamp."""
    mix = np.eye(3) + rng.normal(0, 0.06 * strength, (3, 3))
    mix *= np.exp(rng.normal(0, 0.07 * strength, (3, 1)) + rng.normal(0, 0.2 * strength))
    if transfer is not None:
        mix = mix @ transfer
    curve = np.sign(DENSITY_OF) * np.abs(DENSITY_OF) ** np.exp(rng.normal(0, 0.13 * strength))
    density = cv2.transform(cv2.LUT(balanced, curve.astype(np.float32)), -mix)
    saturation = np.exp(rng.normal(0, 0.2 * strength))
    colour = saturation * np.eye(3) + (1 - saturation) / 3
    lamp = 235 * np.exp(rng.normal(0, 0.04, (3, 1)))
    return cv2.convertScaleAbs(cv2.max(cv2.transform(cv2.exp(density), lamp * colour), 0.0))


def retoned(rng: Generator, balanced: Picture) -> Picture:
    """Stain the pale, middle and dark tones differently: clear or muddy cytoplasm, flat or coarse chromatin."""
    knots = rng.normal(0, [[0.33], [0.27], [0.1], [0.16]], (4, 1)) + rng.normal(0, 0.06, (4, 3))
    levels = np.stack(
        [np.interp(DENSITY_OF, (0.15, 0.45, 1.0, 1.8), knots[:, channel]) for channel in range(3)], axis=1
    )
    density = cv2.LUT(balanced, DENSITY_OF) * np.exp(levels, dtype=np.float32)[balanced[..., 1]]
    if rng.random() < 0.3:
        # Dirty glass, or oil.
        grain = cv2.GaussianBlur(rng.standard_normal(balanced.shape[:2], np.float32), (0, 0), rng.uniform(0.8, 3))
        density += (np.abs(grain) * np.float32(rng.uniform(0.03, 0.15) / grain.std()))[..., None]
    return cv2.convertScaleAbs(240 * cv2.exp(-density))


def bent(rng: Generator, picture: Picture) -> Picture:
    """The same cell, pressed into another shape."""
    rows, columns = (
        grid + cv2.resize(3 * rng.standard_normal((4, 4), np.float32), grid.shape[::-1], interpolation=cv2.INTER_CUBIC)
        for grid in np.indices(picture.shape[:2], np.float32)
    )
    return cv2.remap(picture, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def cheaply_filmed(rng: Generator, picture: Picture) -> Picture:
    """False or smeared colour, colour fringes, a moving stage, haze and clipped highlights."""
    chance, planes = rng.random(6), cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)
    if chance[0] < 0.3:
        turn = cv2.getRotationMatrix2D((128, 128), rng.normal(0, 17), log_uniform(rng, 0.5, 1.6))
        planes[..., 1:] = cv2.transform(planes[..., 1:], turn)
    if chance[1] < 0.2:
        planes[..., 1:] = cv2.GaussianBlur(planes[..., 1:], (0, 0), rng.uniform(1, 3))
    picture = cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB)
    if chance[2] < 0.15:
        channel, shift = rng.choice([0, 2]), np.c_[np.eye(2), rng.normal(0, 1, 2)]
        size = picture.shape[1::-1]
        picture[..., channel] = cv2.warpAffine(picture[..., channel], shift, size, borderMode=cv2.BORDER_REFLECT)
    if chance[3] < 0.1:
        reach = rng.integers(-3, 4, 2)
        streak = cv2.line(np.zeros((7, 7), np.float32), (3 - reach).tolist(), (3 + reach).tolist(), 1)
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    if chance[4] < 0.15:
        contrast = rng.uniform(0.55, 0.9)
        picture = cv2.convertScaleAbs(picture, alpha=contrast, beta=240 * (1 - contrast))
    return cv2.convertScaleAbs(picture, alpha=rng.uniform(1.05, 1.25)) if chance[5] < 0.1 else picture


def photographed(rng: Generator, picture: Picture, blur: float) -> Picture:
    """Soft or over-sharpened optics, few pixels, noise and JPEG. `blur` is the widest sigma."""
    size, chance = picture.shape[0], rng.random(6)
    if chance[0] < 0.45:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.25, 1) * blur)
    if chance[1] < 0.2:
        amount = rng.uniform(0.3, 1.3)
        soft = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.8, 2.5))
        picture = cv2.addWeighted(picture, 1 + amount, soft, -amount, 0)
    if chance[2] < 0.25:
        picture = scaled(picture, rng.uniform(max(0.33, 0.7 / blur), 1) if blur > 0.7 else 1)
    if chance[3] < 0.25:
        noise = rng.standard_normal(picture.shape, np.float32) * np.float32(rng.uniform(1, 6))
        picture = np.clip(picture + noise, 0, 255).astype(np.uint8)
    if chance[4] < 0.35:
        _, jpeg = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])
        picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    return picture if len(picture) == size else cv2.resize(picture, (size, size), interpolation=cv2.INTER_CUBIC)


def beyond_frame(rng: Generator, size: int, nearest: float) -> Array:
    """A mask of what lies past a frame's edge that passes `nearest` or more from the middle."""
    beyond = np.zeros((size, size), bool)
    beyond[:, round(size / 2 + rng.uniform(nearest, size / 2)) :] = True
    return np.rot90(beyond, int(rng.integers(4)))


def with_platelet(rng: Generator, picture: Picture, centre: Point, red_cell: float) -> Picture:
    """Lay a platelet on the red cell at `centre`, which then mimics a nucleated one."""
    shade = np.zeros(picture.shape[:2], np.uint8)
    middle = centre + rng.normal(0, 0.08 * red_cell, 2)
    for spot in rng.normal(middle, 0.035 * red_cell, (5, 2)):
        cv2.circle(shade, spot.round().astype(int).tolist(), round(rng.uniform(0.04, 0.13) * red_cell), 255, -1)
    soft = cv2.GaussianBlur(shade, (0, 0), red_cell / 40)
    density = np.float32(np.array([0.55, 1.0, 0.35]) * rng.uniform(0.8, 1.2, 3) * rng.uniform(0.5, 1.3) / 255)
    return cv2.convertScaleAbs(picture * np.exp(soft[..., None] * -density))


def with_dirt(rng: Generator, picture: Picture, centre: Point, diameter: float) -> Picture:
    """Add a fleck of dust, a fibre, a bubble or a patch of precipitated stain."""
    shade = np.zeros(picture.shape[:2], np.uint8)
    kind, middle = rng.integers(4), np.array(centre)
    if kind == 0:
        angles = np.sort(rng.uniform(0, 2 * np.pi, 9))
        reach = rng.uniform(0.15, 0.6, (9, 1)) * diameter
        cv2.fillPoly(shade, [(middle + reach * np.c_[np.cos(angles), np.sin(angles)]).astype(np.int32)], 255)
    elif kind == 1:
        path = np.cumsum(rng.normal(0, diameter / 5, (7, 2)) + rng.normal(0, diameter / 4, 2), axis=0)
        cv2.polylines(shade, [(middle + path - path[3]).astype(np.int32)], False, 255, max(1, round(diameter / 9)))
    elif kind == 2:
        cv2.circle(shade, middle.astype(int).tolist(), round(diameter / 2), 255, max(1, round(diameter / 10)))
    else:
        for spot in rng.normal(middle, diameter / 4, (rng.integers(8, 40), 2)):
            cv2.circle(shade, spot.astype(int).tolist(), round(rng.uniform(0, diameter / 12)), 255, -1)
    soft = cv2.GaussianBlur(shade, (0, 0), 0.4 + log_uniform(rng, 0.004, 0.07) * diameter)
    stain = [0.8, 1.0, 0.5] if kind == 3 or rng.random() < 0.3 else [1.0, 1.0, 1.0]
    density = np.float32(stain * rng.uniform(0.85, 1.15, 3) * rng.uniform(0.8, 3) / 255)
    return cv2.convertScaleAbs(picture * np.exp(soft[..., None] * -density))
