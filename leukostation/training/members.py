"""The classifier's networks: a large teacher, and the two small ones that ship as one."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from leukostation.classification.view import SIDE
from leukostation.labels import KINDS

type Rates = list[tuple[nn.Module, float]]


class Member(nn.Module):
    """A pretrained backbone, and a head that also sees the cell's size."""

    def __init__(self, backbone: nn.Module, width: int, rates: Rates) -> None:
        super().__init__()
        self.backbone, self.width = backbone, width
        self.norm = nn.BatchNorm1d(width)
        self.size = nn.Sequential(nn.Linear(1, 32), nn.GELU(), nn.Linear(32, width))
        self.head = nn.Linear(width, len(KINDS))
        nn.init.zeros_(self.head.weight)
        self.rates: Rates = [*rates, (self.norm, 5e-4), (self.size, 5e-4), (self.head, 1e-3)]

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.norm(self.backbone(pictures).float()) + self.size(sizes)
        return self.head(features), features


def dinov2(size: str, side: int, rate: float, pool: str = "avg") -> Member:
    """Early blocks change least: they are what carries over to a new laboratory."""
    options = {"num_classes": 0, "img_size": side, "global_pool": pool, "fc_norm": False}
    backbone: Any = timm.create_model(f"vit_{size}_patch14_dinov2.lvd142m", pretrained=True, **options)
    backbone.requires_grad_(False).blocks.requires_grad_(True)
    rates = [(block, rate * 0.85**depth) for depth, block in enumerate(backbone.blocks[::-1])]
    enlarge = nn.Upsample(side, mode="bilinear") if side != SIDE else nn.Identity()
    return Member(nn.Sequential(enlarge, backbone), backbone.num_features, rates)


def teacher() -> Member:
    return dinov2("base", 168, 4e-5)


def transformer() -> Member:
    return dinov2("small", SIDE, 2e-4)


def convolutional() -> Member:
    backbone: Any = timm.create_model("convnext_atto.d2_in1k", pretrained=True, num_classes=0)
    return Member(backbone, backbone.num_features, [(backbone, 7e-4)])


class Committee(nn.Module):
    """The members go wrong in different ways in a laboratory that they have not seen, so their mean does better."""

    def __init__(self, *members: Member) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        logits, features = zip(*(member(pictures, sizes) for member in self.members), strict=True)
        return torch.stack(logits).mean(dim=0), torch.cat(features, dim=1)
