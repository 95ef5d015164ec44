"""LVEF from a PySpark DataFrame of notes."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ..clinical.extractor import Extractor
from ..clinical.settings import QUALITY_THRESHOLD, DateOrder, Settings
from ..errors import LvefError
from .columns import Layout
from .extras import require
from .frames import FRAME, frame_layout, frame_rows
from .rows import carried_names, schema_of
from .whole_notes import from_spark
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
    require("pyarrow", "spark")
    keep = [keep] if isinstance(keep, str) else keep
    layout, schema = frame_layout(frame.columns, text_column, id_column, keep), schema_of(per_note)
    if layout.id is None:
        raise LvefError(
            f"The DataFrame has no id column. Name it with id_column=. It has: {', '.join(frame.columns)}."
        )
    if (kind := frame.dtypes[layout.text][1]) != "string" and not kind.startswith(("varchar", "char")):
        raise LvefError(f"The DataFrame's column {layout.names[layout.text]!r} is of type {kind}, not text.")
    frame, settings = from_spark(frame, layout, Settings(model, rules, threshold, date_order))
    engine = Engine(settings)

    # Plain names on the way through, because mapInArrow can't take one with a dot in it.
    positions = (layout.id, *layout.kept, layout.text)
    quoted = (layout.names[at].replace("`", "``") for at in positions)
    notes = frame.selectExpr(*(f"`{name}` AS _{i}" for i, name in enumerate(quoted)))
    output = sql.types.StructType(notes.schema.fields[:-1])
    for name, cell_type in schema.items():
        output.add(name, _spark_type(sql.types, cell_type))
    rows = notes.mapInArrow(partial(_extract_batches, engine, layout, per_note), output)
    return rows.toDF(*carried_names(keep, schema), *schema)


def _spark_type(types: Any, kind: type) -> Any:
    return {str: types.StringType, float: types.DoubleType, int: types.LongType, bool: types.BooleanType}[
        kind
    ]()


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
        # Spark does not check that its strings are UTF-8, and Python's error would hold the note.
        cells = [(cell or b"").decode(errors="replace") for cell in texts.cast("large_binary").to_pylist()]
        layout.refuse_damage(FRAME, cells, carried[0].to_pylist(), ())
        if found := list(frame_rows(extractor, cells, carried[0].__getitem__, per_note)):
            positions, rows = zip(*found, strict=True)
            columns = [column.take(list(positions)) for column in carried] + arrow_columns(
                arrow, schema, rows
            )
            yield arrow.record_batch(columns, names=[*batch.schema.names[:-1], *schema])
