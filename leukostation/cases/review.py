"""The order in which a person reviews a case: doubtful cells, then abnormal ones, then the rest."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from leukostation.cases.case import Case
from leukostation.cases.records import Cell
from leukostation.cases.standing import Standing
from leukostation.labels import ABNORMAL, LABELS, Label

_LABEL_ORDER = (*ABNORMAL, *(label for label in LABELS if label not in ABNORMAL))


@dataclass(frozen=True, slots=True)
class Group:
    # None for the doubtful cells; a standing for those that are not counted.
    kind: Label | Standing | None
    cells: list[Cell]


def groups(case: Case) -> list[Group]:
    members: dict[Label | Standing | None, list[Cell]] = defaultdict(list)
    for cell in case.cells.values():
        standing = case.standing[cell.id]
        members[None if cell.id in case.doubtful else cell.label if standing is Standing.COUNTED else standing].append(
            cell
        )
    members[None].sort(key=lambda cell: _LABEL_ORDER.index(cell.label))
    return [Group(kind, members[kind]) for kind in (None, *_LABEL_ORDER, *Standing) if members[kind]]


def next_to_review(order: Sequence[Group], after: Collection[int] = ()) -> int | None:
    """The first unconfirmed cell past those in `after`, going round to the start."""
    cells = [cell for group in order if not isinstance(group.kind, Standing) for cell in group.cells]
    start = next((index for index, cell in enumerate(cells) if cell.id in after), 0)
    return next(
        (cell.id for cell in cells[start:] + cells[:start] if not cell.confirmed and cell.id not in after), None
    )
