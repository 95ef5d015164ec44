"""A note's date, as exports spell it. Nothing is guessed."""

import re
import warnings
from datetime import date, datetime
from functools import lru_cache
from typing import Any

from ..errors import LvefError
from .notes import as_text, is_missing

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-] ?| )(\d\d?)\2\d\d")
_DATABASE_TIME = re.compile(r"(?<=[A-Za-z\d-]{3}\d\d)[ :](\d\d)[.:](\d\d)[.:](\d\d)")  # Oracle's and SAS's
_UNREADABLE = "the date is not a whole date in a known form, such as 2024-03-31"


def parse_date(cell: Any, order: str | None) -> datetime | None:
    """None for an empty cell. `order` is "mdy" or "dmy", for dates such as 01/02/2024."""
    if isinstance(cell, datetime):
        return cell
    if isinstance(cell, date):
        return datetime(cell.year, cell.month, cell.day)
    return None if is_missing(cell) else _parse(as_text(cell).strip()[:100], order)


@lru_cache(maxsize=1 << 12)
def _parse(text: str, order: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    text, day_first = _DATABASE_TIME.sub(r" \1:\2:\3", text), False
    if match := _DAY_AND_MONTH.search(text) if not re.match(r"\d{4}", text) else None:
        first, second = int(match[1]), int(match[3])
        if order is None and first != second and max(first, second) <= 12:
            raise LvefError("the date could be month first or day first. Give --date-order mdy or dmy")
        day_first = order == "dmy" if order else first > 12
        if (second if day_first else first) > 12:
            raise LvefError(f"the date does not fit --date-order {order}" if order else _UNREADABLE)
    elif text.replace(".", "", 1).isdigit() and not re.fullmatch(r"\d{12}(\d\d)?", text):
        # Excel, SAS and Unix each count from a different day.
        raise LvefError("the date is a bare number. Export it as a date, such as 2024-03-31")

    from dateutil import parser

    try:
        with warnings.catch_warnings(action="ignore"):  # about a zone's name, which is then left out
            # It fills what is missing from the default, so two defaults show a partial date.
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
    except (ValueError, OverflowError):
        raise LvefError(_UNREADABLE) from None
    if one != other:
        raise LvefError(_UNREADABLE)
    return one
