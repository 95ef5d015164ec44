import pytest

from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.labelled.metrics import LABELS, count, predict, score, score_all
from spacy_lvef.model.bundle import Model
from spacy_lvef.model.notes import LabelledNote


def test_scores_worked_by_hand():
    gold = [from_marks("{E|EF} {Nh|20%}, now {N|50%}"), from_marks("ICD if {E|EF} {Ny|<35%}")]
    found = [from_marks("{E|EF} {N|20%}, now 50%").spans, from_marks("ICD if {E|EF} {N|<35%}").spans]
    assert count(gold, found).tolist() == [[2, 3, 2], [2, 2, 2]]
    scores = score_all(gold, found)
    assert scores["spans"] == pytest.approx((100, 80, 800 / 9, 5, 4))
    assert scores["readings"] == (50, 50, 50, 2, 2)
    assert scores["at_most_40"] == pytest.approx((50, 100, 200 / 3, 1, 2))
    assert scores["historical"] == scores["not_a_finding"] == (0, 0, 0, 1, 0)
    assert score(count([], [])) == (0, 0, 0, 0, 0)


def test_labels_without_statuses_judge_only_spans():
    note = LabelledNote("n1", "EF 55", [{"start": 3, "end": 5, "label": "QUANT"}])
    assert set(score_all([note], predict(Model(), [note]))) == {*LABELS, "spans"}
