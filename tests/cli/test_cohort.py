import random

import pyarrow.parquet as pq
import pytest

HEADER = ["note_id", "patient_id", "note_date", "text"]
ANSWERS = (
    "latest_value",
    "latest_note_id",
    "lowest_value",
    "lowest_note_id",
    "band",
    "improved",
    "quality_measure",
)
# One patient's notes, numbered from 1 and a year apart, and the answers.
HISTORIES = {
    "no EF": (["Sprained ankle.", ""], ",,,,,,"),
    "not findings": (["Her mother had an EF of 20%.", "Consider an ICD if EF <35%."], ",,,,,,"),
    "one value": (["LVEF 45%."], "45%,1,45%,1,mildly_reduced,,false"),
    "recovery": (["LVEF 25%.", "LVEF 55%."], "55%,2,25%,1,preserved,true,true"),
    "decline": (["LVEF 60%.", "LVEF 35%."], "35%,2,35%,2,reduced,false,true"),
    "relapse": (["LVEF 25%.", "LVEF 55%.", "LVEF 30%."], "30%,3,25%,1,reduced,false,true"),
    "old value quoted later": (
        ["LVEF 25%.", "LVEF 55%.", "Previous EF was 25%."],
        "55%,2,25%,1,preserved,true,true",
    ),
    "quoted value of unknown date": (["LVEF 55%.", "Previous EF was 25%."], "55%,1,25%,2,preserved,,true"),
    "quoted value from before": (
        ["LVEF 55%.", "History of EF 25% in 2011."],
        "55%,1,25%,2,preserved,true,true",
    ),
    "only history": (["Previous EF was 30%."], "30%,1,30%,1,reduced,,true"),
    "recovery in one note": (
        ["Previous EF was 20%. Today the LVEF is 50%."],
        "50%,1,20%,1,preserved,true,true",
    ),
    "range over the cut-off": (["LVEF 35-45%."], "35-45%,1,35-45%,1,indeterminate,,false"),
    "a later word agrees": (["LVEF 60%.", "LV systolic function is normal."], "60%,1,60%,1,preserved,,false"),
    "a later word disagrees": (
        ["LVEF 60%.", "LV systolic function is severely reduced."],
        "severely reduced,2,60%,1,reduced,false,true",
    ),
    "a later word is vaguer": (
        ["LVEF 30%.", "The ejection fraction is reduced."],
        "30%,1,30%,1,reduced,,true",
    ),
    "old echo with no ISO date": (
        ["LVEF 55%.", "TTE 03/04/2019: EF 25%."],
        "55%,1,25%,2,preserved,true,true",
    ),
    "old echo with a short year": (
        ["LVEF 55%.", "Echo 3/1/19 showed EF 25%."],
        "55%,1,25%,2,preserved,true,true",
    ),
    "newer dated history": (
        ["LVEF 60%.", "HFrEF, last EF 20% (TTE 5/2021)."],
        "20%,2,20%,2,reduced,false,true",
    ),
    "copied over a later echo": (
        ["Echo: LVEF 25%.", "Echo: LVEF 55%.", "67M with CHF (EF 25%), here today for knee pain."],
        "55%,2,25%,1,preserved,true,true",
    ),
    "the same value anew": (
        ["Echo: LVEF 25%.", "Echo: LVEF 55%.", "LVEF is now 25%."],
        "25%,3,25%,1,reduced,false,true",
    ),
    "the newest word": (
        ["LVEF 30%.", "LV systolic function is normal.", "LV systolic function is reduced."],
        "reduced,3,30%,1,indeterminate,,true",
    ),
    "copied forward for years": (
        ["LVEF 25%."] * 10 + ["LVEF 55%."] * 10,
        "55%,11,25%,1,preserved,true,true",
    ),
}


def answers(row):
    return ",".join(row[name] for name in ANSWERS)


@pytest.mark.parametrize("seed", [0, 1])
def test_each_patients_answers_in_any_order_of_rows(cli, save, seed):
    rows = [
        [number, patient, f"{2019 + number}-06-01", text]
        for patient, (texts, _) in HISTORIES.items()
        for number, text in enumerate(texts, 1)
    ]
    random.Random(seed).shuffle(rows)
    save("a.csv", [HEADER, *rows[:20]])
    save("b.csv", [HEADER, *rows[20:]])
    found = cli("cohort a.csv b.csv --format csv").rows
    assert {row["patient"]: answers(row) for row in found} == {name: h[1] for name, h in HISTORIES.items()}
    assert {row["patient"]: int(row["notes"]) for row in found} == {
        n: len(h[0]) for n, h in HISTORIES.items()
    }


def test_each_answer_names_its_note_and_snippet(cli, save, tmp_path):
    save(
        "notes.csv",
        [HEADER, ["a", "007", "2020-01-02", "LVEF 25%."], ["b", "007 ", "2021-01-02", "LVEF 55%."]],
    )
    [row] = cli("cohort notes.csv --format jsonl").records
    low, high = ["a", "2020-01-02", "LVEF 25%."], ["b", "2021-01-02", "LVEF 55%."]
    sources = {"latest": high, "lowest": low, "band": high, "improved": low, "quality_measure": low}
    assert {
        a: [row[f"{a}_{part}"] for part in ("note_id", "note_date", "snippet")] for a in sources
    } == sources
    assert (row["patient"], row["notes_with_ef"], row["latest_low"]) == ("007", 2, 55)
    cli("cohort notes.csv -o out.parquet --workers 2")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [row]
    assert cli("cohort notes.csv --threshold 20").out.split()[-3:] == ["preserved", "yes", "no"]


def test_notes_of_one_day_go_by_time_or_else_give_the_lower_value(cli, save):
    save(
        "mimic.csv",
        "ROW_ID,SUBJECT_ID,CHARTDATE,CHARTTIME,TEXT\n"
        "1,1,2151-08-04,2151-08-04 18:00:00,LVEF 55%.\n2,1,2151-08-04,2151-08-04 07:00:00,LVEF 30%.\n"
        "3,2,2151-08-04,,LVEF 30%.\n4,2.0,2151-08-04,,LVEF 55%.\n",
    )
    rows = cli("cohort mimic.csv --format csv").rows
    assert [(row["latest_value"], row["improved"]) for row in rows] == [("55%", "true"), ("30%", "")]


def test_an_undated_note_counts_but_is_not_the_latest(cli, save):
    save("notes.csv", [HEADER, [1, "p", "2020-01-02", "LVEF 55%."], [2, "p", "NULL", "LVEF 25%."]])
    assert answers(cli("cohort notes.csv --format csv").rows[0]) == "55%,1,25%,2,preserved,,true"


def test_columns_can_be_named_and_are_needed(cli, save):
    save("notes.csv", "who,when,text\np,2020-01-02,LVEF 25%.\n,2020-01-02,LVEF 25%.\n")
    assert "--patient-column" in cli("cohort notes.csv").error
    assert "--date-column" in cli("cohort notes.csv --patient-column who").error
    named = "cohort notes.csv --patient-column who --date-column when"
    assert "line 3: the patient's id is missing" in cli(named).error
    assert cli(f"{named} --skip-bad").err.endswith("1 note read, 1 with an EF, 1 failed.\n")
    save("note.txt", "LVEF 25%.")
    assert "no patient or date" in cli("cohort note.txt").error


def test_an_ambiguous_date_is_not_guessed(cli, save):
    save("notes.csv", [HEADER, [1, "p", "01/02/2024", "LVEF 55%."], [2, "p", "02/01/2024", "LVEF 25%."]])
    assert "line 2: the date could be month first or day first" in cli("cohort notes.csv").error
    assert cli("cohort notes.csv --format csv --date-order mdy").rows[0]["latest_value"] == "25%"
    assert cli("cohort notes.csv --format csv --date-order dmy").rows[0]["latest_value"] == "55%"


def test_an_index_is_matched_by_its_own_kind_of_id(cli, save):
    save("notes.csv", "patient_id,mrn,date,text\n1,2,2021-01-01,EF 30%\n2,1,2021-01-01,EF 60%\n")
    save("index.csv", "mrn,index_date\n1,2021-01-02\n")
    assert [row["closest_value"] for row in cli("cohort notes.csv --index index.csv --format csv").rows] == [
        "60%"
    ]
    save("index.csv", "mrn,index_date\n001,2021-01-02\n")
    assert "no patient of the index has a note" in cli("cohort notes.csv --index index.csv").error


def test_ids_of_different_kinds_are_never_merged(cli, save):
    save("a.csv", "patient_id,date,text\n100,2021-01-01,EF 30%\n")
    save("b.csv", "mrn,date,text\n100,2022-01-01,EF 60%\n")
    save("index.csv", "mrn,index_date\n100,2021-01-02\n")
    assert "may be other people's" in cli("cohort a.csv b.csv").error
    assert "The index has record numbers" in cli("cohort a.csv --index index.csv").error
    assert cli("cohort a.csv --index index.csv --patient-column patient_id --format csv").rows


def test_a_birth_date_is_no_index_date(cli, save):
    save("a.csv", "patient_id,date,text\n100,2021-01-01,EF 30%\n")
    save("index.csv", "patient_id,birth_date,arm\n100,1950-01-02,A\n")
    assert "index_date" in cli("cohort a.csv --index index.csv").error


@pytest.mark.parametrize("time", ["1900-01-01 00:00:00", "0000-00-00 00:00:00", "10:30", "1030"])
def test_a_time_with_no_day_leaves_the_date(cli, save, time):
    save("a.csv", f"patient_id,note_date,note_datetime,text\n1,2020-01-05,{time},EF 30%\n")
    assert [row["latest_date"] for row in cli("cohort a.csv --format csv").rows] == ["2020-01-05"]
