"""Whole notes from a Spark frame."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...clinical.settings import Settings
from ..cells import is_missing
from ..extras import require
from ..layout import Layout
from .whole_notes import join_note, settled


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
    return frame.toDF(*names), settled(settings, layout, _spark_dates(functions, frame, layout, settings))


def _spark_dates(functions: Any, frame: Any, layout: Layout, settings: Settings) -> Iterator[Any]:
    """Each distinct day that is text and not ISO. This one small job runs before the result is asked for."""
    if layout.date is None or settings.date_order or frame.isStreaming:
        return
    if frame.dtypes[layout.date][1].startswith(("string", "varchar", "char")):
        day = functions.regexp_extract(f"_{layout.date}", r"^\D*(\d\d?[/. -]+\d\d?[/. -]+\d{2,4})", 1)
        yield from (cell for (cell,) in frame.select(day).distinct().toLocalIterator())


def _whole_text(layout: Layout, *cells: Any) -> str:
    return layout.texts(lambda at: [cells[(layout.text, *layout.sections).index(at)]])[0]


def _in_error(layout: Layout, *marks: Any) -> bool:
    return layout.in_error(lambda at: [marks[layout.error_marks.index(at)]])[0]


def _join_in_spark(layout: Layout, ids: list[Any], parts: list[Any]) -> tuple[int, str] | None:
    *columns, in_error = zip(*parts, strict=True)
    used, text = join_note(layout, "a note" if layout.id is None else f"note {ids[0]}", *columns)
    return None if any(in_error[index] for index in used) else (used[0], text)
