"""Ways to store flat rows: CSV, Parquet, JSON Lines and a table for the terminal."""

import csv
import io
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any, Protocol

from ...errors import LvefError
from ..cells import as_text
from ..extras import require
from ..rows import Row, Schema
from ..snippets import one_line
from .base import json_line

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠](?!\d*\.?\d*\Z)")
_ROW_GROUP = 8192


class Sheet(Protocol):
    """A column of type `object` is carried from the input; `arrow_types` has their types, if it had any."""

    def encode(self, schema: Schema, rows: Sequence[Row], arrow_types: list[Any] | None = None) -> Any: ...

    def write(self, schema: Schema, parts: Iterable[Any], stream: IO[bytes]) -> None: ...


def csv_cell(cell: Any) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = as_text(cell)
    return f"'{text}" if _FORMULA.match(text) else text


@dataclass(frozen=True)
class CsvSheet:
    delimiter: str = ","

    def encode(self, schema: Schema, rows: Sequence[Row], arrow_types: list[Any] | None = None) -> bytes:
        text = io.StringIO()
        cells = ([cell if cell is None else csv_cell(cell) for cell in row] for row in rows)
        csv.writer(text, delimiter=self.delimiter).writerows(cells)
        return text.getvalue().encode()

    def write(self, schema: Schema, parts: Iterable[bytes], stream: IO[bytes]) -> None:
        parts = iter(parts)
        # Not before the first part, so that a bad input prints its error alone.
        stream.write(self.encode(schema, [tuple(schema)]) + next(parts, b""))
        for part in parts:
            stream.write(part)


class JsonlSheet:
    def encode(self, schema: Schema, rows: Sequence[Row], arrow_types: list[Any] | None = None) -> bytes:
        return b"".join(json_line(dict(zip(schema, row, strict=True))) for row in rows)

    def write(self, schema: Schema, parts: Iterable[bytes], stream: IO[bytes]) -> None:
        for part in parts:
            stream.write(part)


def arrow_columns(arrow: Any, schema: Schema, rows: Sequence[Row], carried: Iterable[Any] = ()) -> list[Any]:
    types = {str: arrow.string(), float: arrow.float64(), int: arrow.int64(), bool: arrow.bool_()}
    carried, arrays = iter(carried), []
    columns: Iterable[Any] = zip(*rows, strict=True) if rows else [()] * len(schema)
    for kind, cells in zip(schema.values(), columns, strict=True):
        arrow_type = next(carried, None) if kind is object else types[kind]
        if arrow_type is None:
            cells = [cell if cell is None else as_text(cell) for cell in cells]
        arrays.append(arrow.array(cells, arrow.string() if arrow_type is None else arrow_type))
    return arrays


class ParquetSheet:
    def __init__(self) -> None:
        require("pyarrow", "parquet")

    def encode(self, schema: Schema, rows: Sequence[Row], arrow_types: list[Any] | None = None) -> Any:
        arrow = require("pyarrow", "parquet")
        return arrow.record_batch(arrow_columns(arrow, schema, rows, arrow_types or ()), names=list(schema))

    def write(self, schema: Schema, parts: Iterable[Any], stream: IO[bytes]) -> None:
        arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
        parts = iter(parts)
        first = next(parts, None)
        waiting = [self.encode(schema, []) if first is None else first]
        types, rows = waiting[0].schema, len(waiting[0])
        # Statistics would copy snippets into the footer, which stays in memory to the end.
        statistics = [name for name, kind in schema.items() if kind is not str and name != "text"]
        file = parquet.ParquetWriter(stream, types, write_statistics=statistics)
        try:
            for part in filter(len, parts):
                if rows >= _ROW_GROUP or len(waiting) >= 256:
                    file.write_table(arrow.Table.from_batches(waiting))
                    waiting, rows = [], 0
                waiting.append(part if part.schema == types else _cast(arrow, part, types))
                rows += len(part)
            file.write_table(arrow.Table.from_batches(waiting))
        except BaseException:
            with suppress(Exception):
                file.close()
            raise
        file.close()


def _cast(arrow: Any, part: Any, types: Any) -> Any:
    for field, wanted in zip(part.schema, types, strict=True):
        # Only to text, or between like types: "00123" must not become 123.
        if str(field.type).endswith("string") and not str(wanted.type).endswith("string"):
            break
    else:
        with suppress(arrow.ArrowException):
            return part.cast(types)
    raise LvefError("the id or a kept column has different types in different inputs. Write CSV or JSONL.")


@dataclass(frozen=True)
class TerminalSheet:
    """The carried columns and those in `shown`, lined up by the first rows."""

    shown: tuple[str, ...]

    def _positions(self, schema: Schema) -> list[int]:
        names = list(schema)
        return [at for at, name in enumerate(names) if schema[name] is object] + [
            *map(names.index, self.shown)
        ]

    def encode(self, schema: Schema, rows: Sequence[Row], arrow_types: list[Any] | None = None) -> Any:
        positions, names = self._positions(schema), list(schema)
        return [[_shown(names[at], row[at]) for at in positions] for row in rows]

    def write(self, schema: Schema, parts: Iterable[Any], stream: IO[bytes]) -> None:
        rows = chain.from_iterable(parts)
        if not (top := list(islice(rows, 100))):
            return
        top.insert(0, [list(schema)[at].upper() for at in self._positions(schema)])
        widths = [min(60, max(map(len, column))) for column in zip(*top, strict=True)]
        room = None
        if sys.stdout.isatty() and self.shown[-1].endswith("snippet"):
            room = max(30, shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths))
        value = top[0].index("VALUE") if "value" in self.shown else None
        for row in chain(top, rows):
            last = row[-1] if room is None else _around(row[-1], "" if value is None else row[value], room)
            line = "  ".join([*map(str.ljust, row[:-1], widths), last])
            stream.write(f"{line.rstrip()}\n".encode())


def _shown(name: str, cell: Any) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if name == "confidence" and isinstance(cell, float):
        return f"{cell:.2f}"
    return one_line(as_text(cell)) or "-"


def _around(snippet: str, value: str, room: int) -> str:
    """Cut a snippet to fit, keeping the value in sight."""
    if len(snippet) <= room:
        return snippet
    middle = len(snippet) // 2
    found = min(
        (m.end() for m in re.finditer(re.escape(value), snippet)), key=lambda at: abs(at - middle), default=0
    )
    start = max(0, min(found - 2 * room // 3, len(snippet) - room))
    cut = snippet[start : start + room]
    return ("…" + cut[1:] if start else cut)[: room - 1] + ("…" if start + room < len(snippet) else cut[-1])
