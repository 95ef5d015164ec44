import gzip
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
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
