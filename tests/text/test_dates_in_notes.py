from datetime import date

import pytest

from spacy_lvef.text.dates import iso_form, periods_of
from spacy_lvef.text.relative_dates import period_before

WRITTEN = date(2023, 4, 12)  # a Wednesday


def days(period):
    return " ".join(dict.fromkeys(str(date.fromordinal(day)) for day in (period.first, period.last)))


@pytest.mark.parametrize(
    ("text", "order", "readings"),
    [
        ("03/04/2021", "mdy", ["2021-03-04"]),
        ("03/04/2021", "dmy", ["2021-04-03"]),
        ("03/04/2021", None, ["2021-03-04", "2021-04-03"]),
        ("25/04/2021", "mdy", ["2021-04-25"]),
        ("3/21", "mdy", ["2023-03-21"]),
        ("3/21", "dmy", ["2021-03-01 2021-03-31"]),
        ("6/21", "mdy", ["2021-06-01 2021-06-30", "2022-06-21"]),
        ("12/28", "mdy", ["2022-12-28"]),
        ("June", None, ["2022-06-01 2022-06-30"]),
        ("April", None, ["2023-04-01 2023-04-12"]),
        ("last April", None, ["2022-04-01 2022-04-30"]),
        ("January of last year", None, ["2022-01-01 2022-01-31"]),
        ("2023", None, ["2023-01-01 2023-04-12"]),
        ("04Mar21", None, ["2021-03-04"]),
        ("02/30/2021", "mdy", ["2021-01-01 2021-12-31"]),
        ("4/20/2023", "mdy", ["2023-04-20"]),  # a summary that bears the date of its admission
        ("10/15/2024", "mdy", []),
    ],
)
def test_a_calendar_date_is_read_against_its_note(text, order, readings):
    assert [days(period) for period in periods_of(text, WRITTEN, order)] == readings


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("today", "2023-04-12"),
        ("last night", "2023-04-11"),
        ("the day before yesterday", "2023-04-10"),
        ("Monday", "2023-04-10"),
        ("last Wednesday", "2023-04-05"),
        ("3 days ago", "2023-04-09"),
        ("3/7 ago", "2023-04-09"),
        ("last week", "2023-04-03 2023-04-09"),
        ("last month", "2023-03-01 2023-03-31"),
        ("this month", "2023-04-01 2023-04-12"),
        ("last year", "2022-01-01 2022-12-31"),
        ("last summer", "2022-06-01 2022-08-31"),
        ("6/12 ago", "2022-09-26 2022-10-27"),
        ("2 yrs ago", "2020-10-11 2021-10-11"),
        ("a couple of weeks ago", "2023-03-19 2023-04-02"),
    ],
)
def test_a_relative_date_is_read_against_its_note(text, bounds):
    assert days(period_before(text, WRITTEN)) == bounds


def test_the_order_settles_the_iso_form():
    assert [iso_form("03/04/2021", order) for order in ("mdy", "dmy", None)] == [
        "2021-03-04",
        "2021-04-03",
        None,
    ]
