"""Blood cells drawn from nothing, for the practice slide. Each is a square of colour and opacity."""

import cv2
import numpy as np
from numpy.random import Generator

from leukostation.imaging import Array
from leukostation.labels import Label

RED_CELL_PX = 52

type Sprite = tuple[Array, Array]

# Diameter in red cells; cytoplasm; granules' colour, size and share; nucleus; coarseness of chromatin.
_LOOKS = {
    Label.NEUTROPHIL: (1.85, (226, 196, 208), (186, 140, 182), 0.7, 0.30, (88, 44, 132), 24),
    Label.LYMPHOCYTE: (1.35, (166, 168, 220), (150, 150, 210), 1.5, 0.20, (70, 36, 126), 13),
    Label.MONOCYTE: (2.30, (184, 178, 212), (226, 220, 234), 2.0, 0.06, (128, 84, 164), 13),
    Label.EOSINOPHIL: (1.95, (232, 170, 164), (214, 98, 88), 1.3, 0.50, (84, 46, 134), 20),
    Label.BASOPHIL: (1.65, (182, 138, 190), (48, 20, 88), 1.5, 0.42, (104, 58, 142), 14),
    Label.BLAST: (2.15, (112, 116, 198), (100, 104, 188), 2.0, 0.25, (132, 72, 168), 5),
    Label.NRBC: (1.15, (196, 150, 176), (188, 144, 174), 2.0, 0.2, (44, 22, 86), 6),
    Label.PLATELET: (0.32, (200, 178, 214), (140, 90, 166), 0.8, 0.45, (140, 90, 166), 10),
}


def _grain(rng: Generator, side: int, size: float) -> Array:
    noise = cv2.GaussianBlur(rng.standard_normal((side, side), np.float32), (0, 0), size)
    return noise / noise.std()


def _blob(rng: Generator, side: int, radius: float, centre: Array | float = 0, wobble: float = 0.03) -> Array:
    """Opacity of a nearly round shape; `centre` is measured from the middle of the square."""
    y, x = np.indices((side, side), np.float32) - side / 2 - np.reshape(centre, (-1, 1, 1))
    angle = np.arctan2(y, x)
    edge = radius * (
        1 + sum(rng.normal(0, wobble * 2 / k) * np.cos(k * angle + rng.uniform(0, 7)) for k in range(2, 6))
    )
    return np.clip(edge - np.hypot(x, y) + 0.5, 0, 1).astype(np.float32)


def _nucleus(rng: Generator, label: Label, side: int, radius: float) -> Array:
    turn = rng.uniform(0, 2 * np.pi)

    def towards(angle: float, reach: float) -> Array:
        return radius * reach * np.array([np.sin(turn + angle), np.cos(turn + angle)])

    if label in (Label.NEUTROPHIL, Label.EOSINOPHIL, Label.BASOPHIL):
        lobes, size, gap = (rng.integers(3, 5), 0.28, 1.3) if label is Label.NEUTROPHIL else (2, 0.37, 2.1)
        centres = [towards(gap * lobe, rng.uniform(0.4, 0.5)) for lobe in range(lobes)]
        shape = np.max([_blob(rng, side, radius * size, centre, 0.09) for centre in centres], axis=0)
        thread = (np.array(centres)[:, ::-1] + side / 2).astype(np.int32)
        return cv2.polylines(shape, [thread], False, 1, 3)
    if label is Label.MONOCYTE:
        notch = _blob(rng, side, radius * 0.3, towards(np.pi, 0.45), 0.08)
        return _blob(rng, side, radius * 0.68, towards(0, 0.12), 0.06) * (1 - notch)
    size = {Label.LYMPHOCYTE: 0.8, Label.BLAST: 0.84, Label.NRBC: 0.58}.get(label, 0.3)
    return _blob(rng, side, radius * size, towards(0, 0.09))


def _painted(under: Array, colour: Array | tuple[int, int, int], opacity: Array) -> Array:
    return np.asarray(under + (np.asarray(colour, np.float32) - under) * opacity[..., None])


def white_cell(rng: Generator, label: Label) -> Sprite:
    size, cytoplasm, granule, granule_size, granule_share, nucleus, coarseness = _LOOKS[label]
    radius = RED_CELL_PX * size * rng.uniform(0.94, 1.06) / 2
    side = 2 * round(radius * 1.25 + 2)
    body = _blob(rng, side, radius, wobble=0.035 if label is Label.MONOCYTE else 0.018)
    grain = _grain(rng, side, granule_size)
    granules = np.clip((grain - np.quantile(grain, 1 - granule_share)) * 2, 0, 1)
    colour = _painted(np.float32(cytoplasm) + 4 * _grain(rng, side, 5)[..., None], granule, granules)
    chromatin = (
        np.float32(nucleus) + coarseness * (0.6 * _grain(rng, side, 1.9) + 0.25 * _grain(rng, side, 0.8))[..., None]
    )
    if label is Label.BLAST:
        for _ in range(2):
            nucleolus = _blob(rng, side, radius * 0.13, rng.uniform(-0.35, 0.35, 2) * radius)
            chromatin = _painted(chromatin, (146, 124, 198), 0.8 * cv2.GaussianBlur(nucleolus, (0, 0), 1.5))
    colour = _painted(colour, chromatin, _nucleus(rng, label, side, radius))
    if label is Label.BASOPHIL:
        colour = _painted(colour, granule, granules)
    colour *= 0.8 + 0.2 * cv2.GaussianBlur(body, (0, 0), 1.5)[..., None]
    return cv2.GaussianBlur(colour, (0, 0), 0.7), cv2.GaussianBlur(body, (0, 0), 0.7)


def red_cell(rng: Generator) -> Sprite:
    radius, side = RED_CELL_PX / 2 * rng.uniform(0.93, 1.07), round(RED_CELL_PX * 1.3)
    body = _blob(rng, side, radius, wobble=0.025)
    pallor = _blob(rng, side, radius * rng.uniform(0.25, 0.42), rng.normal(0, 1.5, 2), 0.1)
    colour = np.float32((206, 146, 156)) + rng.normal(0, 4) + 1.5 * _grain(rng, side, 2)[..., None]
    colour = _painted(colour, (240, 218, 216), cv2.GaussianBlur(pallor, (0, 0), 4.5))
    return colour.astype(np.float32), 0.93 * cv2.GaussianBlur(body, (0, 0), 1.0)
