import csv
import gzip
import json
import sqlite3
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fhir.resources.R4B.observation import Observation
from spacy.vocab import Vocab

import spacy_lvef
from spacy_lvef.components.corpus import from_doc, to_doc
from spacy_lvef.model.notes import LabelledNote

NOTES = [
    ["note_id", "person_id", "note_date", "note_text"],
    ["11", "00123", "2024-03-05", "Previous EF was 20-25%. Today the LVEF is >55%."],
    ["12", "00456", "2024-03-06", "Sprained ankle."],
    ["13", "00456", "2024-03-07", "Her mother had an EF of 20%. Consider an ICD if EF <35%."],
    ["14", "00789", "2024-03-08", "Cardiac MRI: LVEF 38%."],
]


@pytest.fixture(autouse=True)
def notes(save):
    save("notes.csv", NOTES)


def test_jsonl_has_a_line_for_each_note_and_matches_the_python_call(cli):
    records = cli("extract notes.csv --format jsonl").records
    results = spacy_lvef.extract(row[3] for row in NOTES[1:])
    assert records == [{"id": row[0], **r.to_json()} for row, r in zip(NOTES[1:], results, strict=True)]


def test_jsonl_with_its_text_is_a_labelled_corpus(cli):
    notes = [
        LabelledNote(r["id"], r["text"], r["spans"])
        for r in cli("extract notes.csv --format jsonl --keep text").records
    ]
    assert [from_doc(to_doc(note, Vocab())) for note in notes] == notes
    assert [span.label_ for span in to_doc(notes[0], Vocab()).ents] == ["LVEF", "QUANT", "LVEF", "QUANT"]


def test_the_table(cli):
    header, first, *rest = cli("extract notes.csv").out.splitlines()
    assert header.split() == ["ID", "VALUE", "OF", "STATUS", "METHOD", "CONFIDENCE", "SNIPPET"]
    assert first.split()[:4] == ["11", "20-25%", "LVEF", "historical"]
    assert first.index("historical") == header.index("STATUS")
    assert len(rest) == 4


def test_csv_has_a_row_for_each_measurement(cli):
    rows = cli("extract notes.csv --format csv --keep person_id").rows
    assert [
        [r[name] for name in ("id", "person_id", "low", "high", "comparator", "status")] for r in rows
    ] == [
        ["11", "00123", "20", "25", "", "historical"],
        ["11", "00123", "55", "", ">", "current"],
        ["13", "00456", "20", "20", "", "other_person"],
        ["13", "00456", "", "35", "<", "hypothetical"],
        ["14", "00789", "38", "38", "", "current"],
    ]
    assert rows[0]["snippet"] == NOTES[1][3]


def test_per_note_has_every_note_and_follows_the_threshold(cli):
    rows = cli("extract notes.csv --format csv --per-note --threshold 35").rows
    assert [
        [r[name] for name in ("id", "current_value", "band", "improved", "quality_measure")] for r in rows
    ] == [
        ["11", ">55%", "preserved", "true", "true"],
        ["12", "", "", "", ""],
        ["13", "", "", "", ""],
        ["14", "38%", "reduced", "", "false"],
    ]


def test_a_snippet_is_whole_words_on_one_line(cli, save):
    save("note.txt", "unremarkable\n" * 30 + "LVEF 35%. " + "unremarkable\t" * 30)
    [row] = cli("extract note.txt --format csv").rows
    assert row["snippet"] == "unremarkable " * 4 + "LVEF 35%." + " unremarkable" * 4


def test_a_kept_column_never_hides_a_result(cli, save):
    save("clash.csv", "id,status,text\n1,signed,LVEF 35%.\n")
    [row] = cli("extract clash.csv --format csv --keep status").rows
    assert (row["input_status"], row["status"]) == ("signed", "current")


def test_parquet_keeps_the_types_of_carried_columns(cli, tmp_path):
    cells = {"id": [2**60 + 1], "mrn": ["00123"], "at": [datetime(2024, 3, 5, 9)], "fee": [Decimal("1.10")]}
    table = pa.table({**cells, "text": ["LVEF 35%."]})
    pq.write_table(table, tmp_path / "in.parquet")
    assert cli("extract in.parquet --keep mrn,at,fee -o out.parquet").code == 0
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(list(cells)) == table.select(list(cells))
    assert written["low"].to_pylist() == [35.0]
    assert "different types" in cli("extract in.parquet notes.csv -o out.parquet").error


def test_no_findings_still_gives_the_columns(cli, save, tmp_path):
    save("none.csv", "id,text\n")
    cli("extract none.csv -o out.parquet")
    header = cli("extract none.csv --format csv").out.strip().split(",")
    assert pq.read_table(tmp_path / "out.parquet").column_names == header
    assert header[:2] == ["id", "value"]


def test_gzipped_output(cli, tmp_path):
    cli("extract notes.csv -o out.tsv.gz")
    written = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode()
    assert written == cli("extract notes.csv --format tsv").out


@pytest.mark.parametrize("start", ["=CMD()", "+CMD()", "-2+CMD()", "@SUM(1)", " =CMD()", "\t=CMD()"])
def test_no_csv_cell_is_a_formula(cli, save, start):
    save("sly.csv", [["id", "x", "n", "text"], [start, start, "-1.5", f"{start} LVEF 35%."]])
    [row] = cli("extract sly.csv --format csv --keep x,n").rows
    assert (row["id"], row["x"], row["n"]) == (f"'{start}", f"'{start}", "-1.5")
    assert row["snippet"] == f"'{start.strip()} LVEF 35%."


def test_fhir_has_valid_observations_of_the_patients_own_findings(cli, tmp_path):
    cli("extract notes.csv -o out.ndjson")
    lines = (tmp_path / "out.ndjson").read_text().splitlines()
    before, now, mri = map(Observation.model_validate_json, lines)
    assert (before.valueRange.low.value, before.valueRange.high.value) == (20, 25)
    assert before.effectiveDateTime is None
    quantity = now.valueQuantity
    assert (quantity.comparator, quantity.value) == (">", 55)
    assert (quantity.system, quantity.code) == ("http://unitsofmeasure.org", "%")
    assert (now.subject.reference, str(now.effectiveDateTime)) == ("Patient/00123", "2024-03-05")
    assert now.derivedFrom[0].identifier.value == "11"
    assert [o.code.coding[0].code for o in (now, mri)] == ["10230-1", "8811-2"]
    assert len({before.id, now.id, mri.id}) == 3
    assert [json.loads(line) for line in lines] == cli("extract notes.csv --format fhir").records


def test_fhir_never_takes_a_record_number_for_a_resource_id(cli, save):
    save("mrn.csv", "id,MRN,text\n1,00123,LVEF 35%.\n")
    [resource] = cli("extract mrn.csv --format fhir").records
    assert resource["subject"] == {"type": "Patient", "identifier": {"value": "00123"}}


# OMOP CDM 5.4's NOTE_NLP. SQLite ignores the length of a varchar, so each is a check.
NOTE_NLP = """
CREATE TABLE note_nlp (
    note_nlp_id INTEGER NOT NULL UNIQUE,
    note_id INTEGER NOT NULL,
    section_concept_id INTEGER,
    snippet TEXT CHECK (length(snippet) <= 250),
    "offset" TEXT CHECK (length("offset") <= 50),
    lexical_variant TEXT NOT NULL CHECK (length(lexical_variant) <= 250),
    note_nlp_concept_id INTEGER,
    note_nlp_source_concept_id INTEGER,
    nlp_system TEXT CHECK (length(nlp_system) <= 250),
    nlp_date TEXT NOT NULL CHECK (nlp_date IS date(nlp_date)),
    nlp_datetime TEXT CHECK (nlp_datetime IS datetime(nlp_datetime)),
    term_exists TEXT CHECK (length(term_exists) <= 1),
    term_temporal TEXT CHECK (length(term_temporal) <= 50),
    term_modifiers TEXT CHECK (length(term_modifiers) <= 2000)
) STRICT
"""


def test_omop_rows_load_into_the_table(cli, save, tmp_path):
    save(
        "more.csv",
        [["note_id", "text"], ["15.0", "No pain.\n" * 44 + "The LVEF is 30%." + " No edema." * 40]],
    )
    cli("extract notes.csv more.csv --format omop -o nlp.csv --omop-first-id 100 --omop-concept-id 42")
    with (tmp_path / "nlp.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    database = sqlite3.connect(":memory:")
    database.execute(NOTE_NLP)
    database.executemany(
        f"INSERT INTO note_nlp VALUES ({','.join('?' * 14)})", [[c or None for c in r] for r in rows]
    )
    assert header == [column[0] for column in database.execute("SELECT * FROM note_nlp").description]
    columns = 'note_nlp_id, note_id, "offset", lexical_variant, note_nlp_concept_id, term_exists'
    assert database.execute(f"SELECT {columns} FROM note_nlp").fetchall() == [
        (100, 11, "16", "20-25%", 42, "Y"),
        (101, 11, "42", ">55%", 42, "Y"),
        (102, 13, "24", "20%", 42, "N"),
        (103, 13, "51", "<35%", 42, "N"),
        (104, 14, "18", "38%", 42, "Y"),
        (105, 15, "408", "30%", 42, "Y"),
    ]
    assert "low=55;comparator=>;status=current" in rows[1][-1]
    database.close()


def test_omop_needs_integer_note_ids(cli, save):
    save("words.csv", "id,text\nn-1,LVEF 35%.\n")
    assert "line 2: OMOP's note_id is an integer" in cli("extract words.csv --format omop").error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o out.docx", "give --format"),
        ("-o .", "is a folder"),
        ("-o gone/out.csv", "cannot write gone/out.csv"),
        ("-o out.ndjson --keep person_id", "no place"),
        ("-o out.html --per-note", "Leave out --per-note"),
    ],
)
def test_an_output_that_cannot_be_made(cli, arguments, cause):
    assert cause in cli(f"extract notes.csv {arguments}").error


def test_the_input_is_never_written_over(cli, tmp_path):
    before = (tmp_path / "notes.csv").read_bytes()
    (tmp_path / "link.csv").symlink_to("notes.csv")
    for arguments in ("notes.csv -o ./notes.csv", "notes.csv -o link.csv", ". -o notes.csv"):
        assert "is one of the inputs" in cli(f"extract {arguments}").error
    assert (tmp_path / "notes.csv").read_bytes() == before


def test_a_new_output_is_as_private_as_the_one_it_replaces(cli, save):
    output = save("out.csv", "earlier")
    output.chmod(0o600)
    cli("extract notes.csv -o out.csv")
    assert output.read_text().startswith("id,value")
    assert output.stat().st_mode & 0o777 == 0o600


def test_an_unforeseen_error_quotes_no_note(cli, monkeypatch):
    def fail(self, texts):
        raise KeyError(texts[0])

    monkeypatch.setattr("spacy_lvef.clinical.extractor.Extractor.__call__", fail)
    run = cli("extract notes.csv")
    assert run.code == 1
    assert run.err.startswith("Error: internal error: KeyError at ")
    assert "Previous" not in run.err
