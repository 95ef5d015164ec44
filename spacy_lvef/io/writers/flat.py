"""One row for each measurement, or for each note."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

from ...clinical.records import Result
from ..notes import Notes
from ..rows import carried_names, schema_of, tabulate
from .sheets import Sheet


class FlatWriter:
    def __init__(self, sheet: Sheet, keep: Sequence[str], per_note: bool) -> None:
        self.sheet, self.per_note = sheet, per_note
        own = schema_of(per_note)
        self.schema = {**dict.fromkeys(carried_names(keep, own), object), **own}

    def render(self, notes: Notes, results: Sequence[Result]) -> Any:
        indexes, rows = tabulate(notes.texts, results, self.per_note)
        carried = zip(*([column[i] for i in indexes] for column in (notes.ids, *notes.kept)), strict=True)
        rows = [before + row for before, row in zip(carried, rows, strict=True)]
        return self.sheet.encode(self.schema, rows, notes.arrow_types)

    def write(self, parts: Iterable[Any], stream: IO[bytes]) -> None:
        self.sheet.write(self.schema, parts, stream)
