"""A table of each patient's own date, such as that of their surgery or their first dose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..clinical.settings import DateOrder
from ..errors import LvefError
from .cells import as_identifier, as_text, is_missing
from .column_names import name_key
from .columns import Columns
from .date_order import DateEvidence
from .dates import parse_date
from .layout import Layout
from .notes import Notes
from .readers import Inputs
from .readers.source import ReadOptions

_ANY_DATE = re.compile("^(?!.*(birth|death|dob))(.*date|dos$)")


@dataclass(frozen=True)
class IndexColumns(Columns):
    main = "patient"

    def matches(self, role: str, names: Sequence[str]) -> list[int]:
        if role == "date":
            named = [at for at, name in enumerate(names) if name_key(name) == "indexdate"]
            dated = [at for at, name in enumerate(names) if _ANY_DATE.search(name_key(name))]
            patients = self.matches("patient", names)
            return named or (dated if len(names) != 2 else [at for at in (0, 1) if at not in patients])
        if role == "patient":
            return super().matches(role, names) or Columns().matches(role, names)
        return []

    def find(self, names: Sequence[str], table: str) -> Layout:
        patients, dates = self.matches("patient", names), self.matches("date", names)
        if len(patients) != 1 or len(dates) != 1:
            raise LvefError(
                f"{table}: an index needs one column called patient_id and one called index_date."
            )
        kept = self.kept(names, table, text=None)
        return Layout(tuple(names), None, None, kept, patients[0], dates[0], need="required")


class IndexRow(NamedTuple):
    day: date
    kept: tuple[str | None, ...] = ()


class Index(NamedTuple):
    rows: dict[str, list[IndexRow]]  # each patient's distinct rows, in the order of the table
    failures: list[str]


def read_index(path: Path, columns: IndexColumns) -> list[Notes]:
    chunks = Inputs([str(path)], ReadOptions(columns)).chunks()
    return [rows for chunk, _ in chunks for rows in chunk()]


def index_of(table: Sequence[Notes], order: DateOrder | None) -> Index:
    evidence = DateEvidence()  # its own, as another program may have written it than the notes
    for rows in table:
        evidence.add(DateEvidence.of(rows))
    order, index = evidence.settle(order, needed=True), Index({}, [])
    for rows in table:
        cells = zip(rows.patients or (), rows.dates or (), *rows.kept, strict=True)
        for at, (patient, written, *kept) in enumerate(cells):
            try:
                if is_missing(patient):
                    raise LvefError("the patient's id is missing")
                if not (moment := parse_date(written, order)):
                    raise LvefError("the index date is missing")
            except LvefError as error:
                rows.reject(at, str(error))
                continue
            row = IndexRow(moment.date(), tuple(as_text(cell) or None for cell in kept))
            if row not in (own := index.rows.setdefault(as_identifier(patient), [])):
                own.append(row)
        index.failures.extend(bad.message for bad in sorted(rows.bad))
    return index
