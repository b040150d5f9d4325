"""Giving one cell the tones of a like cell from another laboratory, part by part."""

import cv2
import numpy as np

from leukostation.imaging import Array, Picture, Point, crop_square
from leukostation.labels import Label

# The cytoplasm's colour tells these groups apart, so tones are borrowed only within one.
FAMILIES = (
    (Label.LYMPHOCYTE, Label.REACTIVE_LYMPHOCYTE, Label.MONOCYTE, Label.BLAST, Label.PLASMA_CELL),
    (Label.NEUTROPHIL, Label.IMMATURE_GRANULOCYTE),
    (Label.EOSINOPHIL,),
    (Label.BASOPHIL,),
)
GLASS = 240


def tones_of(balanced: Picture, cell: Array, centre: Point, diameter: float) -> Array | None:
    """Four colours: the darker and the paler chromatin, the cytoplasm and the red cells."""
    crop, mask = (crop_square(layer, centre, 1.6 * diameter, 64) for layer in (balanced, cell * np.uint8(255)))
    inside, outside = (
        pixels[np.argsort(pixels[:, 1])] for pixels in (crop[mask > 200], crop[(mask == 0) & (crop[..., 1] > 0)])
    )
    if min(len(inside), len(outside)) < 50:
        return None
    nucleus = int(np.sum(inside[:, 1] <= cv2.threshold(inside[:, 1].copy(), 0, 255, cv2.THRESH_OTSU)[0]))
    if min(nucleus, len(inside) - nucleus) < 8:
        return None
    parts = (*np.split(inside, [nucleus // 2, nucleus]), outside[len(outside) // 20 : len(outside) // 4])
    return np.stack([part.mean(axis=0) for part in parts])


def with_tones(balanced: Picture, cell: Array, own: Array, wanted: Array) -> Picture:
    """Each pixel moves as the tones nearest to it in depth do. The glass stays."""
    shifts, green = np.vstack([wanted - own, np.zeros(3)]), cv2.merge([balanced[..., 1]] * 3)

    def moved(depths: Array, rows: list[int]) -> Array:
        table = np.stack([np.interp(np.arange(256), depths, shifts[rows, channel]) for channel in range(3)], axis=1)
        return cv2.LUT(green, table[None].astype(np.float32))

    inner = moved(np.r_[own[:3, 1], max(GLASS, own[2, 1] + 5)], [0, 1, 2, 4])
    outer = moved(np.array([min(own[3, 1], GLASS - 25), GLASS]), [3, 4])
    return cv2.add(balanced, blended(inner, outer, cell), dtype=cv2.CV_8U)


def blended(inner: Array, outer: Array, mask: Array) -> Array:
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.5)
    return cv2.blendLinear(inner, outer, alpha, 1 - alpha)
