"""What ships beside the classifier: the plot's basis, and prototypes of the cells that it knows."""

import hashlib
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from leukostation.classification.model_file import Model
from leukostation.classification.network import embed, unit
from leukostation.classification.projection import Projection
from leukostation.classification.view import CONTEXT, SIDE, relative_size, standardised
from leukostation.imaging import crop_square
from leukostation.networks import resource
from leukostation.training.specimens import Specimen

MOST_OF_A_KIND = 80
CELLS_A_PROTOTYPE = 5
# The share of training cells that lie further from every prototype than an unfamiliar cell does.
UNFAMILIAR = 0.005


def reference_for(specimens: Sequence[Specimen]) -> Model:
    """For the classifier that is in `resources` now, from an even sample of each laboratory's labels."""
    rng = np.random.default_rng(0)
    cells = [specimen for specimen in specimens if specimen.label and specimen.cells]
    kinds = np.unique([f"{cell.lab} {cell.label}" for cell in cells], return_inverse=True)[1]
    cells = [
        cells[i] for kind in np.unique(kinds) for i in rng.permutation(np.flatnonzero(kinds == kind))[:MOST_OF_A_KIND]
    ]
    views = [standardised(crop_square(c.picture, c.cells[0][0], CONTEXT * c.cells[0][1], SIDE)) for c in cells]
    logits, features = embed(views, np.array([relative_size(c.cells[0][1], c.red_cell) for c in cells]))
    labels, directions = np.array([str(cell.label) for cell in cells]), unit(features)
    # A quarter of the cells make no prototype, so that they can show how far a familiar cell may lie.
    is_probe = rng.random(len(cells)) < 0.25
    members = []
    for label in np.unique(labels[~is_probe]):
        own = np.flatnonzero((labels == label) & ~is_probe)
        clusters = KMeans(max(1, len(own) // CELLS_A_PROTOTYPE), n_init=1, random_state=0).fit_predict(directions[own])
        members += [own[clusters == cluster] for cluster in np.unique(clusters)]
    prototypes = unit(np.stack([directions[each].mean(axis=0) for each in members]))
    is_real = np.array([cell.lab != "practice" for cell in cells])
    weights = b"".join(resource(name).read_bytes() for name in ("finder.onnx", "classifier.onnx"))
    arrays = {
        "version": np.array("v" + hashlib.sha256(weights).hexdigest()[:7]),
        "prototypes": prototypes.astype(np.float16),
        "prototype_logits": np.stack([logits[each].mean(axis=0) for each in members]),
        "prototype_labels": np.array([labels[each[0]] for each in members]),
        "least_likeness": np.quantile((directions[is_probe] @ prototypes.T).max(axis=1), UNFAMILIAR),
    }
    return Model("network", arrays | Projection.fitted(features[is_real], labels[is_real]).arrays())
