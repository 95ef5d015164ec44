"""JSON Lines. The reader only cuts the file at line ends, and leaves the parsing to the chunks."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ...clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES
from ...errors import LvefError
from ..columns import Layout
from ..notes import BadRow, Chunk, Notes, Parsed, gather
from .source import WINDOWS_1252, Source

_FIRST_BYTES = 1 << 18  # these give the names of the fields, and the length of a line
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class _Lines:
    data: bytes
    first: int
    file: str
    layout: Layout
    stored_at: tuple[Path, int, int] | None

    def __getstate__(self) -> dict[str, Any]:
        # A worker reads the bytes from the file several times faster than from a pipe.
        return {**vars(self), "data": b""} if self.stored_at else vars(self)

    def __call__(self) -> list[Notes]:
        if self.stored_at and not self.data:
            path, offset, size = self.stored_at
            with path.open("rb") as file:
                file.seek(offset)
                self.data = file.read(size)
        return [self._parse_clean() or self._parse_any()]

    def _parse_clean(self) -> Notes | None:
        try:
            records = list(map(orjson.loads, io.BytesIO(self.data)))
            notes = self._gather(records, range(self.first, self.first + len(records)), [])
        except (orjson.JSONDecodeError, KeyError, TypeError, AttributeError):
            return None
        # orjson reads an integer of over 64 bits as a float, which would change an id.
        for column in (notes.ids, notes.patients or [], *notes.kept):
            if float in set(map(type, column)) and any(type(x) is float and abs(x) >= 2**63 for x in column):
                return None
        return notes

    def _parse_any(self) -> Notes:
        key = self.layout.names[self.layout.text]
        records, numbers, bad = [], [], []
        for number, record in parse_lines(self.data, self.first):
            if isinstance(record, dict) and key in record:
                records.append(record)
                numbers.append(number)
            else:
                bad.append(
                    _bad(self.file, number, record if isinstance(record, str) else f"no {key!r} field")
                )
        return self._gather(records, numbers, bad)

    def _gather(self, records: list[Any], numbers: Any, bad: list[BadRow]) -> Notes:
        def column(position: int) -> list[Any]:
            key = self.layout.names[position]
            if position == self.layout.text:
                return [record[key] for record in records]
            return [record.get(key) for record in records]

        return gather(self.layout, column, self.file, f"{self.file}, line ", numbers, bad)


def read(source: Source) -> Iterator[Chunk]:
    if re.match(r"\s*(\[\s*\{|\{\s*\n)", source.first_text):
        raise LvefError(f"{source.name} is one JSON document. JSON Lines has one object on each line.")
    text, layout, first, offset = source.text(), None, 1, 0
    as_stored = source.codec[1] == WINDOWS_1252
    size = _FIRST_BYTES
    while data := (
        source.stream.read(size) + source.stream.readline()
        if as_stored
        else (text.read(size) + text.readline()).encode()
    ):
        if offset == 0 and data.startswith(codecs.BOM_UTF8):
            data, offset = data[3:], 3
        if layout is None:
            records = list(parse_lines(data, first))
            if keys := {key: None for _, r in records if isinstance(r, dict) for key in r}:
                layout = source.options.columns.find(list(keys), source.name)
            else:
                bad = [_bad(source.name, n, r if isinstance(r, str) else "no fields") for n, r in records]
                yield Parsed([Notes("", [], [], [], [[] for _ in source.options.columns.keep], bad=bad)])
        if layout is not None:
            stored_at = (source.path, offset, len(data)) if source.path and as_stored else None
            yield _Lines(data, first, source.name, layout, stored_at)
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        first, offset = first + lines, offset + len(data)
        size = min(BATCH_CHARACTERS, BATCH_NOTES * len(data) // max(lines, 1))


def _bad(file: str, number: int, fault: str) -> BadRow:
    return BadRow(number, f"{file}, line {number}: {fault}")


def parse_lines(data: bytes, first: int) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each line's object, or what is wrong with it. Slower than orjson, and takes all that Python writes."""
    for number, stored in enumerate(data.splitlines(), first):
        if not (line := stored.decode("utf-8", WINDOWS_1252).strip("\ufeff\x1a \t")):
            continue
        try:
            record = json.loads(line, strict=False, parse_constant=lambda _: None, parse_int=_integer)
            if "\\ud" in line or "\\uD" in line:
                # Half an emoji can't be written out. One character replaces it, so offsets hold.
                record = json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(record, ensure_ascii=False)))
        except json.JSONDecodeError as error:
            yield number, f"not valid JSON ({error.msg.removesuffix(' at')} at character {error.colno})"
        except RecursionError:
            yield number, "the JSON is nested too deeply"
        else:
            yield number, record if isinstance(record, dict) else "not a JSON object"


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else digits
