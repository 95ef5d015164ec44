"""Rows wait here until every input is read, since a note's parts and versions may be anywhere in them."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple, cast

from ...errors import LvefError
from ..cells import as_identifier
from ..column_names import name_key
from ..layout import Layout
from ..notes import IN_ERROR, Notes, Parsed, Part, in_batches
from ..parts import join_rows

_EARLIER = ("row", "of a note's earlier versions or copies")


class _Row(NamedTuple):
    table: int
    where: str
    id: Any
    text: Any
    patient: Any
    date: Any
    part: Part
    kept: list[Any]


class SplitNotes:
    """Holds rows in SQLite's own temporary file, which is private and goes with the process."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            """PRAGMA page_size = 32768; PRAGMA cache_size = -32768; PRAGMA journal_mode = OFF;
            CREATE TABLE row (note BLOB, cells BLOB); CREATE INDEX by_note ON row (note);"""
        )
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
        columns = (
            notes.ids,
            notes.texts,
            notes.patients or repeat(None),
            notes.dates or repeat(None),
            notes.parts or (),
        )
        kept = zip(*notes.kept, strict=True) if notes.kept else repeat(())
        rows = zip(repeat(self._tables.index(table)), map(notes.where, range(len(notes.ids))), *columns, kept)
        # An order's id may be a note's too, and two patients' notes may have one id.
        kind = name_key(layout.name(layout.id))
        self._database.executemany(
            "INSERT INTO row VALUES (?, ?)",
            (
                (
                    f"{as_identifier(row[2])}\0{as_identifier(row[4])}\0{kind}\0{row[6].scope}",
                    pickle.dumps(row),
                )
                for row in rows
            ),
        )
        notes.drop([True] * len(notes.ids))
        return notes

    def chunks(self) -> Iterator[Parsed]:
        """Whole notes, in the order of their first rows."""
        for _, of_one_table in groupby(self._joined(), itemgetter(0)):
            for batch in in_batches(of_one_table, lambda row: len(str(row.text))):
                yield Parsed([self._notes(batch)])
        if self._left_out:
            last = self._notes([])
            last.left_out = +self._left_out
            yield Parsed([last])

    def _joined(self) -> Iterator[_Row]:
        # Only the rows' numbers are sorted, so that the notes are written to disk once.
        self._database.execute(
            """CREATE TABLE turn AS SELECT min(rowid) OVER (PARTITION BY note) AS first, rowid AS own
            FROM row ORDER BY first, own"""
        )
        in_turn = "SELECT first, cells FROM turn CROSS JOIN row ON row.rowid = own ORDER BY turn.rowid"
        for _, found in groupby(self._database.execute(in_turn), itemgetter(0)):
            rows = [_Row(*pickle.loads(cells)) for _, cells in found]
            layout = self._tables[rows[0].table][0]
            versions, lines, *_ = zip(*(row.part for row in rows), strict=True)
            try:
                used, text = join_rows(layout, versions, lines, [row.text for row in rows])
            except LvefError as error:
                raise LvefError(f"{rows[0].where}: {error}.") from None
            self._left_out[_EARLIER] += len(rows) - len(used)
            if rows[used[0]].part.is_replaced:
                continue
            if any(rows[index].part.in_error for index in used):
                self._left_out[IN_ERROR] += 1
            else:
                yield rows[used[0]]._replace(text=text)

    def _notes(self, rows: list[_Row]) -> Notes:
        layout, arrow_types, patient_column = self._tables[rows[0].table if rows else 0]
        places, ids, texts, patients, dates = ([cast(Any, row[at]) for row in rows] for at in range(1, 6))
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
