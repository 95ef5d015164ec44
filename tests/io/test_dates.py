from datetime import date, datetime

import pytest

from spacy_lvef.errors import LvefError
from spacy_lvef.io.dates import parse_date


@pytest.mark.parametrize(
    ("cell", "order"),
    [
        ("2024-03-05", None),
        ("2024-03-05", "dmy"),
        (" 2024-03-05 14:30:00.0000000 ", None),
        ("2024-03-05T23:30:00-05:00", None),
        ("2024/3/5", "dmy"),
        ("2024.03.05", None),
        (20240305, None),
        (45356, None),
        ("45356.604", None),
        (1709649000000, None),
        ("20240305233000-0500", None),
        ("202403052330", None),
        ("20240305143000", None),
        ("05-MAR-24", None),
        ("05-MAR-24 02.30.00.000000 PM", None),
        ("05MAR2024", None),
        ("05MAR2024:14:30:00", None),
        ("March 5, 2024", "dmy"),
        ("Mar  5 2024  2:30PM", None),
        ("3/5/2024 2:30 PM", "mdy"),
        ("5/3/24", "dmy"),
        ("05.03.2024", "dmy"),
        (date(2024, 3, 5), None),
        (datetime(2024, 3, 5, 1), None),
    ],
)
def test_spellings_of_one_day(cell, order):
    assert parse_date(cell, order).date() == date(2024, 3, 5)


@pytest.mark.parametrize("cell", ["3/15/2024", "15/03/2024", "3/15/24"])
def test_a_date_that_can_be_read_one_way_needs_no_order(cell):
    assert parse_date(cell, None) == datetime(2024, 3, 15)


@pytest.mark.parametrize(
    ("cell", "order", "cause"),
    [
        ("03/05/2024", None, "month first or day first"),
        ("3-5-24 14:30", None, "month first or day first"),
        ("15/03/2024", "mdy", "does not fit"),
        ("March 2024", None, "whole date"),
        ("14:30", None, "whole date"),
        ("2024-02-30", None, "whole date"),
        ("2024-13-02", None, "whole date"),
        ("Quillfeather", None, "whole date"),
        ("23440", None, "bare number"),
        ("1709649000", None, "bare number"),
        ("21-03-25", None, "year first or last"),
    ],
)
def test_no_date_is_guessed(cell, order, cause):
    with pytest.raises(LvefError, match=cause) as raised:
        parse_date(cell, order)
    assert cell not in str(raised.value)


@pytest.mark.parametrize(
    "cell",
    [
        None,
        "",
        " ",
        "NULL",
        "\\N",
        ".",
        0,
        "0000-00-00",
        "0001-01-01",
        "1/1/1900",
        "1900-01-01 00:00:00.000",
        "12/31/9999",
        date(1753, 1, 1),
    ],
)
def test_an_empty_cell(cell):
    assert parse_date(cell, None) is None
