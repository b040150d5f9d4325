"""Steps 0 to 15 of the 2014 paper: Otsu's threshold, morphology, sizes and the corrected count."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft, ndimage
from skimage import color, filters, measure, morphology, segmentation, util

from leukostation.imaging import Array, Picture, scaled, white_balanced
from leukostation.segmentation import Segmentation, refuse_crowds
from leukostation.segmentation.shape import Shape, outer_contour, usual_axis
from leukostation.segmentation.shape import measure as measure_shape

WORKING_PIXELS = 500_000
DISK = morphology.disk(1)
# Step 10 drops what is smaller than this share of the picture's mean axis.
SMALLEST_SHARE = 0.7
# In red cells. Smaller blobs are platelets, which would pull that mean down.
SMALLEST_NUCLEUS = 0.56
# How much bluer than the red cells a nucleus is, at least, as a natural logarithm of blue over green.
FAINTEST_NUCLEUS = 0.2


@dataclass(frozen=True, slots=True)
class Steps:
    """Everything that the method made of one field, by step."""

    pictures: dict[str, Array]
    threshold: float
    stain_threshold: float
    segmentation: Segmentation


class OtsuSegmenter:
    name = "otsu"

    def segment(self, picture: Picture) -> Segmentation:
        return otsu_steps(picture).segmentation


def otsu_steps(picture: Picture) -> Steps:
    scale = min(1.0, (WORKING_PIXELS / (picture.shape[0] * picture.shape[1])) ** 0.5)
    original = scaled(picture, scale)
    balanced = white_balanced(original)
    lit = _inside_eyepiece(balanced)
    low, high = np.percentile(balanced[::3, ::3], (1, 99))
    stretched = np.clip((balanced.astype(np.float32) - float(low)) / float(max(high - low, 40)), 0, 1)
    grey = color.rgb2gray(stretched)
    complement = util.invert(grey) * lit
    threshold = float(filters.threshold_otsu(complement[lit])) if lit.any() else 1.0
    # Beside a very dark nucleus, pale red cells fall below the threshold; they are needed as a reference.
    stained = complement > (threshold if (complement > threshold).mean() > 0.2 else min(threshold, 0.13))
    red_cell = _red_cell_size(complement, lit)

    # The paper's one threshold takes the red cells too, so a second is taken on the stain's blue.
    blueness = _blueness(balanced, red_cell) * lit
    stain_threshold, binary = _white_cells(blueness, stained, red_cell)
    dilated = morphology.dilation(binary, DISK)
    filled = ndimage.binary_fill_holes(dilated)
    labelled = measure.label(filled)
    refuse_crowds(int(labelled.max()))
    kept = _without_small(labelled)
    eroded = morphology.erosion(kept, DISK)
    cells = measure.label(eroded)
    shapes = [
        measure_shape((outer_contour(blob.image) + blob.bbox[1::-1] + 0.5) / scale - 0.5, picture.shape)
        for blob in measure.regionprops(cells)
        if blob.area > 0.1 * red_cell**2
    ]
    pictures = {
        "0 Original": original,
        "1 Stretched": stretched,
        "2 Grey": grey,
        "3 Complement": complement,
        "4 Otsu's threshold": complement > threshold,
        "4a Blue over green": np.clip(blueness / max(blueness.max(), FAINTEST_NUCLEUS), 0, 1),
        "4b Second threshold": binary,
        "5 Dilated": dilated,
        "6 Holes filled": filled,
        "7 to 9 Labelled and measured": labelled,
        "10 Small blobs removed": kept,
        "11 Eroded": eroded,
        "12 Times the complement": eroded * complement,
        "13, 14 Labelled again": cells,
    }
    return Steps(pictures, threshold, stain_threshold, Segmentation(with_counts(shapes)))


def _inside_eyepiece(balanced: Picture) -> Array:
    """All but the black surround and its coloured fringe."""
    dark = balanced.max(axis=2) < 100
    surround = dark & ~segmentation.clear_border(dark)
    if surround.mean() < 0.02:
        return np.ones_like(dark)
    return np.asarray(ndimage.distance_transform_edt(~surround) > len(dark) / 70)


def _red_cell_size(complement: Array, lit: Array) -> float:
    """Roughly, from how far the picture must be shifted before its red cells no longer lie on themselves."""
    if not lit.any():
        return 1.0
    shades = np.minimum(complement, np.quantile(complement[lit], 0.85))
    shades = (shades - shades[lit].mean()) * lit
    shades = (shades - ndimage.uniform_filter(shades, min(shades.shape) // 3 + 1)) * lit
    likeness, reach = fft.irfft2(np.abs(fft.rfft2(shades)) ** 2, shades.shape), max(min(shades.shape) // 2, 2)
    profile = likeness[0, 1:reach] + likeness[1:reach, 0]
    return 2.6 * (float(np.argmax(profile - profile.min() < 0.4 * (profile[0] - profile.min()))) + 1)


def _blueness(balanced: Picture, red_cell: float) -> Array:
    ratio = np.log((balanced[..., 2] + np.float32(12)) / (balanced[..., 1] + np.float32(12)))
    return np.asarray(filters.gaussian(ratio, min(red_cell / 40, 3)))


def _white_cells(blueness: Array, stained: Array, red_cell: float) -> tuple[float, Array]:
    """Nuclei by Otsu's threshold among the stained pixels, each with the paler cytoplasm that joins it."""
    if not stained.any():
        return FAINTEST_NUCLEUS, stained
    reds, bluest = np.quantile(blueness[stained], (0.3, 0.99)).tolist()
    if reds > 0.35 and bluest < 1.35 * reds and stained.mean() < 0.25:
        # No red cell is in sight: all that is stained is equally blue.
        reds, threshold = 0.0, float(filters.threshold_otsu(blueness))
    else:
        # Where white cells are a speck among red ones, Otsu's threshold only parts dark red cells from pale.
        faintest = max(reds + FAINTEST_NUCLEUS, reds + 0.42 * (float(blueness.max()) - reds))
        threshold = max(float(filters.threshold_otsu(blueness[stained])), faintest)
    nuclei = blueness > threshold
    reach = ndimage.distance_transform_edt(~nuclei) < 0.4 * red_cell
    cytoplasm = reach & (blueness > reds + max(0.09, 0.2 * (threshold - reds))) if reds else nuclei
    blobs = measure.label(nuclei | cytoplasm)
    nucleus_areas = np.bincount(blobs.ravel(), nuclei.ravel())
    return threshold, (nucleus_areas > np.pi / 4 * (SMALLEST_NUCLEUS * red_cell) ** 2)[blobs] & (blobs > 0)


def _without_small(labelled: Array) -> Array:
    """Steps 8 to 10."""
    blobs = measure.regionprops(labelled)
    axes = np.array([(blob.axis_major_length + blob.axis_minor_length) / 2 for blob in blobs])
    large = axes >= SMALLEST_SHARE * axes.mean() if blobs else axes.astype(bool)
    return np.asarray(np.r_[False, large][labelled])


def with_counts(shapes: list[Shape]) -> tuple[Shape, ...]:
    """The correction for touching cells. Size alone would make two of every monocyte, so shape is asked too."""

    def count(shape: Shape) -> int:
        size = 100 * shape.mean_axis / usual
        is_clump = shape.major_axis >= 1.6 * shape.minor_axis or shape.area < 0.8 * shape.hull_area
        return 1 + is_clump * ((size >= 120) + (size > 200))

    usual = usual_axis(shapes) if shapes else 1.0
    return tuple(replace(shape, count=count(shape)) for shape in shapes)
