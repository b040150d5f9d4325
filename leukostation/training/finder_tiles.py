"""Composing the finder's training tiles: any scale, touching cells, dirt and things that are no smear."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
import skimage.data
from numpy.random import Generator

from leukostation.imaging import Array, Picture, resized, white_balanced
from leukostation.labels import Label
from leukostation.segmentation.instances import RED_SIZE_UNIT, STRIDE
from leukostation.training.augment import (
    View,
    beyond_frame,
    log_uniform,
    photographed,
    restained,
    stain_transfer,
    with_dirt,
)
from leukostation.training.specimens import Specimen

TILE = 96
LAB_SHARES = {"pbc": 16, "jhu": 18, "raabin": 14, "bccd": 15, "krd": 17, "chula": 10, "pig": 6, "practice": 4}
# Public-domain and CC0 photographs that come with scikit-image.
OTHER_SCENES = ("astronaut", "coffee", "chelsea", "hubble_deep_field", "text", "brick", "colorwheel", "retina")


class Tiles:
    def __init__(self, specimens: Sequence[Specimen], rng: Generator) -> None:
        self.rng = rng
        self.by_lab = defaultdict(list)
        for specimen in specimens:
            self.by_lab[specimen.lab].append(specimen)
        scenes = [getattr(skimage.data, name)() for name in OTHER_SCENES]
        self.scenes = [scene if scene.ndim == 3 else np.dstack([scene] * 3) for scene in scenes]

    def _specimen(self, whole_cell: bool = False) -> Specimen:
        labs = list(self.by_lab)
        shares = np.array([LAB_SHARES[lab] for lab in labs], float)
        while True:
            specimens = self.by_lab[labs[self.rng.choice(len(labs), p=shares / shares.sum())]]
            specimen = specimens[self.rng.integers(len(specimens))]
            if not whole_cell or (specimen.colours is not None and specimen.label is not Label.PLATELET):
                return specimen

    def _scene(self) -> Picture:
        rng = self.rng
        scene = self.scenes[rng.integers(len(self.scenes))]
        centre = (rng.uniform(0, scene.shape[1]), rng.uniform(0, scene.shape[0]))
        tile = View(rng, centre, log_uniform(rng, 0.3, 2), TILE).of_picture(scene)[..., rng.permutation(3)].copy()
        if rng.random() < 0.3:
            tile = np.full_like(tile, rng.uniform(0.75, 1, 3) * rng.choice([12, 60, 240]))
        for _ in range(rng.poisson(0.7)):
            colour, (x, y) = rng.integers(0, 255, 3).tolist(), rng.integers(0, TILE, 2).tolist()
            if rng.random() < 0.5:
                cv2.putText(tile, str(rng.integers(10**6)), (x - 40, y), 0, rng.uniform(0.3, 1.5), colour, 1)
            else:
                cv2.circle(tile, (x, y), int(rng.integers(4, 25)), colour, -1, cv2.LINE_AA)
        return tile

    def _add_neighbour(self, tile: Picture, numbers: Array, host: Specimen, diameter: float) -> None:
        """Paste a cell, in the host's stain, so that it touches a cell that is already there."""
        rng, donor = self.rng, self._specimen(whole_cell=True)
        centre, donor_diameter = donor.cells[0]
        diameter *= log_uniform(rng, 0.75, 1.3)
        view = View(rng, centre, diameter / donor_diameter, TILE)
        place = rng.uniform(0, TILE, 2)
        if numbers.any() and rng.random() < 0.8:
            rows, columns = np.nonzero(numbers == rng.choice(numbers[numbers > 0]))
            angle = rng.uniform(0, 2 * np.pi)
            direction = np.array([np.cos(angle), np.sin(angle)])
            outermost = np.argmax(columns * direction[0] + rows * direction[1])
            place = [columns[outermost], rows[outermost]] + direction * diameter * rng.uniform(0.28, 0.52)
        view.matrix[:, 2] += place - TILE / 2
        mask = view.of_numbers(donor.numbers, cv2.BORDER_CONSTANT) == 1
        if (numbers[mask] > 0).sum() > 0.25 * mask.sum():
            return
        cell = view.of_picture(donor.picture)
        if host.colours is not None and donor.colours is not None and rng.random() < 0.7:
            cell = restained(rng, cell, stain_transfer(donor.colours, host.colours), 0.2)
        if rng.random() < 0.5:
            mask &= numbers == 0
        alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.4 + diameter / 120)
        tile[:] = cv2.blendLinear(cell, tile, alpha, 1 - alpha)
        numbers[mask] = numbers.max() + 1

    def _smear(self) -> tuple[Picture, Array, float | None]:
        rng, specimen = self.rng, self._specimen()
        picture = specimen.picture
        centre, diameter = (0.0, 0.0), 1.8 * (specimen.red_cell or 70)
        if specimen.cells:
            centre, diameter = specimen.cells[rng.integers(len(specimen.cells))]
        chance = rng.random()
        close_up = chance < 0.36 and specimen.lab != "pig"
        if close_up:
            scale = rng.uniform(42, 68) / diameter
        else:
            red_cell = log_uniform(rng, 9, 26) if chance < 0.84 else log_uniform(rng, 3, 75)
            scale = min(red_cell / (specimen.red_cell or diameter / 2), 2.5)
        if specimen.cells and (close_up or rng.random() < 0.6):
            centre = tuple(centre + rng.uniform(-1, 1, 2) * (8 if close_up else 40) / scale)
        else:
            centre = (rng.uniform(0, picture.shape[1]), rng.uniform(0, picture.shape[0]))
        view = View(rng, centre, scale, TILE)
        tile, numbers = view.of_picture(picture), view.of_numbers(specimen.numbers)
        if rng.random() < 0.3 and specimen.label is not Label.PLATELET and 12 < diameter * scale < 80:
            for _ in range(rng.integers(1, 4 if close_up else 7)):
                self._add_neighbour(tile, numbers, specimen, diameter * scale)
        if rng.random() < 0.15:
            x, y = rng.integers(0, TILE, 2).tolist()
            if not numbers[y, x]:
                tile = with_dirt(rng, tile, (x, y), diameter * scale * rng.uniform(0.3, 1))
        other = self._specimen(whole_cell=True).colours
        carry = specimen.colours is not None and other is not None and rng.random() < 0.4
        tile = restained(rng, tile, stain_transfer(specimen.colours, other) if carry else None)  # type: ignore[arg-type]
        if close_up or rng.random() < 0.5:
            tile = white_balanced(tile)
        else:
            tile = cv2.convertScaleAbs(tile, alpha=rng.uniform(0.6, 1.05))
        return tile, numbers, specimen.red_cell and specimen.red_cell * scale

    def sample(self) -> tuple[Picture, Array]:
        """A tile, and the network's four target maps; NaN marks what is not known."""
        rng, side = self.rng, TILE // STRIDE
        is_smear = rng.random() > 0.06
        tile, numbers, red_cell = self._smear() if is_smear else (self._scene(), np.zeros((TILE, TILE), np.uint8), None)
        tile = photographed(rng, tile, blur=0.3 + min(red_cell or 20, 45) / 28)
        if rng.random() < 0.12:
            beyond = beyond_frame(rng, TILE, 0)
            tile[beyond], numbers[beyond] = 0, 0
        smear = resized(((tile.max(axis=2) > 40) & is_smear).astype(np.float32), side, side)
        red_size = np.where(smear > 0.9, np.log(red_cell / RED_SIZE_UNIT) if red_cell else np.nan, np.nan)
        cell = resized((numbers > 0).astype(np.float32), side, side)
        return tile, np.stack([cell, resized(_depth(numbers), side, side), red_size, smear]).astype(np.float32)


def _depth(numbers: Array) -> Array:
    """Distance from the cell's own edge, as a share of the greatest in that cell."""
    inside = (numbers > 0) & (cv2.dilate(numbers, np.ones((3, 3), np.uint8)) == numbers)
    blobs: Array = cv2.connectedComponents(inside.astype(np.uint8), connectivity=4)[1]
    distance = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 3).clip(0, TILE)
    deepest = np.full(blobs.max() + 1, 2, np.float32)
    np.maximum.at(deepest, blobs.ravel(), distance.ravel())
    return np.asarray(distance / deepest[blobs])
