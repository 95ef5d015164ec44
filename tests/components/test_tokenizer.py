import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef.components.annotations import result_of

NLP = spacy.load("en_lvef")
PIECES = ["EF", "LVEF", "LV function", "normal", "35", "0.4", "%", "-", "≥", " ", "  ", "\r\n", "\xa0", "\0"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("LVEF=35-40%", ["LVEF", "=", "35", "-", "40", "%"]),
        ("EF55, 0.45", ["EF", "55", ",", "0.45"]),
        (" a  b \n\n c\td ", [" ", "a", " ", "b", "\n\n ", "c", "\t", "d"]),
        ("", []),
    ],
)
def test_tokens(text, words):
    assert [token.text for token in NLP.make_doc(text)] == words


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_is_kept_and_its_entities_are_exact(text):
    doc = NLP(text)
    assert doc.text == text
    assert [(ent.start_char, ent.end_char, ent.text) for ent in doc.ents] == [
        (span.start, span.end, text[span.start : span.end]) for span in result_of(doc).spans
    ]


def test_half_a_surrogate_pair_keeps_offsets():
    assert NLP("\ud83d LVEF 30%")._.lvef[0].start == 7
