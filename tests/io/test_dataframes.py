import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_lvef.clinical.settings import Settings
from spacy_lvef.errors import LvefError
from spacy_lvef.io import pandas as lvef_pandas
from spacy_lvef.io import spark as lvef_spark
from spacy_lvef.io.frames.pandas_notes import from_pandas
from spacy_lvef.io.frames.spark_notes import from_spark
from spacy_lvef.io.frames.tables import frame_layout

EXPORT = Path(__file__).parents[2] / "assets/examples/export.csv"


@pytest.fixture(scope="module")
def notes():
    frame = pd.read_csv(EXPORT, dtype={"PATIENT_ID": str}).rename(columns={"NOTE_TYPE": "note.type"})
    frame.loc[5, "NOTE_TEXT"] = None
    return frame


@pytest.fixture(scope="module", params=[False, True], ids=["measurements", "per note"])
def case(request, notes, tmp_path_factory):
    """Arguments, and the rows that the command line gives for them."""
    folder = tmp_path_factory.mktemp("rows")
    notes.to_parquet(folder / "in.parquet")
    arguments = "extract in.parquet -o out.parquet --threshold 30 --keep PATIENT_ID,note.type"
    arguments += " --per-note" * request.param
    subprocess.run([sys.executable, "-m", "spacy_lvef.cli", *arguments.split()], cwd=folder, check=True)
    rows = pq.read_table(folder / "out.parquet").to_pylist()
    assert (rows[0]["id"], rows[0]["PATIENT_ID"]) == (1001, "00123")
    return {"keep": ["PATIENT_ID", "note.type"], "per_note": request.param, "threshold": 30}, rows


def test_pandas_gives_the_command_lines_rows(notes, case):
    arguments, rows = case
    found = lvef_pandas.extract(notes.set_axis([7] * len(notes)), **arguments)
    assert pa.Table.from_pandas(found).to_pylist() == rows


def test_pandas_uses_the_index_without_an_id_column():
    frame = pd.DataFrame({"words": [float("nan")] * 5000 + ["LVEF 35%."]}, index=range(10, 5011))
    found = lvef_pandas.extract(frame, text_column="words")
    assert found[["id", "low"]].to_dict("records") == [{"id": 5010, "low": 35}]
    assert frame["words"].count() == 1
    assert lvef_pandas.extract(frame[:0], text_column="words").dtypes.equals(found.dtypes)


def test_pandas_errors_name_the_column_or_the_note():
    with pytest.raises(LvefError, match=r"text_column=\. Its columns are: words"):
        lvef_pandas.extract(pd.DataFrame({"words": ["x"]}))
    with pytest.raises(LvefError, match="note b: the note is of type int"):
        lvef_pandas.extract(pd.DataFrame({"id": ["a", "b"], "text": ["x", 5]}))


@pytest.mark.parametrize(
    ("module", "call", "extra"), [("pandas", lvef_pandas, "pandas"), ("pyspark.sql", lvef_spark, "spark")]
)
def test_a_missing_extra_gives_its_install_command(monkeypatch, module, call, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(LvefError, match=rf'pip install "spacy-lvef\[{extra}\]"'):
        call.extract(None)


def to_spark(spark, frame):
    """Spark 3.5 takes no Arrow table, and reads a missing string in a pandas frame as NaN."""
    from pyspark.sql.pandas.types import from_arrow_schema

    table = pa.Table.from_pandas(frame, preserve_index=False)
    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))


def test_spark_gives_the_command_lines_rows(spark, notes, case):
    arguments, rows = case
    frame = to_spark(spark, notes)
    assert [row.asDict() for row in lvef_spark.extract(frame, **arguments).collect()] == rows


def test_spark_loads_the_model_once_in_each_worker(spark):
    def count_loads(batches):
        from spacy_lvef.io.spark import _extractor

        list(batches)
        info = _extractor.cache_info()
        yield pa.RecordBatch.from_pydict({"reused": [info.hits], "reloaded": [info.misses - info.currsize]})

    frame = spark.range(40, numPartitions=8).selectExpr("id", "'LVEF 35%.' AS text")
    assert lvef_spark.extract(frame).count() == 40
    workers = frame.mapInArrow(count_loads, "reused long, reloaded long").collect()
    assert any(worker.reused for worker in workers)
    assert not any(worker.reloaded for worker in workers)


def test_spark_errors_come_before_the_job(spark):
    with pytest.raises(LvefError, match="id_column="):
        lvef_spark.extract(spark.sql("SELECT 'x' AS text"))
    with pytest.raises(LvefError, match="of type int, not text"):
        lvef_spark.extract(spark.sql("SELECT 1 AS id, 1 AS text"))
    with pytest.raises(LvefError, match="gone"):
        lvef_spark.extract(spark.sql("SELECT 1 AS id, 'x' AS text"), model="gone")


def test_a_series_is_a_column_of_notes():
    series = pytest.importorskip("pandas").Series(["LVEF 35%."], index=["a"])
    assert lvef_pandas.extract(series)[["id", "low"]].to_numpy().tolist() == [["a", 35]]


SPLIT = pd.DataFrame(
    [
        ("p", 1, 12, 2, "5%.", None),
        ("p", 2, 21, 1, "LVEF 15%", 1),
        ("p", 1, 11, 1, "Draft: LVEF 55%", None),
        ("q", 1, 31, 1, "LVEF 60%", 0),
        ("p", 1, 12, 1, "LVEF 3", None),
    ],
    columns=["PAT_ID", "NOTE_ID", "NOTE_CSN_ID", "LINE", "NOTE_TEXT", "ISERROR"],
)


@pytest.fixture(params=["pandas", "spark"])
def found(request):
    """The patients and values that either library finds in a pandas frame."""

    def extract(frame):
        if request.param == "pandas":
            rows = lvef_pandas.extract(frame, keep="PAT_ID")
        else:
            frame = to_spark(request.getfixturevalue("spark"), frame)
            rows = lvef_spark.extract(frame.repartition(3), keep="PAT_ID").toPandas()
        return sorted(zip(rows["PAT_ID"], rows["value"], strict=True))

    return extract


def test_frames_join_split_notes_and_leave_out_retracted_ones(found):
    assert found(SPLIT) == [("p", "35%"), ("q", "60%")]
    assert found(SPLIT[1:4].drop(columns=["LINE", "NOTE_CSN_ID"])) == [("p", "55%"), ("q", "60%")]
    with pytest.raises(Exception, match="one of them is missing"):
        found(SPLIT[:4])


def test_frames_refuse_an_encoded_column(found):
    with pytest.raises(Exception, match="NOTE_TEXT is in base64"):
        found(pd.DataFrame({"PAT_ID": ["p"], "id": [1], "NOTE_TEXT": ["RWNobzogTFZFRiAyNSUu"]}))


def test_pandas_counts_what_it_left_out_and_changes_no_input():
    before = SPLIT.copy()
    assert lvef_pandas.extract(SPLIT).attrs == {"entered_in_error": 1}
    assert SPLIT.equals(before) and not SPLIT.attrs


def test_a_frames_dates_settle_their_order(spark):
    frame = pd.DataFrame({"text": "", "note_date": ["03/04/2021", "25/12/2020 10:00", None]})
    layout = frame_layout(frame.columns, None, None)
    assert from_pandas(frame, layout, Settings())[1].date_order == "dmy"
    assert from_spark(to_spark(spark, frame), layout, Settings())[1].date_order == "dmy"
