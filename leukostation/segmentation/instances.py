"""From the finder network's maps to separate cells."""

import cv2
import numpy as np

from leukostation.imaging import Array

# The network's output channels.
CELL, DEPTH, RED_SIZE, SMEAR = range(4)
STRIDE = 4
RED_SIZE_UNIT = 16.0
CORE_DEPTH = 0.45


def separate_cells(cell_logit: Array, depth_logit: Array) -> Array:
    """Number each cell's pixels from 1.

    Depth runs from 0 at a cell's edge to 1 in its middle, so touching cells keep separate cores.
    Each pixel joins the nearest core of its own blob; a blob with no core is one cell.
    """
    count, blobs, stats, _ = cv2.connectedComponentsWithStats((cell_logit > 0).astype(np.uint8), connectivity=4)
    cores = depth_logit > np.log(CORE_DEPTH / (1 - CORE_DEPTH))
    cells = np.zeros(blobs.shape, np.int32)
    numbered = 0
    for blob in range(1, count):
        x, y, width, height, _ = stats[blob]
        window = np.s_[y : y + height, x : x + width]
        inside = blobs[window] == blob
        _, parts, part_stats, _ = cv2.connectedComponentsWithStats((cores[window] & inside).astype(np.uint8))
        areas = part_stats[1:, cv2.CC_STAT_AREA]
        # A speck of core beside a real one is a lobe of the same cell.
        real = np.flatnonzero(areas >= 0.08 * np.median(areas[areas >= areas.mean()])) + 1 if len(areas) else areas
        if len(real) < 2:
            cells[window][inside] = numbered + 1
            numbered += 1
            continue
        away = (~np.isin(parts, real)).astype(np.uint8)
        _, nearest = cv2.distanceTransformWithLabels(away, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_CCOMP)
        cells[window][inside] = numbered + nearest[inside]
        numbered += int(nearest.max())
    return cells


def enlarged_cells(maps: Array) -> Array:
    """The numbered cells of one output, at the size of the network's input."""
    size = (maps.shape[2] * STRIDE, maps.shape[1] * STRIDE)
    return separate_cells(cv2.resize(maps[CELL], size, interpolation=cv2.INTER_CUBIC), cv2.resize(maps[DEPTH], size))


def red_cell_size(maps: Array) -> float | None:
    """The usual red cell's diameter in input pixels, or None where no smear is in sight."""
    smear = maps[SMEAR] > 0
    if smear.mean() < 0.04:
        return None
    return float(RED_SIZE_UNIT * np.exp(np.median(maps[RED_SIZE][smear])))
