"""The classifier: a pretrained backbone, and a head that also sees the cell's size."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn

from leukostation.classification.view import SIDE
from leukostation.labels import KINDS
from leukostation.networks import as_input
from leukostation.training.classifier_crops import Crops
from leukostation.training.loop import export, fit, freeze_depthwise
from leukostation.training.specimens import Specimen

BATCH = 32
SMOOTHING = 0.03


class Classifier(nn.Module):
    def __init__(self, name: str = "convnext_atto.d2_in1k") -> None:
        super().__init__()
        if "dino" in name:
            self.backbone = timm.create_model(name, pretrained=True, num_classes=0, img_size=SIDE, global_pool="avg", fc_norm=False)
            self.backbone.blocks = self.backbone.blocks[:7]
            self.backbone.requires_grad_(False)
            self.backbone.blocks[2:].requires_grad_(True)
            for b in self.backbone.blocks: b.attn.fused_attn = False
        else:
            self.backbone = timm.create_model(name, pretrained=True, num_classes=0)
            freeze_depthwise(self.backbone)
        width = self.backbone.num_features
        self.norm = nn.BatchNorm1d(width)
        self.size = nn.Sequential(nn.Linear(1, 32), nn.GELU(), nn.Linear(32, width))
        self.head = nn.Linear(width, len(KINDS))
        nn.init.zeros_(self.head.weight)

    def forward(self, pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.norm(self.backbone(pictures).float()) + self.size(sizes)
        return self.head(features), features


def train_classifier(classifier: Classifier, specimens: Sequence[Specimen], steps: int, checkpoint: Path, rate: float = 4e-4) -> None:
    crops = Crops(specimens, np.random.default_rng())
    classifier.to(memory_format=torch.channels_last)

    def batch_loss() -> Tensor:
        pictures, *rest = zip(*(crops.sample() for _ in range(BATCH)), strict=True)
        sizes, possible, priors = (torch.from_numpy(np.array(column, np.float32)) for column in rest)
        inputs = torch.from_numpy(as_input(pictures)).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            logits, _ = classifier(inputs, sizes[:, None])
        chances = (logits.float() + priors).log_softmax(dim=1)
        right = (chances + possible.log()).logsumexp(dim=1)
        return -((1 - SMOOTHING) * right + SMOOTHING * chances.mean(dim=1)).mean()

    pretrained = [p for p in classifier.backbone.parameters() if p.requires_grad]
    new = [p for name, p in classifier.named_parameters() if not name.startswith("backbone")]
    fit(classifier, [{"params": pretrained, "lr": rate}, {"params": new, "lr": 1e-3}], batch_loss, steps, checkpoint)


def export_classifier(classifier: Classifier, path: Path) -> None:
    example = {"pictures": torch.zeros(2, 3, SIDE, SIDE), "sizes": torch.zeros(2, 1)}
    export(classifier, example, {name: {0: torch.export.Dim.DYNAMIC} for name in example}, ["logits", "features"], path)
