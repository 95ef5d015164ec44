"""Dates as written. Many can be read in several ways, and only what holds in all of them is used."""

import re
from calendar import monthrange
from datetime import date
from functools import lru_cache
from itertools import product

from .characters import plain

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEARS = range(1950, 2100)
_NO_YEAR = 4  # a leap year that no note means
# How a writer may read figures: whether the day comes first, and whether "3/21" ends in a year.
_HABITS = tuple(product((False, True), repeat=2))

_Day = tuple[int, ...]  # year, month and day, as far as they are given


def is_date(text: str) -> bool:
    """An impossible day, such as 02/30/2021, is still written as a date. "2/2" is "secondary to"."""
    figures = re.findall(r"\d+", text)
    return text != "2/2" and (any(_readings(text)) or len(figures) == 3)


def iso_form(text: str) -> str | None:
    """`2021`, `2021-03` or `2021-03-14`, if the year is written in full and there is only one reading."""
    days = set(filter(None, _readings(text)))
    if len(days) != 1 or not re.search(r"\d{4}", text):
        return None
    return "-".join(f"{part:02}" for part in days.pop())


def is_before(first: str | None, second: str | None) -> bool:
    """Whether it is so under every habit that can read both."""
    if not first or not second:
        return False
    pairs = [(a, b) for a, b in zip(_readings(first), _readings(second), strict=True) if a and b]
    return bool(pairs) and all(_precedes(a, b) for a, b in pairs)


def possible_days(text: str | None, written: date | None, order: str | None) -> tuple[date, date] | None:
    """The first and last day that a date can mean, up to the day of its note. `order` is "mdy" or "dmy"."""
    if not text:
        return None
    readings = _readings(text)
    in_order = [day for day, habit in zip(readings, _HABITS, strict=True) if habit[0] == (order == "dmy")]
    days = list(filter(None, in_order if order and any(in_order) else readings))
    # Of an impossible day, the year still holds.
    days = days or [(int(year),) for year in re.findall(r"\d{4}", text) if int(year) in _YEARS]
    spans, limit = [], written or date.max
    for year, *rest in days:
        if year == _NO_YEAR:
            if written is None:
                return None
            year = written.year - (rest > [written.month, written.day])
        months = rest[:1] or [1, 12]
        length = monthrange(year, months[-1])[1]
        within = [min(day, length) for day in rest[1:]] or [1, length]
        if (first := date(year, months[0], within[0])) <= limit:
            spans.append((first, min(limit, date(year, months[-1], within[-1]))))
    return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None


def _precedes(first: _Day, second: _Day) -> bool:
    if _NO_YEAR in (first[0], second[0]) and (first[0] != second[0] or abs(first[1] - second[1]) > 6):
        return False  # December and January may be in either order
    return first[: len(second)] < second[: len(first)]


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[_Day | None, ...]:
    text = plain(text)
    named = [number for number, month in enumerate(_MONTHS, 1) if month in text]
    figures = re.findall(r"\d+", text)
    return tuple(_read(figures, named, "'" in text, *habit) for habit in _HABITS)


def _read(
    figures: list[str], named: list[int], short_year: bool, day_first: bool, ends_in_year: bool
) -> _Day | None:
    numbers = [int(figure) for figure in figures]
    if figures and len(figures[0]) == 4:
        year, day_first = numbers.pop(0), False
    elif figures and len(figures[-1]) == 4:
        year = numbers.pop()
    elif figures and len(figures[-1]) == 2 and (short_year or ends_in_year or len(figures + named) == 3):
        year = _YEARS[0] + (numbers.pop() - _YEARS[0]) % 100
    else:
        year = _NO_YEAR
    rest = named + (numbers[::-1] if day_first else numbers)
    try:
        date(year, *rest, *[1] * (2 - len(rest)))
    except (ValueError, TypeError, OverflowError):
        return None
    return (year, *rest) if year in _YEARS or (year == _NO_YEAR and rest) else None
