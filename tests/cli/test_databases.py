import base64
import json
import re
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy

ROOT = Path(__file__).parents[2]
NOTES = pd.read_csv(ROOT / "assets/examples/export.csv", dtype=str).rename(columns=str.lower)


def connected(url):
    return sqlalchemy.create_engine(
        url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sqlalchemy.NullPool
    ).begin()


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    url = (
        f"sqlite:///{tmp_path}/notes#1.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres")
    )
    with connected(url) as connection:
        NOTES.assign(note_date=pd.to_datetime(NOTES["note_date"])).to_sql(
            "notes", connection, if_exists="replace", index=False
        )
    return url


@pytest.fixture
def query(cli, save):
    def run(url, sql, arguments="--format csv", command="extract"):
        save("query.sql", f"-- The notes\r\n{sql};\r\n".encode("utf-8-sig"))
        return cli(f"{command} {url} --query query.sql {arguments}")

    return run


def as_fhir(note):
    return {
        **{"resourceType": "DocumentReference", "id": note.note_id, "date": f"{note.note_date}T00:00:00Z"},
        "subject": {"reference": f"Patient/{note.patient_id}"},
        "content": [{"attachment": {"data": base64.b64encode(note.note_text.encode()).decode()}}],
    }


def as_hl7(note):
    day, lines = note.note_date.replace("-", ""), note.note_text.split("\n")
    head = (
        f"MSH|^~\\&|A|B|||{day}||ORU^R01|1|P|2.5\rPID|||{note.patient_id}\rOBR|1||{note.note_id}||||{day}\r"
    )
    return head + "".join(f"OBX|{n}|TX|RPT||{line}||||||F\r" for n, line in enumerate(lines, 1))


def test_one_set_of_notes_gives_one_timeline_from_everywhere(cli, save, query, url):
    days = pd.to_datetime(NOTES["note_date"])
    dated = NOTES.assign(note_date=days)
    NOTES.to_csv("notes.csv", index=False)
    NOTES.to_csv("notes.tsv.gz", sep="\t", index=False)
    NOTES.assign(note_date=days.dt.strftime("%d/%m/%Y")).to_csv("british.csv", index=False)
    NOTES.assign(note_date=(days - pd.Timestamp("1899-12-30")).dt.days).to_csv("serial.csv", index=False)
    NOTES.assign(note_date=days.map(lambda day: int(day.timestamp() * 1000))).to_json(
        "notes.json", orient="records"
    )
    NOTES.to_json("notes.jsonl", orient="records", lines=True)
    dated.to_parquet("notes.parquet")
    dated.to_excel("notes.xlsx", index=False)
    lines = NOTES.assign(note_text=NOTES["note_text"].str.split("\n")).explode("note_text")
    lines.assign(line=lines.groupby("note_id").cumcount() + 1)[::-1].to_csv("lines.csv", index=False)
    save("notes.ndjson", "".join(json.dumps(as_fhir(note)) + "\n" for note in NOTES.itertuples()))
    save("notes.hl7", "".join(map(as_hl7, NOTES.itertuples())))
    files = [path.name for path in Path().iterdir() if path.suffix != ".db"]
    timeline = query(url, "SELECT * FROM notes WHERE note_text NOT LIKE '%:x %'", command="timeline").out
    assert len(files) == 11 and timeline.count("\n") > 4
    for name in files:
        assert sorted(cli(f"timeline {name} --format csv").out.split("\n")) == sorted(timeline.split("\n")), (
            name
        )


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM notes",
        "WITH t AS (SELECT 1) DELETE FROM notes RETURNING *",
        "WITH t AS (DELETE FROM notes RETURNING *) SELECT * FROM t",
        "SELECT * FROM notes; COMMIT; DELETE FROM notes",
    ],
)
def test_a_query_changes_nothing(query, url, sql):
    assert query(url, sql).error
    with connected(url) as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM notes").scalar() == len(NOTES)


def test_a_mistake_in_the_query_is_shown(query, url):
    assert "nowhere" in query(url, "SELECT * FROM nowhere").error
    assert "Its columns are: words" in query(url, "SELECT 'x' AS words").error


def test_an_error_that_quotes_a_cell_is_not_shown(query, postgres):
    error = query(postgres, "SELECT chr(81) || 'uill' AS text, (chr(81) || 'uill')::int").error
    assert "InvalidTextRepresentation" in error and "Quill" not in error


def test_a_databases_output_is_private(query, url):
    assert query(url, "SELECT * FROM notes", "-o out.csv --workers 2").code == 0
    assert Path("out.csv").stat().st_mode & 0o077 == 0
    assert "hunter2" not in query(url, "SELECT note_text FROM notes").out


def test_a_sqlite_file_is_neither_made_nor_written_over(query, save):
    assert "gone.db" in query("sqlite:///gone.db", "SELECT 1", "-o query.sql --format csv").error
    assert not Path("gone.db").exists()
    save("notes.db", "")
    assert "one of the inputs" in query("sqlite:///notes.db", "SELECT 1", "-o notes.db --format csv").error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("extract {wrong} --query select(1)", "authentication failed"),
        ("extract {at} --query select(1)", "%40"),
        ("extract {url}?password=hunter2&x=1 --query select(1)", "cannot connect"),
        ("extract x{url} --query select(1)", "no dialect"),
        ("extract {url}", "--query"),
        ("extract {url} --workers {url}", "--workers"),
        ("extract a.txt -o {url}", "end the name"),
        ("{url}", "No such command"),
    ],
)
def test_a_password_reaches_no_message(cli, postgres, arguments, cause):
    wrong, at = postgres.replace("tests", "typo"), postgres.replace("hunter2", "a@hunter2")
    run = cli(arguments.format(url=postgres, wrong=wrong, at=at))
    assert run.code and cause in run.err
    assert "hunter2" not in run.err + run.out


def test_a_connection_lost_midway_leaves_no_output(query, postgres, tmp_path):
    sql = """SELECT n AS id, 'EF 25%' AS text,
        CASE n WHEN 15000 THEN pg_terminate_backend(pg_backend_pid()) END FROM generate_series(1, 40000) n"""
    assert re.search(
        r"connection was lost after 1\d,\d+ rows", query(postgres, sql, "-o out.csv --skip-bad").error
    )
    assert [path.name for path in tmp_path.iterdir()] == ["query.sql"]


WAREHOUSE = {
    "hno_info": {
        "note_id": [1],
        "pat_id": "P",
        "create_instant_dttm": "2021-09-13",
        "delete_instant_dttm": None,
    },
    "hno_note_text": {"note_id": 1, "note_csn_id": [9, 10], "line": 1, "note_text": ["LVEF 52%", "LVEF 25%"]},
    "order_proc": {"order_proc_id": [1], "pat_id": "P"},
    "order_narrative": {
        "order_proc_id": 1,
        "line": 1,
        "ord_date_real": [5.09, 5.1],
        "contact_date": "2021-09-13",
        "narrative": ["LVEF 52%", "LVEF 25%"],
    },
    "note": {
        "note_id": [1],
        "person_id": "P",
        "note_date": "2021-09-13",
        "note_datetime": None,
        "note_text": "LVEF 25%",
    },
}


def test_the_manuals_queries(query):
    with connected("sqlite:///warehouse.db") as connection:
        for name, columns in WAREHOUSE.items():
            pd.DataFrame(columns).to_sql(name, connection)
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/command-line.md").read_text("utf-8"), re.DOTALL)
    assert len(queries) == 3
    for sql in queries:
        [row] = query("sqlite:///warehouse.db", sql.strip(), command="cohort").rows
        assert (row["patient"], row["notes"], row["latest_value"]) == ("P", "1", "25%")
