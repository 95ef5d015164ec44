"""CSV and TSV, and their kin with semicolons or bars."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from ...clinical.extractor import MAX_NOTE_LENGTH
from ..columns import Columns, Layout, are_names
from ..notes import TOO_LONG, BadRow, Chunk, looks_like_id
from .source import Source
from .table import TITLE_ROWS, find_header, layout_of, table_chunks, width

DELIMITERS = ",\t;|"
_DELIMITER = re.compile(f"[{DELIMITERS}]")
_WORDS = re.compile(r"\S +\S")
_FIGURES = re.compile(r"[\da-f-]{8,}|\d+", re.IGNORECASE)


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


def _are_rows(lines: list[str], delimiter: str, layout: Layout) -> bool:
    """Whether each line of a quoted record also reads as a whole row, with an id like that of the first."""
    size, is_prose = len(layout.names), delimiter in ",;"
    if size < 2 + is_prose or lines[-1].count(delimiter) != size - 1:
        return False
    key = int(layout.text == 0) if layout.id is None else layout.id
    rows = [line.split(delimiter) for line in lines if not line.isspace()]
    return (
        all(len(row) == size for row in rows)
        and len({_FIGURES.sub("0", row[key].strip()) for row in rows}) == 1
    )


def _rows(
    lines: Iterator[str], number: int, delimiter: str, padded: bool, layout: Layout, place: str
) -> Iterator[tuple[int, list[str]] | BadRow]:
    """Each row with the number of its first line. `number` is that of the last line read."""
    size = len(layout.names)
    taken: list[str] = []
    key = layout.patient if layout.id is None else layout.id
    has_plain_ids = False

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=padded, strict=True)
    while True:
        first, fault = number + 1, None
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cells = taken[0].rstrip("\r\n").split(delimiter)
            fault = TOO_LONG if "field limit" in str(error) else "a quote is left open, or is not doubled"
            # Databases write tab- and bar-separated files with no quoting at all.
            if (
                delimiter in "\t|"
                and len(taken) == 1
                and len(cells) == size
                and cells[layout.text].count('"') > 1
            ):
                fault = None
        number += len(taken)
        if not fault and len(taken) > 1 and _are_rows(taken, delimiter, layout):
            fault = (
                "this could be one note in quotes, or several rows with stray quotes."
                " Export it as Parquet or JSONL"
            )
        if not fault and key is not None and key < len(cells):
            if not has_plain_ids:
                has_plain_ids = looks_like_id(cells[key].strip())
            elif (
                '"' not in taken[0] and _WORDS.search(cells[key]) and cells[key].strip() != layout.names[key]
            ):
                fault = (
                    "it has words for an id, so it may be the rest of the note above."
                    " A note with a line break must be in quotes"
                )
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
