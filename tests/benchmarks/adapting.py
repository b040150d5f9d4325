"""What 100 labelled cells teach: `python -m tests.benchmarks.adapting LAB`.

For a true figure, first train a classifier with `--leave-out LAB`.
"""

import sys
import time

import numpy as np

from leukostation import Label, Pipeline, read_picture
from leukostation.classification import load_classifier
from leukostation.classification.adapting import Example, adapt
from leukostation.classification.view import network_view
from leukostation.evaluation.labelled_cells import labelled_shape
from leukostation.evaluation.smears import read_smears
from tests.benchmarks.recognition import share
from tests.smears import ROOT


def examples(smears, segmenter):
    for smear in smears:
        picture = read_picture(smear.path)
        found = segmenter.segment(picture)
        if shape := labelled_shape(smear, found.shapes, picture):
            yield Example(*network_view(picture, shape, found.red_cell), smear.label)


def verdicts(classifier, outputs, cells):
    return list(zip(cells, classifier.verdicts(*outputs), strict=True))


if __name__ == "__main__":
    lab, pipeline, rng = sys.argv[1], Pipeline(), np.random.default_rng(0)
    train, val = (read_smears(ROOT, split) for split in ("train", "val"))
    own = [smear for smear in train if smear.lab == lab and smear.label]
    own = [own[index] for index in rng.permutation(len(own))]
    others = [smear for smear in val if smear.lab == lab and smear.label] + own[100:400]
    blasts = [smear for smear in val if smear.label is Label.BLAST][::2]
    lessons, *asked = (list(examples(smears, pipeline.segmenter)) for smears in (own[:100], others, blasts))
    started = time.perf_counter()
    adapted = load_classifier(model=adapt(lessons).model.to_bytes())
    print(f"adapted in {time.perf_counter() - started:.1f} s")
    outputs = [
        adapted.outputs([cell.view for cell in cells], np.array([cell.size for cell in cells])) for cells in asked
    ]
    for name, classifier in (("before", pipeline.classifier), ("after", adapted)):
        of_lab, of_blasts = (verdicts(classifier, *pair) for pair in zip(outputs, asked, strict=True))
        print(name, "wrong:", share(cell.label.counted_as is not said.label.counted_as for cell, said in of_lab))
        print(name, "jhu blasts called blast:", share(said.label is Label.BLAST for _, said in of_blasts))
