"""The tables of docs/comparison.md: `python -m tests.benchmarks.published [SPLIT]`."""

import sys
import time
from collections import defaultdict

import numpy as np

from leukostation import read_picture
from leukostation.classification import load_classifier
from leukostation.classification.perceptron import TURNS, turned
from leukostation.classification.published import PublishedClassifier, fit_published
from leukostation.evaluation.confusion import Confusion
from leukostation.evaluation.labelled_cells import labelled_shape
from leukostation.evaluation.published_cells import published_cells
from leukostation.evaluation.smears import read_smears
from leukostation.labels import FIVE_TYPES
from leukostation.methods import CLASSIFIERS, SEGMENTERS
from leukostation.segmentation import load_segmenter
from tests.benchmarks.recognition import print_table
from tests.smears import ROOT

# The 2012 paper's 500 cells, by type.
CELLS_2012 = (266, 122, 13, 94, 5)


def comparison(smears):
    classifiers = {name: load_classifier(name) for name in CLASSIFIERS}
    labs, rows = sorted({smear.lab for smear in smears}), []
    for segmenter in map(load_segmenter, SEGMENTERS):
        scores, seconds = defaultdict(Confusion), defaultdict(float)
        for smear in smears:
            picture = read_picture(smear.path)
            started = time.perf_counter()
            found = segmenter.segment(picture)
            seconds[None] += time.perf_counter() - started
            shape = labelled_shape(smear, found.shapes, picture)
            for name, classifier in classifiers.items():
                started = time.perf_counter()
                said = shape and classifier.classify(picture, [shape], found.red_cell)[0].label
                seconds[name] += time.perf_counter() - started
                scores[name, smear.lab].add(smear.label, said)
        for name in classifiers:
            cells = (f"{scores[name, lab].accuracy:.1%} ({scores[name, lab].mean_recall:.0%})" for lab in labs)
            rows.append(
                [segmenter.name, name, *cells, *(f"{1000 * seconds[key] / len(smears):.1f}" for key in (None, name))]
            )
    headings = (f"{lab} ({sum(smear.lab == lab for smear in smears)})" for lab in labs)
    print_table(["segmenter", "classifier", *headings, "ms to find", "ms to type"], rows)


def scored(name, learnt, asked, **options):
    confusion, (views, labels) = Confusion(), zip(*asked, strict=True)
    classifier = PublishedClassifier(fit_published(name, *zip(*learnt, strict=True), **options))
    for label, verdict in zip(labels, classifier.classify_views(views), strict=True):
        confusion.add(label, verdict.label)
    return confusion


def own_protocols(by_label, draws=5):
    rng, rows = np.random.default_rng(0), []
    for name, claim in (("mlp", "65%"), ("pca-mlp", "95%")):
        results = []
        for _ in range(draws):
            pairs = {label: rng.choice(len(views), 2, replace=False) for label, views in by_label.items()}
            learnt = [(by_label[label][first], label) for label, (first, _) in pairs.items()]
            asked = [
                (turned(by_label[label][second], turn), label) for label, (_, second) in pairs.items() for turn in TURNS
            ]
            results.append(scored(name, learnt, asked).accuracy)
        rows.append([name, claim, f"{np.mean(results):.0%} ({min(results):.0%} to {max(results):.0%})"])
    claims = {"hsv-blocks": (87.28, 80.56), "hsv-crop": (75.93, 61.78), "rgb-texture": (84.93, 82.79)}
    learnt, asked = [], []
    for label, number in zip(FIVE_TYPES, CELLS_2012, strict=True):
        cells = [(view, label) for view in by_label[label][:number]]
        learnt += cells[: round(0.8 * number)]
        asked += cells[round(0.8 * number) :]
    for name, figures in claims.items():
        for window, claim in zip((57, 47), figures, strict=True):
            result = scored(name, learnt, asked, window=window)
            rows.append(
                [f"{name}, {window} px", f"{claim}%", f"{result.mean_recall:.0%} (accuracy {result.accuracy:.0%})"]
            )
    print_table(["method", "the paper's figure", "its protocol, on pbc"], rows)


if __name__ == "__main__":
    comparison([smear for smear in read_smears(ROOT, (sys.argv[1:] or ["val"])[0]) if smear.label in FIVE_TYPES])
    pbc = [smear for smear in read_smears(ROOT, "train") if smear.lab == "pbc"]
    wanted = [
        s
        for label, n in zip(FIVE_TYPES, CELLS_2012, strict=True)
        for s in [s for s in pbc if s.label is label][: n + 20]
    ]
    cut_outs = defaultdict(list)
    for _, view, label in published_cells(wanted):
        cut_outs[label].append(view)
    own_protocols(cut_outs)
