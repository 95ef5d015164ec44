"""Dates told against the day of their note: "yesterday", "last month", "2 yrs ago", "on admission".

Some are counted from another date instead: "six months later".
"""

import re
from datetime import date
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from .characters import plain
from .dates import MONTHS, Period, in_part_of_year, is_date, periods_of

_DAYS_IN = {"h": 1 / 24, "d": 1.0, "w": 7.0, "f": 14.0, "m": 30.44, "y": 365.25, "dec": 3652.5}
_BRITISH_UNITS = {"24": "h", "7": "d", "52": "w", "12": "m"}  # 6/12 is six months
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_COUNTS = {word: (n, n) for n, word in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {"eighteen": (18, 18), "twenty": (20, 20), "couple": (2, 3), "few": (2, 5), "several": (3, 8)}
_UNIT = re.compile(
    r"(?<![a-z])(dec(?=ade)|h(?=ou?r|rs?\b|\b)|d(?=ay|\b)|w(?=e?e?k|\b)|f(?=ortn)|m(?=on|os?\b|th|\b)|y)"
)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# The first month, day and the days that each lasts, in the north.
_SEASONS = {"winter": (12, 1, 90), "spring": (3, 1, 92), "summer": (6, 1, 92), "autumn": (9, 1, 91)}
_SEASONS |= {
    "fall": (9, 1, 91),
    "christmas": (12, 15, 20),
    "thanksgiving": (11, 20, 12),
    "easter": (3, 22, 35),
}
# Days before the note: the most, the least and the likeliest. The first that matches decides.
_DAYS_BACK = [
    (re.compile(words), days)
    for words, days in {
        "before yesterday": (2, 2, 2),
        "yest|^y'?day|last night|last evening|overnight": (1, 1, 1),
        r"today|tonight|this (morning|afternoon|evening|[ap]\.?m)": (0, 0, 0),
        "weekend": (8, 1, 3),
        "other day": (10, 2, 4),
        "^past week": (7, 0, 3),
        "^past month": (31, 0, 14),
        "^past year": (365, 0, 182),
        "^(this|current) (adm|hospitali|stay)": (60, 0, 2),
        "adm|hospital|stay|arrival|^hd": (30, 0, 2),
    }.items()
]
_VAGUE = re.compile("^(?!this|current).*(adm|hospital|stay|arrival)|^hd")
_BACKWARDS = re.compile(r"\b(ago|back|earlier|previously|prior|before)$")
_COUNTED = re.compile(
    r"\b(later|(there)?after(wards?)?|post|pod(?![a-z])|postop\w*|that|next|following|same|previous)(\b|\d)"
    r"|(earlier|previously|prior|before)$"
)


def is_vague(text: str) -> bool:
    """The admission that is meant may be one of long ago, so such a date only suggests a day."""
    return bool(_VAGUE.search(plain(text)))


@lru_cache(maxsize=4096)
def is_counted(text: str) -> bool:
    """Whether it is counted from the last date before it."""
    return bool(_COUNTED.search(plain(text)))


def counts_back(text: str) -> bool:
    """Failing another date, "two weeks earlier" is counted from the note's."""
    return bool(_BACKWARDS.search(plain(text)))


def is_recent(text: str) -> bool:
    """Today or yesterday, whatever the note's date."""
    return not is_counted(text) and bool(
        re.search(
            r"today|night|yest|^y'?day|this (morning|afternoon|evening|[ap]\.?m|adm|hosp|stay)", plain(text)
        )
    )


@lru_cache(maxsize=4096)
def period_before(text: str, written: date) -> Period | None:
    text, today = plain(text), written.toordinal()
    if counts_back(text):
        days_back = _days_in(text)
        period = Period(*(today - back for back in days_back)) if days_back else None
    elif is_counted(text):
        return None
    elif day := re.fullmatch(r"the (\d+)[a-z]{2}", text):
        that_day = written + relativedelta(months=-(int(day[1]) > written.day), day=int(day[1]))
        period = Period.between(*[that_day.toordinal()] * 2)
    elif days := next((days for words, days in _DAYS_BACK if words.search(text)), None):
        period = Period(*(today - back for back in days))
    else:
        period = _named_period(text, written)
    return period and period.within(1, today)


def period_counted(dates: tuple[str, ...], written: date, order: str | None) -> Period | None:
    """The last of some dates, each of which is counted from the one before it."""
    first, *steps = dates
    period = period_before(first, written) if _is_relative(first) else None
    period = period or next(iter(periods_of(first, written, order)), None)
    for step in steps:
        period = period and _counted_from(period, plain(step))
        period = period and period.within(1, written.toordinal())
    return period


def _is_relative(text: str) -> bool:
    return not is_date(text) or counts_back(text) or bool(re.fullmatch(r"the \d+[a-z]{2}", plain(text)))


def _counted_from(start: Period, text: str) -> Period | None:
    if is_vague(text) and not re.search(r"\d", text):  # "on admission"
        return start
    onward = bool(re.search("next|following|after", text)) - bool(re.match("the .*(previous|before)", text))
    known = date.fromordinal(start.best)
    month = next((number for number, name in enumerate(MONTHS, 1) if re.search(rf"\b{name}", text)), None)
    season = (
        (month, 1, 28) if month else next((days for name, days in _SEASONS.items() if name in text), None)
    )
    if season:
        is_other_year = "year" in text or (known.month - season[0]) * onward >= 0
        first = (
            known + relativedelta(years=onward * is_other_year, month=season[0], day=season[1])
        ).toordinal()
        return Period.between(first, first + season[2] - 1)
    if re.match(r"the|that|same|next", text):
        if "year" in text:
            first = (known + relativedelta(years=onward, yearday=1)).toordinal()
            return Period.between(first, first + 364)
        length = 30 if "month" in text else 7 if "week" in text else 1
        return Period(*(day + onward * length for day in start))
    if day := re.match(r"(po|h)\D+(\d+)", text):  # the day of an operation is day 0, that of admission day 1
        return Period(*(known_day + int(day[2]) - (day[1] == "h") for known_day in start))
    if not (days := _days_in(text)):
        return None
    most, least, likeliest = days
    moves = (-most, -least, -likeliest) if counts_back(text) else (least, most, likeliest)
    return Period(*(day + move for day, move in zip(start, moves, strict=True)))


def _days_in(text: str) -> tuple[int, ...] | None:
    """The most, the least and the likeliest. People round: "two years" is 1.5 to 2.5."""
    text = text.replace(" 1/2", ".5")
    if british := re.search(r"/ ?(24|7|52|12)\b", text):
        unit, text = _BRITISH_UNITS[british[1]], text[: british.start()]
    elif named := _UNIT.search(text):
        unit = named[1]
    else:
        return None
    counts = [float(figure) for figure in re.findall(r"\d+(?:\.\d+)?", text)]
    counts += [count for word in re.findall("[a-z]+", text) for count in _COUNTS.get(word, ())]
    counts = counts or ([0.5] if text.startswith("half") else [])
    counts = counts or ([2, 10] if re.search(r"s \w+$", text) else [1])
    least, most = min(counts) + ("and a half" in text) / 2, max(counts) + ("and a half" in text) / 2
    back = (most + 0.5, max(least - 0.5, 0), (least + most) / 2) if unit not in "hd" else (most, least, least)
    return tuple(round(count * _DAYS_IN[unit]) for count in back)


def _named_period(text: str, written: date) -> Period | None:
    """ "Tuesday", "last summer", "this year"."""
    is_last = bool(re.search("last|past", text))
    if season := next((days for name, days in _SEASONS.items() if name in text), None):
        start, length = written.replace(month=season[0], day=season[1]), relativedelta(days=season[2])
        while (start + length if is_last else start) > written:
            start -= relativedelta(years=1)
    elif weekdays := [n for n, name in enumerate(_WEEKDAYS) if re.search(rf"\b{name}(?!th)", text)]:
        back = (written.weekday() - weekdays[0] - 1) % 7 + 1
        return Period.between(*[written.toordinal() - back] * 2)
    elif unit := _UNIT.search(text):
        if unit[1] == "w":
            start, length = written - relativedelta(days=written.weekday()), relativedelta(weeks=1)
        elif unit[1] == "m":
            start, length = written.replace(day=1), relativedelta(months=1)
        else:
            start, length = written.replace(month=1, day=1), relativedelta(years=1)
        start -= length * (is_last + ("before last" in text))
    else:
        return None
    period = Period.between(start.toordinal(), min((start + length).toordinal() - 1, written.toordinal()))
    return in_part_of_year(text, period) if text.endswith("year") else period
