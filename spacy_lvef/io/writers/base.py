"""What every output format does."""

from collections.abc import Iterable, Sequence
from typing import IO, Any, Protocol

import orjson

from ...clinical.records import Result
from ..cells import as_text
from ..notes import Notes


class Writer(Protocol):
    def render(self, notes: Notes, results: Sequence[Result]) -> Any:
        """One batch's part of the output. Runs in a worker, so it does all that it can and keeps no state."""

    def write(self, parts: Iterable[Any], stream: IO[bytes]) -> None:
        """Join the parts, in order."""


def json_line(record: Any) -> bytes:
    return orjson.dumps(record, default=as_text, option=orjson.OPT_APPEND_NEWLINE)
