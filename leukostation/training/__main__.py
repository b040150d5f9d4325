"""Train the shipped models again, from the `train` split alone: `python -m leukostation.training --help`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from leukostation.evaluation.smears import Smear, read_smears
from leukostation.networks import resource
from leukostation.training import members
from leukostation.training.classifier import distil, export_classifier, learn_labels
from leukostation.training.classifier_crops import Crops
from leukostation.training.finder import Finder, export_finder, train_finder
from leukostation.training.outlines import for_the_classifier, model_labelled, practice_specimens
from leukostation.training.reference import reference_for
from leukostation.training.specimens import Specimen, field_specimen
from leukostation.training.tracing import load_sam, traced

# Pictures shown.
ROUGH_FINDER_TILES, FINDER_TILES = 300_000, 1_000_000
TEACHER_CROPS, STUDENT_CROPS = 250_000, 1_500_000


def all_specimens(smears: Sequence[Smear], finder: Path) -> list[Specimen]:
    """Fields with their sources' masks, single cells traced inside the finder's outlines, and drawn cells."""
    fields = [field_specimen(smear) for smear in smears if smear.is_field]
    rough = [model_labelled(smear, finder) for smear in tqdm(smears, "Outlining") if not smear.is_field]
    return [*fields, *traced([*filter(None, rough)], load_sam()), *practice_specimens()]


def finder(smears: Sequence[Smear], runs: Path, share: float) -> None:
    """A first finder learns from the fields' masks alone, and shows where the single cells are."""
    network, fields = Finder(), [field_specimen(smear) for smear in smears if smear.is_field]
    train_finder(network, fields, round(ROUGH_FINDER_TILES * share), runs / "rough-finder.pt")
    export_finder(network, rough := runs / "rough-finder.onnx")
    train_finder(network, all_specimens(smears, rough), round(FINDER_TILES * share), runs / "finder.pt")
    export_finder(network, resource("finder.onnx"))


def committee(smears: Sequence[Smear], runs: Path, share: float) -> None:
    specimens = for_the_classifier(all_specimens(smears, resource("finder.onnx")))
    crops = Crops(specimens, np.random.default_rng())
    teacher, students = members.teacher(), [members.transformer(), members.convolutional()]
    learn_labels(teacher, crops, round(TEACHER_CROPS * share), runs / "teacher.pt")
    distil(teacher, students, crops, round(STUDENT_CROPS * share), runs / "students.pt")
    export_classifier(members.Committee(*students), resource("classifier.onnx"))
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
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of pictures")
    options = parser.parse_args()
    options.runs.mkdir(parents=True, exist_ok=True)
    smears = [smear for smear in read_smears(options.smears, "train") if smear.lab not in options.leave_out]
    jobs[options.model](smears, options.runs, options.share)


if __name__ == "__main__":
    main()
