"""One row for each patient, from the summaries of their notes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from typing import IO, Any, NamedTuple

from ...clinical.records import INDETERMINATE, Measurement, Result
from ...clinical.summary import band_of, bounds, lowest_of, summarize
from ...errors import LvefError
from ..dates import own_date, parse_date
from ..notes import BATCH_NOTES, Notes, as_identifier, as_text, is_missing
from ..rows import VALUE, Row, Schema, evidence_of, prefixed, value_cells
from ..snippets import snippet
from .sheets import Sheet

_SOURCE: Schema = {"note_id": str, "note_date": str, "snippet": str}
PATIENT: Schema = {
    **{"patient": object, "notes": int, "notes_with_ef": int},
    **prefixed("latest", VALUE),
    **prefixed("lowest", VALUE),
    **{"band": str, "improved": bool, "quality_measure": bool},
    **{
        name: kind
        for answer in ("latest", "lowest", "band", "improved", "quality_measure")
        for name, kind in prefixed(answer, _SOURCE).items()
    },
}


class Reading(NamedTuple):
    """A finding, and where it stands in its patient's history."""

    value: Measurement
    taken_by: str  # the latest time at which it can have been taken, in sortable form; "" if unknown
    is_current: bool  # its note's current value
    is_earlier: bool  # told as coming before its note's current value
    note_id: str
    note_date: str | None
    snippet: str


@dataclass(slots=True)
class History:
    notes: int = 0
    notes_with_ef: int = 0
    readings: list[Reading] = field(default_factory=list)

    def add(self, other: "History") -> None:
        self.notes += other.notes
        self.notes_with_ef += other.notes_with_ef
        self.readings += other.readings
        if other.readings and len(self.readings) > 8:
            # Notes copy a value forward for years. Only its first and last tellings can be an answer.
            first: dict[Any, Reading] = {}
            last: dict[Any, Reading] = {}
            for r in sorted(self.readings, key=_in_time):
                key = (*value_cells(r.value)[1:], r.is_current, r.is_earlier, bool(r.taken_by))
                first.setdefault(key, r)
                last[key] = r
            self.readings = list({id(r): r for r in (*first.values(), *last.values())}.values())


@dataclass(frozen=True)
class CohortWriter:
    sheet: Sheet
    threshold: float
    date_order: str | None

    def render(self, notes: Notes, results: Sequence[Result]) -> dict[str, History]:
        histories: dict[str, History] = {}
        for index, (cell, result) in enumerate(zip(notes.patients or (), results, strict=True)):
            if is_missing(cell):
                notes.reject(index, "the patient's id is missing")
                continue
            try:
                readings = self._readings(notes, index, result) if result.summary.lowest else []
            except LvefError as error:
                notes.reject(index, str(error))
                continue
            histories.setdefault(as_identifier(cell), History()).add(History(1, bool(readings), readings))
        return histories

    def write(self, parts: Iterable[dict[str, History]], stream: IO[bytes]) -> None:
        def encoded() -> Iterator[Any]:
            histories: dict[str, History] = {}
            for part in parts:
                for patient, history in part.items():
                    histories.setdefault(patient, History()).add(history)
            rows = (self._row(*item) for item in histories.items())
            while batch := list(islice(rows, BATCH_NOTES)):
                yield self.sheet.encode(PATIENT, batch)

        self.sheet.write(PATIENT, encoded(), stream)

    def _readings(self, notes: Notes, index: int, result: Result) -> list[Reading]:
        assert notes.dates is not None
        written, summary = parse_date(notes.dates[index], self.date_order), result.summary
        return [
            Reading(
                value,
                _taken_by(value, written),
                is_current=value == summary.current,
                is_earlier=value.status == "historical" or value == summary.improved_evidence,
                note_id=as_text(notes.ids[index]),
                note_date=written.date().isoformat() if written else None,
                snippet=snippet(notes.texts[index], value),
            )
            for value in dict.fromkeys(filter(None, evidence_of(result)))
        ]

    def _row(self, patient: str, history: History) -> Row:
        readings = sorted(history.readings, key=_in_time)
        latest = _latest([r for r in readings if r.is_current])
        lowest = _lowest(readings) if readings else None
        stated = latest or _latest(readings)
        improved, earlier = _improved(readings, latest) if latest else (None, None)
        met, evidence = self._quality_measure(readings, lowest) if lowest else (None, None)
        return (
            *(patient, history.notes, history.notes_with_ef),
            *value_cells(latest and latest.value),
            *value_cells(lowest and lowest.value),
            *(stated and band_of(stated.value), improved, met),
            *(cell for r in (latest, lowest, stated, earlier, evidence) for cell in _source(r)),
        )

    def _quality_measure(
        self, readings: list[Reading], lowest: Reading
    ) -> tuple[bool | None, Reading | None]:
        answers = [(summarize([r.value], self.threshold).quality_measure, r) for r in (lowest, *readings)]
        return _strongest(answers)


def _taken_by(value: Measurement, written: datetime | None) -> str:
    if date := own_date(value, written):
        return f"{date}~"  # sorts after every time within that day, month or year
    if written is None:
        return ""
    return (written.astimezone(UTC).replace(tzinfo=None) if written.tzinfo else written).isoformat()


def _in_time(reading: Reading) -> tuple[Any, ...]:
    """Of two readings at one time the lower comes last, so that the order of the rows changes nothing."""
    low, high = bounds(reading.value)
    worse = ("preserved", INDETERMINATE, "mildly_reduced", "reduced").index(band_of(reading.value))
    return reading.taken_by, not reading.is_earlier, worse, -high, -low, reading.note_id


def _source(reading: Reading | None) -> Row:
    return (reading.note_id, reading.note_date, reading.snippet) if reading else (None, None, None)


def _lowest(readings: list[Reading]) -> Reading:
    # Of equal values, the note that measured it comes before those that quote it.
    readings = sorted(readings, key=lambda r: r.value.status != "current")
    value = lowest_of([r.value for r in readings])
    return next(r for r in readings if r.value is value)


def _latest(readings: list[Reading]) -> Reading | None:
    """The last number, unless a later word disagrees with it."""
    number = next((r for r in reversed(readings) if r.value.label == "QUANT"), None)
    if number is None:
        return readings[-1] if readings else None
    words = [
        r for r in readings if r.taken_by > number.taken_by and r.value.grade not in (None, INDETERMINATE)
    ]
    # "Reduced" has no band of its own, and disagrees only with a preserved number.
    for word in reversed(words):
        said, measured = band_of(word.value), band_of(number.value)
        if said != INDETERMINATE or measured == "preserved":
            return number if said == measured else word
    return number


def _improved(readings: list[Reading], latest: Reading) -> tuple[bool | None, Reading | None]:
    def is_before(r: Reading) -> bool:
        if r is latest:
            return False
        if r.is_earlier and (r.note_id, r.note_date) == (latest.note_id, latest.note_date):
            return True
        return bool(r.taken_by) and (
            r.taken_by < latest.taken_by or (r.is_earlier and r.taken_by == latest.taken_by)
        )

    if not (before := list(filter(is_before, readings))):
        return None, None
    pairs = ((r, [replace(r.value, status="historical"), latest.value]) for r in (_lowest(before), *before))
    return _strongest([(summarize(pair).improved, r) for r, pair in pairs])


def _strongest(answers: list[tuple[bool | None, Reading]]) -> tuple[bool | None, Reading | None]:
    """The first yes. Failing that, the answer of the first reading, which is the lowest."""
    answer, reading = next((pair for pair in answers if pair[0]), answers[0])
    return answer, None if answer is None else reading
