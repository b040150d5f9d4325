import pytest

from leukostation import StationError
from leukostation.cases.records import Unit
from leukostation.cases.typed_numbers import DoubtfulTotalError, parse_age, parse_total


@pytest.mark.parametrize("text", ["7.5", "7,5", " 7,50 ", "٧٫٥"])
def test_a_decimal_comma_is_a_decimal_point(text):
    assert parse_total(text, Unit.PER_LITRE) == 7.5


@pytest.mark.parametrize("text", ["7500", "7 500"])
def test_cells_a_microlitre(text):
    assert parse_total(text, Unit.PER_MICROLITRE) == 7.5


@pytest.mark.parametrize(
    ("text", "unit"),
    [("7,500", Unit.PER_LITRE), ("7.500", Unit.PER_MICROLITRE), ("7500", Unit.PER_LITRE), ("7.5", Unit.PER_MICROLITRE)],
)
def test_an_ambiguous_or_implausible_total_is_asked_about(text, unit):
    with pytest.raises(DoubtfulTotalError) as doubt:
        parse_total(text, unit)
    assert 7.5 in doubt.value.readings


@pytest.mark.parametrize("text", ["-3", "nan", "1e3", "7.5.1", "0", "seven"])
def test_what_is_no_total_is_refused(text):
    with pytest.raises(StationError, match="total WBC"):
        parse_total(text, Unit.PER_LITRE)


def test_ages():
    assert (parse_age("", "years"), parse_age("1,5", "years"), parse_age("400", "days")) == (None, 1.5, 400)
    for text in ("1985", "6 months"):
        with pytest.raises(StationError, match="not an age"):
            parse_age(text, "years")
