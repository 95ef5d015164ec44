import random
from collections import Counter

import pytest

WORDS = [
    "ankle",
    "cough",
    "fever",
    "fatigue",
    "nausea",
    "rash",
    "sleep",
    "weight",
    "appetite",
    "mood",
    "gait",
    "pulse",
    "vision",
    "hearing",
    "skin",
]


def note(kind, i, sentence):
    chance = random.Random(f"{kind}{i}")
    text = f"{' '.join(chance.choices(WORDS, k=20))}.\n\n{sentence.replace('#', str(15 + i % 50))}"
    return {"id": f"{kind} {i}", "patient_id": f"{kind}{i}", "text": text}


@pytest.fixture
def pick(cli, save):
    def run(notes, arguments="-n 12"):
        save("export.jsonl", notes)
        return cli(f"sample export.jsonl --for-training -o - --format jsonl {arguments}")

    return run


def kinds(run):
    return Counter(record["id"].split()[0] for record in run.records)


def test_an_unseen_form_is_picked_often_enough_to_be_learnt(pick):
    notes = [note("usual", i, "Echo shows an LVEF of #%.") for i in range(200)]
    notes += [note("none", i, "Review in a year.") for i in range(300)]
    notes += [note("form", i, "Registry feed, autofilled LVEF: #%") for i in range(10)]
    run = pick(notes)
    assert (kinds(run)["form"] >= 5, kinds(run)["none"], len(run.records)) == (True, 0, 12)
    assert not any("weight" in record["meta"]["sample"] for record in run.records)
    assert run.records == pick(notes[::-1], "-n 12 --workers 2").records


def test_near_copies_are_left_out(pick):
    first = note("copy", 0, "Registry feed, autofilled LVEF: #%")
    copies = [{**first, "id": f"copy {i}", "text": f"{first['text']} Day {i}."} for i in range(30)]
    run = pick([*copies, note("usual", 0, "LVEF #%.")])
    assert kinds(run) == {"copy": 1, "usual": 1}
    assert "near copies" in run.err


def test_a_bare_form_is_picked_until_it_can_be_learnt(pick):
    forms = [{"id": f"form {i}", "text": f"Registry feed, autofilled LVEF: {20 + i}%"} for i in range(30)]
    assert kinds(pick(forms)) == {"form": 6}


def test_notes_without_a_cue_teach_nothing(pick):
    run = pick([note("none", 0, "Review in a year.")])
    assert (run.code, "no note to pick has a word for the EF" in run.err) == (1, True)
