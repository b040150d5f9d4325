"""The smear collection's cells of the five types, cut out as the published classifiers take them."""

from collections.abc import Iterator, Sequence

from tqdm import tqdm

from leukostation.classification.published import published_view
from leukostation.evaluation.labelled_cells import labelled_shape
from leukostation.evaluation.smears import Smear
from leukostation.imaging import Picture
from leukostation.labels import FIVE_TYPES, Label
from leukostation.segmentation import load_segmenter
from leukostation.sources.files import read_picture


def published_cells(smears: Sequence[Smear]) -> Iterator[tuple[Smear, Picture, Label]]:
    segmenter = load_segmenter("network")
    for smear in tqdm([smear for smear in smears if smear.label in FIVE_TYPES], "Cutting out", disable=None):
        picture = read_picture(smear.path)
        shapes = segmenter.segment(picture).shapes
        shape = labelled_shape(smear, shapes, picture)
        if shape and smear.label:
            yield smear, published_view(picture, shape), smear.label
