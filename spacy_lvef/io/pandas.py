"""LVEF from a pandas DataFrame of notes."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from ..clinical.extractor import BATCH_NOTES, Extractor
from ..clinical.settings import QUALITY_THRESHOLD, DateOrder, Settings
from ..clinical.summary import Criteria
from ..errors import LvefError
from ..patients.chart import Chart
from .charts import Batch, Charts
from .extras import require
from .frames.charts import INDEX, as_of_day, cohort_asked, index_layout, index_rows, notes_of, read_notes
from .frames.pandas_notes import from_pandas
from .frames.tables import frame_layout, frame_rows
from .layout import Layout
from .patient_rows import QUOTES, TIMELINE, quote_rows, timeline_rows
from .rows import Row, Schema, carried_names, schema_of

_DTYPES = {str: "string", float: "float64", int: "int64", bool: "boolean"}
_PATIENT_DTYPES = _DTYPES | {object: "string", int: "Int64"}  # a count of days may be missing


def extract(
    frame: Any,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    keep: str | Sequence[str] = (),
    per_note: bool = False,
    model: str | Path | None = None,
    rules: str | Path | None = None,
    threshold: float = QUALITY_THRESHOLD,
    date_order: DateOrder | None = None,
) -> Any:
    """A new DataFrame with the command line's rows: one for each measurement, or for each note.

    The id and the kept columns keep their types. With no id column, `id` is the frame's index.
    """
    pandas = require("pandas", "pandas")
    if isinstance(frame, pandas.Series):
        frame = frame.to_frame(text_column or "text")
    if not isinstance(frame, pandas.DataFrame):
        raise LvefError(f"Give a pandas DataFrame or Series of notes, not a {type(frame).__name__}.")
    keep = [keep] if isinstance(keep, str) else keep
    layout, schema = frame_layout(frame.columns, text_column, id_column, keep), schema_of(per_note)
    frame, settings = from_pandas(frame, layout, Settings(model, rules, threshold, date_order))
    ids = pandas.Series(frame.index.to_flat_index()) if layout.id is None else frame.iloc[:, layout.id]
    extractor = Extractor.load(settings)
    notes = frame.iloc[:, layout.text]
    positions, rows = [], []
    # A slice at a time: an Arrow column would double in memory as Python strings.
    for first in range(0, len(frame), BATCH_NOTES):
        some = slice(first, first + BATCH_NOTES)
        cells = notes.iloc[some].astype(object).to_numpy(na_value=None)
        for position, row in frame_rows(extractor, cells, ids.iloc[some].iloc.__getitem__, per_note):
            positions.append(first + position)
            rows.append(row)
    carried = zip(carried_names(keep, schema), (ids, *(frame.iloc[:, at] for at in layout.kept)), strict=True)
    before = pandas.DataFrame(
        {name: column.iloc[positions].reset_index(drop=True) for name, column in carried}
    )
    found = pandas.concat([before, _table(rows, schema, _DTYPES)], axis=1)
    found.attrs = frame.attrs
    return found


def timeline(
    frame: Any,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    patient_column: str | None = None,
    date_column: str | None = None,
    as_of: date | str | None = None,
    per_quote: bool = False,
    model: str | Path | None = None,
    rules: str | Path | None = None,
    date_order: DateOrder | None = None,
) -> Any:
    """A new DataFrame with the rows of `spacy-lvef timeline`: one for each study, or for each quote."""
    columns = (text_column, id_column, patient_column, date_column)
    settings = Settings(model, rules, date_order=date_order)
    schema, rows_of = (QUOTES, quote_rows) if per_quote else (TIMELINE, timeline_rows)
    return _by_patient(frame, columns, settings, as_of_day(as_of, date_order), schema, rows_of)


def cohort(
    frame: Any,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    patient_column: str | None = None,
    date_column: str | None = None,
    as_of: date | str | None = None,
    index: Any = None,
    window: tuple[int, int] | None = None,
    keep: str | Sequence[str] = (),
    least_rise: float = 0,
    least_interval: int = 0,
    threshold: float = QUALITY_THRESHOLD,
    model: str | Path | None = None,
    rules: str | Path | None = None,
    date_order: DateOrder | None = None,
) -> Any:
    """A new DataFrame with the rows of `spacy-lvef cohort`: one for each patient.

    `index` is a DataFrame of patients and their own dates, and gives a row for each of those instead.
    `keep` names its columns to carry into the result.
    """
    settings = Settings(model, rules, threshold, date_order)
    criteria = Criteria(threshold, least_rise, least_interval)
    asked = cohort_asked(criteria, index is not None, window, keep, as_of is not None)
    layout = None
    if index is not None:
        layout = index_layout(
            _checked(index, "patients and dates as index").columns, patient_column, asked.keep
        )
        rows = notes_of(layout, partial(_cells, index), range(1, len(index) + 1), INDEX)
        asked = replace(asked, index=index_rows(rows, date_order))
    columns = (text_column, id_column, patient_column, date_column)
    day = as_of_day(as_of, date_order)
    return _by_patient(frame, columns, settings, day, asked.schema, asked.rows, asked.index or (), layout)


def _by_patient(
    frame: Any,
    columns: Sequence[str | None],
    settings: Settings,
    as_of: date | None,
    schema: Schema,
    rows_of: Callable[[Chart], list[Row]],
    expected: Collection[str] = (),
    index: Layout | None = None,
) -> Any:
    """The rows of each patient's chart, with `attrs` that say what was left out."""
    text, note, patient, written = columns
    layout = frame_layout(
        _checked(frame, "notes").columns, text, note, (), patient, written, "required", index
    )
    # Rows keep their numbers and labels while split notes are joined.
    labels = frame.index.to_flat_index()
    frame, settings = from_pandas(frame.reset_index(drop=True), layout, settings)
    charts, extractor = Charts(settings.date_order, as_of), Extractor.load(settings)

    def batches() -> Iterator[Batch]:
        for first in range(0, len(frame), BATCH_NOTES):
            some = frame.iloc[first : first + BATCH_NOTES]
            notes = notes_of(layout, partial(_cells, some), (some.index + 1).tolist())
            if layout.id is None:
                notes.ids = labels[some.index].tolist()
            yield read_notes(charts, extractor, notes)

    rows = (row for chart in charts.gather(batches(), expected) for row in rows_of(chart))
    found = _table(rows, schema, _PATIENT_DTYPES)
    found.attrs = frame.attrs | asdict(charts.counts)
    for doubt in charts.counts.doubts():
        warnings.warn(doubt, stacklevel=3)
    return found


def _checked(frame: Any, holding: str) -> Any:
    if not isinstance(frame, require("pandas", "pandas").DataFrame):
        raise LvefError(f"Give a pandas DataFrame of {holding}, not a {type(frame).__name__}.")
    return frame


def _cells(frame: Any, position: int) -> list[Any]:
    column = frame.iloc[:, position].astype(object)
    return column.where(column.notna(), None).tolist()


def _table(rows: Iterable[Row], schema: Schema, dtypes: dict[type, str]) -> Any:
    table = require("pandas", "pandas").DataFrame(list(rows), columns=list(schema), dtype=object)
    return table.astype({name: dtypes[kind] for name, kind in schema.items()})
