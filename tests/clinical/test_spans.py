"""Regression cases, kept as data, for the shipped model and for the rules alone."""

from pathlib import Path

import pytest
import srsly

from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.labelled.formats.marks import read_marked
from spacy_lvef.model.bundle import Model
from spacy_lvef.rules.meanings import FINDING_STATUSES

CASES = Path(__file__).parent / "cases"
FIELDS = ("start", "end", "label", "of", "status", "low", "high")


@pytest.fixture(params=["shipped", "ruler"])
def extractor(request):
    return Extractor(Model.load() if request.param == "shipped" else Model())


@pytest.mark.parametrize("note", read_marked(CASES / "spans.txt"), ids=lambda note: note.id)
def test_marked_cases(extractor, note):
    found, wanted = (
        [[span.get(name) for name in FIELDS] for span in spans]
        for spans in (extractor([note.text])[0].to_json()["spans"], note.spans)
    )
    assert found == wanted


@pytest.mark.parametrize("fault", list(srsly.read_jsonl(CASES / "faults.jsonl")), ids=lambda f: f["kind"])
def test_reported_faults(fault):
    (result,) = Extractor(Model.load())([fault["text"]])
    numbers = [m for m in result.measurements if m.label == "QUANT" and m.status in FINDING_STATUSES]
    assert {(m.low, m.high) for m in numbers} == set(map(tuple, fault["readings"]))
    summary = result.summary
    answers = {
        "current": summary.current and [summary.current.low, summary.current.high],
        "band": summary.band,
        "quality_measure": summary.quality_measure,
    }
    assert answers == {name: fault.get(name, answer) for name, answer in answers.items()}


def test_each_value_is_linked_to_its_own_mention(extractor):
    (result,) = extractor(["LV function was normal (EF 60%). Later, reduced LVEF of 35%."])
    links = [(m.text, m.mention.text, m.of) for m in result.measurements]
    assert links == [
        ("normal", "LV function", "LVSF"),
        ("60%", "EF", "LVEF"),
        ("reduced", "LVEF", "LVEF"),
        ("35%", "LVEF", "LVEF"),
    ]


def test_a_long_series_is_read_to_its_end(extractor):
    rows = "".join(f"  {year}-03-14    {20 + year % 30}%\n" for year in range(2001, 2021))
    (result,) = extractor([f"Serial LVEF:\n{rows}"])
    assert [m.low for m in result.measurements] == [20 + year % 30 for year in range(2001, 2021)]


@pytest.mark.parametrize(
    "form",
    [
        "LVEF {}%.",
        "EF {}%",
        "LVEF: {} %",
        "The ejection fraction was {} percent.",
        "CHF (EF {}%)",
        "HFrEF ({}%)",
    ],
)
def test_a_plain_statement_is_read_whatever_its_number(extractor, form):
    numbers = range(5, 90)
    results = extractor([form.format(number) for number in numbers])
    assert [result.summary.lowest and result.summary.lowest.low for result in results] == list(numbers)
