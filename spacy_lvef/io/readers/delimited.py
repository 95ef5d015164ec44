"""CSV and TSV, and their kin with semicolons or bars."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ...clinical.extractor import MAX_NOTE_LENGTH
from ...errors import LvefError
from ..cells import TOO_LONG
from ..columns import Columns
from ..layout import Layout
from ..notes import BadRow, Chunk
from .source import LONGEST_ROW, Source
from .table import TITLE_ROWS, find_header, layout_of, table_chunks, width

DELIMITERS = ",\t;|"
_ID = re.compile(r"\w|(?=.*\d)[\w.:/\\#{}-]{1,200}")
_RULE = re.compile(r"[ +|,;\t]*--[-+|,;\s]*")
_FOOTER = r"\(\d+ (rows?|row\(s\))( affected)?\)|\d+ rows? selected\.|Completion time: \S+|\\\.|\x1a"
_BACKSLASHED = re.compile(r'\\(["\\])')
_WORDS = re.compile(r"\S +\S")
_FIGURES = re.compile(r"[\da-f-]{8,}|\d+", re.IGNORECASE)


def read(source: Source) -> Iterator[Chunk]:
    csv.field_size_limit(max(MAX_NOTE_LENGTH, csv.field_size_limit()))
    lines, top = source.lines(), list[str]()
    for line in lines:
        top.append(line)
        if len(top) == TITLE_ROWS or sum(map(len, top)) >= MAX_NOTE_LENGTH:
            break
    if top and len(top[0]) >= LONGEST_ROW:
        raise LvefError(f"{source.name}, line 1: {TOO_LONG}.")
    if not (found := first_header([line[: 1 << 16] for line in top], source.options.columns)):
        return
    taken, delimiter, header = found
    below = top[taken:]
    if below and _RULE.fullmatch(below[0]) and ("+" in below[0] or "- -" in below[0]):
        raise LvefError(
            f"{source.name} is a table in fixed-width columns, in which tools cut or wrap notes."
            " Export it as CSV, or read the database."
        )
    if _has_row_names(top[taken - 1], below, delimiter, len(header)):
        header = ["", *header]
    layout = layout_of(header, source)
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in top[taken - 1].split(delimiter)[1:])
    place = f"{source.name}, line "
    rows = _rows(_Records(chain(below, lines), delimiter, padded, len(header)), taken, layout, place)
    yield from table_chunks(rows, layout, source.name, place)


def _has_row_names(header: str, below: list[str], delimiter: str, size: int) -> bool:
    """R's write.table starts each row with its name, for which the header has no cell."""
    records = _Records(iter(below), delimiter, False, size + 1)
    rows = [cells for cells in iter(records.next, None) if width(cells) and not records.fault]
    is_quoted = header.startswith('"') and bool(below) and below[0].startswith('"')
    return (
        any(row[-1] for row in rows)
        and all(len(row) == size + 1 for row in rows)
        and (is_quoted or (delimiter == "\t" and all(row[0].isdigit() for row in rows)))
    )


def first_header(top: list[str], columns: Columns) -> tuple[int, str, list[str]] | None:
    """The header's last line, its delimiter and its cells."""
    rows = []
    for delimiter in DELIMITERS:
        reader = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            rows += [(reader.line_num, delimiter, cells) for cells in reader if width(cells)]
    if not rows:
        return None
    rows.sort(key=lambda row: (row[0], -len(row[2])))
    header = rows[find_header([cells for _, _, cells in rows], columns)]
    if columns.heads(header[2]):
        return header
    # Only for the error's list of columns. Lines further down may be the inside of a note.
    return next((row for row in rows if width(row[2]) > 1), rows[0])


def _are_rows(lines: list[str], delimiter: str, layout: Layout) -> bool:
    """Whether each line of a quoted record also reads as a whole row, with an id like that of the first."""
    size, is_prose = len(layout.names), delimiter in ",;"
    if size < 2 + is_prose or lines[-1].count(delimiter) != size - 1:
        return False
    key = int(layout.main == 0) if layout.id is None else layout.id
    rows = [line.split(delimiter) for line in lines if not line.isspace()]
    return (
        all(len(row) == size for row in rows)
        and len({_FIGURES.sub("0", row[key].strip()) for row in rows}) == 1
    )


class _Records:
    """The csv module's records, each with its `lines` as stored and any `fault`."""

    def __init__(self, lines: Iterator[str], delimiter: str, padded: bool, size: int) -> None:
        self._unread, self._put_back = lines, list[str]()
        self.delimiter, self._padded, self._size = delimiter, padded, size
        self.lines: list[str] = []
        self.passed, self.fault = 0, ""

    def next(self) -> list[str] | None:
        self.passed = self._pass_the_rest() if self.fault == TOO_LONG else 0
        line = self._line()
        if '"' not in line and not self._padded and len(line) < LONGEST_ROW:  # far quicker, and the same
            self.lines, self.fault = [line], ""
            return line.rstrip("\r\n").split(self.delimiter) if line else None
        self._put_back.append(line)
        cells = self._parse()
        if (
            self.fault != TOO_LONG
            and '\\"' in "".join(self.lines)
            and (self.fault or len(cells) != self._size or any(cell.endswith("\\") for cell in cells))
        ):
            # Spark and R write a quote as \", and never double it.
            self._put_back += reversed(self.lines)
            cells = self._parse(backslashed=True)
            if self.fault or len(cells) != self._size:
                self._put_back += reversed(self.lines)
                cells = self._parse()
        return cells if self.lines else None

    def _pass_the_rest(self) -> int:
        """Of a record that was too long, so that it is not read as rows. Gives the lines passed."""
        line, quotes, passed = self.lines[-1], sum(line.count('"') for line in self.lines), 0
        while quotes % 2 or len(line) == LONGEST_ROW:
            passed += len(line) < LONGEST_ROW
            if not (line := self._line()):
                break
            quotes += line.count('"')
        return passed

    def _line(self) -> str:
        return self._put_back.pop() if self._put_back else next(self._unread, "")

    def _feed(self) -> Iterator[str]:
        length = 0
        while line := self._line():
            self.lines.append(line)
            if (length := length + len(line)) >= LONGEST_ROW:
                raise csv.Error("field limit")
            yield line

    def _parse(self, backslashed: bool = False) -> list[str]:
        self.lines, self.fault, lines = [], "", self._feed()
        if backslashed:
            lines = (_BACKSLASHED.sub(lambda match: match[1].replace('"', '""'), line) for line in lines)
        try:
            return next(
                csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self._padded, strict=True), []
            )
        except csv.Error as error:
            self.fault = (
                TOO_LONG if "field limit" in str(error) else "a quote is left open, or is not doubled"
            )
            return []


def _rows(
    records: _Records, number: int, layout: Layout, place: str
) -> Iterator[tuple[int, list[str]] | BadRow]:
    """Each row with the number of its first line. `number` is that of the header's last line."""
    size, delimiter, under_header = len(layout.names), records.delimiter, number + 1
    key = layout.patient if layout.id is None else layout.id
    has_plain_ids = False
    not_a_note = re.compile(rf"{_RULE.pattern}|({_FOOTER})[{DELIMITERS}\s]*")
    for cells in iter(records.next, None):
        first, taken, fault = number + records.passed + 1, records.lines, records.fault
        number = first + len(taken) - 1
        if not_a_note.fullmatch(taken[0]) and (size > 1 or first == under_header or taken[0][0] != "-"):
            continue
        if fault and fault != TOO_LONG and delimiter in "\t|" and len(taken) == 1:
            # Databases write tab- and bar-separated files with no quoting at all.
            cells = taken[0].rstrip("\r\n").split(delimiter)
            fault = "" if len(cells) == size and cells[layout.main].count('"') > 1 else fault
        if not fault and len(taken) > 1 and _are_rows(taken, delimiter, layout):
            fault = (
                "this could be one note in quotes, or several rows with stray quotes."
                " Export it as Parquet or JSONL"
            )
        if not fault and key is not None and key < len(cells):
            if not has_plain_ids:
                has_plain_ids = bool(_ID.fullmatch(cells[key].strip()))
            elif (
                '"' not in taken[0] and _WORDS.search(cells[key]) and cells[key].strip() != layout.names[key]
            ):
                fault = (
                    "it has words for an id, so it may be the rest of the note above."
                    " A note with a line break must be in quotes"
                )
        if not fault and len(cells) != size:
            if not width(cells):
                continue
            # Empty cells may be left off or added at the end, but a note that ends the row may be cut.
            if len(cells) <= layout.main + 1 or width(cells[size:]):
                fault = (
                    f"the header has {size} cells and this row has {len(cells)}."
                    f" A note with {delimiter!r} or a line break in it must be in quotes"
                )
            cells = (cells + [""] * size)[:size]
        if fault:
            yield BadRow(first, f"{place}{first}{f' to {number}' if number > first else ''}: {fault}")
        else:
            yield first, cells
