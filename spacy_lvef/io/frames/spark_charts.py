"""Patients' charts in Spark. Notes are read where they lie, and only what they say of the LVEF is shuffled.

A share is what one batch of rows has for one patient: what their notes tell, or their rows of the index.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from ...clinical.extractor import BATCH_NOTES, Extractor
from ...clinical.settings import DateOrder
from ...patients.chart import Chart
from ..cells import as_text
from ..charts import Charts
from ..extras import require
from ..index_dates import IndexRow
from ..layout import Layout
from ..notes import Notes
from ..rows import Row, Schema
from ..writers.sheets import arrow_columns
from .charts import INDEX, index_rows, notes_of, read_notes
from .tables import FRAME, arrow_cells, spark_schema

RowsOf = Callable[[Chart, list[IndexRow]], list[Row]]  # from a chart and the patient's rows of the index
_SHARES = "patient string, notes binary, index_rows binary"  # each pickled


def shares_of_notes(frame: Any, layout: Layout, charts: Charts, load: Callable[[], Extractor]) -> Any:
    return _used(frame, layout).mapInArrow(partial(_read_notes, layout, charts, load), _SHARES)


def shares_of_index(frame: Any, layout: Layout, order: DateOrder | None) -> Any:
    return _used(frame, layout).mapInArrow(partial(_read_index, layout, order), _SHARES)


def rows_by_patient(shares: Any, charts: Charts, rows_of: RowsOf, schema: Schema) -> Any:
    """Sorted shares stream through, a patient at a time."""
    together = shares.repartition("patient").sortWithinPartitions("patient")
    return together.mapInArrow(partial(_answer, charts, rows_of, schema), spark_schema(schema))


def _used(frame: Any, layout: Layout) -> Any:
    """Under plain names. A timestamp becomes text here, so that its day is the one that Spark shows."""
    frame = frame.toDF(*(f"_{at}" for at in range(len(layout.names))))
    are_times = [kind.startswith("timestamp") for _, kind in frame.dtypes]
    return frame.selectExpr(*(f"string(_{at}) AS _{at}" if are_times[at] else f"_{at}" for at in layout.used))


def _rows(layout: Layout, batch: Any, table: str) -> Notes:
    """Spark's rows have no numbers, so an error names a note by its id."""
    notes = notes_of(layout, lambda at: arrow_cells(batch.column(f"_{at}")), range(len(batch)), table)
    notes.places = [table if layout.id is None else f"{table}, note {as_text(note)}" for note in notes.ids]
    return notes


def _read_notes(
    layout: Layout, charts: Charts, load: Callable[[], Extractor], batches: Iterable[Any]
) -> Iterator[Any]:
    for batch in batches:
        shares = read_notes(charts, load(), _rows(layout, batch, FRAME)).shares
        yield _as_shares([(patient, share, None) for patient, share in shares.items()])


def _read_index(layout: Layout, order: DateOrder | None, batches: Iterable[Any]) -> Iterator[Any]:
    for batch in batches:
        rows = index_rows(_rows(layout, batch, INDEX), order)
        yield _as_shares([(patient, None, pickle.dumps(own)) for patient, own in rows.items()])


def _as_shares(rows: list[Row]) -> Any:
    arrow = require("pyarrow", "spark")
    schema = arrow.schema({"patient": arrow.string(), "notes": arrow.binary(), "index_rows": arrow.binary()})
    return arrow.record_batch([[row[at] for row in rows] for at in range(len(schema))], schema=schema)


def _answer(charts: Charts, rows_of: RowsOf, schema: Schema, batches: Iterable[Any]) -> Iterator[Any]:
    def patients_rows() -> Iterator[Row]:
        shares = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
        for patient, own in groupby(shares, itemgetter(0)):
            _, notes, index = zip(*own, strict=True)
            distinct = {row: None for share in index if share for row in pickle.loads(share)}
            yield from rows_of(charts.chart(patient, filter(None, notes)), list(distinct))

    arrow, rows = require("pyarrow", "spark"), patients_rows()
    while some := list(islice(rows, BATCH_NOTES)):
        yield arrow.record_batch(arrow_columns(arrow, schema, some), names=list(schema))
