"""One laboratory's correction to the network: a linear layer on its features, added to its logits."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from leukostation.classification.network import TO_LABELS, softmax, unit
from leukostation.imaging import Array
from leukostation.labels import LABELS, Label

# A label with fewer cells than this has not been shown.
FEWEST_CELLS = 3
PENALTY = 0.1
# What each unshown label's prototypes weigh together, in the laboratory's cells.
REHEARSAL = 3.0


@dataclass(frozen=True, slots=True, eq=False)
class Correction:
    weights: Array  # features x labels
    shown: Array  # for each label
    features: Array  # of the laboratory's cells, which are no longer unfamiliar

    def applied(self, logits: Array, features: Array) -> Array:
        return np.asarray(logits + unit(features) @ self.weights @ TO_LABELS.T)

    @classmethod
    def fitted(cls, logits: Array, features: Array, labels: Array, reference: Mapping[str, Array]) -> Correction:
        """The shipped prototypes of unshown labels are learnt along with the new cells, so they are not forgotten."""
        from scipy.optimize import minimize

        counts = Counter(Label(name).counted_as for name in labels)
        shown = np.array([counts[label.counted_as] >= FEWEST_CELLS for label in LABELS])
        old = np.array([not shown[LABELS.index(Label(name))] for name in reference["prototype_labels"]])
        old_labels = reference["prototype_labels"][old]
        sizes = Counter(old_labels)
        weight = np.r_[np.ones(len(labels)), [REHEARSAL / sizes[name] for name in old_labels]]
        inputs = np.vstack([unit(features), reference["prototypes"][old]]).astype(np.float32)
        start = np.vstack([logits, reference["prototype_logits"][old]])
        # A laboratory that does not sort its lymphocytes says nothing against a reactive one.
        sorts = Label.REACTIVE_LYMPHOCYTE in labels
        right = np.array(
            [
                [name in (label, label if sorts else label.counted_as) for label in LABELS]
                for name in (*labels, *old_labels)
            ]
        )
        right_kinds = right @ TO_LABELS.T
        is_linked = (
            np.eye(len(LABELS)) if sorts else np.array([[a is b.counted_as for b in LABELS] for a in LABELS], float)
        )

        def loss(flat: Array) -> tuple[float, Array]:
            weights = flat.reshape(inputs.shape[1], -1)
            chances = softmax(start + inputs @ (weights @ is_linked @ TO_LABELS.T).astype(np.float32)) + 1e-12
            hit = (chances * right_kinds).sum(axis=1, keepdims=True)
            slope = ((chances - chances * right_kinds / hit) * weight[:, None]) @ TO_LABELS @ is_linked.T
            gradient = inputs.T @ slope.astype(np.float32) + PENALTY * weights
            return float(-weight @ np.log(hit[:, 0]) + PENALTY / 2 * flat @ flat), gradient.ravel()

        best = minimize(
            loss, np.zeros(inputs.shape[1] * len(LABELS)), jac=True, method="L-BFGS-B", options={"maxiter": 150}
        ).x
        return cls(
            (best.reshape(inputs.shape[1], -1) @ is_linked).astype(np.float32), shown, unit(features).astype(np.float16)
        )

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in self.__slots__}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Correction:
        return cls(*(arrays[name] for name in cls.__slots__))
