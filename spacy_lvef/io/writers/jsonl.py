"""One JSON object for each note, in the format of the labelled corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO

import orjson

from ...clinical.records import NOTHING, Result
from ..notes import Notes
from ..rows import carried_names
from .base import json_line

_NOTHING = {name: orjson.Fragment(orjson.dumps(part)) for name, part in NOTHING.to_json().items()}


@dataclass(frozen=True)
class JsonlWriter:
    keep: tuple[str, ...]

    def render(self, notes: Notes, results: Sequence[Result]) -> bytes:
        records = [{"id": note} for note in notes.ids]
        for name, column in zip(carried_names(self.keep, _NOTHING)[1:], notes.kept, strict=True):
            for record, cell in zip(records, column, strict=True):
                record[name] = cell
        for record, result in zip(records, results, strict=True):
            record |= _NOTHING if result is NOTHING else result.to_json()
        # Appended one by one: each of orjson's results holds a buffer of several kilobytes.
        lines = bytearray()
        for record in records:
            lines += json_line(record)
        return bytes(lines)

    def write(self, parts: Iterable[bytes], stream: IO[bytes]) -> None:
        for part in parts:
            stream.write(part)
