"""The features of the 2012 paper: block means of hue and saturation, and co-occurrence texture."""

import numpy as np
from skimage.color import rgb2hsv
from skimage.feature import graycomatrix
from skimage.measure import block_reduce

from leukostation.imaging import Array, Picture

BLOCK = 4
GREY_LEVELS = 32
DIRECTIONS = (0, np.pi / 4, np.pi / 2, 3 * np.pi / 4)


def block_means(window: Picture) -> Array:
    """Rows x columns x 3: the cosine and sine of each 4x4 block's mean hue, and its mean saturation.

    Hue is averaged as an angle, because stains lie where it wraps from 360 to 0. Pixels left
    over at the right and the bottom are dropped.
    """
    rows, columns = (side - side % BLOCK for side in window.shape[:2])
    hue, saturation, value = np.moveaxis(rgb2hsv(window[:rows, :columns]), -1, 0)
    planes = np.dstack([np.cos(2 * np.pi * hue), np.sin(2 * np.pi * hue), saturation]) * (value > 0)[..., None]
    return np.asarray(block_reduce(planes, (BLOCK, BLOCK, 1), np.mean), np.float32)


def co_occurrence(levels: Array, count: int, directions: tuple[float, ...] = DIRECTIONS) -> Array:
    """Equation 6: how often each pair of levels are neighbours, as shares that add up to 1."""
    pairs = graycomatrix(levels, [1], directions, levels=count, symmetric=True).sum(axis=(2, 3))
    return np.asarray(pairs / pairs.sum())


def haralick(shares: Array) -> Array:
    """Equations 7 to 11: entropy, contrast, homogeneity, energy and correlation."""
    i, j = np.indices(shares.shape)
    mean = (i * shares).sum()
    variance = ((i - mean) ** 2 * shares).sum()
    return np.array(
        [
            -(shares[shares > 0] * np.log(shares[shares > 0])).sum(),
            ((i - j) ** 2 * shares).sum(),
            (shares / (1 + np.abs(i - j))).sum(),
            (shares**2).sum(),
            ((i * j * shares).sum() - mean**2) / variance if variance > 1e-12 else 1.0,
        ],
        np.float32,
    )


def texture(channel: Array) -> Array:
    """Of the cell alone: pairs with the black around it are left out."""
    levels = np.where(channel > 0, channel // (256 // GREY_LEVELS) + 1, 0).astype(np.uint8)
    shares = co_occurrence(levels, GREY_LEVELS + 1)[1:, 1:]
    return haralick(shares / (shares.sum() or 1))
