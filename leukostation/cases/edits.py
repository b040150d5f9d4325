"""What a person can do to a case. Each function is one step of undo and one line of the audit trail."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from leukostation.cases.case import Case
from leukostation.cases.pictures import field_key, in_patch, patch_key, pattern_key, stored_patch
from leukostation.cases.records import Cell, Change, Details, Field
from leukostation.cases.standing import Standing
from leukostation.classification import Classifier, Verdict
from leukostation.errors import StationError
from leukostation.imaging import Picture, Point, decoded
from leukostation.labels import STAGES, Label, Stage
from leukostation.pipeline import USUAL_CELL
from leukostation.progress import Progress, quietly
from leukostation.scanning.repeats import surroundings
from leukostation.segmentation.network import NetworkSegmenter
from leukostation.segmentation.shape import Shape, circle, halves, transformed


def _numbers(ids: Iterable[int]) -> str:
    listed = sorted(ids)
    return ("cell " if len(listed) == 1 else "cells ") + ", ".join(map(str, listed))


def _all_sightings(case: Case, ids: Collection[int]) -> list[Cell]:
    identities = {case.cells[id_].identity for id_ in ids}
    return [cell for cell in case.cells.values() if cell.identity in identities]


def relabel(case: Case, ids: Collection[int], label: Label, stage: Stage | None = None) -> None:
    """Every sighting of each cell takes the label, so that it survives whichever view is counted."""
    if stage and stage not in STAGES.get(label, ()):
        raise StationError(f"{stage} is not a stage of {label}")
    cells = {
        cell.id: replace(
            cell, label=label, stage=stage or (cell.stage if cell.label is label else None), confirmed=True
        )
        for cell in _all_sightings(case, ids)
    }
    if cells:
        were = ", ".join(sorted({case.cells[id_].label for id_ in ids}))
        case.edit(f"Labelled {_numbers(ids)} as {stage or label} (from {were})", Change(cells=cells))


def confirm(case: Case, ids: Collection[int]) -> None:
    chosen = {case.cells[id_].identity: case.cells[id_] for id_ in ids if not case.cells[id_].confirmed}
    cells = {
        cell.id: replace(cell, label=chosen[cell.identity].label, stage=chosen[cell.identity].stage, confirmed=True)
        for cell in case.cells.values()
        if cell.identity in chosen
    }
    if cells:
        case.edit(f"Confirmed {_numbers(cell.id for cell in chosen.values())}", Change(cells=cells))


def tally(case: Case, label: Label, stage: Stage | None = None) -> Cell:
    """A cell seen through the eyepiece, with no picture."""
    id_ = case.new_id()
    cell = Cell(id_, id_, label, stage, confirmed=True, added_by_person=True)
    case.edit(f"Tallied cell {id_} as {stage or label}", Change(cells={id_: cell}))
    return cell


def count_anyway(case: Case, ids: Collection[int]) -> None:
    """Overrule the machine: a repeat is another cell, or a cell at the edge is whole enough."""
    cells = {}
    for cell in (case.cells[id_] for id_ in ids):
        if case.standing[cell.id] is Standing.REPEAT:
            cells[cell.id] = replace(cell, identity=case.new_id(), confirmed=False)
        elif case.standing[cell.id] is Standing.AT_EDGE and cell.shape:
            cells[cell.id] = replace(cell, shape=replace(cell.shape, at_edge=False))
    if cells:
        case.edit(f"Chose to count {_numbers(cells)}", Change(cells=cells))


def merge(case: Case, ids: Sequence[int]) -> None:
    """Overrule the machine the other way: these are views of one cell."""
    first = max((case.cells[id_] for id_ in ids), key=lambda cell: cell.confirmed)
    same = {"label": first.label, "stage": first.stage, "confirmed": True} if first.confirmed else {}
    cells = {cell.id: replace(cell, identity=first.identity, **same) for cell in _all_sightings(case, ids)}  # type: ignore[arg-type]
    case.edit(f"Marked {_numbers(ids)} as one cell", Change(cells=cells))


def exclude_field(case: Case, field: int, excluded: bool = True) -> None:
    change = Change({field: replace(case.fields[field], excluded=excluded)})
    case.edit(f"{'Excluded' if excluded else 'Included'} field {field}", change)


def set_details(case: Case, details: Details) -> None:
    pairs = ((f.name, getattr(case.details, f.name), getattr(details, f.name)) for f in dataclasses.fields(Details))
    changed = [f"{name.replace('_', ' ')} from {old!r} to {new!r}" for name, old, new in pairs if old != new]
    if changed:
        case.edit("Changed " + "; ".join(changed), Change(details=details))


def retype(case: Case, classifier: Classifier, progress: Progress = quietly) -> None:
    """Type every cell again with another classifier. Labels that a person gave or confirmed stay."""
    cells = {}
    for cell in progress(list(case.cells.values()), "Typing the cells again"):
        if cell.shape and cell.field and (patch := case.picture(patch_key(cell.id))):
            verdict = _typed(classifier, patch, cell.shape, case.fields[cell.field])
            cell_now = cell if cell.confirmed else replace(cell, label=verdict.label, stage=verdict.stage)
            cells[cell.id] = replace(
                cell_now, machine=verdict, classifier=classifier.name, model_version=classifier.version
            )
    details = replace(case.details, classifier=classifier.name)
    case.edit(f"Chose the {classifier.name} classifier", Change(cells=cells, details=details))


def _typed(classifier: Classifier, patch: bytes, shape: Shape, field: Field) -> Verdict:
    picture = decoded(patch)
    inside, zoom = in_patch(picture, shape, field)
    verdict = classifier.classify(picture, [inside], field.red_cell and field.red_cell * zoom)[0]
    return replace(verdict, needs_review=verdict.needs_review or bool(field.hints))


def _field_picture(case: Case, field: Field) -> tuple[Picture, float]:
    if not (data := case.picture(field_key(field.id))):
        raise StationError("This field's picture was not kept.")
    picture = decoded(data)
    return picture, picture.shape[1] / field.width


def add_missed(case: Case, field_id: int, point: Point, classifier: Classifier) -> Cell:
    """The cell at a clicked point: its outline where the finder sees one there, else a circle."""
    field = case.fields[field_id]
    picture, reduction = _field_picture(case, field)
    spot = (point[0] * reduction, point[1] * reduction)
    guess = circle(spot, USUAL_CELL * field.scale * reduction, picture.shape)
    found = next((shape for shape in NetworkSegmenter().outlines(picture, [guess]) if shape.contains(spot)), guess)
    shape = replace(transformed(found, (0, 0), 1 / reduction, (field.height, field.width)), at_edge=False)
    for other in case.cells.values():
        if other.field == field_id and other.shape and other.shape.contains(shape.centre):
            raise StationError("That cell is in the case already. If two cells touch there, split it.")
    return _add_shapes(case, "Added a missed cell as", field, [shape], classifier, {})[0]


def split(case: Case, id_: int, classifier: Classifier) -> list[Cell]:
    """A clump becomes two cells. Its other sightings go, since each of them stands for both."""
    clump = case.cells[id_]
    if clump.shape is None or clump.field is None:
        raise StationError("A tallied cell has no picture to split.")
    field = case.fields[clump.field]
    shapes = [replace(half, at_edge=False) for half in halves(clump.shape, (field.height, field.width))]
    shapes[0] = replace(shapes[0], count=max(1, clump.count - 1))
    gone: dict[int, Cell | None] = {cell.id: None for cell in _all_sightings(case, [id_])}
    return _add_shapes(case, f"Split cell {id_} into", field, shapes, classifier, gone)


def _add_shapes(
    case: Case, what: str, field: Field, shapes: list[Shape], classifier: Classifier, changes: dict[int, Cell | None]
) -> list[Cell]:
    picture, reduction = _field_picture(case, field)
    cells, pictures = [], {}
    for shape in shapes:
        id_, (x, y) = case.new_id(), shape.centre
        patch = pictures[patch_key(id_)] = stored_patch(picture, shape, field.scale, reduction)
        around = surroundings(
            picture, (x * reduction, y * reduction), shape.major_axis * reduction, field.scale * reduction, None
        )
        pictures[pattern_key(id_)] = around.pattern
        # The machine missed or merged this cell, so its label deserves a look.
        verdict = replace(_typed(classifier, patch, shape, field), needs_review=True)
        typed_by = (classifier.name, classifier.version)
        cells.append(Cell(id_, id_, verdict.label, verdict.stage, False, field.id, shape, verdict, *typed_by, True))
        if case.memory:
            case.memory.add(id_, around)
    change = Change(cells=changes | {cell.id: cell for cell in cells})
    case.edit(f"{what} {_numbers(cell.id for cell in cells)}", change, pictures)
    return cells
