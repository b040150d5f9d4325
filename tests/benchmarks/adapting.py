"""What 100 labelled cells teach: `python -m tests.benchmarks.adapting LAB`.

For a true figure, first train a classifier with `--leave-out LAB`.
"""

import sys
from collections import defaultdict

import numpy as np

from leukostation import Label, Pipeline, read_picture
from leukostation.classification import load_classifier
from leukostation.classification.adapting import Example, adapt
from leukostation.classification.view import network_view
from leukostation.evaluation.labelled_cells import labelled_shape
from leukostation.evaluation.smears import read_smears
from tests.benchmarks.recognition import print_table
from tests.smears import ROOT

MOST_CELLS, LESSONS, DRAWS = 700, 100, 5


def examples(smears, segmenter):
    for smear in smears:
        picture = read_picture(smear.path)
        found = segmenter.segment(picture)
        if shape := labelled_shape(smear, found.shapes, picture):
            yield Example(*network_view(picture, shape, found.red_cell), smear.label)


def are_right(classifier, cells, outputs):
    verdicts = classifier.verdicts(*outputs)
    return np.array([c.label.counted_as is v.label.counted_as for c, v in zip(cells, verdicts, strict=True)])


def main(lab):
    pipeline, rng = Pipeline(), np.random.default_rng(0)
    train, val = (read_smears(ROOT, split) for split in ("train", "val"))
    own = [smear for smear in train + val if smear.lab == lab and smear.label]
    own = [own[index] for index in rng.permutation(len(own))[:MOST_CELLS]]
    blasts = [smear for smear in val if smear.label is Label.BLAST]
    cells, blasts = (list(examples(smears, pipeline.segmenter)) for smears in (own, blasts))
    of_cells, of_blasts = (
        pipeline.classifier.outputs([cell.view for cell in group], np.array([cell.size for cell in group]))
        for group in (cells, blasts)
    )
    right, blasts_right = defaultdict(list), defaultdict(list)
    for _ in range(DRAWS):
        lessons, asked = np.split(rng.permutation(len(cells)), [LESSONS])
        adapted = load_classifier(model=adapt([cells[index] for index in lessons]).model.to_bytes())
        for when, classifier in (("before", pipeline.classifier), ("after", adapted)):
            right[when].append(are_right(classifier, cells, of_cells)[asked])
            blasts_right[when].append(are_right(classifier, blasts, of_blasts))
    print_table(
        ["", f"right, of {len(cells) - LESSONS} other cells", "jhu blasts called blast"],
        [[when, f"{np.mean(right[when]):.1%}", f"{np.mean(blasts_right[when]):.1%}"] for when in right],
    )


if __name__ == "__main__":
    main(sys.argv[1])
