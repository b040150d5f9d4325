"""The finder: a MobileNetV4 with a small feature pyramid, trained in rounds on its own outlines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from leukostation.segmentation.instances import CELL, DEPTH, RED_SIZE, SMEAR
from leukostation.training.export import export
from leukostation.training.finder_tiles import Tiles
from leukostation.training.loop import fit, freeze_depthwise, half_precision
from leukostation.training.specimens import Specimen


def _convolution(inputs: int, outputs: int, size: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Finder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        backbone = timm.create_model("mobilenetv4_conv_small.e2400_r224_in1k", pretrained=True)
        freeze_depthwise(backbone)
        self.stem = nn.Sequential(backbone.conv_stem, backbone.bn1)
        self.stages = nn.ModuleList(backbone.blocks[:4])
        self.deepest = _convolution(128, 64, 1)
        self.merges = nn.ModuleList(
            [_convolution(64 + 96, 48, 3), _convolution(48 + 64, 32, 3), _convolution(64, 24, 3)]
        )
        self.head = nn.Conv2d(24, 4, 3, padding=1)

    def forward(self, pictures: Tensor) -> Tensor:
        levels = [self.stem(pictures)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        features = self.deepest(levels.pop())
        for merge in self.merges:
            features = merge(torch.cat([functional.interpolate(features, scale_factor=2.0), levels.pop()], dim=1))
        return self.head(features)


def _loss(maps: Tensor, targets: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits
    cell, truth = maps[:, CELL].sigmoid(), targets[:, CELL]
    # Dice for each tile, so that a small cell matters as much as a large one.
    dice = 1 - (2 * (cell * truth).sum((1, 2)) + 2) / ((cell**2 + truth**2).sum((1, 2)) + 2)
    known = targets[:, RED_SIZE].isfinite()
    return (
        3 * entropy(maps[:, CELL], truth)
        + dice.mean()
        + 6 * entropy(maps[:, DEPTH], targets[:, DEPTH])
        + 0.7 * functional.smooth_l1_loss(maps[:, RED_SIZE][known], targets[:, RED_SIZE][known], beta=0.1)
        + 0.4 * entropy(maps[:, SMEAR], targets[:, SMEAR])
    )


def train_finder(finder: Finder, specimens: Sequence[Specimen], steps: int, checkpoint: Path, rate: float) -> None:
    def batch_loss(pictures: Tensor, targets: Tensor) -> Tensor:
        with half_precision():
            maps = finder(pictures)
        return _loss(maps.float(), targets)

    fit(finder, [(finder, rate)], Tiles(specimens, np.random.default_rng()).sample, batch_loss, steps, checkpoint)


def export_finder(finder: Finder, path: Path) -> None:
    free = torch.export.Dim.DYNAMIC
    export(finder, {"pictures": torch.zeros(2, 3, 96, 128)}, ["maps"], path, {"pictures": {0: free, 2: free, 3: free}})
