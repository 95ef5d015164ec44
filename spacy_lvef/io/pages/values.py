"""The page of `extract`: every value with its snippet, to sort and filter."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any, get_args

from ...clinical.bands import band_of, bounds
from ...clinical.records import Measurement, Result
from ...clinical.settings import DateOrder, Settings
from ...errors import LvefError
from ...rules.meanings import FINDING_STATUSES
from ...text.dates import possible_days
from ..cells import as_identifier
from ..columns import Columns
from ..dates import parse_date
from ..notes import Notes
from ..rows import measurements_of
from ..snippets import one_line, snippet_pieces
from .page import Page, encode

_PAGE = Page(__package__, "values", "LVEF review")
_FIELDS = ("low", "high", "comparator", "status", "method", "date", "confidence", "start", "end")
_MAY_BE_A_DATE = re.compile(r"(?=.{6,40}$)\w+[-/., ]+\w+[-/., ]+\d")


@dataclass(frozen=True)
class ValuesPage:
    keep: tuple[str, ...]
    settings: Settings

    def render(self, notes: Notes, results: Sequence[Result]) -> bytes:
        return encode(self._row(notes, i, results[i], value) for i, value in measurements_of(results))

    def write(self, parts: Iterable[bytes], stream: IO[bytes]) -> None:
        patient = next((i + 1 for i in Columns().matches("patient", self.keep)), 0)
        _PAGE.write(stream, {"carried": ["Note", *self.keep], "patient": patient}, parts)

    def _row(self, notes: Notes, index: int, result: Result, value: Measurement) -> dict[str, Any]:
        cells = [one_line(as_identifier(column[index])) for column in (notes.ids, *notes.kept)]
        order = self.settings.date_order
        pieces = snippet_pieces(notes.texts[index], value)
        return {
            "carried": cells,
            "carried_dates": [_whole_date(cell, order) for cell in cells],
            "dates": value.date and (_whole_date(value.date, order) or _part_of_a_date(value.date, order)),
            "value": "".join(text for tag, text in pieces if tag == "mark"),
            "finding": value.status in FINDING_STATUSES,
            "band": band_of(value),
            "bounds": self._bounds(value, result),
            "pieces": pieces,
            **{name: getattr(value, name) for name in _FIELDS},
        }

    def _bounds(self, value: Measurement, result: Result) -> tuple[float, float] | None:
        """A word has limits only where it meets the quality measure."""
        if value.label == "QUANT":
            return bounds(value)
        meets = result.summary.quality_measure and band_of(value) == "reduced"
        return (0, self.settings.threshold) if meets else None


@lru_cache(maxsize=1 << 14)
def _whole_date(text: str, order: str | None) -> list[str | None] | None:
    """To sort by: with the month first and with the day first, unless the order is known."""
    readings: list[str | None] = [None, None]
    for i, tried in enumerate(get_args(DateOrder) if _MAY_BE_A_DATE.match(text) else ()):
        with suppress(LvefError):
            when = parse_date(text, order or tried)
            readings[i] = when.isoformat() if when else None
    return readings if any(readings) else None


def _part_of_a_date(text: str, order: str | None) -> list[str] | None:
    days = possible_days(text, None, order)
    return [days[0].isoformat()] * 2 if days else None
