"""Training the classifier: the teacher learns from the labels, and the shipped networks from the teacher."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from leukostation.classification.view import SIDE
from leukostation.training.classifier_crops import Crops
from leukostation.training.export import export, quantise
from leukostation.training.loop import DEVICE, fit, half_precision
from leukostation.training.members import Committee, Member

SMOOTHING = 0.03
TEMPERATURE = 2.0
FEATURE_WEIGHT = 2.0
BLENDED_SHARE = 0.25


def learn_labels(member: Member, crops: Crops, count: int, checkpoint: Path) -> None:
    def batch_loss(pictures: Tensor, sizes: Tensor, possible: Tensor, priors: Tensor) -> Tensor:
        with half_precision():
            logits, _ = member(pictures, sizes)
        chances = (logits.float() + priors).log_softmax(dim=1)
        right = (chances + possible.log()).logsumexp(dim=1)
        return -((1 - SMOOTHING) * right + SMOOTHING * chances.mean(dim=1)).mean()

    fit(member, member.rates, crops, batch_loss, count, checkpoint)


def distil(teacher: Member, students: Sequence[Member], crops: Crops, count: int, checkpoint: Path) -> None:
    """Each student learns the teacher's chances, and features from which the teacher's can be read."""
    teacher.to(DEVICE).eval()
    readers = nn.ModuleList(nn.Linear(student.width, teacher.width) for student in students)

    def batch_loss(pictures: Tensor, sizes: Tensor, *_labels: Tensor) -> Tensor:
        pictures, sizes = _partly_blended(pictures, sizes)
        losses = []
        with half_precision():
            with torch.no_grad():
                wanted_logits, wanted_features = teacher(pictures, sizes)
            wanted = (wanted_logits.float() / TEMPERATURE).softmax(dim=1)
            for student, reader in zip(students, readers, strict=True):
                logits, features = student(pictures, sizes)
                said = (logits.float() / TEMPERATURE).log_softmax(dim=1)
                likeness = functional.cosine_similarity(reader(features).float(), wanted_features.float()).mean()
                divergence = functional.kl_div(said, wanted, reduction="batchmean")
                losses.append(TEMPERATURE**2 * divergence + FEATURE_WEIGHT * (1 - likeness))
        return torch.stack(losses).mean()

    rates = [(readers, 1e-3), *(rate for student in students for rate in student.rates)]
    fit(nn.ModuleList([*students, readers]), rates, crops, batch_loss, count, checkpoint)


def _partly_blended(pictures: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    """The teacher is sure of the cells that it learnt from. Blends of two show where its doubts begin."""
    weights = (torch.rand_like(sizes) < BLENDED_SHARE) * torch.rand_like(sizes) / 2
    return pictures.lerp(pictures.roll(1, 0), weights[..., None, None]), sizes.lerp(sizes.roll(1, 0), weights)


def export_classifier(classifier: Committee, path: Path) -> None:
    example = {"pictures": torch.zeros(1, 3, SIDE, SIDE), "sizes": torch.zeros(1, 1)}
    export(classifier, example, {}, ["logits", "features"], path)
    quantise(path)
