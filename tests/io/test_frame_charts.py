"""`timeline` and `cohort` give the command line's rows from pandas and from Spark."""

import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_lvef.errors import LvefError
from spacy_lvef.io import pandas as lvef_pandas
from spacy_lvef.io import spark as lvef_spark

pytestmark = pytest.mark.filterwarnings("ignore:Found no note")

NOTES = pd.read_csv(Path(__file__).parents[2] / "assets/examples/charts.csv").sample(frac=1, random_state=0)
INDEX = pd.DataFrame(
    [
        (4127, "2021-02-22"),
        (4127, "2022-07-01"),
        (4203, "2020-01-01"),
        (9999, "2022-01-01"),
        (4127, "2021-02-22"),
    ],
    columns=["patient_id", "index_date"],
)


def records(frame):
    return pa.Table.from_pandas(frame, preserve_index=False).to_pylist()


def unordered(rows):
    return sorted(rows, key=repr)


@pytest.fixture(params=["pandas", "spark"])
def call(request):
    """The rows that either library gives for pandas frames."""

    def rows(name, notes, **arguments):
        if request.param == "pandas":
            return records(getattr(lvef_pandas, name)(notes, **arguments))
        spark = request.getfixturevalue("spark")
        if "index" in arguments:
            arguments["index"] = spark.createDataFrame(records(arguments["index"]))
        # One task: when Spark 3.5 kills a failed job's others, the next job may get their closed sockets.
        frame = spark.createDataFrame(records(notes)).coalesce(1)
        found = getattr(lvef_spark, name)(frame, **arguments)
        return [row.asDict() for row in found.collect()]

    return rows


@pytest.mark.parametrize(
    ("name", "options", "arguments", "count"),
    [
        ("timeline", "--as-of 2022-01-31", {"as_of": "2022-01-31"}, 3),
        ("timeline", "--per-quote", {"per_quote": True}, 22),
        ("cohort", "--threshold 30 --least-rise 15", {"threshold": 30, "least_rise": 15}, 5),
        ("cohort", "--index index.csv --window=-30:0", {"index": INDEX, "window": (-30, 0)}, 4),
    ],
)
def test_the_rows_are_the_command_lines(spark, tmp_path, name, options, arguments, count):
    NOTES.to_csv(tmp_path / "notes.csv", index=False)
    INDEX.to_csv(tmp_path / "index.csv", index=False)
    command = f"{name} notes.csv -o out.parquet {options}"
    subprocess.run([sys.executable, "-m", "spacy_lvef.cli", *command.split()], cwd=tmp_path, check=True)
    expected = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert len(expected) == count
    found = getattr(lvef_pandas, name)(NOTES, **arguments)
    assert (list(found), records(found)) == (list(expected[0]), expected)
    if "index" in arguments:
        arguments = {**arguments, "index": spark.createDataFrame(records(INDEX))}
    found = getattr(lvef_spark, name)(spark.createDataFrame(records(NOTES)), **arguments)
    assert unordered(row.asDict() for row in found.collect()) == unordered(expected)


def test_split_notes_padded_ids_and_day_first_dates(call):
    notes = pd.DataFrame(
        [
            ("p ", 1, "03/04/2021", 2, "5%."),
            ("p", 1, "03/04/2021", 1, "LVEF 3"),
            (" p", 2, "25/12/2021", 1, "LVEF is now 55%."),
            ("p", 3, None, 1, None),
        ],
        columns=["who", "note_id", "when", "line", "text"],
    )
    rows = call("timeline", notes, patient_column="who", date_column="when")
    assert [(row["patient"], row["date"], row["value"]) for row in rows] == [
        ("p", "2021-04-03", "35%"),
        ("p", "2021-12-25", "55%"),
    ]


def test_a_timestamp_keeps_its_day_and_its_order(call):
    notes = pd.DataFrame(
        [(1, 7, datetime(2024, 3, 5, 23, 30), "LVEF 55%."), (2, 7, datetime(2024, 3, 5, 0, 10), "LVEF 20%.")],
        columns=["note_id", "patient_id", "note_date", "text"],
    )
    notes = notes.astype({"note_date": "datetime64[us]"})  # Spark 3.5 infers no type for pandas' Timestamp
    [row] = call("cohort", notes, as_of=date(2024, 3, 5))
    assert (row["latest_value"], row["latest_date"], row["notes"]) == ("55%", "2024-03-05", 2)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"patient_id": ["p", None]}, "(row 2|note 12): the patient's id is missing"),
        ({"note_date": ["2024-03-05", "soon"]}, "(row 2|note 12): the date is not"),
        ({"note_date": "03/04/2021"}, 'Give date_order="mdy" or "dmy"'),
    ],
)
def test_a_bad_row_is_named(call, cells, cause):
    notes = {"note_id": [11, 12], "patient_id": "p", "note_date": "2024-03-05", "text": "LVEF 35%.", **cells}
    with pytest.raises(Exception, match=cause):
        call("timeline", pd.DataFrame(notes))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"as_of": "03/04/2021"}, 'as_of: the date could be .* date_order="mdy"'),
        ({"as_of": 2021}, "as_of is a day"),
        ({"keep": "arm"}, "Give that with index="),
        ({"window": (-1, 1)}, "Give those with index="),
        ({"index": INDEX, "window": (7, -180)}, "window is the first and the last"),
        ({"index": INDEX[["index_date"]]}, "an index needs one column"),
        ({"least_rise": -1}, "least_rise is from 0"),
        ({"patient_column": "gone"}, r"no column 'gone' \(patient_column=\)"),
    ],
)
def test_bad_arguments(call, arguments, cause):
    with pytest.raises(LvefError, match=cause):
        call("cohort", NOTES, **arguments)


def test_pandas_names_notes_by_the_index_and_types_an_empty_result():
    notes = pd.DataFrame({"patient_id": [7.0], "date": [pd.NaT], "text": ["LVEF 35%."]}, index=["a"])
    found = lvef_pandas.timeline(notes)
    assert found[["patient", "note_id"]].to_numpy().tolist() == [["7", "a"]]
    assert lvef_pandas.timeline(notes[:0]).dtypes.equals(found.dtypes)


def test_spark_is_lazy_and_shuffles_no_text(spark):
    notes = spark.range(9).selectExpr(
        "id", "id % 2 AS patient_id", "date'2024-03-05' AS note_date", "'LVEF 35%.' AS text"
    )
    lvef_spark.cohort(notes.where("raise_error('it was read') IS NULL"))
    found = lvef_spark.cohort(notes)
    plan = found._jdf.queryExecution().executedPlan().toString()
    assert plan.count("Exchange") == 1
    assert "MapInArrow" in plan.partition("Exchange hashpartitioning(patient")[2]
    assert sorted(found.select("patient", "notes").collect()) == [("0", 5), ("1", 4)]


def test_an_index_is_matched_by_its_own_kind_of_id_and_sections_are_read(call):
    notes = pd.DataFrame(
        [(7, 1, 2, "2021-01-01", "Echo.", "EF 30%"), (8, 2, 1, "2021-01-01", "Echo.", "EF 60%")],
        columns=["id", "patient_id", "pat_mrn_id", "date", "text", "impression"],
    )
    index = pd.DataFrame({"MRN": [1], "index_date": ["2021-01-02"]})
    assert [row["closest_value"] for row in call("cohort", notes, index=index)] == ["60%"]


@pytest.mark.filterwarnings("ignore:Left out")
def test_what_is_left_out_or_unmatched_shows_in_the_rows(call):
    rows = [
        (1, "7", "2021-01-01", "LVEF 3", "5%."),
        (2, "7", None, "EF 55%", ""),
        (3, "7", "2023-01-01", "", ""),
    ]
    notes = pd.DataFrame([*rows, rows[1], rows[0]], columns=["id", "patient_id", "date", "text", "text2"])
    index = pd.DataFrame({"patient_id": ["7", "7", "07"], "date": "2021-01-02", "case": [1, 2, 3]})
    names = ("case", "notes", "notes_later", "notes_undated", "closest_value")
    found = call("cohort", notes, index=index, keep="case", as_of="6/15/2022")
    assert sorted(tuple(map(row.get, names)) for row in found) == [
        ("1", 1, 1, 1, "35%"),
        ("2", 1, 1, 1, "35%"),
        ("3", 0, 0, 0, None),
    ]


def test_pandas_counts_and_warns():
    notes = pd.DataFrame({"patient_id": "7", "date": ["2021-01-01", None], "text": "EF 35%", "comments": ""})
    index = pd.DataFrame({"patient_id": ["7", "07"], "date": "2021-01-02"})
    with pytest.warns(UserWarning) as told:
        found = lvef_pandas.cohort(notes, index=index, as_of="2022-01-01")
    starts = ["Did not read comments", "Left out 1 note with no date", "Found no note for 1 patient"]
    assert [str(one.message)[: len(start)] for one, start in zip(told, starts, strict=True)] == starts
    assert (found.attrs["undated"], found.attrs["index_without_notes"]) == (1, 1)
