import random

import pandas as pd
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
    assert "The index has MRNs" in cli("cohort a.csv --index index.csv").error
    assert cli("cohort a.csv --index index.csv --patient-column patient_id --format csv").rows


def test_a_birth_date_is_no_index_date(cli, save):
    save("a.csv", "patient_id,date,text\n100,2021-01-01,EF 30%\n")
    save("index.csv", "patient_id,birth_date,arm\n100,1950-01-02,A\n")
    assert "index_date" in cli("cohort a.csv --index index.csv").error


@pytest.mark.parametrize("time", ["1900-01-01 00:00:00", "0000-00-00 00:00:00", "10:30", "1030"])
def test_a_time_with_no_day_leaves_the_date(cli, save, time):
    save("a.csv", f"patient_id,note_date,note_datetime,text\n1,2020-01-05,{time},EF 30%\n")
    assert [row["latest_date"] for row in cli("cohort a.csv --format csv").rows] == ["2020-01-05"]


def test_ids_that_differ_in_zeros_stay_apart_and_are_counted(cli, save):
    save(
        "a.csv",
        "patient_id,date,text\n00123,2022-01-05,EF 30%\n123,2022-06-05,EF 55%\n456,2022-06-05,EF 5%\n",
    )
    save("index.csv", "patient_id,index_date\n123,2022-06-10\n0456,2022-06-10\n9,2022-06-10\n9,2023-01-01\n")
    run = cli("cohort a.csv --index index.csv --format csv")
    assert [(row["patient"], row["notes"]) for row in run.rows] == [
        ("123", "1"),
        ("0456", "0"),
        *[("9", "0")] * 2,
    ]
    assert "Kept 1 patient apart from another" in run.err
    assert "Found no note for 2 patients of the index. For 1, an id" in run.err


@pytest.mark.parametrize("name", ["index.csv", "index.txt", "index.jsonl", "index.parquet", "index.xlsx"])
def test_an_index_keeps_its_columns_and_can_skip_bad_rows(cli, save, name):
    save("a.csv", "patient_id,date,text\n7,2022-01-05,EF 30%\n")
    rows = [("CABG", 7, "2022-02-01", 1), ("AVR", 7, "2022-02-01", None), ("AVR", 8, None, 3)]
    index = pd.DataFrame([*rows, rows[0]], columns=["procedure", "patient_id", "DOS", "notes"])
    {
        "jsonl": lambda: index.to_json(name, orient="records", lines=True),
        "parquet": lambda: index.to_parquet(name),
        "xlsx": lambda: index.to_excel(name, index=False),
    }.get(name[6:], lambda: index.astype({"notes": "Int64"}).to_csv(name, index=False))()
    asked = f"cohort a.csv --index {name} --keep procedure,notes --format csv"
    assert "the index date is missing. To go on past bad rows, give --skip-bad" in cli(asked).error
    run = cli(f"{asked} --skip-bad")
    assert [(row["procedure"], row["input_notes"], row["closest_value"]) for row in run.rows] == [
        ("CABG", "1", "30%"),
        ("AVR", "", "30%"),
    ]
    assert "Left out 1 row of the index." in run.err
    assert "no column 'text' to keep" in cli(f"{asked} --keep text").error
    assert "Give that with --index" in cli("cohort a.csv --keep date").error


def test_an_id_of_the_index_is_not_checked_as_a_note_is(cli, save):
    token = "UGF0aWVudDogMTIz"  # base64, as de-identification tools write them
    save("a.csv", f"patient_id,date,text\n{token},2022-01-05,EF 30%\n")
    save("index.csv", f"patient_id,index_date\n{token},2022-02-01\n")
    assert cli("cohort a.csv --index index.csv --format csv").rows[0]["closest_value"] == "30%"


def test_a_slip_in_a_notes_year_does_not_make_it_the_latest(cli, save):
    years = [("slip", 2022, 30), ("slip", 2202, 55), ("shifted", 2151, 30), ("shifted", 2202, 55)]
    save("a.csv", [HEADER, *([1, who, f"{year}-01-05", f"TTE today EF {ef}%"] for who, year, ef in years)])
    run = cli("cohort a.csv --format csv")
    assert [(row["latest_value"], row["latest_review"], row["studies"]) for row in run.rows] == [
        ("30%", "order_unclear", "2"),
        ("55%", "", "2"),
    ]
    assert "Took 1 note as undated" in run.err


def test_a_note_in_two_exports_counts_once(cli, save):
    rows = [
        [1, "p", "2020-01-02", "LVEF 25%."],
        [2, "p", "2020-02-02", "Well."],
        [3, "p", "2020-02-02", "Well."],
    ]
    save("a.csv", [HEADER, *rows[:2]])
    save("b.csv", [HEADER, *rows])
    run = cli("cohort a.csv b.csv --format csv")
    assert run.rows == cli("cohort b.csv --format csv").rows
    assert run.rows[0]["notes"] == "3"
    assert "Left out 2 rows with the id, date and text of an earlier one." in run.err
