"""Score a timeline against charts whose studies are known: `python -m spacy_lvef.study.charts FOLDER`.

The folder has NAME_notes.jsonl and NAME_answers.jsonl files. A patient's answers give their order of dates.
"""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import srsly
import typer

from ..clinical.extractor import extract
from ..errors import LvefError
from ..io.charts import read_entry
from ..io.patient_rows import TIMELINE, timeline_rows
from ..patients.chart import Chart, Entry

Record = Mapping[str, Any]

_LEEWAY = timedelta(days=7)
_LOW_GRADES = {"moderate", "moderate_to_severe", "severe"}


class Value(NamedTuple):
    low: float | None
    high: float | None
    grade: str | None

    @classmethod
    def of(cls, record: Record) -> "Value":
        low, high = (float(record[end]) if record[end] else None for end in ("low", "high"))
        return cls(low, high, None if low or high else record["grade"])

    @property
    def is_low(self) -> bool:
        return self.grade in _LOW_GRADES or (self.high or 100) <= 40


class Verdict(NamedTuple):
    """For one patient."""

    latest: bool  # the latest study has the right value
    latest_dated: bool  # and the right date
    ever_low: bool  # whether any study is 40% or less, or moderately reduced or worse
    matched: int  # rows with a study's value and date
    rows_and_studies: int


def read_records(folder: Path, kind: str) -> list[Record]:
    paths = sorted(folder.glob(f"*_{kind}.jsonl"))
    if not paths:
        raise LvefError(f"{folder} has no file whose name ends in _{kind}.jsonl.")
    return [record for path in paths for record in srsly.read_jsonl(path)]


def charts_of(notes: Sequence[Record], patients: Sequence[Record]) -> list[Chart]:
    orders = {patient["patient_id"]: patient["date_order"] for patient in patients}
    entries: dict[str, list[Entry]] = {patient: [] for patient in orders}
    for order in set(orders.values()):
        own = [note for note in notes if orders[note["patient_id"]] == order]
        for note, result in zip(own, extract([note["text"] for note in own], date_order=order), strict=True):
            entry = read_entry(note["id"], note["note_date"], note["text"], result, order)
            entries[note["patient_id"]].append(entry)
    return [Chart.of(patient, own) for patient, own in entries.items()]


def rows_of(charts: Iterable[Chart]) -> list[Record]:
    return [dict(zip(TIMELINE, row, strict=True)) for chart in charts for row in timeline_rows(chart)]


def judge(patient: Record, rows: Sequence[Record]) -> Verdict:
    studies, unmatched = patient["studies"], list(rows)
    for study in studies:
        unmatched_at = (at for at, row in enumerate(unmatched) if _is_that_study(row, study))
        if (at := next(unmatched_at, None)) is not None:
            del unmatched[at]
    wanted = [] if patient["latest"] is None else [studies[patient["latest"]]]
    given = [row for row in rows if str(row["is_latest"]).lower() == "true"]
    is_latest_right = [*map(Value.of, wanted)] == [*map(Value.of, given)]
    return Verdict(
        is_latest_right,
        is_latest_right and all(map(_is_that_study, given, wanted)),
        any(Value.of(row).is_low for row in rows) == any(Value.of(study).is_low for study in studies),
        len(rows) - len(unmatched),
        len(rows) + len(studies),
    )


def _is_that_study(row: Record, study: Record) -> bool:
    """It has the study's value, and a date within a week of the days that the notes allow."""
    if Value.of(row) != Value.of(study):
        return False
    if not row["date"]:
        return study["earliest"] is None
    day = date.fromisoformat(row["date"])
    return (study["earliest"] or "") <= str(day + _LEEWAY) and str(day - _LEEWAY) <= study["latest"]


def score(patients: Sequence[Record], rows: Iterable[Record]) -> dict[str, float]:
    """The percentage of patients with each answer right, and F1 over the studies."""
    by_patient: dict[str, list[Record]] = {patient["patient_id"]: [] for patient in patients}
    for row in rows:
        by_patient.get(row["patient"], []).append(row)
    totals: Counter[str] = Counter()
    for patient in patients:
        totals.update(judge(patient, by_patient[patient["patient_id"]])._asdict())
    shares = {name: 100 * totals[name] / len(patients) for name in ("latest", "latest_dated", "ever_low")}
    return shares | {"studies": 200 * totals["matched"] / max(totals["rows_and_studies"], 1)}


def main(
    folder: Annotated[Path, typer.Argument(help="The charts and their answers.")],
    timelines: Annotated[
        list[Path] | None, typer.Argument(help="CSV timelines to score, in place of the shipped model's.")
    ] = None,
) -> None:
    """Score a timeline against charts whose studies are known."""
    try:
        patients = read_records(folder, "answers")
        if timelines:
            texts = (path.read_text("utf-8-sig").splitlines(keepends=True) for path in timelines)
            rows: list[Record] = [row for lines in texts for row in csv.DictReader(lines)]
        else:
            rows = rows_of(charts_of(read_records(folder, "notes"), patients))
    except (LvefError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
    print(f"{'patients':14}{len(patients):4}")
    for name, figure in score(patients, rows).items():
        print(f"{name:14}{figure:6.1f}")


if __name__ == "__main__":
    typer.run(main)
