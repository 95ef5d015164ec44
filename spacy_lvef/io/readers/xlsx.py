"""Excel workbooks, a row at a time."""

import re
import warnings
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any
from zipfile import BadZipFile

from ...errors import LvefError
from ..cells import as_text
from ..extras import require
from ..layout import Layout
from ..notes import BadRow, Chunk
from .source import Source
from .table import TITLE_ROWS, find_header, layout_of, table_chunks, width

_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f])_")  # how the format stores a carriage return or other control
FULL_CELL = 32_767  # writers cut longer text without a word


def read(source: Source) -> Iterator[Chunk]:
    openpyxl = require("openpyxl", "xlsx")
    # Its warnings are about styles, or quote a cell.
    warnings.filterwarnings("ignore", module="openpyxl")
    with source.seekable() as stream:
        try:
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            if found := _sheet_of_notes(workbook, source):
                sheet, number, header = found
                layout = layout_of(header, source)
                place = f"{source.name}, row "
                yield from table_chunks(_rows(sheet, number + 1, layout, place), layout, source.name, place)
        except LvefError:
            raise
        except (BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError, OSError):
            raise LvefError(
                f"{source.name} is damaged, has a password, or is not an xlsx workbook."
            ) from None


def _sheet_of_notes(workbook: Any, source: Source) -> tuple[Any, int, list[str]] | None:
    """The sheet, with its header's row number and cells."""
    columns, wanted = source.options.columns, source.options.sheet
    sheets = [
        sheet for sheet in workbook.worksheets if wanted is None or sheet.title.lower() == wanted.lower()
    ]
    if not sheets:
        raise LvefError(f"{source.name} has no sheet {wanted!r}. It has: {', '.join(workbook.sheetnames)}.")
    tables = []
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record a size that leaves rows out
        top = [[as_text(cell) for cell in row] for row in islice(sheet.values, TITLE_ROWS)]
        if any(map(width, top)):
            index = find_header(top, columns)
            tables.append((sheet, index + 1, top[index]))
    with_text = [table for table in tables if columns.heads(table[2])]
    # A cover sheet headed "Notes" or "Report" is no rival to a table.
    with_text = [table for table in with_text if width(table[2]) > 1] or with_text
    if len(with_text) > 1:
        names = ", ".join(sheet.title for sheet, _, _ in with_text)
        raise LvefError(f"{source.name}: several sheets have notes ({names}). Choose one with --sheet.")
    return max(with_text or tables, key=lambda table: width(table[2]), default=None)


def _rows(sheet: Any, first: int, layout: Layout, place: str) -> Iterator[tuple[int, list[Any]] | BadRow]:
    for number, row in enumerate(sheet.iter_rows(min_row=first, max_col=len(layout.names)), first):
        if row[layout.main].data_type == "e":
            yield BadRow(number, f"{place}{number}: the note's cell holds an Excel error")
            continue
        cells = [_shown(cell) for cell in row]
        if len(cells[layout.main]) > FULL_CELL // 8 and _is_full(cells[layout.main], row[layout.main].value):
            fault = (
                f"the note was cut at Excel's limit of {FULL_CELL:,} characters. Export it as CSV or Parquet"
            )
            yield BadRow(number, f"{place}{number}: {fault}")
        else:
            yield number, cells


def _is_full(shown: str, stored: str) -> bool:
    """Writers count characters, UTF-16 units, or characters once escaped."""
    return FULL_CELL in (len(shown), len(stored), len(shown.encode("utf-16-le", "replace")) // 2)


def _shown(cell: Any) -> str:
    """The cell as text, as a CSV export of the sheet would have it."""
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        return as_text(value.date())
    if type(value) is int and abs(value) >= 10**15:  # Excel has kept only its first 15 digits
        return f"{value:.14E}"
    if type(value) is int and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))
    return as_text(value)
