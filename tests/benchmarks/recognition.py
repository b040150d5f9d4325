"""The model card's figures, from the picture to the label: `python -m tests.benchmarks.recognition --help`."""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import cv2
import numpy as np
from tqdm import tqdm

from leukostation import Label, Pipeline, read_picture
from leukostation.evaluation.confusion import Confusion
from leukostation.evaluation.labelled_cells import central
from leukostation.evaluation.smears import Smear, read_smears
from leukostation.imaging import scaled
from leukostation.labels import FIVE_TYPES
from leukostation.pipeline import Finding
from tests.smears import ROOT

CHANGES = {
    "0.3 times the size": lambda picture: scaled(picture, 0.3),
    "0.5 times the size": lambda picture: scaled(picture, 0.5),
    "2.5 times the size": lambda picture: scaled(picture, 2.5),
    "tungsten lamp": lambda picture: cv2.transform(picture, np.diag([1.0, 0.82, 0.55])),
    "blue lamp": lambda picture: cv2.transform(picture, np.diag([0.72, 0.88, 1.0])),
    "half the exposure": lambda picture: picture // 2,
}


@dataclass
class Outcome:
    smear: Smear
    # The find that is the labelled cell.
    own: Finding | None
    whole_found: list[bool]
    finds_real: list[bool]
    dice: list[float]


def _holds(box, shape):
    return box[0] <= shape.centre[0] <= box[0] + box[2] and box[1] <= shape.centre[1] <= box[1] + box[3]


def outcome_of(smear, pipeline, change=lambda picture: picture):
    original = read_picture(smear.path)
    picture = change(original)
    findings = {found.shape: found for found in pipeline.analyze(picture).findings}
    if not smear.is_field:
        own = findings.get(central(findings, picture))
        return Outcome(smear, own, [own is not None] * smear.label.is_white_cell, [], [])
    zoom, (height, width) = len(picture) / len(original), picture.shape[:2]
    boxes = sorted((np.multiply(box, zoom) for box in smear.boxes), key=lambda box: -box[2] * box[3])
    matches = [max((s for s in findings if _holds(box, s)), key=lambda s: s.area, default=None) for box in boxes]
    is_whole = [min(x, y, width - x - w, height - y - h) > 1 for x, y, w, h in boxes]
    found = [match is not None for match, whole in zip(matches, is_whole, strict=True) if whole]
    # A second find in one cell's box is as false as one in none.
    real = [shape in matches for shape, f in findings.items() if f.verdict.label.is_white_cell and not shape.at_edge]
    dice = []
    if smear.mask and zoom == 1 and matches and matches[0]:
        pieces = cv2.connectedComponents((cv2.imread(str(smear.mask), 0) > 64).astype(np.uint8))[1]
        truth = pieces == np.bincount(pieces[pieces > 0]).argmax()
        ours = cv2.fillPoly(np.zeros(truth.shape, np.uint8), [matches[0].outline], 1) > 0
        dice = [2 * (truth & ours).sum() / (truth.sum() + ours.sum())]
    return Outcome(smear, findings.get(matches[0]) if matches else None, found, real, dice)


def is_right(outcome):
    return outcome.own is not None and outcome.own.verdict.label.counted_as is outcome.smear.label.counted_as


def share(values):
    values = list(values)
    return f"{fmean(values):.1%} of {len(values)}" if values else ""


def figures(outcomes):
    labelled = [o for o in outcomes if o.smear.label]
    blasts = [o.own and o.own.verdict for o in labelled if o.smear.label is Label.BLAST]
    normal = [o.own.verdict for o in labelled if o.own and o.smear.label in FIVE_TYPES]
    empty = [len(o.finds_real) for o in outcomes if o.smear.boxes == ()]
    dice = [value for o in outcomes for value in o.dice]
    raised = (Label.BLAST, Label.IMMATURE_GRANULOCYTE)
    return {
        "rightly typed": share(map(is_right, labelled)),
        "blasts called blast": share(bool(v) and v.label is Label.BLAST for v in blasts),
        "blasts raised": share(bool(v) and (v.needs_review or v.label in raised) for v in blasts),
        "normal called blast": share(v.label is Label.BLAST for v in normal),
        "normal marked for review": share(v.needs_review for v in normal),
        "wrong among unmarked": share(not is_right(o) for o in labelled if o.own and not o.own.verdict.needs_review),
        "whole cells found": share(found for o in outcomes for found in o.whole_found),
        "finds that are real": share(real for o in outcomes if o.smear.boxes for real in o.finds_real),
        "false cells an empty field": f"{fmean(empty):.3f} in {len(empty)}" if empty else "",
        "Dice": f"{fmean(dice):.3f}" if dice else "",
    }


def print_table(headings, rows):
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def report(outcomes, *, matrices=False):
    by_lab = defaultdict(list)
    for outcome in outcomes:
        by_lab[outcome.smear.lab].append(outcome)
    columns = {lab: figures(own) for lab, own in (*by_lab.items(), ("all", outcomes))}
    print_table(
        ["", *columns],
        [[name, *(c[name] for c in columns.values())] for name, value in columns["all"].items() if value],
    )
    for lab, own in by_lab.items() if matrices else ():
        confusion = Confusion()
        for outcome in (o for o in own if o.smear.label):
            confusion.add(outcome.smear.label, outcome.own and outcome.own.verdict.label)
        if confusion.counts:
            print(f"### {lab}\n\n{confusion.markdown()}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="val")
    parser.add_argument("--labs", nargs="*")
    parser.add_argument("--every", type=int, default=1, help="take every nth picture")
    parser.add_argument("--segmenter", default="network")
    parser.add_argument("--changes", action="store_true", help="other sizes, lamps and exposures")
    options = parser.parse_args()
    smears = [s for s in read_smears(ROOT, options.split) if not options.labs or s.lab in options.labs][
        :: options.every
    ]
    pipeline = Pipeline(options.segmenter)
    if not options.changes:
        report([outcome_of(smear, pipeline) for smear in tqdm(smears, disable=None)], matrices=True)
        return
    rows = []
    for name, change in {"as they are": lambda picture: picture, **CHANGES}.items():
        result = figures([outcome_of(smear, pipeline, change) for smear in tqdm(smears, disable=None) if smear.label])
        rows.append(
            [name, *(result[key] for key in ("rightly typed", "whole cells found", "normal marked for review"))]
        )
    print_table(["pictures", "rightly typed", "whole cells found", "normal marked for review"], rows)


if __name__ == "__main__":
    main()
