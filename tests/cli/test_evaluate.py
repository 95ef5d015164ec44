import json
from pathlib import Path

import pytest

from spacy_lvef.labelled.formats.marks import from_marks

STRATA = {"low": 100, "finding": 200, "cue": 0, "no_cue": 1000}
REVIEWED = {
    "low": ["{E|LVEF} {N|30%}."] * 4 + ["Quorvath: {E|LVEF} {No|30%}."],
    "finding": ["{E|LVEF} {N|60%}."] * 4,
    "no_cue": ["Ankle."] * 9 + ["{E|Zorbex} {N|20%}."],
}


def reviewed(strata=REVIEWED):
    records = []
    for name, notes in strata.items():
        for marked in notes:
            note, how = from_marks(marked), {"stratum": name, "weight": 2, "strata": STRATA}
            records.append(
                {"id": f"n{len(records)}", "text": note.text, "spans": note.spans, "meta": {"sample": how}}
            )
    return records


@pytest.fixture
def question(cli, save):
    def run(records, arguments=""):
        save("labels.jsonl", records)
        result = cli(f"evaluate labels.jsonl --json {arguments}")
        assert result.code == 0, result.err
        return json.loads(result.out)["at_most_40"]

    return run


def test_rates_are_weighted_by_the_notes_that_were_reviewed(question):
    found = question(reviewed())
    cells = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    assert [found[cell] for cell in cells] == [4, 1, 1, 13]
    # They stand for 80, 20, 100 and 200 + 900 notes.
    expected = {"sensitivity": 80 / 180, "ppv": 0.8, "specificity": 1100 / 1120, "npv": 1100 / 1200}
    for name, rate in (expected | {"sensitivity_with_a_cue": 1}).items():
        assert found[name]["low"] < found[name]["estimate"] == pytest.approx(100 * rate)
    assert (found["recall"], found["gold"]) == (pytest.approx(100 * 80 / 180), 5)


def test_a_file_s_own_weights_count_at_any_scale_and_in_quotes(question):
    records = reviewed({"low": REVIEWED["low"]})
    weights = ["0.01", 0.01, 0.01, 0.01, 0.06]
    found = question([r | {"meta": {"sample": {"weight": w}}} for r, w in zip(records, weights, strict=True)])
    assert found["ppv"]["estimate"] == pytest.approx(40) == found["precision"]


def test_no_rate_rests_on_a_stratum_that_nobody_reviewed(question, cli):
    found = question(reviewed({**REVIEWED, "no_cue": []}))
    assert found["sensitivity"] is found["specificity"] is found["npv"] is None
    assert found["ppv"]["estimate"] == pytest.approx(80)
    assert "No note with no cue is reviewed" in cli("evaluate labels.jsonl").out


def test_a_patient_s_many_notes_count_for_less_than_as_many_patients(question):
    notes = map(from_marks, ["{E|LVEF} {N|30%}."] * 30 + ["{E|LVEF} {No|30%}."] * 10)
    records = [{"text": note.text, "spans": note.spans} for note in notes]
    apart = question(records)["ppv"]
    together = question([record | {"MRN": i // 10} for i, record in enumerate(records)])["ppv"]
    assert apart["estimate"] == together["estimate"] == 75
    assert together["high"] - together["low"] > 2 * (apart["high"] - apart["low"])


def test_a_model_does_not_differ_from_itself(question):
    found = question(reviewed(), "--compare shipped")
    assert found["compared"]["ppv"] == found["ppv"]
    assert all(gain["low"] < gain["estimate"] == 0 < gain["high"] for gain in found["difference"].values())


@pytest.mark.parametrize("model", ["", "--ruler"])
def test_a_site_s_rules_are_scored(question, save, model):
    save("site.toml", '[terms]\nLVEF = ["Zorbex"]\n')
    assert question(reviewed(), f"{model} --rules site.toml")["sensitivity"]["estimate"] == 100


def test_notes_that_were_not_drawn_together_are_not_weighed_together(cli, save):
    save("mixed.jsonl", [*reviewed(), {"id": "odd", "text": "Ankle.", "spans": []}])
    assert "Document odd: the notes are not all from one random sample" in cli("evaluate mixed.jsonl").err
    save("picked.jsonl", [record | {"meta": {"sample": {}}} for record in reviewed()])
    assert "picked for training" in cli("evaluate picked.jsonl").out
    save("damaged.jsonl", [record | {"meta": {"sample": {"weight": "heavy"}}} for record in reviewed()])
    assert "damaged weight" in cli("evaluate damaged.jsonl").err


def test_the_files_of_two_reviewers_add_up_unless_they_disagree(question, cli, save):
    records = reviewed()
    save("both/ann.jsonl", [record | {"reviewed": i < 12} for i, record in enumerate(records)])
    save("both/bob.jsonl", [record | {"reviewed": i > 8} for i, record in enumerate(records)])
    run = cli("evaluate both --json")
    assert (json.loads(run.out)["at_most_40"], "Passed over" in run.err) == (question(records), False)
    save("both/cy.jsonl", [records[0] | {"spans": []}])
    assert "document n0: it is labelled differently in both/ann.jsonl" in cli("evaluate both").error


def test_a_report_holds_note_text_only_when_asked_and_then_as_text(cli, save):
    save("labels.jsonl", [record | {"id": f"<b>{record['id']}"} for record in reviewed()])
    run = cli("evaluate labels.jsonl -o report.html")
    page = Path("report.html").read_text("utf-8")
    assert "44.4 (" in page
    assert not any(part in page + run.out for part in ("Quorvath", "n4", "<script"))
    Path("labels.jsonl").chmod(0o600)
    cli("evaluate labels.jsonl -o report.html --errors")
    assert Path("report.html").stat().st_mode & 0o077 == 0
    page = Path("report.html").read_text("utf-8")
    assert "Quorvath: LVEF <mark>30%</mark>" in page
    assert "&lt;b&gt;n4" in page
    assert "end its name in .html" in cli("evaluate labels.jsonl -o labels.jsonl").error


def test_it_says_when_the_notes_trained_the_shipped_model(cli):
    notes = Path(__file__).parents[2] / "assets/corpus/echo_train/part1.txt"
    assert "were training notes of shipped" in cli(f"evaluate {notes} -o report.html").out
    assert "were training notes of shipped" in Path("report.html").read_text("utf-8")
    assert "training notes" not in cli(f"evaluate {notes} --ruler --no-errors").out
