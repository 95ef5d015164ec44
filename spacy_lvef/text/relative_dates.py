"""Dates told against the day of their note: "yesterday", "last month", "2 yrs ago", "on admission"."""

import re
from datetime import date
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from .characters import plain
from .dates import Period

_DAYS_IN = {"h": 1 / 24, "d": 1.0, "w": 7.0, "f": 14.0, "m": 30.44, "y": 365.25, "dec": 3652.5}
_BRITISH_UNITS = {"24": "h", "7": "d", "52": "w", "12": "m"}  # 6/12 is six months
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_COUNTS = {word: (n, n) for n, word in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {"eighteen": (18, 18), "twenty": (20, 20), "couple": (2, 3), "few": (2, 5), "several": (3, 8)}
_UNIT = re.compile(
    r"(?<![a-z])(dec(?=ade)|h(?=ou?r|rs?\b|\b)|d(?=ay|\b)|w(?=e?e?k|\b)|f(?=ortn)|m(?=on|os?\b|th)|y)"
)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASONS = {"winter": 12, "spring": 3, "summer": 6, "autumn": 9, "fall": 9}  # first months, in the north
# Days before the note: the most, the least and the likeliest. The first that matches decides.
_DAYS_BACK = [
    (re.compile(words), days)
    for words, days in {
        "before yesterday": (2, 2, 2),
        "yest|last night|last evening|overnight": (1, 1, 1),
        r"today|tonight|this (morning|afternoon|evening|am|pm)": (0, 0, 0),
        "weekend": (8, 1, 3),
        "adm|hospitali|stay|arrival": (30, 0, 2),
    }.items()
]
_VAGUE = re.compile("adm|hospitali|stay|arrival")


def is_vague(text: str) -> bool:
    """The admission that is meant may be one of long ago, so such a date only suggests a day."""
    return bool(_VAGUE.search(plain(text)))


def is_recent(text: str) -> bool:
    """Today or yesterday, whatever the note's date."""
    return bool(
        re.search(
            "today|tonight|night|yest|this (morning|afternoon|evening|am|pm|adm|hosp|stay)", plain(text)
        )
    )


@lru_cache(maxsize=4096)
def period_before(text: str, written: date) -> Period | None:
    text, today = plain(text), written.toordinal()
    if re.search(r"\b(ago|back)$", text):
        period = _time_ago(text, today)
    elif days := next((days for words, days in _DAYS_BACK if words.search(text)), None):
        period = Period(*(today - back for back in days))
    else:
        period = _named_period(text, written)
    return period and period.within(1, today)


def _time_ago(text: str, today: int) -> Period | None:
    """People round: "two years ago" is anything from one and a half to two and a half."""
    if british := re.search(r"/ ?(24|7|52|12)\b", text):
        unit, text = _BRITISH_UNITS[british[1]], text[: british.start()]
    elif named := _UNIT.search(text):
        unit = named[1]
    else:
        return None
    counts = [float(figure) for figure in re.findall(r"\d+(?:\.\d+)?", text)]
    counts += [count for word in re.findall("[a-z]+", text) for count in _COUNTS.get(word, ())]
    counts = counts or ([2, 10] if re.search(r"s \w+$", text) else [1])
    least, most = min(counts) + ("and a half" in text) / 2, max(counts) + ("and a half" in text) / 2
    back = (most + 0.5, least - 0.5, (least + most) / 2) if unit not in "hd" else (most, least, least)
    return Period(*(today - round(count * _DAYS_IN[unit]) for count in back))


def _named_period(text: str, written: date) -> Period | None:
    """ "Tuesday", "last summer", "this year"."""
    is_last = bool(re.search("last|past", text))
    if season := next((month for name, month in _SEASONS.items() if name in text), None):
        start, length = written.replace(month=season, day=1), relativedelta(months=3)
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
        start -= length * is_last
    else:
        return None
    return Period.between(start.toordinal(), min((start + length).toordinal() - 1, written.toordinal()))
