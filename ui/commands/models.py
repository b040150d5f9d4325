"""`leukostation train`, `adapt` and `evaluate`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from leukostation.errors import StationError
from leukostation.evaluation.confusion import Confusion
from leukostation.evaluation.labelled_cells import central, labelled_cells, labelled_pictures
from leukostation.pipeline import Pipeline
from leukostation.saving import check_writable
from leukostation.segmentation import load_segmenter
from leukostation.sources.labelled import labelled_files

from .terminal import progress, warn


def _skip(path: Path, cause: str) -> None:
    warn(f"{path} is left out: {cause}")


def train(options: Namespace) -> int:
    from leukostation.classification.published import check_counts, fit_published, published_view

    files = labelled_files(options.folder)
    check_counts(Counter(label for _, label in files))
    check_writable(options.out)
    cells = [
        (published_view(picture, shape), label)
        for picture, shape, _, label in labelled_cells(files, load_segmenter("network"), progress, _skip)
    ]
    views, labels = [view for view, _ in cells], [label for _, label in cells]
    check_counts({label: labels.count(label) for label in {label for _, label in files}})
    fit_published(options.classifier, views, labels, window=options.window, progress=progress).save(options.out)
    print(f"Trained {options.classifier} on {len(cells)} cells. Use it with --model {options.out}")
    return 0


def adapt(options: Namespace) -> int:
    from leukostation.classification import adapting
    from leukostation.classification.view import network_view

    files = labelled_files(options.folder)
    check_writable(options.out)
    cells = labelled_cells(files, load_segmenter("network"), progress, _skip)
    examples = [
        adapting.Example(*network_view(picture, shape, red_cell), label) for picture, shape, red_cell, label in cells
    ]
    result = adapting.adapt(examples, progress)
    result.model.save(options.out)
    print(f"{result}\nTo accept it, use it with --model {options.out}")
    return 0


def evaluate(options: Namespace) -> int:
    files, confusion = labelled_files(options.folder), Confusion()
    pipeline = Pipeline(options.segmenter, options.classifier, options.model)
    for _, label, picture in labelled_pictures(files, progress, _skip):
        verdicts = {found.shape: found.verdict for found in pipeline.analyze(picture).findings}
        shape = central(verdicts, picture)
        confusion.add(label, verdicts[shape].label if shape else None)
    if not confusion.counts:
        raise StationError(f"no picture in {options.folder} could be read")
    print(confusion)
    if options.plot:
        from ..confusion_plot import draw_confusion

        draw_confusion(confusion, options.plot)
    return 0
