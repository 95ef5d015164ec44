"""Flat rows as an Excel workbook, in which an id keeps its leading zeros."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any

from ...errors import LvefError
from ..cells import as_text
from ..extras import require
from ..readers.xlsx import FULL_CELL
from ..rows import Row, Schema

_MOST_ROWS = 1_048_576
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")  # and a carriage return, which XML would drop


class XlsxSheet:
    def __init__(self) -> None:
        require("openpyxl", "xlsx")

    def encode(self, schema: Schema, rows: Sequence[Row], arrow_types: list[Any] | None = None) -> list[Row]:
        """Carried cells are text, as Excel rounds a number of over 15 digits."""
        are_text = [kind in (object, str) for kind in schema.values()]
        return [
            tuple(_text(cell) if is_text else cell for cell, is_text in zip(row, are_text, strict=True))
            for row in rows
        ]

    def write(self, schema: Schema, parts: Iterable[list[Row]], stream: IO[bytes]) -> None:
        openpyxl = require("openpyxl", "xlsx")
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("LVEF")
        sheet.freeze_panes = "A2"

        def stored(value: Any) -> Any:
            if not isinstance(value, str):
                return value
            cell = openpyxl.cell.WriteOnlyCell(sheet, value)
            cell.data_type = "s"  # never a formula
            return cell

        rows = chain([tuple(map(_text, schema))], chain.from_iterable(parts))
        whole = io.BytesIO()  # a zip is written with seeks, which a pipe or gzip can't do
        try:
            for number, row in enumerate(rows, 1):
                if number > _MOST_ROWS:
                    raise LvefError(f"a sheet holds only {_MOST_ROWS:,} rows. Write CSV or Parquet.")
                sheet.append([stored(value) for value in row])
        except BaseException:
            sheet.close()
            raise
        book.save(whole)
        stream.write(whole.getbuffer())


def _text(cell: Any) -> str | None:
    text = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(cell))
    if len(text) >= FULL_CELL:
        raise LvefError(f"a cell is over Excel's limit of {FULL_CELL:,} characters. Write CSV or Parquet.")
    return text or None
