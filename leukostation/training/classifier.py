"""The classifier: a small transformer and a small convolutional network, trained apart and shipped as one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from torch import Tensor, nn

from leukostation.classification.view import SIDE
from leukostation.labels import KINDS
from leukostation.networks import as_input
from leukostation.training.classifier_crops import Crops
from leukostation.training.loop import export, fit, freeze_depthwise, halve_weights
from leukostation.training.specimens import Specimen

BATCH = 32
SMOOTHING = 0.03
BLOCKS, FROZEN_BLOCKS = 9, 2


class Member(nn.Module):
    """A pretrained backbone, and a head that also sees the cell's size."""

    def __init__(self, backbone: nn.Module, width: int, rates: list[tuple[nn.Module, float]]) -> None:
        super().__init__()
        self.backbone = backbone
        self.norm = nn.BatchNorm1d(width)
        self.size = nn.Sequential(nn.Linear(1, 32), nn.GELU(), nn.Linear(32, width))
        self.head = nn.Linear(width, len(KINDS))
        nn.init.zeros_(self.head.weight)
        self.rates = [*rates, (self.norm, 5e-4), (self.size, 5e-4), (self.head, 1e-3)]

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.norm(self.backbone(pictures).float()) + self.size(sizes)
        return self.head(features), features


def transformer() -> Member:
    """DINOv2-S without its last blocks. Early blocks change least: they are what carries over to a new laboratory."""
    options = {"num_classes": 0, "img_size": SIDE, "global_pool": "avg", "fc_norm": False}
    backbone: Any = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, **options)
    backbone.blocks = backbone.blocks[:BLOCKS]
    backbone.requires_grad_(False)
    tuned = backbone.blocks[FROZEN_BLOCKS:].requires_grad_(True)
    for block in backbone.blocks:
        block.attn.fused_attn = False  # faster on a CPU, at 65 tokens
    return Member(
        backbone, backbone.num_features, [(block, 1e-4 * 0.85**depth) for depth, block in enumerate(tuned[::-1])]
    )


def convolutional() -> Member:
    backbone: Any = timm.create_model("convnext_atto.d2_in1k", pretrained=True, num_classes=0)
    freeze_depthwise(backbone)
    return Member(backbone, backbone.num_features, [(backbone, 4e-4)])


class Committee(nn.Module):
    """The members go wrong in different ways in a laboratory that they have not seen, so their mean does better."""

    def __init__(self, *members: Member) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        logits, features = zip(*(member(pictures, sizes) for member in self.members), strict=True)
        return torch.stack(logits).mean(dim=0), torch.cat(features, dim=1)


def train_member(classifier: Member, specimens: Sequence[Specimen], steps: int, checkpoint: Path) -> None:
    crops = Crops(specimens, np.random.default_rng())
    classifier.to(memory_format=torch.channels_last)

    def batch_loss(step: int) -> Tensor:
        # The last steps also show cells as they are, which wins back accuracy at home.
        crops.plain_share = 0.4 * (step > 0.82 * steps)
        pictures, *rest = zip(*(crops.sample() for _ in range(BATCH)), strict=True)
        sizes, possible, priors = (torch.from_numpy(np.array(column, np.float32)) for column in rest)
        inputs = torch.from_numpy(as_input(pictures)).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            logits, _ = classifier(inputs, sizes[:, None])
        chances = (logits.float() + priors).log_softmax(dim=1)
        right = (chances + possible.log()).logsumexp(dim=1)
        return -((1 - SMOOTHING) * right + SMOOTHING * chances.mean(dim=1)).mean()

    groups = [
        {"params": [p for p in part.parameters() if p.requires_grad], "lr": rate} for part, rate in classifier.rates
    ]
    fit(classifier, groups, batch_loss, steps, checkpoint)


def export_classifier(classifier: Committee, path: Path) -> None:
    example = {"pictures": torch.zeros(2, 3, SIDE, SIDE), "sizes": torch.zeros(2, 1)}
    export(classifier, example, {name: {0: torch.export.Dim.DYNAMIC} for name in example}, ["logits", "features"], path)
    halve_weights(path)
