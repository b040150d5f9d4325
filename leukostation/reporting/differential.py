"""The one calculation behind the window, the PDF and the CSV."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

import numpy as np

from leukostation.cases.records import Cell, Range, Snapshot
from leukostation.cases.standing import Standing, standings
from leukostation.labels import FIVE_TYPES, Label, Stage

MAIN_LINES = (*FIVE_TYPES, Label.IMMATURE_GRANULOCYTE, Label.BLAST, Label.PLASMA_CELL)
# A line that is part of another, and is counted there.
PARTS: dict[Label, tuple[Label | Stage, ...]] = {
    Label.NEUTROPHIL: (Stage.BAND,),
    Label.LYMPHOCYTE: (Label.REACTIVE_LYMPHOCYTE, Label.SMUDGE),
    Label.IMMATURE_GRANULOCYTE: (Stage.METAMYELOCYTE, Stage.MYELOCYTE, Stage.PROMYELOCYTE),
}


@dataclass(frozen=True, slots=True)
class Line:
    kind: Label | Stage
    count: int
    percent: float | None
    interval: Range | None
    absolute: float | None  # in 10^9/L
    reference: Range | None
    part_of: Label | None = None

    @property
    def mark(self) -> str:
        """H or L against the reference range, judged on the figure as it is printed."""
        if self.absolute is None or self.reference is None:
            return ""
        return "H" if self.absolute > self.reference[1] else "L" if self.absolute < self.reference[0] else ""


@dataclass(frozen=True, slots=True)
class Differential:
    white_cells: int
    lines: tuple[Line, ...]
    # Outside the denominator: each one's count, and its number per 100 white cells.
    others: dict[Label, tuple[int, float | None]]
    # In 10^9/L; corrected for nucleated red cells where the user said that it includes them.
    total_wbc: float | None
    unconfirmed: int
    standing: dict[int, Standing]
    # By cell id, against the mean of the case's counted white cells.
    size_percent: dict[int, float]
    grown: int
    grown_percent: float | None

    def __getitem__(self, kind: str) -> Line:
        return {str(line.kind): line for line in self.lines}[kind]


@lru_cache(maxsize=256)
def exact_interval(count: int, total: int) -> Range:
    """Clopper and Pearson's 95% interval, in percent.

    By bisection on the binomial's tail: importing scipy for it would double the window's start-up time.
    """

    def lower(successes: int) -> float:
        if not successes:
            return 0.0
        k = np.arange(total + 1)
        log_ways = np.r_[0, np.cumsum(np.log((total - k[1:] + 1) / k[1:]))][successes:]
        low, high, k = 0.0, successes / total, k[successes:]
        for _ in range(28):
            p = (low + high) / 2
            tail = np.exp(log_ways + k * np.log(p) + (total - k) * np.log1p(-p)).sum()
            low, high = (p, high) if tail < 0.025 else (low, p)
        return low

    return 100 * lower(count), 100 * (1 - lower(total - count))


def differential(case: Snapshot) -> Differential:
    laboratory, details = case.laboratory, case.details
    standing = standings(case.fields, case.cells)
    counted = [cell for cell in case.cells.values() if standing[cell.id] is Standing.COUNTED]
    tallies: Counter[Label | Stage] = Counter()
    for cell in counted:
        tallies.update(dict.fromkeys({cell.label, cell.label.counted_as, cell.stage or cell.label}, cell.count))
    if laboratory.smudge_as_lymphocytes:
        tallies[Label.LYMPHOCYTE] += tallies[Label.SMUDGE]
    total = sum(tallies[label] for label in MAIN_LINES)
    wbc = details.total_wbc
    if wbc is not None and details.wbc_includes_nrbc and total:
        wbc *= total / (total + tallies[Label.NRBC])

    def line(kind: Label | Stage, part_of: Label | None = None) -> Line:
        count = tallies[kind]
        reference = None if details.is_child or part_of else laboratory.ranges.get(Label(kind))
        if not total:
            return Line(kind, count, None, None, None, reference, part_of)
        absolute = None if wbc is None else round(wbc * count / total, 3 if laboratory.unit.factor > 1 else 2)
        return Line(kind, count, 100 * count / total, exact_interval(count, total), absolute, reference, part_of)

    outside = [Label.NRBC, Label.SMUDGE, Label.PLATELET]
    if laboratory.smudge_as_lymphocytes:
        outside.remove(Label.SMUDGE)
    lines = []
    for label in MAIN_LINES:
        lines += [line(label), *(line(part, label) for part in PARTS.get(label, ()) if part not in outside)]
    others = {label: (tallies[label], 100 * tallies[label] / total if total else None) for label in outside}
    measured = [cell for cell in counted if cell.shape and cell.label.is_white_cell and cell.count == 1]
    sizes = _size_percents(case, measured)
    grown = sum(sizes[cell.id] > laboratory.grown_above for cell in measured)
    unconfirmed = sum(not cell.confirmed for cell in counted)
    grown_percent = 100 * grown / len(measured) if measured else None
    return Differential(total, tuple(lines), others, wbc, unconfirmed, standing, sizes, grown, grown_percent)


def _size_percents(case: Snapshot, measured: list[Cell]) -> dict[int, float]:
    """The 2014 paper's equation 3 over the whole case: most fields hold one cell, which is 100% of itself."""
    sizes = {c.id: c.shape.mean_axis / case.fields[c.field].scale for c in case.cells.values() if c.shape and c.field}
    if not sizes:
        return {}
    mean = fmean([sizes[cell.id] for cell in measured] or sizes.values())
    return {id_: 100 * size / mean for id_, size in sizes.items()}
