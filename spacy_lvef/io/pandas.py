"""LVEF from a pandas DataFrame of notes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..clinical.extractor import BATCH_NOTES, Extractor
from ..clinical.settings import QUALITY_THRESHOLD, DateOrder, Settings
from ..errors import LvefError
from .extras import require
from .frames import frame_layout, frame_rows
from .rows import carried_names, schema_of
from .whole_notes import from_pandas

_DTYPES = {str: "string", float: "float64", int: "int64", bool: "boolean"}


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
    found = pandas.DataFrame(rows, columns=list(schema), dtype=object)
    found = pandas.concat(
        [before, found.astype({name: _DTYPES[kind] for name, kind in schema.items()})], axis=1
    )
    found.attrs = frame.attrs
    return found
