"""Adding a capture to a case, with each cell known again if it was seen before."""

import math
from dataclasses import dataclass, replace

from leukostation.cases.capture import Capture, Sighting
from leukostation.cases.case import Case
from leukostation.cases.pictures import field_key, patch_key, pattern_key
from leukostation.cases.records import Cell, Change, Field
from leukostation.errors import StationError
from leukostation.scanning.repeats import REMEMBERED, Memory, Surroundings


@dataclass(frozen=True, slots=True)
class Added:
    field: Field
    cells: tuple[Cell, ...]
    # The ids of those that were counted in an earlier field.
    repeats: frozenset[int]
    same_picture: bool

    @property
    def new_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.id not in self.repeats and not (cell.shape and cell.shape.at_edge)]


def add_capture(case: Case, capture: Capture, *, only_if_better: bool = False, undoable: bool = True) -> Added | None:
    """With `only_if_better`, as in scan mode, a field is dropped unless it has a new cell or a better view of one."""
    if capture.practice != case.practice:
        raise StationError("Practice pictures and real ones cannot be in one case.")
    memory = _memory(case)
    field = replace(capture.field, id=case.new_id())
    twins = _cells_of_same_picture(case, field)
    cells, repeats, taken, is_better = [], set[int](), set[int](), False
    pictures = {field_key(field.id): capture.jpeg}
    for sighting in capture.sightings:
        id_ = case.new_id()
        cell = replace(sighting.cell, id=id_, identity=id_, field=field.id)
        earlier = [old for old in _earlier(case, memory, sighting, twins or []) if old.identity not in taken]
        counted = [old for old in earlier if _counts(case, old)]
        if earlier:
            same = (counted or earlier)[0]
            taken.add(same.identity)
            cell = replace(cell, identity=same.identity)
            if same.confirmed:
                cell = replace(cell, label=same.label, stage=same.stage, confirmed=True)
        if counted:
            repeats.add(id_)
        is_better |= _improves(case, field, cell, counted)
        cells.append(cell)
        pictures |= {patch_key(id_): sighting.patch, pattern_key(id_): sighting.around.pattern}
    if only_if_better and not is_better:
        return None
    change = Change({field.id: field}, {cell.id: cell for cell in cells})
    case.edit(
        f"Added field {field.id} from {field.source}; cells: {', '.join(str(c.id) for c in cells) or 'none'}",
        change,
        pictures,
        undoable=undoable,
    )
    if twins is None:
        case.first_field_with[field.digest] = field.id
    for cell, sighting in zip(cells, capture.sightings, strict=True):
        memory.add(cell.id, sighting.around)
    return Added(field, tuple(cells), frozenset(repeats), twins is not None)


def _counts(case: Case, cell: Cell) -> bool:
    return bool(cell.shape and not cell.shape.at_edge and cell.field and not case.fields[cell.field].excluded)


def _improves(case: Case, field: Field, cell: Cell, counted: list[Cell]) -> bool:
    if cell.shape is None or cell.shape.at_edge:
        return False
    # After the track was lost, only a kept field can show in the live view that its cells are counted.
    tracks = {place.track for old in counted if old.field and (place := case.fields[old.field].place)}
    if field.place and field.place.track not in tracks:
        return True
    contact = cell.shape.frame_contact
    return all(
        field.focus > 1.05 * case.fields[old.field].focus or contact + 0.1 < old.shape.frame_contact
        for old in counted
        if old.field and old.shape
    )


def _cells_of_same_picture(case: Case, field: Field) -> list[Cell] | None:
    if (twin := case.first_field_with.get(field.digest)) not in case.fields:
        return None
    return [cell for cell in case.cells.values() if cell.field == twin]


def _earlier(case: Case, memory: Memory, sighting: Sighting, twins: list[Cell]) -> list[Cell]:
    """The case's sightings of this cell. The memory may still hold ones that were undone."""
    shape = sighting.cell.shape
    assert shape is not None
    in_same_spot = [
        old for old in twins if old.shape and math.dist(old.shape.centre, shape.centre) < shape.major_axis / 2
    ]
    in_same_spot.sort(key=lambda old: math.dist(old.shape.centre, shape.centre) if old.shape else 0)
    return in_same_spot + [case.cells[id_] for id_ in memory.matches(sighting.around) if id_ in case.cells]


def _memory(case: Case) -> Memory:
    """Filled from the stored patterns when a reopened case gets its first new picture."""
    if case.memory is None:
        case.memory = Memory()
        for cell in list(case.cells.values())[-REMEMBERED:]:
            if cell.shape and cell.field and (pattern := case.picture(pattern_key(cell.id))):
                scale = case.fields[cell.field].scale
                case.memory.add(cell.id, Surroundings(pattern, cell.shape.major_axis / 2 / scale, scale, None))
    return case.memory
