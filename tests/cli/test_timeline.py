from pathlib import Path

import pyarrow.parquet as pq
import pytest

from spacy_lvef.study.charts import read_records, score

DEV = Path(__file__).parents[2] / "assets" / "charts" / "dev"
NOTES = [
    ["note_id", "patient_id", "note_date", "text"],
    ["a", "007", "2020-01-03", "ECHOCARDIOGRAM\nStudy date: 01/02/2020\nLVEF 62% by biplane."],
    ["b", "007", "2020-09-20", "Echo last month: EF 38%. Baseline EF 62%."],
    ["c", "007", "2021-06-01", "MUGA today: LVEF 45%."],
    ["d", "008", "2021-06-01", "Sprained ankle."],
]


def cells(rows, *names):
    return [",".join(row[name] for name in names) for row in rows]


def test_a_row_for_each_study(cli, save, tmp_path):
    save("notes.csv", NOTES)
    rows = cli("timeline notes.csv --date-order mdy --format csv").rows
    assert cells(
        rows, "patient", "date", "date_earliest", "date_latest", "date_source", "low", "is_latest"
    ) == [
        "007,2020-01-02,2020-01-02,2020-01-02,header,62,false",
        "007,2020-08-16,2020-08-01,2020-08-31,relative,38,false",
        "007,2021-06-01,2021-06-01,2021-06-01,relative,45,true",
    ]
    assert cells(rows, "method", "technique", "quotes", "note_id") == [
        *("echo,biplane,2,a", "echo,,1,b", "nuclear,blood_pool,1,c")
    ]
    cli("timeline notes.csv --date-order mdy -o out.parquet")
    records = cli("timeline notes.csv --date-order mdy --format jsonl").records
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == records


def test_a_date_that_reads_both_ways_is_bounded_and_marked(cli, save):
    save("notes.csv", [NOTES[0], ["a", "p", "2021-06-01", "Echo 01/02/2020: LVEF 62%."]])
    names = ("date_earliest", "date_latest", "review")
    assert cells(cli("timeline notes.csv --format csv").rows, *names) == [
        "2020-01-02,2020-02-01,date_ambiguous"
    ]
    assert cells(cli("timeline notes.csv --format csv --date-order dmy").rows, *names) == [
        "2020-02-01,2020-02-01,"
    ]


def test_a_row_for_each_quote_names_its_study(cli, save):
    save("notes.csv", NOTES)
    rows = cli("timeline notes.csv --date-order mdy --format csv --per-quote").rows
    assert cells(
        rows, "study", "note_id", "value", "is_best", "date_earliest", "date_latest", "date_source"
    ) == [
        "1,a,62%,true,2020-01-02,2020-01-02,header",
        "1,b,62%,false,,2020-09-20,",
        "2,b,38%,true,2020-08-01,2020-08-31,relative",
        "3,c,45%,true,2021-06-01,2021-06-01,relative",
    ]


def test_workers_and_the_order_of_files_change_nothing(cli):
    files = sorted(map(str, DEV.glob("*_notes.jsonl")))
    one, other = (
        cli(f"timeline {' '.join(names)} --date-order mdy --format csv --workers {workers}").out.splitlines()
        for names, workers in ((files, 1), (files[::-1], 2))
    )
    assert sorted(one) == sorted(other)


def test_the_commands_output_can_be_scored(cli):
    patients = [
        patient for patient in read_records(DEV, "answers") if patient["patient_id"].startswith("regional")
    ]
    rows = cli(f"timeline {DEV}/regional_notes.jsonl --date-order mdy --format csv").rows
    assert min(score(patients, rows).values()) > 90 > 50 > score(patients, rows[::2])["latest"] - 15


def test_as_of_knows_nothing_of_later_notes(cli, save):
    save("notes.csv", NOTES)
    rows = cli("cohort notes.csv --date-order mdy --format csv --as-of 2020-09-19").rows
    assert cells(rows, "patient", "notes", "latest_value", "quality_measure") == [
        "007,1,62%,false",
        "008,0,,",
    ]
    assert len(cli("timeline notes.csv --date-order mdy --format csv --as-of 2020-09-20").rows) == 2


@pytest.mark.parametrize("command", ["cohort", "timeline", "timeline --format fhir", "timeline -o a.html"])
def test_as_of_counts_what_it_leaves_out(cli, save, command):
    save("notes.csv", [*NOTES, ["e", "007", "", "LVEF 20%."]])
    told = cli(f"{command} notes.csv --date-order mdy --as-of 2020-09-19 --workers 2").err
    assert "Left out 3 notes written after the as-of date." in told
    assert "Left out 1 note with no date" in told


def test_as_of_is_written_as_any_date_is(cli, save):
    save("notes.csv", [*NOTES, ["e", "007", "", "LVEF 20%."]])
    for day in ("9/19/2020", "19-Sep-2020", "3/2/2020 --date-order mdy"):
        rows = cli(f"cohort notes.csv --format csv --as-of {day}").rows
        assert cells(rows, "notes", "notes_later", "notes_undated") == ["1,2,1", "0,1,0"]
    assert "--as-of: the date could be month first" in cli("cohort notes.csv --as-of 3/2/2020").error
    assert "--as-of: the date is not a whole date" in cli("cohort notes.csv --as-of 2020-02-30").error
    assert "--as-of is a day, such as" in cli("cohort notes.csv --as-of 2020").error


def test_the_study_closest_to_each_index_date(cli, save):
    save("notes.csv", NOTES)
    save("doses.csv", "PATIENT_ID,FIRST_DOSE\n007,2020-01-20\n007,2021-05-20\n009,2020-01-20\n")
    asked = "cohort notes.csv --date-order mdy --format csv --index doses.csv"
    names = ("patient", "index_date", "closest_value", "closest_days", "fall", "cardiotoxic_fall")
    assert cells(cli(asked).rows, *names) == [
        "007,2020-01-20,62%,-18,24,true",
        "007,2021-05-20,,,,",
        "009,2020-01-20,,,,",
    ]
    assert cells(cli(f"{asked} --window=0:30").rows, "closest_value") == ["", "45%", ""]


def test_a_bad_index_or_window_is_named(cli, save):
    save("notes.csv", NOTES)
    save("doses.csv", "patient_id,index_date\n007,soon\n")
    save("wide.csv", "patient_id,surgery_date,dose_date\n007,2019-01-01,2020-01-01\n")
    assert "doses.csv, line 2: the date" in cli("cohort notes.csv --index doses.csv").error
    assert "index_date" in cli("cohort notes.csv --index wide.csv").error
    save("empty.csv", "patient_id,index_date\n")
    assert "has no patient" in cli("cohort notes.csv --index empty.csv").error
    assert "--window=-180:7" in cli("cohort notes.csv --index doses.csv --window=7:-180").error
    assert "--index" in cli("cohort notes.csv --window=-180:7").error
    save("doses.csv", "patient_id,index_date\n007,2020-01-01\n")
    assert "is the --index file" in cli("cohort notes.csv --index doses.csv -o doses.csv").error


def test_an_improvement_can_need_a_rise_and_an_interval(cli, save):
    save("notes.csv", NOTES)

    def improved(options):
        return cli(f"cohort notes.csv --date-order mdy --format csv {options}").rows[0]["improved"]

    assert [improved(f"--least-rise {points}") for points in (0, 7, 10)] == ["true", "true", "false"]
    assert [improved(f"--least-interval {days}") for days in (90, 365)] == ["true", "false"]
