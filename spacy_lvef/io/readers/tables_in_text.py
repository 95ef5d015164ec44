"""Tables in files that might be one note. Read as a note, a table would merge its patients."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from ...errors import LvefError
from ..column_names import are_names, name_key
from ..columns import Columns
from .delimited import DELIMITERS, first_header
from .table import width

_IF_A_NOTE = "If it is one note, give --input-format text."
_DELIMITER = re.compile(f"[{DELIMITERS}]")
_NOTE_COLUMN = r"(?i:(?:note|report|document|doc|row|order_?proc)_?id|(?:note|report|document)_?te?xt)"
_SPACED_HEADER = re.compile(rf'(?=.*\b{_NOTE_COLUMN}\b) *"?\w+"?( +"?\w+"?)+\s*$')
_MARKUP_FIELD = re.compile(rf'<({_NOTE_COLUMN})>|\s({_NOTE_COLUMN})="')
_MARKUP_CELL = re.compile(r">\s*([A-Za-z][\w ]{0,40}?)\s*</(?i:t[hd]|data)>")
_KEY = re.compile(r"\s*[A-Za-z_-]{0,10}\d+[A-Za-z]*\s*|[\da-fA-F-]{32,36}")
_SENTENCE = re.compile(r"[A-Za-z]\S* \S+ \S")


def is_delimited(start: str, columns: Columns) -> bool:
    """Whether it has a header of notes, as Excel's "Unicode Text" and many SQL exports do."""
    top = [line for line in start.split("\n", 5)[:5] if len(line) < 2000 and _DELIMITER.search(line)]
    # Nearly every such file is a note, so a quick look comes first.
    words = [cell for line in top for cell in _DELIMITER.split(line) if len(cell) < 70]
    if not (columns.heads(words) or columns.matches("id", words)):
        return False
    found = first_header(top, columns)
    return found is not None and _names_notes(found[2], columns)


def refuse_other_tables(start: str, name: str, columns: Columns) -> None:
    top = start.splitlines()[:10]
    if start.lstrip().startswith("<"):
        fields = Counter(_MARKUP_FIELD.findall(start))
        cells = _MARKUP_CELL.findall(start)
        is_headed = any(re.fullmatch(_NOTE_COLUMN, name_key(cell)) for cell in cells) and columns.matches(
            "text", cells
        )
        if max(fields.values(), default=0) < 2 and not (is_headed and _names_notes(cells, columns)):
            return
        kind = "a table of notes in XML or HTML"
    elif any(_SPACED_HEADER.match(line) and _names_notes(line.split(), columns) for line in top[:5]):
        kind = "a table in fixed-width or spaced columns, which tools cut short"
    elif any(_has_rows(top, start, delimiter) for delimiter in DELIMITERS) and not is_delimited(
        start, columns
    ):
        kind = "a table, but no header names its text column (see --text-column)"
    else:
        return
    raise LvefError(f"{name} is {kind}. Export it as CSV with a header, or read the database. {_IF_A_NOTE}")


def _names_notes(cells: list[str], columns: Columns) -> bool:
    text, note, patient = (bool(columns.matches(role, cells)) for role in (columns.main, "id", "patient"))
    is_enough = (text and (note or patient or bool(columns.text))) or (note and patient)
    return is_enough and width(cells) > 1 and are_names(cells)


def _has_rows(top: list[str], start: str, delimiter: str) -> bool:
    """Whether the first lines are records of one width, whatever their header."""
    if not top or delimiter not in top[0]:
        return False
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(filter(None, csv.reader(start.splitlines(True), delimiter=delimiter)), 10)
    rows = rows[:-1] if len(rows) > 2 else rows  # the last may be cut short, or count the rows
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    if delimiter in ",;" and any(cell.startswith(" ") for cell in rows[0][1:]):  # prose
        return False
    has_keys = all(_KEY.fullmatch(row[0]) for row in rows[1:])
    has_notes = any(_SENTENCE.search(cell) for row in rows[1:] for cell in row[1:])
    return (has_keys and (has_notes or len(rows[0]) > 3)) or (delimiter == "," and len(rows[0]) > 3)
