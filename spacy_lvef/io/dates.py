"""A note's date, as exports spell it. Nothing is guessed."""

import re
import warnings
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

from ..errors import LvefError
from .cells import as_identifier, is_missing

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-] ?| )(\d\d?)\2(\d\d(?:\d\d)?)")
_DATABASE_TIME = re.compile(r"(?<=[A-Za-z\d-]{3}\d\d)[ :](\d\d)[.:](\d\d)[.:](\d\d)")  # Oracle's and SAS's
_COMPACT = re.compile(
    r"((?:1[89]|2[0-2])\d{6}|00010101|99991231)(?:(\d{4}(?:\d\d(?:\.\d+)?)?)([+-]\d{4})?|[+-]\d{4})?"
)
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_NO_DATE = re.compile(r"[0/.:\s-]+|-1|9{8}")
_TIME_OF_DAY = re.compile(r"(?i)\d\d?(:\d\d){1,2}(\.\d+)? ?([ap]m)?|\d{3,4}|0[.,]\d+")
_UNIX, _EXCEL = datetime(1970, 1, 1), datetime(1899, 12, 30)
# 1980 to 2039. Counted from SAS's, R's or Epic's first day, no date of a note falls in here.
_EXCEL_DAYS = range(29_221, 51_136)
_UNREADABLE = "the date is not a whole date in a known form, such as 2024-03-31"
EITHER_ORDER = "could be month first or day first. Give --date-order mdy or dmy"
YEAR_FIRST = (
    "could have its two-digit year first or last. Export four-digit years, or if the year is last,"
    " give --date-order mdy or dmy"
)
BARE_NUMBER = "is a bare number, which programs count from different days. Export dates such as 2024-03-31"


def parse_date(cell: Any, order: str | None) -> datetime | None:
    """None for an empty cell or a stand-in. `order` is "mdy" or "dmy", for dates such as 01/02/2024."""
    if is_missing(cell):
        return None
    if not isinstance(cell, date):
        cell = _parse(as_identifier(cell)[:100], order)
    elif not isinstance(cell, datetime):
        cell = datetime(cell.year, cell.month, cell.day)
    # A database's least, greatest or default date, such as SQL Server's 1900-01-01, says that there is none.
    return None if cell is None or not 1900 < cell.year < 2900 or cell.date() == _UNIX.date() else cell


def last_day(as_of: date | str | None, order: str | None, option: str) -> date | None:
    """The day that a user gives, in any form that a note's date may have."""
    if as_of is None:
        return None
    try:
        if moment := parse_date(as_of, order):
            return moment.date()
    except LvefError as error:
        if not _NUMBER.fullmatch(str(as_of)):
            raise LvefError(f"{option}: {error}.") from None
    raise LvefError(f"{option} is a day, such as 2024-03-31.")


def has_own_day(cell: Any) -> bool:
    """False for a stand-in or a time of day alone. A date that needs an order has one."""
    try:
        return parse_date(cell, None) is not None
    except LvefError:
        return not _TIME_OF_DAY.fullmatch(as_identifier(cell))


def possible_orders(text: str) -> frozenset[str] | None:
    """The orders that a date such as 21/03/25 fits. None if the order makes no difference to it."""
    if text[:4].isdigit() or not (match := _DAY_AND_MONTH.search(text)):
        return None
    return _fitting(*match.group(1, 3, 4))


@lru_cache(maxsize=1 << 14)
def _fitting(*fields: str) -> frozenset[str] | None:
    first, second, third = map(int, fields)
    fits = {
        "mdy": 1 <= first <= 12 and 1 <= second <= 31,
        "dmy": 1 <= second <= 12 and 1 <= first <= 31,
        "ymd": 1 <= second <= 12 and 1 <= third <= 31 and len(fields[0]) == len(fields[2]) == 2,
    }
    if first == second and (first == third or not fits["ymd"]):
        return None
    return frozenset(order for order, fit in fits.items() if fit) or None


def is_bare_number(text: str) -> bool:
    """Whether it is a count of days or seconds whose start is unknown."""
    return bool(_NUMBER.fullmatch(text)) and not (
        _NO_DATE.fullmatch(text) or _COMPACT.fullmatch(text) or _counted(text)
    )


def _counted(text: str) -> datetime | None:
    number = float(text.replace(",", "."))
    if number // 1 in _EXCEL_DAYS:
        return _EXCEL + timedelta(seconds=round(number * 86_400))
    return _UNIX + timedelta(milliseconds=number) if 3e11 < number < 1e13 else None  # as pandas writes JSON


@lru_cache(maxsize=1 << 12)
def _parse(text: str, order: str | None) -> datetime | None:
    if _NO_DATE.fullmatch(text):
        return None
    if match := _COMPACT.fullmatch(text):  # HL7's, in which Python would take a digit for the "T"
        text = f"{match[1]}T{match[2]}{match[3] or ''}" if match[2] else match[1]
    elif _NUMBER.fullmatch(text):
        if counted := _counted(text):
            return counted
        raise LvefError(f"the date {BARE_NUMBER}")
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _DATABASE_TIME.sub(r" \1:\2:\3", text)
    if orders := possible_orders(text):
        if order is None and (len(orders) > 1 or "ymd" in orders):
            raise LvefError(f"the date {YEAR_FIRST if 'ymd' in orders else EITHER_ORDER}")
        if order is not None and order not in orders:
            raise LvefError(f"the date does not fit --date-order {order}")
    return _spelled_out(text, day_first=orders is not None and (order or min(orders)) == "dmy")


def _spelled_out(text: str, day_first: bool) -> datetime:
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
