"""Train the shipped models again, from the `train` split alone: `python -m leukostation.training --help`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from leukostation.evaluation.smears import Smear, read_smears
from leukostation.networks import resource
from leukostation.training.classifier import export_classifier, train_member
from leukostation.training.classifier_crops import Crops
from leukostation.training.finder import Finder, export_finder, train_finder
from leukostation.training.members import Committee, convolutional, transformer
from leukostation.training.outlines import for_the_classifier, model_labelled, practice_specimens
from leukostation.training.reference import reference_for
from leukostation.training.specimens import Specimen, field_specimen

# Steps and learning rate.
FINDER_ROUNDS = ((1200, 2e-3), (8000, 2e-3), (1100, 7e-4))
MEMBER_STEPS = {transformer: 11000, convolutional: 14200}


def all_specimens(smears: Sequence[Smear], finder: Path) -> list[Specimen]:
    """Fields with their sources' masks, single cells with the finder's, and drawn cells."""
    found = (
        field_specimen(smear) if smear.is_field else model_labelled(smear, finder)
        for smear in tqdm(smears, "Outlining")
    )
    return [*filter(None, found), *practice_specimens()]


def finder(smears: Sequence[Smear], runs: Path, share: float) -> None:
    """The first round learns from the fields' masks; each later one also from the last round's outlines."""
    network, specimens = Finder(), [field_specimen(smear) for smear in smears if smear.is_field]
    for number, (steps, rate) in enumerate(FINDER_ROUNDS, 1):
        if number > 1:
            export_finder(network, teacher := runs / f"finder-{number - 1}.onnx")
            specimens = all_specimens(smears, teacher)
        train_finder(network, specimens, round(steps * share), runs / f"finder-{number}.pt", rate)
    export_finder(network, resource("finder.onnx"))


def committee(smears: Sequence[Smear], runs: Path, share: float) -> None:
    specimens = for_the_classifier(all_specimens(smears, resource("finder.onnx")))
    crops, members = Crops(specimens, np.random.default_rng()), []
    for make, steps in MEMBER_STEPS.items():
        members.append(make())
        train_member(members[-1], crops, round(steps * share), runs / f"{make.__name__}.pt")
    export_classifier(Committee(*members), resource("classifier.onnx"))
    reference_for(specimens).save(resource("classifier-reference.npz"))


def published(smears: Sequence[Smear], runs: Path, share: float) -> None:
    from leukostation.classification.published import METHODS, fit_published
    from leukostation.evaluation.published_cells import published_cells

    _, views, labels = zip(*published_cells(smears), strict=True)
    for name in METHODS:
        fit_published(name, views, labels, progress=tqdm).save(resource(f"{name}.npz"))


def main() -> None:
    jobs = {"finder": finder, "classifier": committee, "published": published}
    parser = argparse.ArgumentParser("python -m leukostation.training", description="Writes into resources/.")
    parser.add_argument("model", choices=jobs)
    parser.add_argument("smears", type=Path, help="the folder that holds cells.csv and fields.csv")
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="checkpoints; a stopped run goes on from them")
    parser.add_argument("--leave-out", nargs="*", default=[], metavar="LAB")
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of steps")
    options = parser.parse_args()
    # Batches this small gain nothing from a second thread.
    torch.set_num_threads(1)
    options.runs.mkdir(parents=True, exist_ok=True)
    smears = [smear for smear in read_smears(options.smears, "train") if smear.lab not in options.leave_out]
    jobs[options.model](smears, options.runs, options.share)


if __name__ == "__main__":
    main()
