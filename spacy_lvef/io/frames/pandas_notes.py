"""Whole notes from a pandas frame."""

from collections import defaultdict
from typing import Any

from ...clinical.extractor import BATCH_NOTES
from ...clinical.settings import Settings
from ..cells import as_identifier, is_missing
from ..layout import Layout
from .tables import FRAME
from .whole_notes import join_note, settled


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
            used, text = join_note(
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
    return frame, settled(settings, layout, [*cells(layout.date), *cells(layout.time)])
