"""A JSON array, or objects that are laid out over lines, an item at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...errors import LvefError
from ..notes import Chunk, Parsed, in_batches
from .jsonl import DECODER, as_record, fields_of, notes_of
from .source import LONGEST_ROW, Source

_BETWEEN = re.compile(r"[\s,\[\]\x1a]*")
_BLOCK = 1 << 20


def read(source: Source) -> Iterator[Chunk]:
    for batch in in_batches(records(source), _length):
        layout = source.layout or source.find(fields_of(batch, source.name))
        yield Parsed([notes_of(batch, layout, source.options.columns, source.name, "item")])


def _length(item: tuple[int, Any]) -> int:
    return (
        sum(len(cell) for cell in item[1].values() if isinstance(cell, str))
        if isinstance(item[1], dict)
        else 0
    )


def records(source: Source) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each item's number, and its object or what is wrong with it."""
    text, held, at, number, depth = source.text(), "", 0, 1, 0
    while True:
        start = _BETWEEN.match(held, at).end()  # type: ignore[union-attr]
        depth += held.count("[", at, start) - held.count("]", at, start)
        try:
            record, at = DECODER.raw_decode(held, start)
        except (json.JSONDecodeError, RecursionError):
            held, at = held[start:], 0
            if len(held) >= LONGEST_ROW:
                raise LvefError(
                    f"{source.name}, item {number} is not valid JSON, or is over {LONGEST_ROW:,} characters."
                ) from None
            if more := text.read(min(max(_BLOCK, len(held)), LONGEST_ROW - len(held))):
                held += more
                continue
            if held or depth:
                raise LvefError(f"{source.name}, item {number} is cut short, or is not valid JSON.") from None
            return
        yield number, as_record(record, held[start:at])
        number += 1
