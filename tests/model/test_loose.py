"""Values that are told without their mention, which the tagger judges by their sentence."""

import numpy as np
import pytest

from spacy_lvef import extract
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.learning.logistic import fit_log_odds
from spacy_lvef.model.augmentation import without_repeats
from spacy_lvef.model.features import DEFAULT_GROUPS, LOOSE, featurize
from spacy_lvef.model.loose_features import loose_slots, loose_values
from spacy_lvef.rules.reader import Reader
from spacy_lvef.study.splicing import with_sequels

READER = Reader()


def test_the_fitted_odds_are_those_of_the_examples():
    features = np.array([[300] * 8, [301] * 4 + [302] * 4], np.int32)
    answers = np.array([1, 1, 1, 0, 1, 0, 0, 0], bool)
    slots, odds = fit_log_odds(features, answers, penalty=1e-6)
    assert slots.tolist() == [300, 301, 302]
    assert np.exp(odds[0] + odds[1:]) == pytest.approx([3, 1 / 3], rel=0.01)


def test_a_value_is_loose_unless_it_is_beside_a_mention_or_ruled_out():
    passages = READER(["EF 30%. A month later it was 45%. FS 20%. The gauge shows 60%."])
    assert [passages.text_of(value) for value in loose_values(passages)] == ["45%", "60%"]


def test_a_plain_statement_costs_no_more_features():
    passages = READER(["EF 30%."])
    assert len(featurize(passages, (*DEFAULT_GROUPS, LOOSE)).sparse) == 1


@pytest.mark.parametrize("text", ["45% today. EF low", "EF 30%. Later on, 45%"])
def test_no_feature_reaches_into_another_note(text):
    def slots(*texts):
        passages = READER(texts)
        return loose_slots(passages, loose_values(passages))

    assert np.array_equal(slots(text), slots("Today, LVEF 60%", text, "LVEF 20% by MRI"))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("EF was 30%. He went home on four drugs. The study done at his last visit showed 45%.", [30, 45]),
        ("Prelim echo EF 40%, poor windows. Final read was normal (55-60%).", [40, 55]),
        ("Oncology\n\nLVEF trend:\n1/4/24 - 62%\n3/29/24 - 58%\n6/7/24 - 47%", [62, 58, 47]),
        ("Cardiac monitoring (MUGA)\n06.05.21    62%\n12.07.21    58%\n01.12.21    47%", [62, 58, 47]),
        ("EF 62%\n\nHe walks daily. Time in therapeutic range has been 74%.", [62]),
        ("LVEF 61%. Spirometry gave an FEV1 of 52%. After an inhaler it rose to 60%.", [61]),
        ("EF 50% compared with 40-45% pre-procedure. Groins soft. Hct 31% from 35%.", [50, 40]),
    ],
)
def test_the_shipped_model_tells_a_later_ef_from_another_percentage(text, numbers):
    assert [m.low for m in next(extract([text])).measurements if m.label == "QUANT"] == numbers


def test_a_repeated_name_is_left_out_and_the_values_keep_their_labels():
    note = from_marks("{E|EF} {N|30%}. Echo showed an {E|EF} of {N|40%}. Now the {E|LVEF} is {N|50%}.")
    (told,) = without_repeats([note, from_marks("{E|EF} {N|30%}.")])
    assert told.text == "EF 30%. Echo showed 40%. Now it is 50%."
    assert [told.text[start:end] for start, end, _ in told.offsets] == ["EF", "30%", "40%", "50%"]


def test_a_sequel_is_a_sentence_that_names_neither_the_ef_nor_a_study():
    note = from_marks("{E|EF} {N|30%}. Later it was {N|40%}. By echo it was {N|50%}. It was 95% cloudy.")
    assert set(with_sequels(["FEV1 is 45%."] * 9, [note])) == {"FEV1 is 45%. Later it was 40%."}
