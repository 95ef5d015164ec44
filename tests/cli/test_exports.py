"""Exports as hospitals' tools write them. Those in exports/ are model-written imitations."""

import json
import shutil
from pathlib import Path

import pytest

EXPORTS = Path(__file__).with_name("exports")
THREE_NOTES = ["P1 2 55% 25%", "P2 1 35% 35%"]
# Each patient's notes, latest value and lowest value, or what the refusal says.
ANSWERS = {
    "epic_order_narrative.csv": ["Z1 1 25% 25%"],
    "epic_note_text.csv": ["P1 1 35% 35%"],
    "DocumentReference.ndjson": ["1 1 25% 25%"],
    "DiagnosticReport.ndjson": ["1 1 25% 25%"],
    "batch.hl7": ["P1 2 25% 25%", "P2 1 35% 35%"],
    "formatted_text.hl7": ["123 1 30% 30%"],
    "numeric.hl7": ["123 1 30% 30%"],
    **dict.fromkeys(("array.json", "sqlcmd.psv", "psql_unaligned.txt", "r_write_table.tsv"), THREE_NOTES),
    "postgres_copy.tsv": ["P1 1 25% 25%"],
    "spark_quotes.csv": ["P1 1 25% 25%"],
    "hl7_times.csv": ["P1 2 55% 25%"],
    "retracted_note.csv": ["2 1 35% 35%"],
    "null_date.csv": ["P1 1 30% 30%"],
    "sas_missing.csv": ["P2 1 30% 30%"],
    "ssms.rpt": "fixed-width",
    "base64.csv": "base64",
    "two_digit_years.csv": "year first or last",
    "ambiguous_dates.csv": "month first or day first",
    "excel_ids.csv": "scientific notation",
    "no_header.csv": "no header",
}


@pytest.mark.parametrize("name", ANSWERS)
def test_an_export_is_read_right_or_refused_with_its_cause(cli, tmp_path, name):
    shutil.copy(EXPORTS / name, tmp_path)
    run = cli(f"cohort {name} --format csv --skip-bad")
    if isinstance(ANSWERS[name], str):
        assert ANSWERS[name] in run.error.replace(name, "")
        assert run.error == cli(f"cohort {name}").error
        assert not any(word in run.error for word in ("--skip-bad", "SURNAME", "DIAGNOSIS"))
    else:
        columns = ("patient", "notes", "latest_value", "lowest_value")
        assert [" ".join(row[column] for column in columns) for row in run.rows] == ANSWERS[name]


def texts(cli, arguments):
    return [record["text"] for record in cli(f"extract {arguments} --format jsonl --keep text").records]


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        (r'"70\", EF 20%"', '70", EF 20%'),
        ('"70\\"\nEF 20%"', '70"\nEF 20%'),
        (r'"Says \"fine\""', 'Says "fine"'),
        (r'"C:\""a"" EF 20%"', r'C:\"a" EF 20%'),
        ('"EF 20%, signed \\"', "EF 20%, signed \\"),
    ],
)
def test_a_backslash_before_a_quote(cli, save, stored, text):
    save("notes.csv", f'id,text\n1,{stored}\n2,x\n3,"a, b"\n')
    assert texts(cli, "notes.csv") == [text, "x", "a, b"]


@pytest.mark.parametrize(
    "content",
    [
        "1\tQuillfeather\tSeen with EF 25%\n2\tSmith\tSeen with EF 55%\n",
        "key|who|dictation\n1|Quillfeather|Seen with EF 25%\n2|Smith|Seen with EF 55%\n",
        "note_id;patient_id;words\n1;Quillfeather;EF 25%\n",
        "Quillfeather,Ann,Echo,CHF\nSmith,Bob,Echo,EF 25%\n",
        '"note_id" "note_text"\n"1" "1" "EF 25%"\n',
        " note_id | note_text\n---------+----------\n       1 | EF      +\n         | 25%\n(1 row)\n",
        "<rows><row><note_id>1</note_id><text>EF 25%</text></row><row><note_id>2</note_id></row></rows>",
        '<row NOTE_ID="1" NOTE_TEXT="EF 25%"/><row NOTE_ID="2" NOTE_TEXT="EF 55%"/>',
        "<table><tr><th>note_id</th><th>text</th></tr><tr><td>1</td><td>EF 25%</td></tr></table>",
    ],
)
def test_a_table_is_never_one_note(cli, save, content):
    save("export.txt", content)
    assert "Quillfeather" not in cli("extract export.txt").error
    assert texts(cli, "export.txt --input-format text") == [content]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<table><tr><th>Patient</th><th>MRN</th><th>Report</th></tr></table><p>EF 25%</p>"),
        ("a.xml", "<ClinicalDocument><id/><text>EF 25%</text><id/><text>Well.</text></ClinicalDocument>"),
        ("a.rtf", r"{\rtf1\ansi EF 25%\par}"),
        ("a.txt", "LVEF\t55\t%\nLVIDd\t4.5\tcm\nLA\t3.9\tcm\n"),
        ("a.txt", "3/4/21|Echo|EF was 25% then\n5/4/22|Echo|EF is 55% now\n"),
        ("a.txt", "Fever, cough, dyspnea, edema\nCHF, CKD, DM2, HTN\n"),
        ("a.txt", "[**2151-7-16**] EF 25%"),
        ("a.txt", "MSH level normal. EF 25%"),
    ],
)
def test_a_note_with_markup_or_a_table_in_it_is_passed_on_as_stored(cli, save, name, content):
    save(f"in/{name}", content)
    assert texts(cli, "in") == [content]


def test_a_note_entered_in_error_is_counted_even_if_its_field_first_shows_late(cli, save):
    records = [{"id": n, "text": "Seen today. " * 50} for n in range(600)]
    save("notes.jsonl", [*records, {"id": "a", "text": "EF 5%", "status": "Entered in Error"}])
    run = cli("extract notes.jsonl")
    assert run.err.splitlines() == [
        "Left out 1 note marked as entered in error or withdrawn.",
        "600 notes read, 0 with an EF, 0 failed.",
    ]


def test_a_stand_in_is_no_notes_id(cli, save):
    save("notes.csv", "id,text\nNULL,EF 25%\n.,EF 55%\n")
    assert [row["id"] for row in cli("extract notes.csv --format csv").rows] == ["notes.csv:2", "notes.csv:3"]


@pytest.mark.parametrize(
    "content", [{"text": {"0": "EF 25%"}}, {"Quillfeather": {"text": "EF 25%"}}, {"Quillfeather": "EF 25%"}]
)
def test_json_that_is_keyed_and_not_a_list(cli, save, content):
    save("notes.json", json.dumps(content))
    error = cli("extract notes.json").error
    assert "Quillfeather" not in error and "--skip-bad" not in error


def test_rows_after_an_overlong_note_keep_their_numbers(cli, save):
    save("notes.csv", 'id,text\n1,"' + ("x" * 1_000_000 + "\n") * 25 + '"\n2,a,b\n3,c\n')
    said = cli("extract notes.csv --skip-bad").err
    assert "line 28: the header has 2 cells" in said
    assert said.endswith("1 note read, 0 with an EF, 2 failed.\n")


def test_a_json_array_longer_than_a_block(cli, save):
    notes = [f"EF {n}%. " + "é] " * 100_000 for n in range(10, 20)]
    save("notes.json", json.dumps([{"text": note} for note in notes]))
    assert texts(cli, "notes.json") == notes
