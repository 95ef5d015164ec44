"""From notes to studies: small charts with their answers, and what holds for any chart."""

import random
from datetime import date, timedelta
from pathlib import Path

import pytest
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef import extract
from spacy_lvef.clinical import grouping
from spacy_lvef.clinical.findings import UNDATED
from spacy_lvef.io.charts import read_entry
from spacy_lvef.io.patient_rows import AROUND_INDEX, COHORT, TIMELINE, Cohort, timeline_rows
from spacy_lvef.patients.chart import Chart
from spacy_lvef.patients.cohort import DayRange
from spacy_lvef.study.charts import charts_of, read_records, rows_of, score
from spacy_lvef.text.dates import has_year, periods_of

DEV = Path(__file__).parents[2] / "assets" / "charts" / "dev"
PATIENTS, NOTES = read_records(DEV, "answers"), read_records(DEV, "notes")
CASES = srsly.read_yaml(Path(__file__).with_name("charts.yml")) + [
    {"name": kind, **case}
    for kind, cases in srsly.read_yaml(Path(__file__).with_name("variants.yml")).items()
    for case in cases
]


def chart_of(notes, order="mdy"):
    results = extract([text for _, text in notes], date_order=order)
    pairs = enumerate(zip(notes, results, strict=True))
    return Chart.of("p", [read_entry(n, day, text, result, order) for n, ((day, text), result) in pairs])


def timeline(chart, *names):
    return [[row[list(TIMELINE).index(name)] for name in names] for row in timeline_rows(chart)]


def cohort(chart):
    return dict(zip(COHORT, Cohort().rows(chart)[0], strict=True))


def values_and_dates(notes):
    names = ("patient", "date", "date_earliest", "date_latest", "low", "high", "grade", "is_latest")
    return [[row[name] for name in names] for row in rows_of(charts_of(notes, PATIENTS))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_small_chart(case):
    chart = chart_of(case["notes"])
    if "studies" in case:
        assert timeline(chart, "date", "value") == [
            [day and str(day), value] for day, value in case["studies"]
        ]
    cells = {name: cell for name, cell in case.items() if name in COHORT and name not in ("notes", "studies")}
    assert {name: cohort(chart)[name] for name in cells} == cells


def test_the_development_charts_keep_their_scores():
    scores = score(PATIENTS, rows_of(charts_of(NOTES, PATIENTS)))
    assert min(scores.values()) >= 95


def test_the_order_of_the_notes_changes_nothing():
    shuffled = random.Random(0).sample(NOTES, len(NOTES))
    assert rows_of(charts_of(shuffled, PATIENTS)) == rows_of(charts_of(NOTES, PATIENTS))


@pytest.mark.parametrize("seed", [0, 1])
def test_a_copy_of_a_note_filed_later_changes_no_value_or_date(seed):
    draw = random.Random(seed)

    def filed_later(note):
        day = date.fromisoformat(note["note_date"]) + timedelta(draw.choice([0, 1, 9, 45, 400, 2000]))
        return {**note, "id": draw.choice("az") + note["id"], "note_date": str(day)}

    copies = [filed_later(note) for note in NOTES if draw.random() < 0.6]
    assert values_and_dates(NOTES + copies) == values_and_dates(NOTES)


def needs_notes_date(value, day):
    """Whether its date is relative, has no year, or has a reading that the note's date rules out."""
    if not value.date:
        return value.relative_date
    readings = {len(periods_of(value.date, written, None)) for written in (date.fromisoformat(day), UNDATED)}
    return not has_year(value.date) or len(readings) > 1


@pytest.mark.parametrize("is_dated", [True, False])
def test_a_patient_with_one_note_has_that_notes_summary(is_dated):
    for note, result in zip(NOTES, extract([note["text"] for note in NOTES]), strict=True):
        if is_dated and any(needs_notes_date(m, note["note_date"]) for m in result.measurements):
            continue  # the note's date, which a summary lacks, can put these in another order
        entry = read_entry(note["id"], note["note_date"] if is_dated else None, note["text"], result, None)
        row, summary = cohort(Chart.of("p", [entry])), result.summary
        values = [
            value and (value.low, value.high, value.grade)
            for value in (summary.band_evidence, summary.lowest)
        ]
        cells = [
            row[f"{a}_value"] and tuple(row[f"{a}_{b}"] for b in ("low", "high", "grade"))
            for a in ("latest", "lowest")
        ]
        assert (cells, row["band"], row["improved"], row["quality_measure"]) == (
            *(values, summary.band, summary.improved, summary.quality_measure),
        ), note["id"]


def test_a_summary_does_not_count_some_dates_from_the_visit_and_others_from_no_day():
    text = (
        "Date of service: 9/12/2024\nOffice visit\nIn June the EF was 57%. Echo on Monday gave an EF of 46%."
    )
    assert next(extract([text])).summary.band_evidence.text == "46%"


def test_a_long_chart_takes_a_bounded_number_of_comparisons_for_each_note(monkeypatch):
    days = [date(1990, 1, 1) + timedelta(10 * n) for n in range(600)]
    notes = [
        (day, f"Echo {day}: LVEF {20 + n % 7 * 7}%. CHF, EF {20 + n % 5 * 7}%.") for n, day in enumerate(days)
    ]
    fit, compared = grouping.fit, []
    monkeypatch.setattr(grouping, "fit", lambda *pair: compared.append(1) or fit(*pair))
    assert len(chart_of(notes).studies) in range(600, 606)
    assert len(compared) < 80 * len(notes)


def test_a_notes_or_a_patients_other_dates_settle_the_order_of_day_and_month():
    ambiguous = ("2022-01-10", "Echo 03/04/2021: LVEF 30%.")
    assert timeline(chart_of([ambiguous], None), "date", "review") == [["2021-03-04", "date_ambiguous"]]
    in_note = ("2022-01-10", "Seen 28/12/2021. " + ambiguous[1])
    assert next(extract([in_note[1]])).measurements[0].date_iso == "2021-04-03"
    in_chart = [ambiguous, ("2022-02-01", "Seen 28/01/2022 for her EF of 30%.")]
    for notes in ([in_note], in_chart):
        assert timeline(chart_of(notes, None), "date", "review") == [["2021-04-03", None]]


@pytest.mark.parametrize(
    ("text", "window", "found"),
    [
        ("EF 30% in 2018.", DayRange(-7, 7), (None, None)),
        ("EF 30% in 2018.", DayRange(-365, 30), ("30%", "may_be_outside_window")),
        ("EF 30% in June 2018.", DayRange(-180, 7), ("30%", None)),
    ],
)
def test_a_vague_date_is_in_a_window_only_if_most_of_its_days_are(text, window, found):
    (row,) = Cohort(index={"p": [(date(2018, 7, 1), ())]}, window=window).rows(
        chart_of([("2020-01-02", text)])
    )
    cells = dict(zip({**COHORT, **AROUND_INDEX}, row, strict=True))
    assert (cells["closest_value"], cells["closest_review"]) == found


def test_more_quotes_raise_the_confidence_and_copies_do_not():
    first, other = (
        ("2020-01-02", "Seen for three weeks of dyspnea on the stairs. " * 2 + "Echo today, EF about 35%"),
        ("2020-03-02", "ICM with an LVEF of 35%, on GDMT"),
    )
    alone, copied, quoted = (
        timeline(chart_of(notes), "confidence", "quotes")[0]
        for notes in ([first], [first, ("2020-03-02", first[1])], [first, other])
    )
    assert (alone[1], copied[1], quoted[1]) == (1, 2, 2)
    assert alone[0] == copied[0] <= quoted[0] <= 1


WORDS = """EF 35%, EF 55%; normal LV function. Echo MRI SPECT stress rest prelim corrected ADDENDUM: from to
Conclusions: on in ( ) -> 3/21 12/31 2/29 03/04/2021 02/30/2021 31.12.49 2151-8-4 2019 June yesterday Tuesday
admission ago 99 years months last this year winter Admitted Result Date: Study date: 0/0/00 now prior |"""
TEXTS = st.lists(st.sampled_from([*WORDS.split(), "EF 20%", "EF 60%", "\n", "\n\n", "  "]), max_size=40).map(
    " ".join
)
DAYS = (
    st.none()
    | st.dates(date(1900, 1, 1), date(2250, 1, 1))
    | st.sampled_from([date(1, 1, 1), date(9999, 12, 31)])
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(DAYS, TEXTS), max_size=4), st.sampled_from(["mdy", "dmy", None]))
def test_any_chart_has_one_latest_study_and_dates_within_their_bounds(notes, order):
    chart = chart_of(notes, order)
    rows = timeline(chart, "date_earliest", "date", "date_latest", "is_latest")
    assert [row[3] for row in rows] == [False] * (len(rows) - 1) + [True] * bool(rows)
    assert all(sorted(days) == days for days in ([day for day in row[:3] if day] for row in rows))
    assert cohort(chart)["studies"] == len(rows)
