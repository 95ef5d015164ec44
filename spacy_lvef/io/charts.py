"""Gather notes into each patient's chart, in flat memory, whatever order they come in."""

import pickle
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, timedelta
from hashlib import blake2b
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from ..clinical.findings import Note
from ..clinical.records import Measurement, Result
from ..errors import LvefError
from ..patients.chart import Chart, Entry, entry_of, without_date
from .cells import as_identifier, as_text, is_missing
from .counts import ChartCounts
from .dates import parse_date
from .notes import Notes
from .snippets import as_shown, snippet

_LEAP = timedelta(days=5 * 365)  # from one of a patient's notes to the next
Show = Callable[[str, Measurement], tuple[Measurement, str]]


def _show(text: str, value: Measurement) -> tuple[Measurement, str]:
    return as_shown(text, value), snippet(text, value)


def read_entry(
    note_id: Any, date_cell: Any, text: str, result: Result, date_order: str | None, show: Show = _show
) -> Entry:
    """One note's entry in its patient's chart. Raises LvefError for a date that can't be read."""
    return entry_of(Note(as_text(note_id), parse_date(date_cell, date_order)), text, result, date_order, show)


class Batch(NamedTuple):
    shares: dict[str, bytes]  # each patient's notes, pickled, in the order in which they first appear
    are_mrns: bool = False


_Dated = tuple[date | None, Entry | None]  # a note's day, and its entry if it has an LVEF
_Filed = tuple[bytes, date | None, Entry | None]  # after a digest, by which the same note is known again


@dataclass(frozen=True)
class Charts:
    """A writer calls `read` for each batch, in a worker, and `gather` on all that it gave."""

    date_order: str | None = None
    as_of: date | None = None  # leave out notes written after this day, or with no date
    counts: ChartCounts = field(default_factory=ChartCounts)  # whole once the last chart is gathered
    show: Show = _show

    def read(self, notes: Notes, results: Sequence[Result]) -> Batch:
        assert notes.patients is not None
        dates = notes.dates or [None] * len(results)
        shares: dict[str, list[_Filed]] = {}
        rows = zip(notes.patients, notes.ids, dates, notes.texts, results, strict=True)
        for index, (patient, note_id, date_cell, text, result) in enumerate(rows):
            try:
                if is_missing(patient):
                    raise LvefError("the patient's id is missing")
                filed = self._file(note_id, date_cell, text, result)
            except LvefError as error:
                notes.reject(index, str(error))
            else:
                shares.setdefault(as_identifier(patient), []).append(filed)
        return Batch({patient: pickle.dumps(own) for patient, own in shares.items()}, notes.patients_are_mrns)

    def _file(self, note_id: Any, date_cell: Any, text: str, result: Result) -> _Filed:
        whole = f"{as_identifier(note_id)}\0{as_text(date_cell)}\0{text}"
        digest = blake2b(whole.encode("utf-8", "replace"), digest_size=8).digest()
        if result.quotes:
            entry = read_entry(note_id, date_cell, text, result, self.date_order, self.show)
            written = entry.note.written
        else:  # some forms of date take longer to read than a note does, so one that nothing needs is left
            entry, written = None, parse_date(date_cell, self.date_order) if self.as_of else None
        return digest, written.date() if written else None, entry

    def gather(self, batches: Iterable[Batch], expected: Collection[str] = ()) -> Iterator[Chart]:
        """Every patient's chart, in the order in which they first appear, then those only `expected`."""
        numbers: dict[str, int] = {}
        mrns: set[str] = set()
        # A nameless database stays in memory until it is large, then goes to a file that no one can open.
        with closing(sqlite3.connect("")) as store:
            store.execute("PRAGMA cache_size = -100000")  # KiB
            store.execute("CREATE TABLE shares (patient INTEGER, pickled BLOB)")
            for shares, are_mrns in batches:
                if any(patient in numbers and (patient in mrns) != are_mrns for patient in shares):
                    raise LvefError(
                        "one input's MRNs are also among another's patient ids, and may be other "
                        "people's. Read them apart or, if they are the same ids, give their columns one name."
                    )
                mrns.update(shares if are_mrns else ())
                rows = [(numbers.setdefault(patient, len(numbers)), own) for patient, own in shares.items()]
                store.executemany("INSERT INTO shares VALUES (?, ?)", rows)
            if expected and numbers and numbers.keys().isdisjoint(expected):
                raise LvefError(
                    "no patient of the index has a note. Are its ids of another kind, or have they lost "
                    "their leading zeros?"
                )
            self.counts.compare_ids(numbers, expected)
            stored = groupby(store.execute("SELECT * FROM shares ORDER BY patient"), itemgetter(0))
            for patient, (_, own) in zip(numbers, stored, strict=True):
                yield self.chart(patient, map(itemgetter(1), own))
        yield from (Chart(patient) for patient in expected if patient not in numbers)

    def chart(self, patient: str, shares: Iterable[bytes]) -> Chart:
        """From the patient's share of every batch."""
        read: list[_Filed] = [note for share in shares for note in pickle.loads(share)]
        notes = self._believed(list({digest: (day, entry) for digest, day, entry in read}.values()))
        self.counts.repeated += len(read) - len(notes)
        later = undated = 0
        if self.as_of:
            known = [(day, entry) for day, entry in notes if day and day <= self.as_of]
            undated = sum(day is None for day, _ in notes)
            later, notes = len(notes) - len(known) - undated, list(known)
            self.counts.later += later
            self.counts.undated += undated
        chart = Chart.of(patient, (entry for _, entry in notes if entry))
        chart.notes, chart.notes_later, chart.notes_undated = len(notes), later, undated
        return chart

    def _believed(self, notes: list[_Dated]) -> list[_Dated]:
        if slip := _first_slip(day for day, _ in notes if day):
            for at, (day, entry) in enumerate(notes):
                if day and day >= slip:
                    notes[at] = None, entry and without_date(entry, self.date_order)
                    self.counts.misdated += 1
        return notes


def _first_slip(days: Iterable[date]) -> date | None:
    """2202 after 2022. The future alone is no sign: de-identification moves whole charts there."""
    today, days = date.today(), sorted(days)
    leaps = (day for before, day in pairwise(days) if day > today and day - before > _LEAP)
    return next(leaps, None) if days and days[0] <= today else None
