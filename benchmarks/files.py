"""Notes written out as the exports that the command line reads."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

import orjson

from .resavers import hl7
from .workload import Workload

QUERY = "SELECT id, patient_id, note_date, text FROM notes"
_NOTES_PER_PATIENT = 10


class Row(NamedTuple):
    id: str
    patient_id: str
    note_date: date
    text: str


def rows(workload: Workload, notes: int) -> Iterator[Row]:
    """In no order of patients or dates, as most exports are."""
    draw = Random(0)
    for number, text in enumerate(workload.take(notes)):
        patient, day = draw.randrange(1 + notes // _NOTES_PER_PATIENT), timedelta(draw.randrange(3000))
        yield Row(f"n{number}", f"p{patient}", date(2016, 1, 1) + day, text)


def write_file(notes: Iterable[Row], path: Path) -> str:
    """In the format of the path's extension. Gives the input's name."""
    encode = {".jsonl": _json_line, ".ndjson": _document_reference, ".hl7": _result_message}[path.suffix]
    with path.open("wb") as file:
        file.writelines(map(encode, notes))
    return str(path)


def write_table(notes: Iterable[Row], url: str) -> str:
    import psycopg

    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE notes (id text, patient_id text, note_date date, text text)")
        with connection.cursor().copy("COPY notes FROM STDIN") as copy:
            for note in notes:
                copy.write_row(note)
    return url


def _json_line(note: Row) -> bytes:
    return orjson.dumps(note._asdict(), option=orjson.OPT_APPEND_NEWLINE)


def _document_reference(note: Row) -> bytes:
    attachment = {"contentType": "text/plain", "data": b64encode(note.text.encode()).decode()}
    resource = {
        "resourceType": "DocumentReference",
        "id": note.id,
        "meta": {"versionId": "1", "lastUpdated": f"{note.note_date}T18:00:00Z"},
        "status": "current",
        "type": {"coding": [{"system": "http://loinc.org", "code": "11506-3", "display": "Progress note"}]},
        "subject": {"reference": f"Patient/{note.patient_id}"},
        "date": f"{note.note_date}T12:00:00Z",
        "content": [{"attachment": attachment}],
    }
    return orjson.dumps(resource, option=orjson.OPT_APPEND_NEWLINE)


def _result_message(note: Row) -> bytes:
    """An ORU with one OBX for each line of the note."""
    time, lines = f"{note.note_date:%Y%m%d}1200", enumerate(note.text.split("\n"), 1)
    segments = [
        f"MSH|^~\\&|EHR|SITE|LVEF|SITE|{time}||ORU^R01|{note.id}|P|2.5.1",
        f"PID|1||{note.patient_id}^^^SITE^MR",
        f"OBR|1||{note.id}|11506-3^Progress note^LN|||{time}{'|' * 18}F",
        *(f"OBX|{number}|TX|11506-3^Progress note^LN||{hl7(line)}||||||F" for number, line in lines),
    ]
    return ("\r".join(segments) + "\r\n").encode()
