import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spacy_lvef import LvefError
from spacy_lvef.adapting.adaptation import adapt
from spacy_lvef.adapting.folds import split_into_folds
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.labelled.metrics import predict, score_all
from spacy_lvef.model.bundle import Model

CORPUS = Path(__file__).parents[2] / "assets" / "corpus"
NOTES = read_labelled(CORPUS / "echo_train") + read_labelled(CORPUS / "notes_train")
random.Random(0).shuffle(NOTES)
OTHER_MEASURES = ["Intake", "Stenosis of", "Hematocrit:", "Weaned to", "Burns", "Lymphs", "Paced", "Risk is"]


def with_mentions(note, reword):
    """The note with each LVEF span's words changed."""
    text, spans, done = "", [], 0
    for span in note.spans:
        text += note.text[done : span["start"]]
        words = note.text[span["start"] : (done := span["end"])]
        words = reword(words) if span["label"] == "LVEF" else words
        spans.append(span | {"start": len(text), "end": len(text) + len(words)})
        text += words
    return replace(note, text=text + note.text[done:], spans=spans)


def estimated_ef_notes():
    """Every third note says ESTIMATED before its mentions. Wherever the word stands, the span includes it."""
    notes = []
    for i, note in enumerate(NOTES):
        if i % 3 == 0 and "estimated" not in note.text.lower():
            note = with_mentions(note, lambda words: f"ESTIMATED {words}")
        starts = {found.end(): found.start() for found in re.finditer(r"(?i)\bestimated\s+", note.text)}
        spans = [
            s | {"start": starts.get(s["start"], s["start"])} if s["label"] == "LVEF" else s
            for s in note.spans
        ]
        notes.append(replace(note, spans=spans))
    return notes


def compare(adapted, notes):
    """F1 before and after, which `pytest -s` shows."""
    both = [score_all(notes, predict(model, notes)) for model in (Model.load(), adapted)]
    before, after = ({name: round(s[name].f1, 1) for name in ("LVEF", "spans", "readings")} for s in both)
    print(f"{len(notes)} unseen notes: before {before}, after {after}")
    return before, after


def test_fifty_notes_teach_the_estimated_ef_convention():
    notes = estimated_ef_notes()
    adapted, unseen = adapt(notes[:50]), notes[50:]
    before, after = compare(adapted.model, unseen)
    assert before["LVEF"] < 75
    assert min(after.values()) > 97
    assert adapted.after["spans"].f1 == pytest.approx(after["spans"], abs=4)
    assert adapted.model.reader.cues == Model.load().reader.cues
    assert adapted.model.status is Model.load().status


def test_a_site_s_own_term_is_learnt_without_being_stored():
    notes = [with_mentions(note, lambda _: "Zorbex") for note in NOTES]
    adapted, unseen = adapt(notes[:50]), notes[50:]
    assert adapted.coverage.outside
    before, after = compare(adapted.model, unseen)
    assert before["readings"] < 60
    assert min(after.values()) > 90
    no_ef = [from_marks(f"{words} {n}%.") for words in OTHER_MEASURES for n in (25, 45, 60)]
    assert sum(map(len, predict(adapted.model, no_ef))) <= len(no_ef) / 3
    assert not adapted.model.reader.site
    assert not adapted.model.reader.cues


def test_a_value_beyond_the_windows_widens_them():
    remarks = "The study was hard and the views were poor. " * 6
    notes = [from_marks(f"{{E|LVEF}} is given below. {remarks}Result: {{N|{20 + i}%}}") for i in range(12)]
    adapted = adapt(notes[:10])
    assert [id_and_span[1]["label"] for id_and_span in adapted.coverage.outside] == ["QUANT"] * 10
    assert adapted.model.reader.cues.words == Model.load().reader.cues.words
    assert score_all(notes[10:], predict(adapted.model, notes[10:]))["spans"].f1 == 100


def test_what_can_only_be_memorized_is_no_improvement():
    letters = random.Random(0)

    def word():
        return "".join(letters.choices("bcdfghjklmnpqrstvwxz", k=8))

    notes = []
    for i in range(20):
        words = [word() for _ in range(30)]
        words[chosen] = f"{{F|{words[(chosen := letters.randrange(30))]}}}"
        notes.append(from_marks(f"{{E|EF}} {{N|{30 + i}%}}. " + " ".join(words)))
    adapted = adapt(notes * 2)  # each twice, which must not let one copy teach the other
    assert not adapted.is_changed
    assert adapted.model is Model.load()
    assert adapted.after["LVSF"].recall == 0
    assert max(score.recall for score in adapted.spans.tried.values()) < 75


def test_confidence_is_refitted_when_the_folds_have_enough_errors():
    unsure = random.Random(0)
    notes = [with_mentions(note, lambda words: f"ESTIMATED {words}") for note in NOTES[:120]]
    notes = [
        replace(
            n,
            spans=[
                s | {"status": "negated"} if "status" in s and unsure.random() < 0.3 else s for s in n.spans
            ],
        )
        for n in notes
    ]
    adapted = adapt(notes[:30])
    confidences = [
        s["confidence"] for spans in predict(adapted.model, notes[30:]) for s in spans if "status" in s
    ]
    assert adapted.recalibrated
    assert np.mean(confidences) == pytest.approx(0.7, abs=0.12)


def test_folds_keep_copies_and_a_patient_s_notes_together():
    notes = [from_marks(f"{{E|EF}} {{N|{20 + i}%}}", meta={"patient_id": i // 2}) for i in range(20)]
    notes.append(from_marks("{E|ef}  {N|39%}", meta={"patient_id": 0}))
    folds = split_into_folds(notes)
    assert sorted(i for fold in folds for i in fold) == list(range(21))
    assert any({0, 1, 18, 19, 20} <= set(fold) for fold in folds)
    assert all(i ^ 1 in fold for fold in folds for i in fold if i < 20)


def test_too_few_notes_to_cross_validate():
    with pytest.raises(LvefError, match=r"at least 3 notes.*found 1"):
        adapt([from_marks("{E|EF} {N|20%}")] * 9 + [from_marks("Well.")])
