"""FHIR R4 Observations, one on each line, for the patient's own findings."""

import re
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any

from ...clinical.records import Measurement, Result
from ...errors import LvefError
from ...rules.meanings import FINDING_STATUSES
from ...text.dates import possible_days
from ..dates import parse_date
from ..notes import Notes, as_identifier, is_missing
from ..snippets import as_shown, one_line, snippet
from .base import json_line

LOINC = {
    None: "10230-1",
    "echo": "18043-0",
    "mri": "8811-2",
    "nuclear": "8812-0",
    "angiography": "8808-8",
    "ct": "8810-4",
}
_NAMES = {"LVEF": "Left ventricular ejection fraction", "LVSF": "Left ventricular systolic function"}
_IMAGING = {"system": "http://terminology.hl7.org/CodeSystem/observation-category", "code": "imaging"}
_RESOURCE_ID = re.compile(r"[A-Za-z0-9.-]{1,64}")
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "urn:spacy-lvef:observation")


@dataclass(frozen=True)
class FhirWriter:
    date_order: str | None

    def render(self, notes: Notes, results: Sequence[Result]) -> bytes:
        lines = bytearray()
        for index, result in enumerate(results):
            if not (findings := [m for m in result.measurements if m.status in FINDING_STATUSES]):
                continue
            try:
                written = parse_date(notes.dates[index], self.date_order) if notes.dates else None
            except LvefError as error:
                notes.reject(index, str(error))
                continue
            for value in findings:
                lines += json_line(_observation(notes, index, value, written, self.date_order))
        return bytes(lines)

    def write(self, parts: Iterable[bytes], stream: IO[bytes]) -> None:
        for part in parts:
            stream.write(part)


def _observation(
    notes: Notes, index: int, value: Measurement, written: datetime | None, order: str | None
) -> dict[str, Any]:
    note = one_line(as_identifier(notes.ids[index]))
    cell = notes.patients[index] if notes.patients else None
    patient = "" if is_missing(cell) else one_line(as_identifier(cell))
    value, words = as_shown(notes.texts[index], value), snippet(notes.texts[index], value)
    # The same finding gets the same id on every run, so loading it twice makes no duplicate.
    identity = repr((patient, note, written and written.isoformat(), value.start, value.end, words))
    resource = {
        "resourceType": "Observation",
        "id": str(uuid.uuid5(_NAMESPACE, identity)),
        "status": "preliminary",  # read by a program, and verified by no one
        "category": [{"coding": [_IMAGING]}],
        **_code_and_value(value),
        "subject": patient and _subject(patient, notes.patients_are_mrns),
        "effectiveDateTime": _effective(value, written, order),
        "method": value.method and {"text": value.method},
        "note": [
            {"text": f"{value.status.capitalize()} finding at characters {value.start}-{value.end}: {words}"}
        ],
        "derivedFrom": note and [{"type": "DocumentReference", "identifier": {"value": note}}],
    }
    return {name: element for name, element in resource.items() if element}


def _subject(patient: str, is_mrn: bool) -> dict[str, Any]:
    subject = {"type": "Patient", "identifier": {"value": patient}}
    # A record number used as a resource id could point at another patient.
    if is_mrn or not _RESOURCE_ID.fullmatch(patient):
        return subject
    return {"reference": f"Patient/{patient}", **subject}


def _effective(value: Measurement, written: datetime | None, order: str | None) -> str | None:
    day = written and written.date()
    days = possible_days(value.date, day, order)
    if days and (value.status == "historical" or days != (day, day)):
        first, last = (end.isoformat() for end in days)
        # The day, the month or the year: as much as is certain.
        return next((first[:n] for n in (10, 7, 4) if first[:n] == last[:n]), None)
    # The note's date would make an old value the newest.
    if written is None or value.status == "historical" or (value.date and not days):
        return None
    return written.isoformat() if written.tzinfo else written.date().isoformat()  # a time needs a zone


def _code_and_value(value: Measurement) -> dict[str, Any]:
    if value.label != "QUANT":  # the LOINC codes are for numbers
        grade = value.grade.replace("_", " ") if value.grade else one_line(value.text)
        return {"code": {"text": f"{_NAMES[value.of]}, qualitative"}, "valueCodeableConcept": {"text": grade}}
    code = {"coding": [{"system": "http://loinc.org", "code": LOINC[value.method]}], "text": _NAMES["LVEF"]}
    if value.low is None:
        quantity = {**_percent(value.high), "comparator": "<" if value.comparator == "<" else "<="}
    elif value.high is None:
        quantity = {**_percent(value.low), "comparator": ">" if value.comparator == ">" else ">="}
    elif value.low == value.high:
        quantity = _percent(value.low)
    else:
        return {"code": code, "valueRange": {"low": _percent(value.low), "high": _percent(value.high)}}
    return {"code": code, "valueQuantity": quantity}


def _percent(number: float | None) -> dict[str, Any]:
    # FHIR reads 35.0 as more precise than 35.
    exact = int(number) if number is not None and number == int(number) else number
    return {"value": exact, "unit": "%", "system": "http://unitsofmeasure.org", "code": "%"}
