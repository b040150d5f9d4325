"""Touching cells and leukaemic fields, composed from `val`: `python -m tests.benchmarks.crowds`."""

import cv2
import numpy as np

from leukostation import Label, Pipeline, read_picture
from leukostation.evaluation.labelled_cells import central
from leukostation.evaluation.smears import read_smears
from leukostation.imaging import white_balanced
from tests.benchmarks.recognition import share
from tests.smears import ROOT, Composer


def cut_cells(pipeline, rng, number=150):
    """pbc and jhu cells, which are at one scale, with the finder's outlines."""
    smears = [s for s in read_smears(ROOT, "val") if s.lab in ("pbc", "jhu") and s.label.is_white_cell]
    for index in rng.permutation(len(smears))[:number]:
        picture = white_balanced(read_picture(smears[index].path))
        shapes = pipeline.segmenter.segment(picture).shapes
        if len(shapes) == 1 and central(shapes, picture):
            yield picture, cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [shapes[0].outline], 1)


def touching(field, cells, rng):
    """Each cell slides in from one side until a twentieth of it lies under those already there."""
    taken, size = np.zeros(field.shape[:2], bool), field.shape[1::-1]
    for picture, mask in cells:
        angle = rng.uniform(0, 2 * np.pi)
        for distance in range(200 * taken.any(), -1, -2):
            shift = np.divide(size, 2) - 128 + distance * np.array([np.cos(angle), np.sin(angle)])
            move = np.column_stack([np.eye(2), shift.round()])
            inside = cv2.warpAffine(mask, move, size) > 0
            if (inside & taken).sum() > 0.05 * mask.sum():
                break
        alpha = cv2.GaussianBlur((inside & ~taken).astype(np.float32), (0, 0), 0.8)
        field = cv2.blendLinear(cv2.warpAffine(picture, move, size), field, alpha, 1 - alpha)
        taken |= inside
    return field


def counted(findings):
    return [f for f in findings if f.verdict.label not in (Label.PLATELET, Label.ARTEFACT) and not f.shape.at_edge]


if __name__ == "__main__":
    pipeline, composer = Pipeline(), Composer(7, labels=[Label.BLAST], labs=["jhu"])
    rng = composer.rng
    cells = list(cut_cells(pipeline, rng))
    for number in (2, 3):
        chosen = ([cells[i] for i in rng.choice(len(cells), number, replace=False)] for _ in range(100))
        fields = (touching(composer.background(800, 600, 53), each, rng) for each in chosen)
        print(
            f"{number} touching cells, right number:",
            share(len(counted(pipeline.analyze(f).findings)) == number for f in fields),
        )
    found, raised = [], []
    for _ in range(5):
        picture, centres = composer.slide(1920, 1080, 30, apart=3.6)
        findings = pipeline.analyze(picture).findings
        for centre in centres:
            own = [f.verdict for f in findings if f.shape.contains(centre)]
            found.append(bool(own))
            raised.append(any(v.needs_review or v.label in (Label.BLAST, Label.IMMATURE_GRANULOCYTE) for v in own))
    print(f"fields of 30 blasts: found {share(found)}, raised {share(raised)}")
