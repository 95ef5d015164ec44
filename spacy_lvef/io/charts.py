"""Gather notes into each patient's chart, in flat memory, whatever order they come in."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from ..clinical.findings import Note
from ..clinical.records import Measurement, Result
from ..errors import LvefError
from ..patients.chart import Chart, Entry, entry_of
from .cells import as_identifier, as_text, is_missing
from .dates import parse_date
from .notes import Notes
from .snippets import as_shown, snippet

Show = Callable[[str, Measurement], tuple[Measurement, str]]


def _show(text: str, value: Measurement) -> tuple[Measurement, str]:
    return as_shown(text, value), snippet(text, value)


def read_entry(
    note_id: Any, date_cell: Any, text: str, result: Result, date_order: str | None, show: Show = _show
) -> Entry:
    """One note's entry in its patient's chart. Raises LvefError for a date that can't be read."""
    return entry_of(Note(as_text(note_id), parse_date(date_cell, date_order)), text, result, date_order, show)


class Batch(NamedTuple):
    notes: Counter[str]  # by patient, in the order in which they first appear
    entries: list[tuple[str, bytes]]  # each patient's notes with an LVEF, pickled
    are_mrns: bool = False


@dataclass(frozen=True)
class Charts:
    """A writer calls `read` for each batch, in a worker, and `gather` on all that it gave."""

    date_order: str | None = None
    as_of: date | None = None  # leave out notes written after this day, or with no date
    show: Show = _show

    def read(self, notes: Notes, results: Sequence[Result]) -> Batch:
        assert notes.patients is not None
        dates = notes.dates or [None] * len(results)
        counts: Counter[str] = Counter()
        entries: dict[str, list[Entry]] = {}
        for index, (cell, result) in enumerate(zip(notes.patients, results, strict=True)):
            if is_missing(cell):
                notes.reject(index, "the patient's id is missing")
                continue
            patient = as_identifier(cell)
            try:
                if self.as_of and Note("", parse_date(dates[index], self.date_order)).day > self.as_of:
                    counts[patient] += 0
                    continue
                if result.quotes:
                    entry = read_entry(
                        notes.ids[index], dates[index], notes.texts[index], result, self.date_order, self.show
                    )
                    entries.setdefault(patient, []).append(entry)
            except LvefError as error:
                notes.reject(index, str(error))
                continue
            counts[patient] += 1
        pickled = [(patient, pickle.dumps(own)) for patient, own in entries.items()]
        return Batch(counts, pickled, notes.patients_are_mrns)

    def gather(self, batches: Iterable[Batch], expected: Collection[str] = ()) -> Iterator[Chart]:
        """Every patient's chart, in the order in which they first appear, then those only `expected`."""
        numbers: dict[str, int] = {}
        mrns: set[str] = set()
        counts: Counter[str] = Counter()
        # A nameless database stays in memory until it is large, then goes to a file that no one can open.
        with closing(sqlite3.connect("")) as store:
            store.execute("PRAGMA cache_size = -100000")  # KiB
            store.execute("CREATE TABLE entries (patient INTEGER, pickled BLOB)")
            for batch in batches:
                if any(patient in numbers and (patient in mrns) != batch.are_mrns for patient in batch.notes):
                    raise LvefError(
                        "one input's record numbers are also among another's patient ids, and may be other "
                        "people's. Read them apart or, if they are the same ids, give their columns one name."
                    )
                mrns.update(batch.notes if batch.are_mrns else ())
                counts.update(batch.notes)
                for patient in batch.notes:
                    numbers.setdefault(patient, len(numbers))
                rows = ((numbers[patient], pickled) for patient, pickled in batch.entries)
                store.executemany("INSERT INTO entries VALUES (?, ?)", rows)
            if expected and numbers and numbers.keys().isdisjoint(expected):
                raise LvefError(
                    "no patient of the index has a note. Are its ids of another kind, or have they lost "
                    "their leading zeros?"
                )
            stored = groupby(store.execute("SELECT * FROM entries ORDER BY patient"), itemgetter(0))
            next_stored = next(stored, None)
            for patient, number in numbers.items():
                pickles = []
                if next_stored and next_stored[0] == number:
                    pickles = [pickled for _, pickled in next_stored[1]]
                    next_stored = next(stored, None)
                yield self.chart(patient, counts[patient], pickles)
        yield from (Chart(patient) for patient in expected if patient not in numbers)

    def chart(self, patient: str, notes: int, pickles: Iterable[bytes]) -> Chart:
        """From the patient's share of every batch."""
        chart = Chart.of(patient, (entry for own in pickles for entry in pickle.loads(own)), self.as_of)
        chart.notes = notes
        return chart
