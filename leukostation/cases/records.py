"""What a case is made of. These are the stored format: docs/formats.md describes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

from leukostation.classification import Verdict
from leukostation.labels import Label, Stage
from leukostation.scanning.quality import Hint
from leukostation.scanning.tracking import Place
from leukostation.segmentation.shape import Shape

type AgeUnit = Literal["years", "months", "days"]
type Range = tuple[float, float]

ADULT_AT = 18
DAYS_IN = {"years": 365.25, "months": 365.25 / 12, "days": 1}
ADULT_RANGES = {
    Label.NEUTROPHIL: (2.0, 7.0),
    Label.LYMPHOCYTE: (1.0, 3.0),
    Label.MONOCYTE: (0.2, 1.0),
    Label.EOSINOPHIL: (0.02, 0.5),
    Label.BASOPHIL: (0.02, 0.1),
}


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


class Unit(StrEnum):
    PER_LITRE = "10^9/L"
    PER_MICROLITRE = "cells/µL"

    @property
    def factor(self) -> int:
        """Counts are kept in 10^9/L; times this, they are in this unit."""
        return 1000 if self is Unit.PER_MICROLITRE else 1


@dataclass(frozen=True, slots=True)
class Laboratory:
    """The settings that shape a report. A signed version keeps its own copy."""

    name: str = ""
    address: str = ""
    logo: str = ""  # the key of a stored picture
    unit: Unit = Unit.PER_LITRE
    paper: Literal["A4", "Letter"] = "A4"
    ranges: Mapping[Label, Range] = field(default_factory=ADULT_RANGES.copy)
    smudge_as_lymphocytes: bool = False
    grown_above: int = 130  # percent of the case's mean size


@dataclass(frozen=True, slots=True)
class Details:
    specimen: str = ""
    patient_name: str = ""
    patient_id: str = ""
    age: float | None = None
    age_unit: AgeUnit = "years"
    operator: str = ""
    comment: str = ""  # printed on the report
    notes: str = ""  # for the laboratory only
    total_wbc: float | None = None  # in 10^9/L
    wbc_includes_nrbc: bool = False
    target: int = 100
    segmenter: str = "network"
    classifier: str = "network"

    @property
    def is_child(self) -> bool:
        return self.age is not None and self.age * DAYS_IN[self.age_unit] < ADULT_AT * DAYS_IN["years"]


@dataclass(frozen=True, slots=True)
class Field:
    id: int
    source: str
    digest: str
    width: int
    height: int
    captured: datetime
    segmenter: str
    # The red cell's diameter in pixels; the same for all fields at one magnification, so that sizes compare.
    scale: float
    red_cell: float | None
    focus: float
    hints: tuple[Hint, ...] = ()
    place: Place | None = None
    micrometres_a_pixel: float | None = None
    excluded: bool = False


@dataclass(frozen=True, slots=True)
class Cell:
    """One sighting. Sightings of one real cell share an `identity`, and the best of them is counted."""

    id: int
    identity: int
    label: Label
    stage: Stage | None = None
    confirmed: bool = False
    # A tallied cell has none of these.
    field: int | None = None
    shape: Shape | None = None
    machine: Verdict | None = None
    classifier: str = ""
    model_version: str = ""
    added_by_person: bool = False

    @property
    def count(self) -> int:
        return self.shape.count if self.shape else 1


@dataclass(frozen=True, slots=True)
class Signature:
    version: int
    name: str
    time: datetime
    # Why the version before it was amended.
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A case at one moment: all that a report needs, apart from pictures."""

    id: str
    created: datetime
    practice: bool
    details: Details
    fields: Mapping[int, Field]
    cells: Mapping[int, Cell]
    laboratory: Laboratory
    signature: Signature | None = None
    # While a signed case is being amended, the reason.
    amendment: str = ""


@dataclass(frozen=True, slots=True)
class Change:
    """New values by id; None removes a record."""

    fields: Mapping[int, Field | None] = field(default_factory=dict)
    cells: Mapping[int, Cell | None] = field(default_factory=dict)
    details: Details | None = None


@dataclass(frozen=True, slots=True)
class AuditEntry:
    time: datetime
    who: str
    what: str
