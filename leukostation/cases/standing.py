"""Which sightings count, and which need a person's eye."""

from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum

from leukostation.cases.records import Cell, Field


class Standing(StrEnum):
    COUNTED = "counted"
    REPEAT = "repeat"
    AT_EDGE = "at_edge"
    EXCLUDED = "excluded"


def standings(fields: Mapping[int, Field], cells: Mapping[int, Cell]) -> dict[int, Standing]:
    """Of the sightings of one cell, the sharpest whole one is counted; the first, unless a later is clearly better."""
    standing: dict[int, Standing] = {}
    best: dict[int, tuple[float, int]] = {}
    for cell in cells.values():
        field = None if cell.field is None else fields[cell.field]
        if field and field.excluded:
            standing[cell.id] = Standing.EXCLUDED
        elif cell.shape and cell.shape.at_edge:
            standing[cell.id] = Standing.AT_EDGE
        else:
            merit = (field.focus + 0.01) * (1 - 0.6 * cell.shape.frame_contact) if field and cell.shape else 1
            if cell.identity not in best or merit > 1.05 * best[cell.identity][0]:
                best[cell.identity] = merit, cell.id
            standing[cell.id] = Standing.REPEAT
    return standing | {cell: Standing.COUNTED for _, cell in best.values()}


def doubtful(cells: Mapping[int, Cell], standing: Mapping[int, Standing]) -> set[int]:
    """Counted cells that nobody has confirmed, and that the machine is unsure of or typed differently in two views."""
    opinions = defaultdict(set)
    for cell in cells.values():
        if cell.machine and not cell.machine.needs_review and standing[cell.id] in (Standing.COUNTED, Standing.REPEAT):
            opinions[cell.identity].add(cell.machine.label.counted_as)
    return {
        cell.id
        for cell in cells.values()
        if standing[cell.id] is Standing.COUNTED and not cell.confirmed and cell.machine
        if cell.machine.needs_review or len(opinions[cell.identity]) > 1
    }
