"""CSV and TSV, and their kin with semicolons or bars."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from ...clinical.extractor import MAX_NOTE_LENGTH
from ..columns import Columns, Layout, are_names
from ..notes import TOO_LONG, BadRow, Chunk
from .source import Source
from .table import TITLE_ROWS, find_header, layout_of, table_chunks, width

DELIMITERS = ",\t;|"
_DELIMITER = re.compile(f"[{DELIMITERS}]")


def read(source: Source) -> Iterator[Chunk]:
    # Well over the limit, so that a long note is still parsed and can be refused by its id.
    csv.field_size_limit(4 * MAX_NOTE_LENGTH)
    lines = source.text()
    top = list(islice(lines, TITLE_ROWS))
    if not (found := _header(top, source.options.columns)):
        return
    taken, delimiter, header = found
    layout = layout_of(header, source.options.columns, source.name)
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in top[taken - 1].split(delimiter)[1:])
    place = f"{source.name}, line "
    rows = _rows(chain(top[taken:], lines), taken, delimiter, padded, layout, place)
    yield from table_chunks(rows, layout, source.name, place)


def has_header(text: str, columns: Columns) -> bool:
    """Whether a file of no known type is a table, as Excel's "Unicode Text" and many SQL exports are."""
    top = [line for line in text.split("\n", 5)[:5] if len(line) < 2000 and _DELIMITER.search(line)]
    # Nearly every such file is a note, so a quick look comes first.
    words = [cell for line in top for cell in _DELIMITER.split(line) if len(cell) < 70]
    if not columns.matches("text", words) or not (found := _header(top, columns)):
        return False
    cells = found[2]
    beside = columns.text or columns.matches("id", cells) or columns.matches("patient", cells)
    return bool(columns.matches("text", cells) and beside and width(cells) > 1 and are_names(cells))


def _header(top: list[str], columns: Columns) -> tuple[int, str, list[str]] | None:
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
    if columns.matches("text", header[2]):
        return header
    # Only for the error's list of columns. Lines further down may be the inside of a note.
    return next((row for row in rows if width(row[2]) > 1), rows[0])


def _rows(
    lines: Iterator[str], number: int, delimiter: str, padded: bool, layout: Layout, place: str
) -> Iterator[tuple[int, list[str]] | BadRow]:
    """Each row with the number of its first line. `number` is that of the last line read."""
    size = len(layout.names)
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    def unquoted(line: str) -> list[str]:
        return line.rstrip("\r\n").split(delimiter)

    def start() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=delimiter, skipinitialspace=padded, strict=True)

    reader = start()
    while True:
        first, fault = number + 1, None
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cells = unquoted(taken[0])
            fault = TOO_LONG if "field limit" in str(error) else "a quote is left open, or is not doubled"
            if all(len(unquoted(line)) >= size or line.isspace() for line in taken[1:-1]):
                # The open quote swallowed whole rows, not the rest of a note.
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
                # Databases write tab- and bar-separated files with no quoting at all.
                if delimiter in "\t|" and len(cells) == size and cells[layout.text].count('"') > 1:
                    fault = None
            reader = start()
        number += len(taken)
        if not fault and len(cells) != size:
            if not width(cells) or cells == ["\x1a"]:
                continue
            # Empty cells may be left off or added at the end, but a note that ends the row may be cut.
            if len(cells) <= layout.text + 1 or width(cells[size:]):
                fault = (
                    f"the header has {size} cells and this row has {len(cells)}."
                    f" A note with {delimiter!r} or a line break in it must be in quotes"
                )
            cells = (cells + [""] * size)[:size]
        if fault:
            yield BadRow(first, f"{place}{first}{f' to {number}' if number > first else ''}: {fault}")
        else:
            yield first, cells
