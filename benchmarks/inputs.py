"""Reading PostgreSQL, FHIR and HL7, beside each library's own reading of the same notes, in CPU time.

python -m benchmarks.inputs NOTES.jsonl COUNT [URL of a PostgreSQL database to make a table in]
"""

import base64
import json
import re
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import hl7
import orjson
import sqlalchemy
from fhir.resources.R4B.documentreference import DocumentReference

from spacy_lvef.io.columns import Columns
from spacy_lvef.io.readers import Inputs
from spacy_lvef.io.readers.source import ReadOptions

from .workload import Workload

QUERY = "SELECT * FROM lvef_benchmark"


def as_fhir(number: int, text: str) -> str:
    attachment = {"contentType": "text/plain", "data": base64.b64encode(text.encode()).decode()}
    resource = {"resourceType": "DocumentReference", "id": str(number), "status": "current"}
    about = {"subject": {"reference": f"Patient/{number // 10}"}, "date": "2024-01-01T10:00:00Z"}
    return json.dumps({**resource, **about, "content": [{"attachment": attachment}]}) + "\n"


def as_hl7(number: int, text: str) -> str:
    head = f"MSH|^~\\&|A|B|||20240101||ORU^R01|{number}|P|2.5\rPID|||{number // 10}\rOBR|1||{number}\r"
    lines = re.sub(r"[|^~\\&]", " ", text).splitlines()
    return head + "".join(f"OBX|{n}|TX|RPT||{line}||||||F\r" for n, line in enumerate(lines, 1))


def ours(name, query=None):
    for chunk, _ in Inputs(
        [str(name)], ReadOptions(Columns(patient_and_date="required"), query=query)
    ).chunks():
        deque(chunk(), 0)


def with_orjson(path):
    with path.open("rb") as lines:
        for line in lines:
            base64.b64decode(orjson.loads(line)["content"][0]["attachment"]["data"]).decode()


def with_fhir_resources(path):
    with path.open("rb") as lines:
        for line in lines:
            DocumentReference.model_validate_json(line).content[0].attachment.data.decode()


def with_hl7(path):
    deque(map(hl7.parse, hl7.split_file(path.read_bytes().decode())), 0)


def with_sqlalchemy(engine):
    with engine.connect() as connection:
        deque(connection.execution_options(yield_per=1000).exec_driver_sql(QUERY), 0)


def compare(name, count, own, theirs):
    def seconds(read):
        start = time.process_time()
        read()
        return time.process_time() - start

    mine, library = map(min, zip(*((seconds(own), seconds(theirs)) for _ in range(3)), strict=True))
    print(f"{name}: {count / mine:,.0f} notes a second, {library / mine:.2f} times the library's speed")


def main(notes, count, url=None):
    texts = [json.loads(line)["text"] for line in Path(notes).read_bytes().splitlines()]
    texts = list(Workload(texts).take(count := int(count)))
    with tempfile.TemporaryDirectory() as folder:
        fhir, batch = Path(folder, "notes.ndjson"), Path(folder, "notes.hl7")
        fhir.write_bytes("".join(map(as_fhir, range(count), texts)).encode())
        batch.write_bytes("".join(map(as_hl7, range(count), texts)).encode())
        compare("FHIR, beside fhir.resources", count, lambda: ours(fhir), lambda: with_fhir_resources(fhir))
        compare("FHIR, beside orjson and base64", count, lambda: ours(fhir), lambda: with_orjson(fhir))
        compare("HL7, beside python-hl7", count, lambda: ours(batch), lambda: with_hl7(batch))
    if url:
        engine = sqlalchemy.create_engine(sqlalchemy.make_url(url).set(drivername="postgresql+psycopg"))
        rows = [(n, n // 10, "2024-01-01", text) for n, text in enumerate(texts)]
        with engine.begin() as connection:
            connection.exec_driver_sql(
                "CREATE TABLE lvef_benchmark (note_id int, person_id int, note_date date, note_text text)"
            )
            connection.exec_driver_sql("INSERT INTO lvef_benchmark VALUES (%s, %s, %s, %s)", rows)
        compare(
            "PostgreSQL, beside SQLAlchemy", count, lambda: ours(url, QUERY), lambda: with_sqlalchemy(engine)
        )
        with engine.begin() as connection:
            connection.exec_driver_sql("DROP TABLE lvef_benchmark")


if __name__ == "__main__":
    main(*sys.argv[1:])
