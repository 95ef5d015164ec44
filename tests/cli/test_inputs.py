import csv
import gzip
import io
import json
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_lvef.clinical.extractor import MAX_NOTE_LENGTH

HEADER = ["note_id", "mrn", "note_text"]
ROWS = [
    ["n1", "00123", 'Café visit – says "fine"; no pain,\r\nno edema.\nLVEF 35%.'],
    ["n2", "00456", ""],
    ["n3", "1e5", "The ejection fraction is 55-60%."],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def jsonl(**style):
    return "".join(json.dumps(record, **style) + "\n" for record in RECORDS)


def parquet(table, **settings):
    file = io.BytesIO()
    pq.write_table(table, file, **settings)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([c.replace("\r", "_x000D_") if isinstance(c, str) else c for c in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


TABLE = pa.Table.from_pylist(RECORDS)
SAVED = {
    "clean.csv": delimited(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "windows.csv": delimited().encode("cp1252"),
    "utf16.csv": delimited().encode("utf-16"),
    "utf16be.csv": ("\ufeff" + delimited()).encode("utf-16-be"),
    "semicolons.csv": delimited(delimiter=";"),
    "bars.csv": delimited(delimiter="|"),
    "all_quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "old_mac.csv": delimited(lineterminator="\r"),
    "hint.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "title.csv": delimited([["Notes"], ["Report", "Cardiology"], [], HEADER, *ROWS]),
    "blank_rows.csv": delimited([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], [" "]]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "trailing_comma.csv": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "header_style.csv": delimited([[" Note ID", "MRN ", "Note Text"], *ROWS]),
    "CAPITALS.CSV": delimited(),
    "clean.tsv": delimited(delimiter="\t"),
    "excel_unicode_text.txt": delimited(delimiter="\t").encode("utf-16"),
    "clean.csv.gz": gzip.compress(delimited().encode("cp1252")),
    "clean.jsonl": jsonl(),
    "bom.jsonl": jsonl(ensure_ascii=False).encode("utf-8-sig"),
    "windows.jsonl": jsonl(ensure_ascii=False).replace("\n", "\r\n\r\n").encode("cp1252"),
    "utf16.jsonl": jsonl(ensure_ascii=False).encode("utf-16"),
    "null_note.jsonl": jsonl().replace('""', "null").rstrip(),
    "nan_note.jsonl": jsonl().replace('""', "NaN"),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "backslashes.csv": delimited(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "counted.csv": delimited([HEADER, ["-------"] * 3, *ROWS, [], ["(3 rows affected)"]]),
    "row_names.tsv": delimited([HEADER, *([n, *row] for n, row in enumerate(ROWS, 1))], delimiter="\t"),
    "clean.jsonl.gz": gzip.compress(jsonl().encode()),
    "clean.parquet": parquet(TABLE, row_group_size=2),
    "binary.parquet": parquet(TABLE.cast(pa.schema(dict.fromkeys(HEADER, pa.binary())))),
    "clean.parquet.gz": gzip.compress(parquet(TABLE)),
    "clean.xlsx": workbook(data=[HEADER, *ROWS]),
    "title.xlsx": workbook(cover=[["Notes"], ["Made in May"]], data=[["Export"], [], HEADER, [], *ROWS]),
    "clean.xlsx.gz": gzip.compress(workbook(data=[HEADER, *ROWS])),
}


def assert_the_three_notes(records):
    assert [[r["id"], r["mrn"], r["text"]] for r in records] == ROWS
    assert [[r["text"][s["start"] : s["end"]] for s in r["spans"]] for r in records] == [
        ["LVEF", "35%"],
        [],
        ["ejection fraction", "55-60%"],
    ]


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(cli, save, name):
    save(name, SAVED[name])
    run = cli(f"extract {name} --format jsonl --keep mrn,text")
    assert_the_three_notes(run.records)
    assert run.err == "3 notes read, 2 with an EF, 0 failed.\n"


@pytest.mark.parametrize(
    "name", ["clean.csv", "array.json", "clean.jsonl.gz", "utf16.jsonl", "clean.parquet", "clean.xlsx"]
)
def test_an_export_on_standard_input_is_not_one_long_note(cli, save, name):
    data = save(name, SAVED[name]).read_bytes()
    assert_the_three_notes(cli("extract --format jsonl --keep mrn --keep text", stdin=data).records)


def test_a_note_on_standard_input(cli):
    assert [(r["id"], r["value"]) for r in cli("extract - --format csv", b"LVEF 35%.").rows] == [
        ("stdin", "35%")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_offsets_index_a_text_file_as_stored(cli, save, encoding):
    note = "Café visit.\r\n\r\nLVEF 35%.\r\n"
    save("note.txt", note.encode(encoding))
    [row] = cli("extract note.txt --format csv").rows
    assert note[int(row["start"]) : int(row["end"])] == "35%"


def test_windows_1252_that_first_shows_late_in_the_file(cli, save):
    rows = [["id", "text"], *([i, "No complaints. " * 9] for i in range(9000)), ["last", "LVEF 35–40%."]]
    save("notes.csv", delimited(rows).encode("cp1252"))
    assert [(r["low"], r["high"]) for r in cli("extract notes.csv --format csv").rows] == [("35", "40")]


def test_another_encoding_by_name(cli, save):
    save("notes.csv", delimited().encode("utf-16-le"))
    assert "--encoding utf-16-le" in cli("extract notes.csv").error
    assert_the_three_notes(
        cli("extract notes.csv --format jsonl --keep mrn,text --encoding utf-16-le").records
    )


def test_a_folder_is_read_in_order_and_says_what_it_left_out(cli, save):
    for name in ("in/b.txt", "in/a/deep.txt", "in/.hidden.txt", "in/scan.pdf", "in/_SUCCESS", "in/z"):
        save(name, "LVEF 35%.")
    save("in/c.jsonl", [{"id": 7, "text": ""}])
    run = cli("extract in --format jsonl")
    ids = [str(Path("in/a/deep.txt")), str(Path("in/b.txt")), 7, str(Path("in/z"))]
    assert [record["id"] for record in run.records] == ids
    assert "Left out 1 file of other types (.pdf)" in run.err


@pytest.mark.parametrize(
    "header",
    [
        "ROW_ID,SUBJECT_ID,TEXT",
        "note_id,subject_id,text",
        "note_id,note_title,note_text",
        "TIUDocumentSID,PatientSID,ReportText",
        "Id,note,Text",
    ],
)
def test_usual_column_names(cli, save, header):
    save("notes.csv", f"{header}\n7,x,LVEF 35%.\n")
    assert [(r["id"], r["value"]) for r in cli("extract notes.csv --format csv").rows] == [("7", "35%")]


def test_unusual_columns_are_listed_and_can_be_named(cli, save):
    save("notes.csv", "key,kind,dictation\n7,Report,LVEF 35%.\n")
    assert "--text-column. Its 3 columns' names are unusual" in cli("extract notes.csv").error
    save("known.csv", "note_id,kind,dictation\n7,Report,LVEF 35%.\n")
    assert "--text-column. Its columns are: note_id, kind, dictation." in cli("extract known.csv").error
    assert "no column 'nope'" in cli("extract notes.csv --text-column dictation --keep nope").error
    assert cli("extract notes.csv --format csv --text-column DICTATION").rows[0]["id"] == "notes.csv:2"
    assert cli("extract notes.csv --format csv --text-column dictation --id-column key").rows[0]["id"] == "7"


def test_a_real_header_is_not_called_missing(cli, save):
    save("notes.csv", "Patient,DOS,Comments\n1,5-Jan-22,TTE EF 30%\n")
    assert "Its columns are: Patient, DOS, Comments." in cli("cohort notes.csv").error
    [row] = cli("cohort notes.csv --text-column comments --format csv").rows
    assert row["latest_date"] == "2022-01-05"


def test_a_file_that_is_named_twice_is_read_once(cli, save, tmp_path):
    save("in/a.txt", "LVEF 35%.")
    run = cli(f"extract in in/a.txt {tmp_path}/in --format csv")
    assert len(run.rows) == 1
    assert "Left out 2 inputs named more than once." in run.err


@pytest.mark.parametrize("name", ["b.csv", "b.jsonl", "b.json", "b.ndjson", "b.csv.gz"])
def test_an_export_of_no_bytes_is_counted(cli, save, name):
    save("in/a.csv", delimited())
    save(f"in/{name}", gzip.compress(b"") if name.endswith("gz") else b"")
    assert "Left out 1 file of 0 bytes." in cli("extract in").err


def test_a_text_column_with_nothing_in_it_is_remarked(cli, save):
    save("notes.csv", "note_id,text\n1,\n2,\n")
    assert "Every note is empty." in cli("extract notes.csv").err


def test_two_text_columns_or_sheets_are_not_chosen_between(cli, save):
    save("notes.csv", "id,note_text,report_text\n1,LVEF 35%.,LVEF 60%.\n")
    assert "note_text and report_text could each be the text column" in cli("extract notes.csv").error
    save("two.xlsx", workbook(old=[HEADER, ROWS[0]], new=[HEADER, ROWS[2]]))
    assert "(old, new). Choose one with --sheet" in cli("extract two.xlsx").error
    assert [row["id"] for row in cli("extract two.xlsx --sheet new --format csv").rows] == ["n3"]


@pytest.mark.parametrize(
    "row",
    [
        "1,Mr Quillfeather has an EF of 30%",
        "a,Quillfeather is well.",
        "9,Quillfeather",
        "Quillfeather,Ann,Echo,CHF",
        "Quillfeather,ID,CHF",
        "Quillfeather,Report,EF 25%",
        "Mrs Quillfeather,seen today",
    ],
)
def test_a_missing_header_is_reported_without_quoting_the_row(cli, save, row):
    save("notes.csv", f"{row}\n")
    error = cli("extract notes.csv").error
    assert (
        "Is the header missing?" if row[-1] in "%." or row[0].isdigit() else "in case it has no header"
    ) in error
    assert "Quillfeather" not in error


def test_a_database_tsv_has_no_quoting(cli, save):
    save("notes.tsv", 'id\ttext\n1\t"Fine" he says. LVEF 35%.\n2\tHeight 70". LVEF 60%.\n')
    texts = [record["text"] for record in cli("extract notes.tsv --format jsonl --keep text").records]
    assert texts == ['"Fine" he says. LVEF 35%.', 'Height 70". LVEF 60%.']


@pytest.mark.parametrize("header", ["Note,Echo_Text", "Notes,Result"])
def test_a_weak_name_does_not_win_over_another_likely_column(cli, save, header):
    save("notes.csv", f"note_id,{header}\n1,routine,LVEF 30%\n")
    assert "Choose one with --text-column" in cli("extract notes.csv").error


def test_partition_folders_are_columns(cli, save):
    save("in/site=a%20b/part.parquet", parquet(TABLE))
    assert [row["site"] for row in cli("extract in --keep site --format csv").rows] == ["a b"] * 2


def test_excel_cells_read_as_shown(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "mrn", "seen", "text"])
    book.active.append([7.0, 123, datetime(2024, 3, 1), "LVEF 35%."])
    book.active["B2"].number_format = "00000"
    book.save(tmp_path / "notes.xlsx")
    [row] = cli("extract notes.xlsx --format csv --keep mrn,seen").rows
    assert (row["id"], row["mrn"], row["seen"]) == ("7", "00123", "2024-03-01")


def test_json_that_only_python_writes(cli, save):
    save("long_id.jsonl", [{"id": 10**25 + 1, "text": ""}])
    save("half_emoji.jsonl", [{"id": 1, "text": "\ud83d LVEF 35%."}])
    long_id, half_emoji = cli("extract long_id.jsonl half_emoji.jsonl --format jsonl --keep text").records
    assert long_id["id"] == str(10**25 + 1)
    assert (half_emoji["text"], half_emoji["spans"][0]["start"]) == ("\ufffd LVEF 35%.", 2)


GOOD = '{"id": "%s", "text": "LVEF 35%%."}\n'
BAD_ROWS = {
    "broken.jsonl": (
        GOOD % "a" + '{"id": "b", "text": "Quillfeather\n' + GOOD % "c",
        "line 2: not valid JSON",
    ),
    "list.jsonl": (GOOD % "a" + '["Quillfeather"]\n' + GOOD % "c", "line 2: not a JSON object"),
    "no_text.jsonl": (GOOD % "a" + '\n{"id": "b"}\n' + GOOD % "c", "line 3: no 'text' field"),
    "number.jsonl": (
        GOOD % "a" + '{"id": "b", "text": 5}\n' + GOOD % "c",
        "line 2: the note is of type",
    ),
    "long.csv": (
        'id,text\na,"LVEF\n35%."\nb,Quillfeather, EF 20%\nc,EF 5%\n',
        "line 4: the header has 2 cells",
    ),
    "short.csv": ("id,text,x\na,EF 35%,1\nb,Quillfeather\nc,EF 5%,1\n", "line 3: the header has 3 cells"),
    "stray.tsv": (
        'id\ttext\na\tx\n1\t"Quillfeather\n2\tEF 55%\n3\t70"\nc\tx\n',
        "line 3 to 5: this could be",
    ),
    "reopened.csv": ('id,text\na,x\nb,"Quillfeather\nd,"EF 5%"\nc,x\n', "line 3 to 4: a quote is left open"),
    "unquoted.csv": ("id,text\na,Seen.\nMr Quillfeather has CKD, EF 20%\nc,x\n", "line 3: it has words"),
    "words.jsonl": (GOOD % "a" + '{"id": "Quillfeather", "text": 5}\n' + GOOD % "c", "line 2: the note is"),
    "cut.xlsx": (
        workbook(s=[["id", "text"], ["a", "x"], ["b", "Quillfeather " * 3000], ["c", "x"]]),
        "row 3: the note was cut",
    ),
    "error.xlsx": (
        workbook(s=[["id", "text"], ["a", "x"], ["b", "#NAME?"], ["c", "x"]]),
        "row 3: the note's cell",
    ),
}


@pytest.mark.parametrize("name", BAD_ROWS)
def test_a_bad_row_stops_the_run_unless_it_is_skipped(cli, save, tmp_path, name):
    content, cause = BAD_ROWS[name]
    save(name, content)
    error = cli(f"extract {name} -o out.jsonl").error
    assert f"{name}, {cause}" in error
    assert [path.name for path in tmp_path.iterdir()] == [name]
    run = cli(f"extract {name} --format jsonl --skip-bad")
    assert [record["id"] for record in run.records] == ["a", "c"]
    assert f"Skipped {name}, {cause}" in run.err
    assert run.err.endswith("1 failed.\n")
    assert "Quillfeather" not in error + run.err


def test_skipping_every_row_is_a_failure(cli, save, tmp_path):
    save("notes.jsonl", "one\ntwo\n")
    assert cli("extract notes.jsonl --skip-bad -o out.csv").err.endswith("every row was bad.\n")
    assert not (tmp_path / "out.csv").exists()
    assert "line 1: not valid JSON" in cli("cohort notes.jsonl").error


@pytest.mark.parametrize("name", ["big.txt", "notes.csv", "notes.jsonl"])
def test_a_note_over_the_limit_is_refused_by_place(cli, save, name):
    text = "x" * (MAX_NOTE_LENGTH + 1)
    save(name, {"t": text, "v": f"id,text\nbig1,{text}\n", "l": [{"id": "big1", "text": text}]}[name[-1]])
    error = cli(f"extract {name}").error
    assert name in error
    assert "limit of 20,000,000 characters" in error


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.csv.gz", gzip.compress(delimited().encode())[:-12], "cut short"),
        ("cut.parquet", parquet(TABLE)[:-20], "damaged"),
        ("cut.xlsx", SAVED["clean.xlsx"][:-200], "damaged"),
        ("cut.csv", delimited().encode("utf-16")[:-1], "cut short"),
        ("array.json", json.dumps(RECORDS, indent=1)[:-1], "cut short"),
        ("scan.txt", b"%PDF-1.7", "pdftotext"),
        ("letter.docx", b"PK", "--convert-to txt"),
        ("old.xls", b"\xd0\xcf", "not read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_damaged_file_is_named(cli, save, name, content, cause):
    save(name, content)
    error = cli(f"extract {name}").error
    assert name in error
    assert cause in error


def test_a_missing_file_is_found_before_any_work(cli, save):
    save("note.txt", "LVEF 35%.")
    run = cli("extract note.txt gone.csv --format jsonl")
    assert (run.out, run.error) == ("", "Error: gone.csv: No such file or directory.\n")


def test_damaged_weights_are_named(cli, save):
    save("note.txt", "LVEF 35%.")
    save("weights.npz", "not weights")
    assert "weights.npz" in cli("extract note.txt --model weights.npz --workers 2").error


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("pyarrow", "clean.parquet", "parquet"),
        ("pyarrow", "clean.csv -o out.parquet", "parquet"),
        ("openpyxl", "clean.xlsx", "xlsx"),
        ("openpyxl", "clean.csv -o out.xlsx", "xlsx"),
    ],
)
def test_a_missing_extra_gives_its_install_command(cli, save, monkeypatch, module, arguments, extra):
    name = arguments.split()[0]
    save(name, SAVED[name])
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install "spacy-lvef[{extra}]"' in cli(f"extract {arguments}").error
