"""What `timeline` and `cohort` share between pandas and Spark."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from ...clinical.extractor import Extractor
from ...clinical.settings import DateOrder
from ...clinical.summary import Criteria
from ...errors import LvefError
from ...patients.cohort import DayRange
from ..charts import Batch, Charts
from ..dates import last_day
from ..index_dates import IndexColumns, IndexRow, index_of
from ..layout import Layout
from ..notes import Notes, gather, in_batches
from ..patient_rows import Cohort
from .tables import FRAME, in_keywords

INDEX = "The index"


def as_of_day(as_of: date | str | None, order: DateOrder | None) -> date | None:
    try:
        return last_day(as_of, order, "as_of")
    except LvefError as error:
        raise in_keywords(str(error)) from None


def cohort_asked(
    criteria: Criteria,
    has_index: bool,
    window: Sequence[int] | None,
    keep: str | Sequence[str],
    is_as_of: bool,
) -> Cohort:
    """The caller fills in the index dates."""
    keep = (keep,) if isinstance(keep, str) else tuple(keep)
    if keep and not has_index:
        raise LvefError("keep names columns of the index. Give that with index=.")
    if not (0 <= criteria.least_rise <= 100 and criteria.least_interval >= 0):
        raise LvefError("least_rise is from 0 to 100 points, and least_interval is 0 days or more.")
    match DayRange() if window is None else window:
        case _ if window is not None and not has_index:
            raise LvefError("window counts days from each patient's own date. Give those with index=.")
        case (int(first), int(last)) if first <= last:
            return Cohort(criteria, {} if has_index else None, DayRange(first, last), keep, is_as_of)
    raise LvefError("window is the first and the last day from the index date, as in window=(-180, 7).")


def notes_of(
    layout: Layout, column: Callable[[int], list[Any]], numbers: Sequence[int], table: str = FRAME
) -> Notes:
    """Some rows of a frame whose split notes and sections are already joined. A missing id stays missing."""
    whole = replace(layout, line=None, version=None, error_marks=(), sections=())
    return gather(whole, column, table, f"{table}, row ", numbers, arrow_types=[])


def read_notes(charts: Charts, extractor: Extractor, notes: Notes) -> Batch:
    notes.drop_unreadable()
    results = [result for texts in in_batches(notes.texts, len) for result in extractor(texts)]
    batch = charts.read(notes, results)
    if notes.bad:
        raise in_keywords(f"{min(notes.bad).message}.")
    return batch


def index_layout(names: Sequence[Any], patient_column: str | None, keep: tuple[str, ...]) -> Layout:
    return IndexColumns(patient=patient_column, keep=keep).find([str(name) for name in names], INDEX)


def index_rows(rows: Notes, order: DateOrder | None) -> dict[str, list[IndexRow]]:
    try:
        index = index_of([rows], order)
    except LvefError as error:
        raise in_keywords(str(error)) from None
    if index.failures:
        raise in_keywords(f"{index.failures[0]}.")
    return index.rows
