"""Reading a total WBC and an age as people type them."""

import re

from leukostation.cases.records import DAYS_IN, AgeUnit, Unit
from leukostation.errors import StationError

# In 10^9/L. Outside the first pair the user is asked; outside the second it cannot be a blood count.
PLAUSIBLE, POSSIBLE = (0.5, 100.0), (0.01, 1500.0)


class DoubtfulTotalError(StationError):
    """`readings` are what the text may mean, in 10^9/L, for the user to choose from."""

    def __init__(self, message: str, readings: list[float]) -> None:
        super().__init__(message)
        self.readings = readings


def parse_total(text: str, unit: Unit) -> float | None:
    """In 10^9/L; None for no text. `7,5` and `7.5` are the same, and `7,500` is not guessed at."""
    if not (text := text.strip()):
        return None
    if not (parts := re.fullmatch(r"(\d{0,7})(?:[.,٫](\d{1,6}))?", re.sub(r"\s(?=\d{3}\b)", "", text))):
        raise StationError(f"The total WBC “{text}” is not a number. Type it as 7.5 or 7,5, with no unit.")
    whole, fraction = parts[1] or "0", parts[2] or ""
    numbers = [float(f"{whole}.{fraction}0")]
    if len(fraction) == 3 and len(whole) <= 3 and int(whole):
        numbers.append(float(whole + fraction))
    value = numbers[0] / unit.factor
    if len(numbers) == 1 and PLAUSIBLE[0] <= value <= PLAUSIBLE[1]:
        return value
    # It may have been typed in the other unit.
    readings = {round(number / each.factor, 6) for number in numbers for each in Unit}
    possible = sorted(reading for reading in readings if POSSIBLE[0] <= reading <= POSSIBLE[1])
    problem = "can be read in two ways" if len(numbers) > 1 else f"is unusual in {unit}"
    if not possible:
        raise StationError(f"The total WBC “{text}” is not possible in {unit}.")
    raise DoubtfulTotalError(f"The total WBC “{text}” {problem}.", possible)


def parse_age(text: str, unit: AgeUnit) -> float | None:
    if not (text := text.strip()):
        return None
    if not re.fullmatch(r"\d+([.,]\d+)?", text) or (age := float(text.replace(",", "."))) * DAYS_IN[unit] > 130 * 366:
        raise StationError(f"“{text}” is not an age in {unit}. Type a number, and choose its unit beside it.")
    return age
