"""What a cell can be called."""

import re
from enum import StrEnum


class Label(StrEnum):
    NEUTROPHIL = "neutrophil"
    LYMPHOCYTE = "lymphocyte"
    MONOCYTE = "monocyte"
    EOSINOPHIL = "eosinophil"
    BASOPHIL = "basophil"
    REACTIVE_LYMPHOCYTE = "reactive_lymphocyte"
    PLASMA_CELL = "plasma_cell"
    IMMATURE_GRANULOCYTE = "immature_granulocyte"
    BLAST = "blast"
    NRBC = "nrbc"
    SMUDGE = "smudge"
    PLATELET = "platelet"
    ARTEFACT = "artefact"

    @property
    def caption(self) -> str:
        return _CAPTIONS.get(self) or self.replace("_", " ").capitalize()

    @property
    def is_white_cell(self) -> bool:
        return self in WHITE_CELLS

    @property
    def counted_as(self) -> Label:
        """The line of a differential that holds this label."""
        return Label.LYMPHOCYTE if self is Label.REACTIVE_LYMPHOCYTE else self


class Stage(StrEnum):
    BAND = "band"
    SEGMENTED = "segmented"
    METAMYELOCYTE = "metamyelocyte"
    MYELOCYTE = "myelocyte"
    PROMYELOCYTE = "promyelocyte"


LABELS = tuple(Label)
FIVE_TYPES = LABELS[:5]
WHITE_CELLS = LABELS[:9]
ABNORMAL = (Label.BLAST, Label.IMMATURE_GRANULOCYTE, Label.PLASMA_CELL, Label.REACTIVE_LYMPHOCYTE, Label.NRBC)
STAGES = {
    Label.NEUTROPHIL: (Stage.BAND, Stage.SEGMENTED),
    Label.IMMATURE_GRANULOCYTE: (Stage.METAMYELOCYTE, Stage.MYELOCYTE, Stage.PROMYELOCYTE),
}
# The classifier network's outputs, in order.
KINDS = tuple((label, stage) for label in Label for stage in STAGES.get(label, (None,)))

_CAPTIONS = {Label.NRBC: "Nucleated red cell", Label.SMUDGE: "Smudge cell"}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


_BY_NAME = {_letters(name): label for label in Label for name in (label, label.caption)} | {
    "artifact": Label.ARTEFACT,
    "erythroblast": Label.NRBC,
    "myeloblast": Label.BLAST,
    "ig": Label.IMMATURE_GRANULOCYTE,
}


def label_named(name: str) -> Label | None:
    """The label that a person means by `Neutrophils`, `NEUTROPHIL` or `Immature granulocyte`."""
    return _BY_NAME.get(_letters(name))
