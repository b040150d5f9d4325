import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from leukostation import Details, Label, StationError, differential, write_csv
from leukostation.cases.records import Laboratory, Unit
from leukostation.reporting import wording
from leukostation.reporting.differential import exact_interval
from tests.making import tallied


@pytest.mark.parametrize(("count", "text"), [(0, "0.0–3.6"), (5, "1.6–11.3"), (50, "39.8–60.2"), (100, "96.4–100.0")])
def test_intervals_of_a_hundred_cells(count, text):
    assert wording.interval(exact_interval(count, 100)) == text


@given(st.integers(1, 3000), st.floats(0, 1))
def test_intervals_agree_with_scipy(total, share):
    expected = binomtest(round(share * total), total).proportion_ci()
    assert exact_interval(round(share * total), total) == pytest.approx([100 * bound for bound in expected], abs=1e-4)


@given(st.dictionaries(st.sampled_from([str(label) for label in Label]), st.integers(0, 40)), st.booleans())
def test_the_counts_add_up(counts, smudge_as_lymphocytes):
    result = differential(tallied(laboratory=Laboratory(smudge_as_lymphocytes=smudge_as_lymphocytes), **counts))
    main = [line for line in result.lines if not line.part_of]
    white = sum(
        n for name, n in counts.items() if Label(name).is_white_cell or (name == "smudge" and smudge_as_lymphocytes)
    )
    assert result.white_cells == sum(line.count for line in main) == white
    assert white + sum(count for count, _ in result.others.values()) + counts.get("artefact", 0) == sum(counts.values())
    assert all(line.count <= result[line.part_of].count for line in result.lines if line.part_of)
    assert (
        sum(line.percent for line in main) == pytest.approx(100) if white else {line.percent for line in main} == {None}
    )


@pytest.mark.parametrize(("includes", "total"), [(True, "16.1"), (False, "17.4")])
def test_a_total_is_corrected_only_when_asked(includes, total):
    result = differential(tallied(Details(total_wbc=17.4, wbc_includes_nrbc=includes), neutrophil=200, nrbc=16))
    assert (wording.figure(result.total_wbc), result.others[Label.NRBC]) == (total, (16, 8.0))


@pytest.mark.parametrize(
    ("age", "unit", "marks"),
    [(None, "years", "HL"), (18, "years", "HL"), (17.9, "years", ""), (30, "months", ""), (40, "days", "")],
)
def test_adult_ranges_are_not_applied_to_a_child(age, unit, marks):
    result = differential(tallied(Details(age=age, age_unit=unit, total_wbc=10), neutrophil=95, lymphocyte=5))
    assert result["neutrophil"].mark + result["lymphocyte"].mark == marks


def test_one_blast_is_flagged():
    case = tallied(neutrophil=199, blast=1)
    assert wording.flags(case, differential(case)) == ["Blasts seen: 1 of 200 white cells."]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_csv_keeps_text_as_text(tmp_path):
    details = Details(specimen="007", patient_name='=1+1,"王"\nعلي', total_wbc=7.5)
    write_csv(
        [tallied(details, Laboratory(unit=Unit.PER_MICROLITRE), neutrophil=1, blast=15), tallied()], tmp_path / "a.csv"
    )
    table = rows(tmp_path / "a.csv")
    assert (table[0]["specimen"], table[0]["patient_name"]) == ("'007", "'" + details.patient_name)
    assert (table[0]["percent"], table[0]["absolute"], table[0]["mark"]) == ("6.3", "469", "L")
    assert {row["percent"] for row in table[len(table) // 2 :]} == {""}


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def cases():
        yield tallied(neutrophil=1)
        raise OSError(28, "No space left on device")

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(StationError, match="No space"):
        write_csv(cases(), tmp_path / "a.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
