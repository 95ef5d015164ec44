import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.pipeline import Sentencizer

from spacy_lvef import Result, Span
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


def spans_inside_words(nlp, text, *offsets):
    doc = nlp.make_doc(text)
    spans = tuple(Span(start, end, text[start:end], "LVEF") for start, end in offsets)
    nlp.get_pipe("lvef").set_annotations([doc], [Result(spans)])
    return doc


def test_a_span_inside_a_word_splits_it():
    doc = spans_inside_words(NLP, r"Seen.\nEFs fell. Low\tLVEF now.", (7, 9), (22, 26))
    assert [ent.text for ent in doc.ents] == ["EF", "LVEF"]
    assert [token.text for token in doc][2:6] == ["\\", "n", "EF", "s"]
    assert doc.text == r"Seen.\nEFs fell. Low\tLVEF now."
    assert len(list(Sentencizer()(doc).sents)) == 3
    assert [ent.text for ent in spans_inside_words(NLP, "nEF", (1, 3)).ents] == ["EF"]


def test_a_hosts_words_are_never_split():
    host = spacy.blank("en")
    host.add_pipe("lvef")
    assert [token.text for token in spans_inside_words(host, "nEFs fell", (1, 3))] == ["nEFs", "fell"]


@pytest.mark.skipif(not hasattr(NLP, "memory_zone"), reason="spaCy 3.8 has memory zones")
def test_a_word_first_seen_in_a_memory_zone_is_read_again_after_it():
    with NLP.memory_zone():
        assert NLP.make_doc("Zonewort EF").text == "Zonewort EF"
    assert "Zonewort" not in NLP.vocab.strings
    assert NLP.make_doc("Zonewort EF").text == "Zonewort EF"
