"""A pandas or Spark frame made ready as the command line makes a file ready.

Split notes are joined, earlier versions and notes entered in error are left out, damaged columns are
refused, and the date order is settled. The frame keeps its columns, so its layout still holds.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..clinical.extractor import BATCH_NOTES
from ..clinical.settings import Settings
from ..errors import LvefError
from .cells import as_identifier, is_missing
from .date_order import DateEvidence
from .extras import require
from .frames import FRAME, in_keywords
from .layout import Layout
from .parts import join_rows


def from_pandas(frame: Any, layout: Layout, settings: Settings) -> tuple[Any, Settings]:
    """A row for each note, whose `attrs["entered_in_error"]` counts those left out, and the settings."""

    def cells(position: int | None, rows: slice = slice(None)) -> Any:
        if position is None:
            return [None] * len(frame)
        return frame.iloc[rows, position].astype(object).to_numpy(na_value=None)

    if layout.sections:
        texts_with_sections, frame = layout.texts(cells), frame.copy(deep=False)
        frame.isetitem(layout.text, texts_with_sections)
    layout.refuse_damage(FRAME, (), cells(layout.id), cells(layout.patient))
    for first in range(0, len(frame), BATCH_NOTES):  # an Arrow column would double in memory as strings
        layout.refuse_damage(FRAME, cells(layout.text, slice(first, first + BATCH_NOTES)), (), ())
    in_error = layout.in_error(cells) or [False] * len(frame)
    left_out = sum(in_error)
    if layout.is_split:
        notes = defaultdict(list)
        for row, (note, patient) in enumerate(zip(cells(layout.id), cells(layout.patient), strict=True)):
            notes[row if is_missing(note) else (as_identifier(note), as_identifier(patient))].append(row)
        columns, texts = [cells(at) for at in (layout.version, layout.line, layout.text)], {}
        for rows in notes.values():
            used, text = _join(
                layout, f"row {rows[0] + 1}", *([column[row] for row in rows] for column in columns)
            )
            if not any(in_error[rows[index]] for index in used):
                texts[rows[used[0]]] = text
        frame, left_out = frame.iloc[list(texts)].copy(), len(notes) - len(texts)
        frame.isetitem(layout.text, list(texts.values()))
    elif left_out:
        frame = frame.iloc[[row for row, marked in enumerate(in_error) if not marked]]
    frame = frame.copy(deep=False)
    frame.attrs = {"entered_in_error": left_out}
    return frame, _settled(settings, layout, [*cells(layout.date), *cells(layout.time)])


def from_spark(frame: Any, layout: Layout, settings: Settings) -> tuple[Any, Settings]:
    """A lazy frame with a row for each note, and the settings. Only a split table is shuffled.

    The caller checks each batch with `layout.refuse_damage`, as it has the cells in Python anyway.
    """
    functions, names = require("pyspark.sql.functions", "spark"), frame.columns
    frame = frame.toDF(*(f"_{at}" for at in range(len(names))))  # a dot in a name would be read as a field

    def text_of(position: int | None) -> Any:
        return (functions.lit(None) if position is None else functions.col(f"_{position}")).cast("string")

    if layout.sections:
        whole = functions.udf(partial(_whole_text, layout), "string")
        frame = frame.withColumn(f"_{layout.text}", whole(*map(text_of, (layout.text, *layout.sections))))
    in_error = functions.lit(False)
    if layout.error_marks:
        in_error = functions.udf(partial(_in_error, layout), "boolean")(*map(text_of, layout.error_marks))
    if layout.is_split:
        parts = functions.struct(*map(text_of, (layout.version, layout.line, layout.text)), in_error)
        note = text_of(layout.id)
        lone = functions.when(
            functions.udf(is_missing, "boolean")(note), functions.monotonically_increasing_id()
        )
        key = [functions.trim(note), functions.trim(text_of(layout.patient)), lone]
        rows = frame.select(
            functions.struct(*key).alias("note"),
            functions.struct(parts.alias("part"), functions.struct("*").alias("cells")).alias("row"),
        )
        rows = rows.groupBy("note").agg(functions.collect_list("row").alias("rows"))
        join = functions.udf(partial(_join_in_spark, layout), "first int, text string").asNondeterministic()
        joined = rows.select(
            "rows",
            join(f"rows.cells._{layout.text if layout.id is None else layout.id}", "rows.part").alias(
                "whole"
            ),
        )
        frame = (
            joined.where("whole IS NOT NULL")
            .selectExpr(
                *(
                    "whole.text" if at == layout.text else f"rows[whole.first].cells._{at}"
                    for at in range(len(names))
                )
            )
            .toDF(*frame.columns)
        )
    elif layout.error_marks:
        frame = frame.where(~in_error)
    return frame.toDF(*names), _settled(settings, layout, _spark_dates(functions, frame, layout, settings))


def _spark_dates(functions: Any, frame: Any, layout: Layout, settings: Settings) -> Iterator[Any]:
    """Each distinct day that is text and not ISO. This one small job runs before the result is asked for."""
    if layout.date is None or settings.date_order or frame.isStreaming:
        return
    if frame.dtypes[layout.date][1].startswith(("string", "varchar", "char")):
        day = functions.regexp_extract(f"_{layout.date}", r"^\D*(\d\d?[/. -]+\d\d?[/. -]+\d{2,4})", 1)
        yield from (cell for (cell,) in frame.select(day).distinct().toLocalIterator())


def _settled(settings: Settings, layout: Layout, dates: Iterable[Any]) -> Settings:
    try:
        order = DateEvidence(list(dates)).settle(settings.date_order, layout.need != "unused")
    except LvefError as error:
        raise in_keywords(str(error)) from None
    return replace(settings, date_order=order)


def _join(layout: Layout, which: str, *columns: Any) -> tuple[list[int], str]:
    try:
        return join_rows(layout, *columns)
    except LvefError as error:
        raise LvefError(f"{FRAME}, {which}: {error}.") from None


def _whole_text(layout: Layout, *cells: Any) -> str:
    return layout.texts(lambda at: [cells[(layout.text, *layout.sections).index(at)]])[0]


def _in_error(layout: Layout, *marks: Any) -> bool:
    return layout.in_error(lambda at: [marks[layout.error_marks.index(at)]])[0]


def _join_in_spark(layout: Layout, ids: list[Any], parts: list[Any]) -> tuple[int, str] | None:
    *columns, in_error = zip(*parts, strict=True)
    used, text = _join(layout, "a note" if layout.id is None else f"note {ids[0]}", *columns)
    return None if any(in_error[index] for index in used) else (used[0], text)
