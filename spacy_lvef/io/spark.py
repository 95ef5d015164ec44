"""LVEF from a PySpark DataFrame of notes."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ..clinical.extractor import Extractor
from ..clinical.settings import QUALITY_THRESHOLD, DateOrder, Settings
from ..clinical.summary import Criteria
from ..errors import LvefError
from .charts import Charts
from .extras import require
from .frames import spark_charts
from .frames.charts import as_of_day, cohort_asked, index_layout
from .frames.spark_notes import from_spark
from .frames.tables import FRAME, arrow_cells, frame_layout, frame_rows, spark_schema
from .layout import Layout
from .patient_rows import QUOTES, TIMELINE, quote_rows, timeline_rows
from .rows import carried_names, schema_of
from .writers.sheets import arrow_columns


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
    """A lazy DataFrame with the command line's rows: one for each measurement, or for each note.

    Every executor needs this package, and `model` and `rules` at the same place as the driver has them.
    """
    sql = require("pyspark.sql", "spark")
    keep = [keep] if isinstance(keep, str) else keep
    layout, schema = frame_layout(_names(frame, "notes"), text_column, id_column, keep), schema_of(per_note)
    _check(frame, layout)
    frame, settings = from_spark(frame, layout, Settings(model, rules, threshold, date_order))
    engine = Engine(settings)

    # Plain names on the way through, because mapInArrow can't take one with a dot in it.
    positions = (layout.id, *layout.kept, layout.text)
    quoted = (layout.name(at).replace("`", "``") for at in positions)
    notes = frame.selectExpr(*(f"`{name}` AS _{i}" for i, name in enumerate(quoted)))
    output = sql.types.StructType(notes.schema.fields[:-1] + spark_schema(schema).fields)
    rows = notes.mapInArrow(partial(_extract_batches, engine, layout, per_note), output)
    return rows.toDF(*carried_names(keep, schema), *schema)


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
    """A lazy DataFrame with the rows of `spacy-lvef timeline`: one for each study, or for each quote."""
    columns = (text_column, id_column, patient_column, date_column)
    shares, charts = _shares(
        frame, columns, Settings(model, rules, date_order=date_order), as_of_day(as_of, date_order)
    )
    schema, rows_of = (QUOTES, quote_rows) if per_quote else (TIMELINE, timeline_rows)
    return spark_charts.rows_by_patient(shares, charts, lambda chart, _: rows_of(chart), schema)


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
    """A lazy DataFrame with the rows of `spacy-lvef cohort`: one for each patient.

    `index` is a Spark DataFrame of patients and their own dates, and gives a row for each of those instead.
    `keep` names its columns to carry into the result.
    """
    settings = Settings(model, rules, threshold, date_order)
    criteria = Criteria(threshold, least_rise, least_interval)
    asked = cohort_asked(criteria, index is not None, window, keep, as_of is not None)
    layout = None
    if index is not None:
        layout = index_layout(_names(index, "patients and dates as index"), patient_column, asked.keep)
    columns = (text_column, id_column, patient_column, date_column)
    shares, charts = _shares(frame, columns, settings, as_of_day(as_of, date_order), layout)
    if layout is None:
        return spark_charts.rows_by_patient(shares, charts, lambda chart, _: asked.rows(chart), asked.schema)
    order = from_spark(index, layout, settings)[1].date_order
    shares = shares.union(spark_charts.shares_of_index(index, layout, order))
    return spark_charts.rows_by_patient(
        shares, charts, lambda chart, rows: [asked.row_around(chart, row) for row in rows], asked.schema
    )


def _shares(
    frame: Any,
    columns: Sequence[str | None],
    settings: Settings,
    as_of: date | None,
    index: Layout | None = None,
) -> tuple[Any, Charts]:
    text, note, patient, written = columns
    layout = frame_layout(_names(frame, "notes"), text, note, (), patient, written, "required", index)
    _check(frame, layout)
    frame, settings = from_spark(frame, layout, settings)
    charts = Charts(settings.date_order, as_of)
    return spark_charts.shares_of_notes(frame, layout, charts, Engine(settings).load), charts


def _names(frame: Any, holding: str) -> list[str]:
    require("pyspark.sql", "spark")
    require("pyarrow", "spark")
    if not hasattr(type(frame), "mapInArrow"):  # Spark Connect's frames are of another class
        raise LvefError(f"Give a Spark DataFrame of {holding}, not a {type(frame).__module__} object.")
    return frame.columns


def _check(frame: Any, layout: Layout) -> None:
    if layout.id is None:
        raise LvefError(
            f"The DataFrame has no id column. Name it with id_column=. It has: {', '.join(frame.columns)}."
        )
    if (kind := frame.dtypes[layout.main][1]) != "string" and not kind.startswith(("varchar", "char")):
        raise LvefError(f"The DataFrame's column {layout.name(layout.text)!r} is of type {kind}, not text.")


class Engine:
    """The settings on their way to the executors, each of which loads the engine once."""

    def __init__(self, settings: Settings) -> None:
        # Executors outlive a query, and a model or rules may be written again between two of them.
        self.settings, self.call = settings, uuid.uuid4() if settings.model or settings.rules else None
        self.load()  # a bad model fails here, not in every task

    def load(self) -> Extractor:
        return _extractor(self.settings, self.call)


@lru_cache(maxsize=4)
def _extractor(settings: Settings, _call: uuid.UUID | None) -> Extractor:
    return Extractor.load(settings)


def _extract_batches(engine: Engine, layout: Layout, per_note: bool, batches: Iterable[Any]) -> Iterator[Any]:
    arrow, extractor, schema = require("pyarrow", "spark"), engine.load(), schema_of(per_note)
    for batch in batches:
        *carried, texts = batch.columns
        cells = [cell or "" for cell in arrow_cells(texts)]
        layout.refuse_damage(FRAME, cells, carried[0].to_pylist(), ())
        if found := list(frame_rows(extractor, cells, carried[0].__getitem__, per_note)):
            positions, rows = zip(*found, strict=True)
            columns = [column.take(list(positions)) for column in carried] + arrow_columns(
                arrow, schema, rows
            )
            yield arrow.record_batch(columns, names=[*batch.schema.names[:-1], *schema])
