"""The labelled cases in cases/, read by the shipped model."""

from pathlib import Path

import pytest
import srsly

from spacy_lvef import extract


def cases(name):
    records = srsly.read_yaml(Path(__file__).parent / "cases" / f"{name}.yml")
    return [
        pytest.param(
            case,
            id=f"{name}-{i}",
            marks=[pytest.mark.xfail(reason=case["miss"], strict=True)] if "miss" in case else [],
        )
        for i, case in enumerate(records, 1)
    ]


def read(case):
    return next(extract([case["text"]]))


@pytest.mark.parametrize("case", cases("method"))
def test_method(case):
    assert [m.method for m in read(case).measurements] == case["method"]


@pytest.mark.parametrize("case", cases("date"))
def test_date(case):
    found = read(case).measurements
    assert ([m.date for m in found], [m.date_iso for m in found]) == (case["date"], case["date_iso"])


@pytest.mark.parametrize("case", cases("grade"))
def test_grade(case):
    words = [m for m in read(case).measurements if m.label == "QUAL"]
    assert [m.grade for m in words] == case["grade"]
    assert all(m.low is None and m.high is None for m in words)


@pytest.mark.parametrize("case", cases("summary"))
def test_summary(case):
    summary = read(case).summary
    found = {
        "current": summary.current and summary.current.text,
        "lowest": summary.lowest and summary.lowest.text,
        "band": summary.band,
        "improved": summary.improved,
        "quality_measure": summary.quality_measure,
    }
    assert found == {name: case[name] for name in found}
    for answer in ("band", "improved", "quality_measure"):
        assert (getattr(summary, answer) is None) == (getattr(summary, f"{answer}_evidence") is None)


@pytest.mark.parametrize("case", cases("bands"))
def test_wording_that_invites_a_wrong_band(case):
    summary = read(case).summary
    wanted = {name: answer for name, answer in case.items() if name not in ("text", "miss")}
    assert {name: getattr(summary, name) for name in wanted} == wanted
