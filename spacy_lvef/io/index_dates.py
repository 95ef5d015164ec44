"""A table of each patient's own date, such as that of their surgery or their first dose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ..clinical.settings import DateOrder
from ..errors import LvefError
from .cells import as_identifier, is_missing
from .column_names import name_key
from .columns import Columns
from .date_order import DateEvidence
from .dates import parse_date
from .layout import Layout
from .notes import Notes
from .readers import Inputs
from .readers.source import ReadOptions

_ANY_DATE = re.compile("^(?!.*(birth|death|dob)).*date")


@dataclass(frozen=True)
class IndexColumns(Columns):
    """Lets the readers of notes read a table that has none: the patient's column stands in for the text."""

    def matches(self, role: str, names: Sequence[str]) -> list[int]:
        if role == "date":
            named = [at for at, name in enumerate(names) if name_key(name) == "indexdate"]
            dated = [at for at, name in enumerate(names) if _ANY_DATE.search(name_key(name))]
            patients = self.matches("patient", names)
            return named or (dated if len(names) != 2 else [at for at in (0, 1) if at not in patients])
        if role not in ("text", "patient"):
            return []
        return super().matches("patient", names) or Columns().matches("patient", names)

    def find(self, names: Sequence[str], table: str) -> Layout:
        patients, dates = self.matches("patient", names), self.matches("date", names)
        if len(patients) != 1 or len(dates) != 1:
            raise LvefError(
                f"{table}: an index needs one column called patient_id and one called index_date."
            )
        return Layout(tuple(names), patients[0], None, (), patients[0], dates[0], need="required")


class IndexFile(NamedTuple):
    dates: dict[str, list[date]]
    patient_column: str


def read_index(path: Path, order: DateOrder | None, patient_column: str | None) -> IndexFile:
    columns = IndexColumns(patient=patient_column, patient_and_date="required")
    table = [rows for chunk, _ in Inputs([str(path)], ReadOptions(columns)).chunks() for rows in chunk()]
    if not (dates := index_dates_of(table, order)):
        raise LvefError(f"{path} has no patient with an index date.")
    return IndexFile(dates, table[0].patient_column)


def index_dates_of(table: Sequence[Notes], order: DateOrder | None) -> dict[str, list[date]]:
    """Each patient's distinct dates, in the order of the table."""
    dates: dict[str, list[date]] = {}
    evidence = DateEvidence()  # its own, as another program may have written it than the notes
    for rows in table:
        evidence.add(DateEvidence.of(rows))
    order = evidence.settle(order, needed=True)
    for rows in table:
        for at, (patient, cell) in enumerate(zip(rows.patients or (), rows.dates or (), strict=True)):
            try:
                if is_missing(patient) or not (moment := parse_date(cell, order)):
                    raise LvefError("the patient's id or the index date is missing")
            except LvefError as error:
                raise LvefError(f"{rows.where(at)}: {error}.") from None
            if moment.date() not in (own := dates.setdefault(as_identifier(patient), [])):
                own.append(moment.date())
        if rows.bad:
            raise LvefError(f"{rows.bad[0].message}.")
    return dates
