"""Rows of the OMOP CDM 5.4 NOTE_NLP table, as CSV."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from itertools import count
from typing import IO

from ...clinical.records import Measurement, Result
from ...rules.meanings import FINDING_STATUSES
from ..notes import Notes, as_identifier, as_text
from ..rows import Row, Schema
from ..snippets import as_shown, one_line, snippet
from .sheets import CsvSheet

COLUMNS: Schema = dict.fromkeys(
    (
        *("note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant"),
        *("note_nlp_concept_id", "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime"),
        *("term_exists", "term_temporal", "term_modifiers"),
    ),
    str,
)
_MODIFIERS = ("of", "low", "high", "comparator", "grade", "status", "method", "date_iso", "confidence")
_LONGEST = 249  # of the table's 250, leaving one for the apostrophe before a formula
_NO_CONCEPT = 0


@dataclass(frozen=True)
class OmopWriter:
    concept_id: int
    first_id: int
    system: str = field(default_factory=lambda: f"spacy-lvef {version('spacy-lvef')}")
    started: datetime = field(default_factory=lambda: datetime.now().replace(microsecond=0))

    def render(self, notes: Notes, results: Sequence[Result]) -> list[Row]:
        rows: list[Row] = []
        for index, result in enumerate(results):
            if not result.measurements:
                continue
            note = as_identifier(notes.ids[index])
            if re.fullmatch(r"-?[0-9]{1,19}", note):
                rows += (self._row(note, notes.texts[index], value) for value in result.measurements)
            else:
                notes.reject(index, "OMOP's note_id is an integer, and this id is not. See --id-column")
        return rows

    def write(self, parts: Iterable[list[Row]], stream: IO[bytes]) -> None:
        sheet, ids = CsvSheet(), count(self.first_id)
        numbered = (sheet.encode(COLUMNS, [(next(ids), *row) for row in rows]) for rows in parts)
        sheet.write(COLUMNS, numbered, stream)

    def _row(self, note: str, text: str, value: Measurement) -> Row:
        modifiers = {name: getattr(value, name) for name in _MODIFIERS}
        modifiers["unit"] = "%" if value.label == "QUANT" else None
        return (
            *(
                note,
                None,
                snippet(text, value)[:_LONGEST],
                value.start,
                one_line(as_shown(text, value).text)[:_LONGEST],
            ),
            *(self.concept_id if value.of == "LVEF" else _NO_CONCEPT, None, self.system),
            *(self.started.date(), self.started.isoformat(" ")),
            "Y" if value.status in FINDING_STATUSES else "N",
            {"current": "present", "historical": "past"}.get(value.status),
            ";".join(f"{name}={as_text(cell)}" for name, cell in modifiers.items() if cell is not None),
        )
