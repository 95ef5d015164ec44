"""How low a value is. Bands are those of AHA/ACC/HFSA 2022."""

from ..rules.meanings import GRADES, INDETERMINATE
from .records import Change, Measurement

REDUCED_UP_TO = 40.0
PRESERVED_FROM = 50.0

_FROM_LOWEST = ("reduced", "mildly_reduced", "preserved")
_GRADE_BANDS = {
    "hyperdynamic": "preserved",
    "normal": "preserved",
    "low_normal": "preserved",
    "mild": "mildly_reduced",
    "moderate": "reduced",
    "moderate_to_severe": "reduced",
    "severe": "reduced",
}


def bounds(number: Measurement) -> tuple[float, float]:
    """The least and the greatest LVEF that a number allows, to a tenth of a percent."""
    low = 0.0 if number.low is None else number.low
    high = 100.0 if number.high is None else number.high
    if number.comparator == ">":
        return round(low + 0.1, 1), high
    if number.comparator == "<":
        return low, round(high - 0.1, 1)
    return low, high


def midpoint(number: Measurement) -> float:
    """One figure for a number: the middle of a range, or the limit of `<20%`."""
    ends = [end for end in (number.low, number.high) if end is not None]
    return sum(ends) / len(ends)


def band_of(value: Measurement) -> str:
    """One of reduced, mildly_reduced, preserved and indeterminate."""
    if value.label != "QUANT":
        return _GRADE_BANDS.get(value.grade or "", INDETERMINATE)
    low, high = bounds(value)
    if high <= REDUCED_UP_TO:
        return "reduced"
    if low >= PRESERVED_FROM:
        return "preserved"
    return "mildly_reduced" if low > REDUCED_UP_TO and high < PRESERVED_FROM else INDETERMINATE


def change_between(earlier: Measurement, later: Measurement) -> Change | None:
    """None if neither their numbers nor their bands show one."""
    if earlier.label == later.label == "QUANT":
        rise = midpoint(later) - midpoint(earlier)
    elif INDETERMINATE in (bands := (band_of(earlier), band_of(later))):
        return None
    else:
        rise = _FROM_LOWEST.index(bands[1]) - _FROM_LOWEST.index(bands[0])
    return Change.RISE if rise > 0 else Change.FALL if rise < 0 else None


def is_reduced(value: Measurement) -> bool | None:
    """None for a value that lies on both sides of 40%."""
    band = band_of(value)
    if band != INDETERMINATE:
        return band == "reduced"
    return False if value.label == "QUANT" and bounds(value)[0] > REDUCED_UP_TO else None


def lowness(value: Measurement) -> tuple[float, ...]:
    """A sort key: numbers from the lowest up, then words from the worst."""
    if value.label != "QUANT":
        return 1, -GRADES.index(value.grade) if value.grade in GRADES else 1
    low, high = bounds(value)
    return 0, (low if value.high is None else high), low
