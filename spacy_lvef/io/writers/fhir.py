"""FHIR R4 Observations, one on each line, for each of a patient's studies."""

import re
import uuid
from calendar import monthrange
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import IO, Any, NamedTuple

from ...clinical.bands import midpoint
from ...clinical.findings import is_known
from ...clinical.records import Measurement, Result
from ...clinical.studies import Study
from ...errors import LvefError
from ...patients.chart import Chart
from ...patients.timeline import Point, points_of
from ..cells import as_identifier, is_missing
from ..charts import Batch, Charts, read_entry
from ..notes import Notes
from ..snippets import one_line
from .base import json_line
from .coding import modality, open_side

STATUSES = ("preliminary", "final", "amended", "corrected", "unknown")
SOURCE = "urn:spacy-lvef"
_ANY_METHOD = "10230-1"
# LOINC's nuclear code is that of a blood-pool scan, so SPECT and PET get the general one.
_LOINC = {"echo": "18043-0", "mri": "8811-2", "MUGA": "8812-0", "angiography": "8808-8", "ct": "8810-4"}
_NAMES = {"LVEF": "Left ventricular ejection fraction", "LVSF": "Left ventricular systolic function"}
_IMAGING = {"system": "http://terminology.hl7.org/CodeSystem/observation-category", "code": "imaging"}
_RESOURCE_ID = re.compile(r"[A-Za-z0-9.-]{1,64}")
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, f"{SOURCE}:observation")


class _Part(NamedTuple):
    lines: bytes  # from the notes that name no patient
    batch: Batch
    patients_are_mrns: bool


@dataclass(frozen=True)
class FhirWriter:
    """Unless it `needs_patients`, a note that names none is a chart of its own."""

    charts: Charts
    status: str
    needs_patients: bool

    def render(self, notes: Notes, results: Sequence[Result]) -> _Part:
        if self.needs_patients:
            return _Part(b"", self.charts.read(notes, results), notes.patients_are_mrns)
        lines, filed = bytearray(), []
        for index in (index for index, result in enumerate(results) if result.quotes):
            if notes.patients and not is_missing(notes.patients[index]):
                filed.append(index)
                continue
            written, order = notes.dates[index] if notes.dates else None, self.charts.date_order
            try:
                entry = read_entry(notes.ids[index], written, notes.texts[index], results[index], order)
                lines += self._lines(Chart.of("", [entry]), False)
            except LvefError as error:
                notes.reject(index, str(error))
        batch = self.charts.read(_only(notes, filed), [results[index] for index in filed])
        return _Part(bytes(lines), batch, notes.patients_are_mrns)

    def write(self, parts: Iterable[_Part], stream: IO[bytes]) -> None:
        record_numbers: set[str] = set()

        def batches() -> Iterator[Batch]:
            for part in parts:
                stream.write(part.lines)
                record_numbers.update(part.batch.shares if part.patients_are_mrns else ())
                yield part.batch

        for chart in self.charts.gather(batches()):
            stream.write(self._lines(chart, chart.patient in record_numbers))

    def _lines(self, chart: Chart, is_mrn: bool) -> bytearray:
        lines, seen = bytearray(), Counter[str]()
        for point in points_of(chart.studies):
            identity = _identity(chart.patient, point)
            seen[identity] += 1  # two versions of a report may differ only in its date
            resource = {
                "resourceType": "Observation",
                "id": str(uuid.uuid5(_NAMESPACE, f"{identity}{seen[identity]}")),
                "meta": {"source": SOURCE},
                "status": self.status,
                "category": [{"coding": [_IMAGING]}],
                "code": _code(point.study),
                "subject": chart.patient and _subject(one_line(chart.patient), is_mrn),
                **_effective(point),
                **_value(point.value),
                "note": [{"text": remark} for remark in _remarks(point)],
                "method": (method := modality(point.study)) and {"text": method},
                "derivedFrom": _sources(point),
            }
            lines += json_line({name: element for name, element in resource.items() if element})
        return lines


def _only(notes: Notes, indexes: Sequence[int]) -> Notes:
    """Some of a batch. What is rejected in them is rejected in the batch."""

    def some(column: Sequence[Any] | None) -> list[Any]:
        return [column[index] for index in indexes] if column else []

    columns: dict[str, Any] = {
        name: some(getattr(notes, name)) for name in ("numbers", "ids", "texts", "patients", "dates")
    }
    return replace(notes, **columns)


def _identity(patient: str, point: Point) -> str:
    """By its first quote, so that later notes update a study's Observation and add no second one."""
    first = point.quotes[0]
    told = (first.note.id, first.note.day.isoformat(), first.value.start, first.value.text)
    return ascii((patient or first.snippet, *told))


def _subject(patient: str, is_mrn: bool) -> dict[str, Any]:
    subject = {"type": "Patient", "identifier": {"value": patient}}
    # A record number used as a resource id could point at another patient.
    if is_mrn or not _RESOURCE_ID.fullmatch(patient):
        return subject
    return {"reference": f"Patient/{patient}", **subject}


def _effective(point: Point) -> dict[str, Any]:
    """As much of the study's date as is known."""
    best, first, last, _ = point.dates
    if best and not first:  # only suggested: by its note's date, or by an event that it was told with
        period = point.study.periods[0]
        is_bounded = is_known(period.first) and is_known(period.last)
        first, last = map(date.fromordinal, period[:2]) if is_bounded else (best, best)
    if first and last:
        is_year = (first, last) == (date(first.year, 1, 1), date(first.year, 12, 31))
        is_month = first.day == 1 and last == first.replace(day=monthrange(first.year, first.month)[1])
        if first == last or is_month or is_year:
            return {"effectiveDateTime": first.isoformat()[: 4 if is_year else 7 if is_month else 10]}
    ends = {"start": first, "end": last}
    return {"effectivePeriod": {name: day.isoformat() for name, day in ends.items() if day}}


def _code(study: Study) -> dict[str, Any]:
    if study.value.label != "QUANT":  # the LOINC codes are for numbers
        return {"text": f"{_NAMES[study.value.of]}, qualitative"}
    code = _LOINC.get(modality(study) or "", _ANY_METHOD)
    return {"coding": [{"system": "http://loinc.org", "code": code}], "text": _NAMES["LVEF"]}


def _value(value: Measurement) -> dict[str, Any]:
    if value.label != "QUANT":
        grade = value.grade.replace("_", " ") if value.grade else one_line(value.text)
        return {"valueCodeableConcept": {"text": grade}}
    if value.low is not None and value.high is not None and value.low != value.high:
        return {"valueRange": {"low": _percent(value.low), "high": _percent(value.high)}}
    comparator = {"comparator": sign} if (sign := open_side(value)) else {}
    return {"valueQuantity": _percent(midpoint(value)) | comparator}


def _percent(number: float) -> dict[str, Any]:
    exact = int(number) if number == int(number) else number  # FHIR reads 35.0 as more precise than 35
    return {"value": exact, "unit": "%", "system": "http://unitsofmeasure.org", "code": "%"}


def _remarks(point: Point) -> Iterator[str]:
    best = point.study.best
    yield f"Characters {best.value.start}-{best.value.end} of the first source: {best.snippet}"
    if point.dates.source == "note":
        yield "The date is that of the first note to give the value. The study may be older."
    if point.review:
        yield f"To review: {', '.join(point.review).replace('_', ' ')}."


def _sources(point: Point) -> list[dict[str, Any]]:
    """The note that gives the value, then each other that quotes it."""
    notes = dict.fromkeys(one_line(as_identifier(f.note.id)) for f in (point.study.best, *point.quotes))
    return [{"type": "DocumentReference", "identifier": {"value": note}} for note in notes if note]
