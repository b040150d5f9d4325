"""The network with a laboratory's own correction on top."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import platformdirs

from leukostation.classification import Verdict
from leukostation.classification.correction import Correction
from leukostation.classification.model_file import Model, read_model, reading
from leukostation.classification.network import BLAST, REAL_CHANCE_OF_BLAST, TO_LABELS, NetworkClassifier, softmax
from leukostation.errors import StationError
from leukostation.imaging import Array, Picture, decoded
from leukostation.labels import LABELS, Label

# The shipped network's word stands, for a label that the laboratory has not shown, when it is this sure.
KEPT_WHEN_SURE = 0.9


def stored_views(arrays: Mapping[str, Array]) -> list[Picture]:
    return [decoded(jpeg.tobytes()) for jpeg in np.split(arrays["jpegs"], arrays["jpeg_ends"][:-1])]


class AdaptedClassifier(NetworkClassifier):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.version = f"{self.version}+{model.digest}"
        with reading(model.source):
            arrays = model.arrays
            if str(arrays["fitted_on"]) == str(self.reference["version"]):
                self._correction = Correction.from_arrays(arrays)
            else:
                self._correction = self._refitted(arrays)
            self.familiar = np.vstack([self.familiar, self._correction.features])
            self.verdicts(self.reference["prototype_logits"][:1], self.familiar[:1])

    def _refitted(self, arrays: Mapping[str, Array]) -> Correction:
        """The cells that the model keeps teach a newer network. That is too slow for every start, so it is cached."""
        cached = platformdirs.user_cache_path("LeukoStation", appauthor=False) / f"{self.version}.npz"
        with suppress(StationError):
            return Correction.from_arrays(read_model(cached).arrays)
        outputs = self.outputs(stored_views(arrays), arrays["sizes"])
        correction = Correction.fitted(*outputs, arrays["labels"], self.reference)
        with suppress(OSError, StationError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            Model("correction", correction.arrays()).save(cached)
        return correction

    def verdicts(self, logits: Array, features: Array) -> list[Verdict]:
        return corrected_verdicts(self, self._correction, logits, features)


def corrected_verdicts(
    network: NetworkClassifier, correction: Correction, logits: Array, features: Array
) -> list[Verdict]:
    """A correction never takes away a blast that nobody taught it about, nor the flag on a possible one."""
    before = NetworkClassifier.verdicts(network, logits, features)
    after = NetworkClassifier.verdicts(network, correction.applied(logits, features), features)
    may_be_blast = (softmax(logits) @ TO_LABELS)[:, BLAST] > REAL_CHANCE_OF_BLAST
    verdicts = []
    for old, new, suspect in zip(before, after, may_be_blast, strict=True):
        is_taught = correction.shown[LABELS.index(old.label)]
        if (
            not is_taught
            and new.label is not old.label
            and (old.label is Label.BLAST or old.confidence > KEPT_WHEN_SURE)
        ):
            verdicts.append(replace(old, needs_review=True))
        elif not correction.shown[BLAST] and new.label is not Label.BLAST and suspect:
            verdicts.append(replace(new, needs_review=True))
        else:
            verdicts.append(new)
    return verdicts
