"""What the pandas and Spark calls share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...clinical.extractor import Extractor
from ...errors import LvefError
from ..cells import fault_of
from ..columns import Columns
from ..extras import require
from ..layout import Layout, Need
from ..notes import in_batches
from ..rows import Row, Schema, tabulate

FRAME = "The DataFrame"


def in_keywords(message: str) -> LvefError:
    """An error of the command line's, for a caller who has keyword arguments."""
    message = message.replace("--date-order mdy or dmy", 'date_order="mdy" or "dmy"')
    return LvefError(message.replace("--date-order ", "date_order="))


def frame_layout(
    names: Sequence[Any],
    text_column: str | None,
    id_column: str | None,
    keep: Sequence[str] = (),
    patient_column: str | None = None,
    date_column: str | None = None,
    patient_and_date: Need = "unused",
    index: Layout | None = None,
) -> Layout:
    named = (text_column, id_column, patient_column, date_column)
    index_name = index.name(index.patient) if index else None
    columns = Columns(*named, tuple(keep), patient_and_date, "{}_column=", patient_as_in=index_name)
    layout = columns.find([str(name) for name in names], FRAME)
    if remark := layout.unread_remark("text_column="):
        warnings.warn(remark, stacklevel=3)
    return layout


def frame_rows(
    extractor: Extractor, cells: Sequence[Any], id_at: Callable[[int], Any], per_note: bool
) -> Iterator[tuple[int, Row]]:
    """Each row with the position of its note. A missing note is an empty one."""
    texts = ["" if cell is None else cell for cell in cells]
    for position, text in enumerate(texts):
        if fault := fault_of(text):
            raise LvefError(f"note {id_at(position)}: {fault}.")
    first = 0
    for batch in in_batches(texts, len):
        indexes, rows = tabulate(batch, extractor(batch), per_note)
        yield from zip([first + index for index in indexes], rows, strict=True)
        first += len(batch)


def arrow_cells(column: Any) -> list[Any]:
    """Spark does not check that its strings are UTF-8, and Python's error would hold the note."""
    if not str(column.type).endswith("string"):
        return column.to_pylist()
    cells = column.cast("large_binary").to_pylist()
    return [None if cell is None else cell.decode(errors="replace") for cell in cells]


def spark_schema(schema: Schema) -> Any:
    types = require("pyspark.sql.types", "spark")
    kinds = {float: types.DoubleType, int: types.LongType, bool: types.BooleanType}
    return types.StructType(
        [types.StructField(name, kinds.get(kind, types.StringType)()) for name, kind in schema.items()]
    )
