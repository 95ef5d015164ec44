"""Rows wait here until every input is read, since a note's parts and versions may be anywhere in them."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from ...errors import LvefError
from ..cells import as_identifier
from ..column_names import name_key
from ..layout import Layout
from ..notes import IN_ERROR, Notes, Parsed, in_batches
from ..parts import join_rows

_EARLIER = ("row", "of a note's earlier versions or copies")
_GROUP = 16  # rows; even of the longest notes, so many fit in a BLOB
_JOINED_BY = attrgetter("version", "line", "text")


class _Row(NamedTuple):
    """Held as a plain tuple, which is pickled several times faster. From `version` on, it is a `Part`."""

    number: int
    table: int
    where: str
    id: Any
    text: Any
    patient: Any
    date: Any
    kept: tuple[Any, ...]
    version: Any
    line: Any
    in_error: bool
    scope: str
    is_replaced: bool


class SplitNotes:
    """Holds rows in SQLite's own temporary file, which is private and goes with the process.

    The rows that open a note are read back in the order that they came in, so they are held in groups.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            """PRAGMA page_size = 32768; PRAGMA cache_size = -32768; PRAGMA journal_mode = OFF;
            CREATE TABLE note (key TEXT PRIMARY KEY, first INTEGER) WITHOUT ROWID;
            CREATE TABLE first_rows (cells BLOB);
            CREATE TABLE later_row (first INTEGER, cells BLOB); CREATE INDEX by_note ON later_row (first);"""
        )
        self._count = 0
        self._tables: list[tuple[Layout, list[Any] | None, str]] = []
        self._left_out: Counter[tuple[str, str]] = Counter()

    def close(self) -> None:
        self._database.close()

    def hold(self, notes: Notes, layout: Layout) -> Notes:
        """Take the rows. What is given back has only the batch's faults and counts."""
        if notes.bad and layout.line is not None:
            raise LvefError(f"{notes.bad[0].message}. The note that it is part of can't be put together.")
        if (table := (layout, notes.arrow_types, notes.patient_column)) not in self._tables:
            self._tables.append(table)
        numbers = range(self._count, self._count + len(notes.ids))
        self._count, patients, parts = numbers.stop, notes.patients or repeat(None), notes.parts or ()
        rows = zip(
            numbers,
            repeat(self._tables.index(table)),
            map(notes.where, range(len(numbers))),
            *(notes.ids, notes.texts, patients, notes.dates or repeat(None)),
            zip(*notes.kept, strict=True) if notes.kept else repeat(()),
            *zip(*parts, strict=True),
        )
        # An order's id may be a note's too, and two patients' notes may have one id.
        kind = name_key(layout.name(layout.id))
        keys = [
            f"{as_identifier(note)}\0{as_identifier(patient)}\0{kind}\0{part.scope}"
            for note, patient, part in zip(notes.ids, patients, parts, strict=False)
        ]
        self._store(list(rows), keys, numbers)
        notes.drop([True] * len(notes.ids))
        return notes

    def _store(self, rows: list[tuple[Any, ...]], keys: list[str], numbers: range) -> None:
        run, run_many = self._database.execute, self._database.executemany
        first_of = dict(zip(reversed(keys), reversed(numbers), strict=True))
        if run_many("INSERT OR IGNORE INTO note VALUES (?, ?)", first_of.items()).rowcount < len(first_of):
            first_of = {
                key: run("SELECT first FROM note WHERE key = ?", [key]).fetchone()[0] for key in first_of
            }
        placed = list(zip(map(first_of.get, keys), rows, strict=True))
        firsts = [row for first, row in placed if first == row[0]]
        groups = (firsts[start : start + _GROUP] for start in range(0, len(firsts), _GROUP))
        run_many("INSERT INTO first_rows VALUES (?)", zip(map(pickle.dumps, groups)))
        later = ((first, pickle.dumps(row)) for first, row in placed if first != row[0])
        run_many("INSERT INTO later_row VALUES (?, ?)", later)

    def chunks(self) -> Iterator[Parsed]:
        """Whole notes, in the order of their first rows."""
        for _, of_one_table in groupby(self._joined(), attrgetter("table")):
            for batch in in_batches(of_one_table, lambda row: len(str(row.text))):
                yield Parsed([self._notes(batch)])
        if self._left_out:
            last = self._notes([])
            last.left_out = +self._left_out
            yield Parsed([last])

    def _by_note(self) -> Iterator[list[_Row]]:
        later = self._database.execute("SELECT first, cells FROM later_row ORDER BY first, rowid")
        waiting = later.fetchone()
        for (cells,) in self._database.execute("SELECT cells FROM first_rows ORDER BY rowid"):
            for first in map(_Row._make, pickle.loads(cells)):
                rows = [first]
                while waiting and waiting[0] == first.number:
                    rows.append(_Row._make(pickle.loads(waiting[1])))
                    waiting = later.fetchone()
                yield rows

    def _joined(self) -> Iterator[_Row]:
        for rows in self._by_note():
            row, layout = rows[0], self._tables[rows[0].table][0]
            if len(rows) > 1 or layout.line is not None or not row.text:
                row = self._join(rows, layout)
            if row.is_replaced:
                continue
            if row.in_error:
                self._left_out[IN_ERROR] += 1
            else:
                yield row

    def _join(self, rows: list[_Row], layout: Layout) -> _Row:
        try:
            used, text = join_rows(layout, *zip(*map(_JOINED_BY, rows), strict=True))
        except LvefError as error:
            raise LvefError(f"{rows[0].where}: {error}.") from None
        self._left_out[_EARLIER] += len(rows) - len(used)
        return rows[used[0]]._replace(text=text, in_error=any(rows[index].in_error for index in used))

    def _notes(self, rows: list[_Row]) -> Notes:
        layout, arrow_types, patient_column = self._tables[rows[0].table if rows else 0]
        places, ids, texts, patients, dates = (
            list(map(attrgetter(name), rows)) for name in ("where", "id", "text", "patient", "date")
        )
        kept = [
            list(texts) if position == layout.text else [row.kept[at] for row in rows]
            for at, position in enumerate(layout.kept)
        ]
        notes = Notes(
            "", range(len(rows)), ids, texts, kept, None, None, patient_column, arrow_types, places=places
        )
        return replace(
            notes,
            patients=None if layout.patient is None else patients,
            dates=None if layout.date is None else dates,
        )
