"""Rows of the OMOP CDM 5.4 tables NOTE_NLP and MEASUREMENT, as CSV for a database to load."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from itertools import count
from typing import IO, Any

from ...clinical.bands import midpoint
from ...clinical.findings import Note, place
from ...clinical.quotes import Tense
from ...clinical.records import Clues, Measurement, Quote, Result
from ...errors import LvefError
from ...patients.timeline import Point, points_of
from ...rules.meanings import FINDING_STATUSES
from ..cells import as_identifier, as_text, is_missing
from ..charts import Batch, Charts
from ..dates import parse_date
from ..notes import Notes
from ..snippets import as_shown, one_line, snippet
from .coding import modality, open_side

LVEF_CONCEPT = 3027172  # LOINC 10230-1
_NO_CONCEPT, _NLP, _PERCENT = 0, 32858, 8554
_OPERATORS = {"<": 4171756, "<=": 4171754, ">": 4172704, ">=": 4171755}
_NOTE_NLP = (
    *("note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant"),
    *("note_nlp_concept_id", "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime"),
    *("term_exists", "term_temporal", "term_modifiers"),
)
_MEASUREMENT = (
    *("measurement_id", "person_id", "measurement_concept_id", "measurement_date", "measurement_datetime"),
    *("measurement_time", "measurement_type_concept_id", "operator_concept_id", "value_as_number"),
    *("value_as_concept_id", "unit_concept_id", "range_low", "range_high", "provider_id"),
    *("visit_occurrence_id", "visit_detail_id", "measurement_source_value", "measurement_source_concept_id"),
    *("unit_source_value", "unit_source_concept_id", "value_source_value", "measurement_event_id"),
    "meas_event_field_concept_id",
)
_MODIFIERS = (
    *("of", "low", "high", "comparator", "grade", "status"),
    *("method", "technique", "date_iso", "confidence"),
)
_INTEGER = re.compile(r"-?[0-9]{1,19}")

_Record = dict[str, Any]  # a row by its columns' names. One that is left out is NULL.


@dataclass(frozen=True)
class Ids:
    concept: int
    first: int  # of the table's own key

    def concept_of(self, value: Measurement) -> int:
        return self.concept if value.of == "LVEF" else _NO_CONCEPT


@dataclass(frozen=True)
class NoteNlpWriter:
    """A row for each value in the text, whoever's it is."""

    ids: Ids
    date_order: str | None
    system: str = field(default_factory=lambda: f"spacy-lvef {version('spacy-lvef')}")
    started: datetime = field(default_factory=lambda: datetime.now().replace(microsecond=0))

    def render(self, notes: Notes, results: Sequence[Result]) -> list[_Record]:
        records: list[_Record] = []
        for index, result in enumerate(results):
            if not result.measurements:
                continue
            note = Note(as_identifier(notes.ids[index]))
            with suppress(LvefError):  # the table has no need of the date
                note = note._replace(written=parse_date(notes.dates and notes.dates[index], self.date_order))
            if _INTEGER.fullmatch(note.id):
                records += (self._record(note, notes.texts[index], value) for value in result.measurements)
            else:
                notes.reject(index, "OMOP's note_id is an integer, and this id is not. See --id-column")
        return records

    def write(self, parts: Iterable[list[_Record]], stream: IO[bytes]) -> None:
        _write_table(_NOTE_NLP, parts, self.ids.first, stream)

    def _record(self, note: Note, text: str, value: Measurement) -> _Record:
        modifiers = {name: getattr(value, name) for name in _MODIFIERS}
        modifiers["unit"] = "%" if value.label == "QUANT" else None
        is_finding = value.status in FINDING_STATUSES
        return {
            "note_id": note.id,
            "snippet": snippet(text, value)[:250],
            "offset": value.start,
            "lexical_variant": one_line(as_shown(text, value).text)[:250],
            "note_nlp_concept_id": self.ids.concept_of(value),
            "nlp_system": self.system,
            "nlp_date": self.started.date(),
            "nlp_datetime": self.started.isoformat(" "),
            "term_exists": "Y" if is_finding else "N",
            "term_temporal": ("past" if self._is_past(value, note) else "present") if is_finding else None,
            "term_modifiers": ";".join(f"{n}={as_text(c)}" for n, c in modifiers.items() if c is not None),
        }

    def _is_past(self, value: Measurement, note: Note) -> bool:
        """By its wording, or because its date is before the note's."""
        if value.status == "historical" or (value.date and not note.written):
            return value.status == "historical"
        [finding] = place([Quote(value, Clues(), (), Tense.DATED)], note, self.date_order)
        return bool(finding.periods) and finding.periods[0].last < note.day.toordinal()


@dataclass(frozen=True)
class MeasurementWriter:
    """A row for each study. The table needs a date, so `left_out` is told how many studies had none."""

    charts: Charts
    ids: Ids
    left_out: Callable[[int], None]

    def render(self, notes: Notes, results: Sequence[Result]) -> Batch:
        if notes.patients_are_mrns:  # as a person_id, it could point at another patient
            raise LvefError("an MRN is not OMOP's person_id. Name that with --patient-column.")
        results = list(results)
        for index, cell in enumerate(notes.patients or ()):
            if results[index].quotes and not is_missing(cell) and not _INTEGER.fullmatch(as_identifier(cell)):
                notes.reject(index, "OMOP's person_id is an integer, and this is not. See --patient-column")
                results[index] = Result()
        return self.charts.read(notes, results)

    def write(self, parts: Iterable[Batch], stream: IO[bytes]) -> None:
        undated = 0

        def records() -> Iterator[list[_Record]]:
            nonlocal undated
            for chart in self.charts.gather(parts):
                dated = [point for point in points_of(chart.studies) if point.dates.best]
                undated += len(chart.studies) - len(dated)
                yield [self._record(chart.patient, point) for point in dated]

        _write_table(_MEASUREMENT, records(), self.ids.first, stream)
        if undated:
            self.left_out(undated)

    def _record(self, person: str, point: Point) -> _Record:
        value, note = point.value, as_identifier(point.study.best.note.id)
        record = {
            "person_id": person,
            "measurement_concept_id": self.ids.concept_of(value),
            "measurement_date": point.dates.best,
            "measurement_type_concept_id": _NLP,
            "measurement_source_value": " ".join(filter(None, (value.of, modality(point.study)))),
            "value_source_value": one_line(value.text)[:50],
        }
        if _INTEGER.fullmatch(note):
            record |= {"measurement_event_id": note, "meas_event_field_concept_id": _NO_CONCEPT}
        if value.label != "QUANT":
            return record | {"value_as_concept_id": _NO_CONCEPT}
        # range_low and range_high are for the normal range, so "35-40%" stands at its middle.
        return record | {
            "operator_concept_id": _OPERATORS.get(open_side(value) or ""),
            "value_as_number": as_text(round(midpoint(value), 3)),
            "unit_concept_id": _PERCENT,
            "unit_source_value": "%",
        }


def _write_table(
    columns: Sequence[str], parts: Iterable[list[_Record]], first_id: int, stream: IO[bytes]
) -> None:
    """Cells are exact: a database would store the apostrophe that guards a spreadsheet against formulas."""
    text, ids = io.StringIO(), count(first_id)
    table = csv.writer(text)
    table.writerow(columns)
    for records in parts:
        table.writerows((next(ids), *map(record.get, columns[1:])) for record in records)
        stream.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()
    stream.write(text.getvalue().encode())
