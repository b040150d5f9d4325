"""The classifier's two networks, which ship as one."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from leukostation.classification.view import SIDE
from leukostation.labels import KINDS
from leukostation.training.loop import Rates, freeze_depthwise

FROZEN_BLOCKS = 3


class Member(nn.Module):
    """A pretrained backbone, and a head that also sees the cell's size."""

    def __init__(self, backbone: Any, rates: Rates) -> None:
        super().__init__()
        self.backbone, width = backbone, backbone.num_features
        self.norm = nn.BatchNorm1d(width)
        self.size = nn.Sequential(nn.Linear(1, 32), nn.GELU(), nn.Linear(32, width))
        self.head = nn.Linear(width, len(KINDS))
        nn.init.zeros_(self.head.weight)
        self.rates = [*rates, (self.norm, 5e-4), (self.size, 5e-4), (self.head, 1e-3)]

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.norm(self.backbone(pictures).float()) + self.size(sizes)
        return self.head(features), features


def transformer() -> Member:
    """DINOv2-S. Early blocks change least: they are what carries over to a new laboratory."""
    options = {"num_classes": 0, "img_size": SIDE, "global_pool": "avg", "fc_norm": False}
    backbone: Any = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, **options)
    tuned = backbone.requires_grad_(False).blocks[FROZEN_BLOCKS:].requires_grad_(True)
    for block in backbone.blocks:
        block.attn.fused_attn = False  # faster on a CPU, at 65 tokens
    return Member(backbone, [(block, 8e-5 * 0.85**depth) for depth, block in enumerate(tuned[::-1])])


def convolutional() -> Member:
    backbone = timm.create_model("convnext_atto.d2_in1k", pretrained=True, num_classes=0)
    freeze_depthwise(backbone)
    return Member(backbone, [(backbone, 4e-4)])


class Committee(nn.Module):
    """The members go wrong in different ways in a laboratory that they have not seen, so their mean does better."""

    def __init__(self, *members: Member) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        logits, features = zip(*(member(pictures, sizes) for member in self.members), strict=True)
        return torch.stack(logits).mean(dim=0), torch.cat(features, dim=1)
