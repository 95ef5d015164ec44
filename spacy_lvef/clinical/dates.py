"""A date's ISO form, where the writing allows only one."""

import re
from datetime import date
from functools import lru_cache

from ..text.characters import plain

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEARS = range(1950, 2100)


@lru_cache(maxsize=4096)
def read_date(text: str) -> tuple[bool, str | None]:
    """Whether this can be a date at all, and its ISO form: `2021`, `2021-03` or `2021-03-14`."""
    text = plain(text)
    parts = re.findall(r"\d+", text)
    named = [number for number, month in enumerate(_MONTHS, 1) if month in text]
    years = [int(part) for part in parts if len(part) == 4]
    rest = [int(part) for part in parts if len(part) != 4]
    if not years:  # the century is unknown, or the year is
        return bool(named) or "'" in text or min(rest[:2], default=99) <= 12, None
    if years[0] not in _YEARS:
        return False, None
    order_is_known = named or len(parts[0]) == 4
    readings = {tuple(named + rest)} if order_is_known else {tuple(rest), tuple(rest[::-1])}
    possible = [reading for reading in readings if _exists(years[0], *reading)]
    if len(possible) != 1:
        return True, None
    return True, "-".join([str(years[0]), *(f"{part:02}" for part in possible[0])])


def _exists(year: int, month: int = 1, day: int = 1) -> bool:
    try:
        date(year, month, day)
    except ValueError:
        return False
    return True
