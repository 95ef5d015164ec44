"""Calendar dates as written. Many can be read in several ways: 03/04/2021, and 3/21 as a day or a month."""

import re
from calendar import monthrange
from datetime import date
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from .characters import plain

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEARS = range(1950, 2100)
_SHIFTED_YEARS = range(1950, 2300)  # de-identification moves whole dates into later centuries
_NO_YEAR = 4  # a leap year that no note means
# How a writer may read figures: whether the day comes first, and whether "3/21" ends in a year.
_HABITS = tuple(product((False, True), repeat=2))
_IN_FIGURES = re.compile(r"(\d(?<![\d/.-].)\d?)([/.-])(\d\d?)\2(?:19|20)?\d\d(?![\d/%])")
_START_OF_RANGE = re.compile(
    r"^\d+/\d+ ?- ?(?=\d+/\d+/)|(?<=[a-z.] )\d\d?-(?=\d\d?,? ?\d{4})"
)  # "4/1-4/6/22"
_RECENT = 150  # days. A writer leaves the year out of a day no further back than this.
_JUST_NOW = 45  # days
_FILED_EARLY = 31  # days. A summary may bear the date of the admission that it goes on to tell.
# The likeliest month and day for a part of a year. Its bounds stay the year's: seasons differ by hemisphere.
_PARTS_OF_YEAR = {
    "early|beginning|start|q1": (2, 14),
    "winter": (1, 31),
    "spring|easter": (4, 15),
    "q2": (5, 15),
    "summer": (7, 15),
    "q3": (8, 15),
    "autumn|fall": (10, 15),
    "late|end|q4|thanksgiving": (11, 22),
    "christmas": (12, 25),
}

_Day = tuple[int, ...]  # year, month and day, as far as they are given


class Period(NamedTuple):
    """The first, the last and the likeliest day that a date can mean, as ordinals."""

    first: int
    last: int
    best: int

    @classmethod
    def between(cls, first: int, last: int) -> "Period":
        return cls(first, last, (first + last) // 2)

    def within(self, first: int, last: int) -> "Period | None":
        first, last = max(first, self.first), min(last, self.last)
        if first > last:
            return None
        return Period(first, last, self.best) if first <= self.best <= last else Period.between(first, last)


@lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    """An impossible day, such as 02/30/2021, is still written as a date. "2/2" is "secondary to"."""
    figures = re.findall(r"\d+", text)
    return text != "2/2" and (any(_readings(text)) or len(figures) == 3)


@lru_cache(maxsize=4096)
def iso_form(text: str, order: str | None = None) -> str | None:
    """`2021`, `2021-03` or `2021-03-14`, if the year is written in full and there is only one reading."""
    days = _readings_in_order(text, order)
    if len(days) != 1 or not re.search(r"\d{4}", text):
        return None
    return "-".join(f"{part:02}" for part in days[0])


def is_whole(text: str) -> bool:
    """Whether it names a day, a month and a year."""
    return all(len(day) == 3 and day[0] != _NO_YEAR for day in _readings_in_order(text, None))


def order_shown(text: str) -> str | None:
    """ "mdy" or "dmy", if that is the order of all the dates in a text that can be read in only one."""
    pairs = ((int(first), int(second)) for first, _, second in _IN_FIGURES.findall(text))
    orders = {
        "dmy" if first > 12 else "mdy"
        for first, second in pairs
        if 0 < min(first, second) <= 12 < max(first, second) <= 31
    }
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=4096)
def needs_order(text: str) -> bool:
    return _readings_in_order(text, "mdy") != _readings_in_order(text, "dmy")


@lru_cache(maxsize=4096)
def has_year(text: str) -> bool:
    """Whether it means the same whenever it was written."""
    return all(day[0] != _NO_YEAR for day in _readings_in_order(text, None))


@lru_cache(maxsize=4096)
def month_and_year(text: str) -> Period | None:
    """The month that a date such as 5/21 names, if it ends in a year."""
    days = _readings_in_order(text, None)
    return next((_period(*day) for day in days if len(day) == 2 and day[0] != _NO_YEAR), None)


def is_before(first: str | None, second: str | None) -> bool:
    """Whether it is so under every habit that can read both."""
    if not first or not second:
        return False
    pairs = [(a, b) for a, b in zip(_readings(first), _readings(second), strict=True) if a and b]
    return bool(pairs) and all(_precedes(a, b) for a, b in pairs)


def possible_days(text: str | None, written: date | None, order: str | None) -> tuple[date, date] | None:
    """The first and last day that a date can mean, up to the day of its note. `order` is "mdy" or "dmy"."""
    if not text or not (written or has_year(text)):
        return None
    if not (periods := periods_of(text, written or date(_SHIFTED_YEARS.stop, 1, 1), order)):
        return None
    return date.fromordinal(min(p.first for p in periods)), date.fromordinal(max(p.last for p in periods))


@lru_cache(maxsize=4096)
def periods_of(text: str, written: date, order: str | None) -> tuple[Period, ...]:
    """Each reading of a date that its note's date allows, the likeliest first."""
    days = _readings_in_order(text, order)
    # Of an impossible day, the year still holds.
    days = days or tuple((int(year),) for year in re.findall(r"\d{4}", text) if int(year) in _YEARS)
    today = written.toordinal()
    recent: list[Period] = []
    long_ago: list[Period] = []
    with_year, ahead = [], []
    for year, *rest in days:
        if year == _NO_YEAR:
            year = _year_meant(text, rest, written)
            period = _in_part(text, _period(year, *rest))
            is_a_day = today - period.last <= _RECENT or (order != "dmy" and text[0].isalpha())  # "March 14"
            (recent if is_a_day else long_ago).append(period)
            if len(rest) == 1 and year == written.year and re.fullmatch("last [a-z]+", plain(text)):
                # "Last May", said in the same year, may be last year's, and in June it is.
                recent.insert(today - period.last > _JUST_NOW, _period(year - 1, *rest))
        elif (period := _period(year, *rest)).first <= today:
            with_year.append(_in_part(text, period) if rest else in_part_of_year(text, period))
        elif len(rest) == 2 and period.first <= today + _FILED_EARLY:
            ahead.append(period)
    if recent and today - max(recent).last <= _JUST_NOW and len(days[0]) == 3:
        # 7/17 in a note of July 18 is not July 2017, unless that is the note's own year.
        with_year = [period for period in with_year if today - period.last <= _JUST_NOW]
    past = (*recent, *with_year, *long_ago)
    return tuple(filter(None, (period.within(1, today) for period in past))) or tuple(ahead)


def periods_following(text: str, full: str, written: date, order: str | None) -> tuple[Period, ...]:
    """The readings of a date with no year that is told after a full one, whose year it may share."""
    periods = periods_of(text, written, order)
    start = next(iter(periods_of(full, written, order)), None)
    if start and len(full) == 4 and full.isdigit() and not re.search("last|this", plain(text)):
        return tuple(dict.fromkeys(periods_of(text, date.fromordinal(start.last), order)[:1] + periods))
    if not (periods and start) or start.last - start.first > _JUST_NOW or re.search("last|this", plain(text)):
        return periods
    is_a_day, age = bool(re.search(r"\d", text)), written.toordinal() - periods[0].last
    if is_a_day and age <= (_JUST_NOW if start.first == start.last else _RECENT):
        return periods
    end = min(start.last + (_JUST_NOW if is_a_day else _RECENT + _JUST_NOW), written.toordinal())
    first = start.first - _JUST_NOW * is_a_day  # a stay is given by its last day too
    soon = tuple(p for p in periods_of(text, date.fromordinal(end), order)[:1] if p.last >= first)
    if not soon or soon[0].first == periods[0].first:
        return periods
    return soon if is_a_day or age > _RECENT else periods + soon


def in_part_of_year(text: str, whole: Period) -> Period:
    """A year, with the likeliest day that "early" or "fall" gives it."""
    day = next((day for words, day in _PARTS_OF_YEAR.items() if re.match(words, plain(text))), None)
    return whole._replace(best=date(date.fromordinal(whole.first).year, *day).toordinal()) if day else whole


def _in_part(text: str, month: Period) -> Period:
    """A month, with the likeliest day that "early" or "end of" gives it."""
    if not (part := re.match("(early|beginning|start)|late|end", plain(text))):
        return month
    return month._replace(
        best=min(month.first + 4, month.last) if part[1] else max(month.last - 4, month.first)
    )


def _year_meant(text: str, month_and_day: list[int], written: date) -> int:
    """The last time that the day came round. "Last June" is never this month."""
    if said := re.search(r"(last|this) year", plain(text)):
        return written.year - (said[1] == "last")
    is_this_month = month_and_day == [written.month] and bool(re.match("last|this past", plain(text)))
    return written.year - (is_this_month or month_and_day > [written.month, written.day])


def _period(year: int, month: int | None = None, day: int | None = None) -> Period:
    length = monthrange(year, month or 12)[1]
    first, last = (
        date(year, month or 1, min(day or 1, length)),
        date(year, month or 12, min(day or 31, length)),
    )
    return Period.between(first.toordinal(), last.toordinal())


def _precedes(first: _Day, second: _Day) -> bool:
    if _NO_YEAR in (first[0], second[0]) and (first[0] != second[0] or abs(first[1] - second[1]) > 6):
        return False  # December and January may be in either order
    return first[: len(second)] < second[: len(first)]


@lru_cache(maxsize=4096)
def _readings_in_order(text: str, order: str | None) -> tuple[_Day, ...]:
    """A date that can't be read in the given order, as in a pasted report, is read in the other."""
    readings = _readings(text)
    if order is None and re.search(r"\d\.\d", text):  # points are mostly European
        readings = readings[2:] + readings[:2]
    in_order = [day for day, habit in zip(readings, _HABITS, strict=True) if habit[0] == (order == "dmy")]
    return tuple(dict.fromkeys(filter(None, in_order if order and any(in_order) else readings)))


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[_Day | None, ...]:
    text = _START_OF_RANGE.sub("", plain(text))
    named = [number for number, month in enumerate(MONTHS, 1) if month in text]
    figures = re.findall(r"(?<!q)\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    is_a_day = bool(re.search(r"\d(st|nd|rd|th)", text))
    return tuple(
        _read(figures, named, "'" in text, day_first, ends_in_year and not is_a_day)
        for day_first, ends_in_year in _HABITS
    )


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
    years = _SHIFTED_YEARS if rest else _YEARS
    return (year, *rest) if year in years or (year == _NO_YEAR and rest) else None
