from dataclasses import replace

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leukostation import Label, StationError, Store, differential
from leukostation.cases import edits, review
from leukostation.cases.capture import capture
from leukostation.cases.intake import add_capture
from leukostation.cases.records import Change, Laboratory
from leukostation.cases.standing import Standing
from leukostation.classification import load_classifier
from leukostation.sources.practice import practice_field
from leukostation.sources.shots import Shot
from tests.making import filled_case, signed_case

EDITS = {
    "relabel": lambda case, cell, n: edits.relabel(case, [cell.id], list(Label)[n % len(Label)]),
    "confirm": lambda case, cell, n: edits.confirm(case, [cell.id]),
    "tally": lambda case, cell, n: edits.tally(case, list(Label)[n % len(Label)]),
    "overrule": lambda case, cell, n: edits.count_anyway(case, [cell.id]),
    "merge": lambda case, cell, n: edits.merge(case, [cell.id, min(case.cells)]),
    "exclude": lambda case, cell, n: edits.exclude_field(case, cell.field or min(case.fields), bool(n % 2)),
    "details": lambda case, cell, n: edits.set_details(case, replace(case.details, patient_name=f"Né {n}", age=n / 7)),
}


def contents(case):
    return case.details, list(case.fields.items()), list(case.cells.items())


@given(st.lists(st.tuples(st.sampled_from([*EDITS, "capture"]), st.integers(0, 99)), max_size=12))
def test_edits_undo_redo_and_are_what_is_loaded(captures, tmp_path_factory, steps):
    with Store(tmp_path_factory.mktemp("store") / "cases") as store:
        case = filled_case(store, captures[:2])
        before, revision = contents(case), case.revision
        for name, n in steps:
            if name == "capture":
                add_capture(case, captures[n % 4])
            else:
                EDITS[name](case, list(case.cells.values())[n % len(case.cells)], n)
        after, made = contents(case), case.revision - revision
        assert contents(store.open_case(case.id)) == after
        for _ in range(made):
            case.undo()
        assert contents(case) == contents(store.open_case(case.id)) == before
        for _ in range(made):
            case.redo()
        assert contents(case) == after


@pytest.mark.parametrize("reopened", [False, True])
def test_the_same_picture_twice_counts_once_until_overruled(store, captures, reopened):
    case = filled_case(store, captures[:1])
    case, once = store.open_case(case.id) if reopened else case, len(case.counted)
    added = add_capture(case, captures[0])
    assert added.same_picture
    assert (len(case.counted), len(added.repeats)) == (once, once)
    edits.count_anyway(case, [min(added.repeats)])
    assert len(case.counted) == once + 1


def test_the_sharpest_view_is_counted_and_keeps_a_persons_label(store, pipeline):
    case, field = store.new_case(), practice_field(0, 0, (960, 640))
    blurred = add_capture(case, capture(Shot(cv2.GaussianBlur(field, (0, 0), 2.5), "soft"), pipeline, case.scales))
    edits.relabel(case, [blurred.cells[0].id], Label.BASOPHIL)
    case = store.open_case(case.id)
    sharp = add_capture(case, capture(Shot(field, "sharp"), pipeline, case.scales))
    assert {cell.field for cell in case.counted} == {sharp.field.id}
    (kept,) = (cell for cell in case.counted if cell.confirmed)
    assert (kept.label, kept.identity) == (Label.BASOPHIL, blurred.cells[0].identity)
    assert kept.machine.label is not Label.BASOPHIL
    edits.exclude_field(case, sharp.field.id)
    assert {cell.field for cell in case.counted} == {blurred.field.id}


def test_practice_and_real_pictures_never_mix(store, captures):
    with pytest.raises(StationError, match="Practice"):
        add_capture(store.new_case(), replace(captures[0], practice=True))


def test_a_missed_cell_is_added_and_a_clump_split(store, captures, pipeline):
    case = filled_case(store, captures[:1])
    cell, cells = next(c for c in case.counted if c.shape.frame_contact == 0), len(case.counted)
    with pytest.raises(StationError, match="already"):
        edits.add_missed(case, cell.field, cell.shape.centre, pipeline.classifier)
    case.edit("Lost it", Change(cells={cell.id: None}))
    added = edits.add_missed(case, cell.field, cell.shape.centre, pipeline.classifier)
    assert (added.label, added.id in case.doubtful) == (cell.label, True)
    assert added.shape.mean_axis == pytest.approx(cell.shape.mean_axis, rel=0.1)
    halves = edits.split(case, added.id, pipeline.classifier)
    assert len(case.counted) == cells + 1
    assert sum(half.shape.area for half in halves) == pytest.approx(added.shape.area, rel=0.1)


def test_another_classifier_leaves_a_persons_labels(store, captures):
    case = filled_case(store, captures[:1])
    first = case.counted[0].id
    edits.relabel(case, [first], Label.BLAST)
    edits.retype(case, load_classifier("hsv-blocks"))
    assert case.cells[first].label is Label.BLAST
    assert {cell.classifier for cell in case.cells.values()} == {"hsv-blocks"}


def test_doubtful_then_abnormal_cells_come_first(store, captures):
    case = filled_case(store, captures)
    doubtful, blast = case.counted[-1], case.counted[-2]
    case.edit(
        "Doubt", Change(cells={doubtful.id: replace(doubtful, machine=replace(doubtful.machine, needs_review=True))})
    )
    edits.relabel(case, [blast.id], Label.BLAST)
    assert [group.kind for group in review.groups(case)][:2] == [None, Label.BLAST]


def test_signing_needs_every_cell_a_number_and_a_name(store, captures):
    case = filled_case(store, captures[:1], specimen="")
    with pytest.raises(StationError, match="specimen number"):
        case.sign("A", Laboratory())
    edits.set_details(case, replace(case.details, specimen="1"))
    with pytest.raises(StationError, match="every cell"):
        case.sign("A", Laboratory())
    edits.confirm(case, [id_ for id_, standing in case.standing.items() if standing is Standing.COUNTED])
    with pytest.raises(StationError, match="name"):
        case.sign(" ", Laboratory())
    assert case.sign("A", Laboratory()).signature.version == 1


def test_a_signed_case_is_locked_and_an_amendment_is_a_new_version(store, captures):
    case = store.open_case(signed_case(store, captures[:1]).id)
    first = store.snapshot(case)
    for change in (
        lambda: edits.tally(case, Label.BLAST),
        lambda: add_capture(case, captures[1]),
        lambda: case.amend(" "),
    ):
        with pytest.raises(StationError):
            change()
    case.user = lambda: "B. Amender"
    case.amend("a blast was missed")
    edits.tally(case, Label.BLAST)
    assert store.snapshot(store.open_case(case.id)).signature is None
    second = case.sign("B. Amender", Laboratory(name="Renamed"))
    assert (second.signature.version, second.signature.reason) == (2, "a blast was missed")
    assert store.snapshot(case, 1) == first
    assert differential(store.snapshot(case))["blast"].count == differential(first)["blast"].count + 1
    assert [(entry.who, entry.what.split()[0]) for entry in store.audit(case.id)[-4:]] == [
        ("A. Signer", "Signed"),
        ("B. Amender", "Opened"),
        ("B. Amender", "Tallied"),
        ("B. Amender", "Signed"),
    ]


def test_undo_during_a_scan_takes_back_the_label_and_keeps_the_fields(store, captures):
    case = filled_case(store, captures[:1])
    cell = case.counted[0]
    edits.relabel(case, [cell.id], Label.PLASMA_CELL)
    add_capture(case, captures[0])
    case.undo(past_arrivals=True)
    add_capture(case, captures[1])
    assert len(case.fields) == 3
    assert [(c.label, c.confirmed) for c in case.cells.values() if c.identity == cell.id] == [(cell.label, False)] * 2
    case.redo()
    assert {c.label for c in case.cells.values() if c.identity == cell.id} == {Label.PLASMA_CELL}
