"""Where the real smears are, and pictures composed from them."""

import itertools
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from leukostation.evaluation.smears import RED_CELL_PX, read_smears
from leukostation.imaging import resized, scaled, white_balanced
from leukostation.labels import FIVE_TYPES
from leukostation.segmentation import load_segmenter
from leukostation.sources.files import read_picture

ROOT = Path(os.environ.get("LEUKOSTATION_SMEARS", Path(__file__).parents[2] / "shared" / "smears"))
needs_smears = pytest.mark.skipif(not ROOT.is_dir(), reason=f"the real smears are not in {ROOT}")
RED_CELL = 48


def _is_alone(smear):
    return len(load_segmenter("network").segment(read_picture(smear.path)).shapes) <= 1


class Composer:
    """Real white cells, each with the red cells around it, set into real fields that have none."""

    def __init__(self, seed, labels=FIVE_TYPES, labs=("pbc",)):
        smears = read_smears(ROOT, "val")
        self.rng = np.random.default_rng(seed)
        self.empty = [smear for smear in smears if smear.lab == "chula"]
        self.cells = [smear for smear in smears if smear.lab in labs and smear.label in labels]

    def _at_scale(self, smear, red_cell):
        return white_balanced(scaled(read_picture(smear.path), red_cell / RED_CELL_PX[smear.lab]))

    def background(self, width, height, red_cell=RED_CELL):
        across, down = (round(side * red_cell / RED_CELL_PX["chula"]) for side in (640, 480))
        order = iter(self.rng.permutation(len(self.empty)))
        rows = [
            np.hstack(
                [
                    resized(self._at_scale(self.empty[next(order)], red_cell), across, down)
                    for _ in range(0, width, across)
                ]
            )
            for _ in range(0, height, down)
        ]
        return np.ascontiguousarray(np.vstack(rows)[:height, :width])

    def slide(self, width, height, cells, red_cell=RED_CELL, apart=4.0):
        """The picture, and the centres of its cells."""
        picture, centres, half = self.background(width, height, red_cell), [], round(1.9 * red_cell)
        reach = np.hypot(*(np.indices((2 * half, 2 * half)) - half)) / half
        alpha = np.clip((1 - reach) / 0.12, 0, 1).astype(np.float32)
        # A picture with a second cell in it would make the true count wrong.
        alone = (i for i in self.rng.permutation(len(self.cells)) if _is_alone(self.cells[i]))
        for index in itertools.islice(alone, cells):
            for _ in range(10_000):
                x, y = self.rng.integers((half, half), (width - half, height - half))
                if all(np.hypot(x - a, y - b) > apart * red_cell for a, b in centres):
                    break
            else:
                raise ValueError("no room for so many cells")
            crop = self._at_scale(self.cells[index], red_cell)
            top = len(crop) // 2 - half
            under = picture[y - half : y + half, x - half : x + half]
            under[:] = cv2.blendLinear(crop[top : top + 2 * half, top : top + 2 * half], under, alpha, 1 - alpha)
            centres.append((int(x), int(y)))
        return picture, centres
