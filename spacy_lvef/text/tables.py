"""Tables in plain text: rows of cells parted by tabs, bars or runs of spaces, under their headers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from .dates import MONTHS

LONGEST_ROW = 300  # characters
# Typists put two spaces after a sentence or a colon, so those part no cells.
GAP = re.compile(r"\t|\||│|  (?:(?<=[^\s.:,;?]..)|(?<=\S..) ) *+(?=\S)")
_SPACED_CELL = re.compile(r"\S+(?:(?: |(?<=[.:,;?])  )\S+)*")
_DELIMITED_CELL = re.compile(r" *([^\t|│]*?) *(?:[\t|│]|$)")
_RULING = re.compile(r"[-=_+|│─:~*\s]+")
# What follows a figure in a column's name: `3D`, `4 Ch`, `2nd`, `6 months`, `10 mcg`, `3 Mar`.
_NAMING = "(?i:d\\b|c\\b|ch|st|nd|rd|th|day|wk|week|mo|yr|year|min|mcg|" + "|".join(MONTHS) + ")"
_FIGURE = re.compile(
    rf"[-+(<>≤≥~= ]*\.?\d(?!\d{{3}}|\d?[/.-]\d\d?[/.-]\d|\d?/\d|\d?[ -]?(?:{_NAMING})[^%]*$)"
    r"|.*(?:: *\S|\d ?%|[A-Za-z] \d\d?\.\d\d?(?: ?[cm]m)?$)"
)
_LONGEST_SUBHEADING = 45


class Text(NamedTuple):
    start: int
    end: int
    text: str


@dataclass
class Table:
    """`headers` are the rows that name the columns, from the top down. A table may have none."""

    headers: list["Row"] = field(default_factory=list)
    rows: list["Row"] = field(default_factory=list)


@dataclass
class Row:
    table: Table = field(repr=False, compare=False)
    start: int
    cells: list[Text]
    is_delimited: bool  # by tabs or bars, so empty cells are kept
    is_header: bool = False

    def column_at(self, offset: int) -> int:
        return max(sum(cell.start <= offset for cell in self.cells) - 1, 0)

    def headers_of(self, column: int) -> list[Text]:
        """The header cells above a cell, nearest first."""
        found, row, at = [], self, column
        for header in () if self.is_header else reversed(self.table.headers):
            if (above := _column_above(row, at, header)) is not None:
                found.append(header.cells[above])
                row, at = header, above
        return found


def has_gap(text: str) -> bool:
    """Most text has none of a gap's signs, and those are found far faster than a pattern."""
    return ("  " in text or "\t" in text or "|" in text or "│" in text) and GAP.search(text) is not None


def find_rows(lines: Iterable[tuple[int, str]]) -> dict[int, Row]:
    """The rows among a block's lines, by where they start."""
    rows: dict[int, Row] = {}
    table = Table()
    for start, line in lines:
        if len(line) > LONGEST_ROW or not has_gap(line):
            if len(line.strip()) > _LONGEST_SUBHEADING and not _RULING.fullmatch(line):
                table = Table()
            continue
        if _RULING.fullmatch(line):
            continue
        row = _read_row(table, start, line)
        if sum(bool(cell.text) for cell in row.cells) < 2:
            continue
        if _could_be_header(row) and _opens_table(row, table):
            if table.rows or len(table.headers) > 1:
                table = row.table = Table()
            row.is_header = True
            table.headers.append(row)
        else:
            table.rows.append(row)
        rows[start] = row
    return rows


def _read_row(table: Table, start: int, line: str) -> Row:
    if "\t" in line.strip() or "|" in line or "│" in line:
        found = _DELIMITED_CELL.finditer(line, 0, len(line.rstrip(" ")))
        cells = [Text(start + m.start(1), start + m.end(1), m[1]) for m in found if m[0]]
        return Row(table, start, cells[line.lstrip(" ")[0] in "|│" :], is_delimited=True)
    cells = [Text(start + m.start(), start + m.end(), m[0]) for m in _SPACED_CELL.finditer(line)]
    return Row(table, start, cells, is_delimited=False)


def _could_be_header(row: Row) -> bool:
    """It has names and dates, but no figure and no `label: value`."""
    return not any(_FIGURE.match(cell.text) for cell in row.cells)


def _opens_table(row: Row, table: Table) -> bool:
    """A row of words among figures is mostly data, as in `Mitral valve   mild   moderate`."""
    if not table.headers:
        return not table.rows or len(row.cells) > 2 or _has_no_stub(row, table.rows[-1])
    last = table.headers[-1]
    if not table.rows:
        return len(row.cells) > len(last.cells) + 1 or _has_no_stub(row, last)
    repeats = {cell.text for cell in row.cells[1:]} & {cell.text for cell in last.cells}
    return bool(repeats - {"Normal", "normal", ""}) or _has_no_stub(row, table.rows[-1])


def _has_no_stub(header: Row, row: Row) -> bool:
    """Whether nothing stands in the header above the row's first cell."""
    first = header.cells[0]
    return not first.text or first.start - header.start > row.cells[0].end - row.start


def _column_above(row: Row, column: int, header: Row) -> int | None:
    """By count where the counts agree, since proportional fonts and edits spoil the alignment."""
    missing = len(row.cells) - len(header.cells)
    if row.is_delimited and header.is_delimited:
        stubs = int(not header.cells[0].text or len(row.cells) % len(header.cells) > 0)
        share, rest = divmod(len(row.cells) - stubs, len(header.cells) - stubs)
        if row.is_header and share > 1 and not rest:  # one header spans several
            return (column - stubs) // share + stubs
        return column - (missing == 1) if 0 <= column - (missing == 1) < len(header.cells) else None
    if (no_stub := _has_no_stub(header, row)) and column == 0 and not row.is_header:
        return None
    if missing == no_stub and column >= missing:
        return column - missing
    if row.is_header and (share := len(row.cells) // len(header.cells)) > 1:  # one header spans several
        place = column - len(row.cells) % len(header.cells)
        return place // share if place >= 0 else None
    start, end = (offset - row.start + header.start for offset in row.cells[column][:2])
    distances = [max(cell.start - end, start - cell.end) for cell in header.cells]
    return distances.index(min(distances))
