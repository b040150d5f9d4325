"""Training a member of the classifier, and writing the members out as one."""

from pathlib import Path

import torch
from torch import Tensor

from leukostation.classification.view import SIDE
from leukostation.training.classifier_crops import Crops
from leukostation.training.export import export, quantise
from leukostation.training.loop import fit, half_precision
from leukostation.training.members import Committee, Member

SMOOTHING = 0.03


def train_member(member: Member, crops: Crops, steps: int, checkpoint: Path) -> None:
    def batch_loss(pictures: Tensor, sizes: Tensor, possible: Tensor, priors: Tensor) -> Tensor:
        with half_precision():
            logits, _ = member(pictures, sizes)
        chances = (logits.float() + priors).log_softmax(dim=1)
        right = (chances + possible.log()).logsumexp(dim=1)
        return -((1 - SMOOTHING) * right + SMOOTHING * chances.mean(dim=1)).mean()

    fit(member, member.rates, crops.sample, batch_loss, steps, checkpoint)


def export_classifier(classifier: Committee, path: Path) -> None:
    example = {"pictures": torch.zeros(1, 3, SIDE, SIDE), "sizes": torch.zeros(1, 1)}
    export(classifier, example, ["logits", "features"], path)
    quantise(path)
