"""JSON Lines. The reader only cuts the file at line ends, and leaves the parsing to the chunks."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ...clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES
from ...errors import LvefError
from ..cells import TOO_LONG
from ..column_names import FirstRow
from ..columns import Columns
from ..layout import Layout
from ..notes import BadRow, Chunk, Notes, Parsed, gather
from .source import LONGEST_ROW, WINDOWS_1252, Source, decoded

_FIRST_BYTES = 1 << 18  # these give the names of the fields, and the length of a line
_PARSED_AT_ONCE = 1 << 18  # bytes; their objects stay in the processor's cache, and die young
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class _Lines:
    data: bytes
    first: int
    file: str
    layout: Layout
    columns: Columns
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
        return [
            self._parse_clean()
            or notes_of(parse_lines(self.data, self.first), self.layout, self.columns, self.file)
        ]

    def _parse_clean(self) -> Notes | None:
        try:
            records = list(map(orjson.loads, io.BytesIO(self.data)))
            numbers = range(self.first, self.first + len(records))
            notes = _gather(records, numbers, [], self.layout, self.columns, self.file, "line")
        except (orjson.JSONDecodeError, LvefError, KeyError, TypeError, AttributeError):
            return None
        # orjson reads an integer of over 64 bits as a float, which would change an id.
        for column in (notes.ids, notes.patients or [], *notes.kept):
            if float in set(map(type, column)) and any(type(x) is float and abs(x) >= 2**63 for x in column):
                return None
        return notes


def read(source: Source) -> Iterator[Chunk]:
    columns = source.options.columns
    for data, first, offset in _blocks(source, BATCH_CHARACTERS):
        found: list[tuple[int, Any]] = [(first, TOO_LONG)]
        if data is not None and source.layout is None:
            found = list(parse_lines(data, first))
            if fields := fields_of(found, source.name):
                source.find(fields)
        if data is not None and source.layout:
            stored_at = (source.path, offset, len(data)) if source.path and _is_as_stored(source) else None
            yield _Lines(data, first, source.name, source.layout, columns, stored_at)
        else:
            bad = [BadRow(n, f"{source.name}, line {n}: {fault or 'no fields'}") for n, fault in found]
            yield Parsed([Notes("", [], [], [], [[] for _ in columns.keep], [], [], bad=bad)])


def records(source: Source) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each line's number, and its object or what is wrong with it."""
    for data, first, _ in _blocks(source, _PARSED_AT_ONCE):
        try:
            found = [TOO_LONG] if data is None else list(map(orjson.loads, io.BytesIO(data)))
        except orjson.JSONDecodeError:
            found = []
        if data is None or set(map(type, found)) == {dict}:
            yield from enumerate(found, first)
        else:
            yield from parse_lines(data, first)


def _is_as_stored(source: Source) -> bool:
    return source.codec[1] == WINDOWS_1252


def _blocks(source: Source, most_bytes: int) -> Iterator[tuple[bytes | None, int, int]]:
    """Whole lines, with the number and the offset of the first. None stands for a line that is too long."""
    text, first, offset, size = source.text(), 1, 0, _FIRST_BYTES
    stream: Any = source.stream if _is_as_stored(source) else text
    while start := stream.read(size):
        end = stream.readline(LONGEST_ROW)
        is_cut = len(end) == LONGEST_ROW
        data = start if is_cut else start + end
        data = data.encode() if isinstance(data, str) else data
        if offset == 0 and data.startswith(codecs.BOM_UTF8):
            data, offset = data[3:], 3
        if whole := data[: data.rfind(b"\n") + 1] if is_cut else data:
            yield whole, first, offset
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        first, offset = first + lines, offset + len(data)
        size = min(most_bytes, BATCH_NOTES * len(data) // max(lines, 1))
        if is_cut:
            yield None, first, offset
            first, offset = first + 1, offset + len(end)
            while end[-1:] not in ("\n", b"\n") and (end := stream.readline(1 << 20)):
                offset += len(end)


def fields_of(found: Iterable[tuple[int, Any]], file: str) -> list[str]:
    records = [record for _, record in found if isinstance(record, dict) and record]
    if len(records) == 1 and all(isinstance(cell, dict | list) for cell in records[0].values()):
        raise LvefError(
            f'{file} is not a list of notes. Write one object for each, as orient="records" does.'
        )
    return FirstRow({key: None for record in records for key in record})  # the keys may be patients' ids


def notes_of(
    found: Iterable[tuple[int, Any]], layout: Layout, columns: Columns, file: str, unit: str = "line"
) -> Notes:
    key = layout.names[layout.main]
    records, numbers, bad = [], [], []
    for number, record in found:
        if isinstance(record, dict) and (
            key in record or any(layout.name(at) in record for at in layout.sections)
        ):
            records.append(record)
            numbers.append(number)
        else:
            fault = record if isinstance(record, str) else f"no {key!r} field"
            bad.append(BadRow(number, f"{file}, {unit} {number}: {fault}"))
    return _gather(records, numbers, bad, layout, columns, file, unit)


def _gather(
    records: list[Any],
    numbers: Sequence[int],
    bad: list[BadRow],
    first: Layout,
    columns: Columns,
    file: str,
    unit: str,
) -> Notes:
    layout = first
    # Many writers leave out a field that is null, so one such as ISERROR may first show late.
    if late := set().union(*map(dict.keys, records)).difference(first.names):
        layout = replace(columns, text=first.name(first.text) or None, id=first.name(first.id) or None).find(
            [*first.names, *sorted(late)], file
        )
        layout = replace(layout, sections=columns.sections(layout.names, file, layout.main), unread=())
        if layout.is_split and not first.is_split:
            raise LvefError(
                f"{file}: only later records have a line or version. Give every record that field."
            )

    def column(position: int) -> list[Any]:
        key = layout.names[position]
        if position == layout.text and not layout.sections:
            return [record[key] for record in records]
        return [record.get(key) for record in records]

    return gather(layout, column, file, f"{file}, {unit} ", numbers, bad)


def parse_lines(data: bytes, first: int) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each line's object, or what is wrong with it."""
    for number, stored in enumerate(data.splitlines(), first):
        if not (line := decoded(stored).strip("\ufeff\x1a \t")):
            continue
        try:
            yield number, as_record(DECODER.decode(line), line)
        except json.JSONDecodeError as error:
            yield number, f"not valid JSON ({error.msg.removesuffix(' at')} at character {error.colno})"
        except RecursionError:
            yield number, "the JSON is nested too deeply"


def as_record(value: Any, stored: str) -> dict[str, Any] | str:
    if not isinstance(value, dict):
        return "not a JSON object"
    if "\\ud" in stored or "\\uD" in stored:
        # Half an emoji can't be written out. One character replaces it, so offsets hold.
        return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else digits


# Slower than orjson, and takes all that Python writes.
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None, parse_int=_integer)
