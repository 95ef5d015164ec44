"""What holds for any text."""

from itertools import count, islice, pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef import LvefError, Result, extract
from spacy_lvef.clinical.extractor import MAX_NOTE_LENGTH, Extractor
from spacy_lvef.labelled.formats.marks import read_marked
from spacy_lvef.model.bundle import Model
from spacy_lvef.rules.reader import Reader
from spacy_lvef.text.windows import Cues

ROOT = Path(__file__).parents[2]
WORDS = """EF LVEF ejection fraction LV systolic function RV normal severely reduced 35 0.45 450 2019
3/14/2021 % - to < ≥ ( ) [x] [ ] . , : | if no mother echo MRI s from by low mid May fifty İ ß 😀"""
PIECES = [*WORDS.split(), " ", "\n", "\r\n", "\t", "   "]
ANY_CHARACTER = st.characters() | st.sampled_from(["\ud800", "\0"])
TEXTS = st.lists(
    st.sampled_from(PIECES).map(lambda piece: piece + " ") | st.sampled_from(PIECES) | ANY_CHARACTER,
    max_size=60,
).map("".join)
MODELS = [Model.load(), Model(), Model(Reader(cues=Cues()), Model.load().tagger)]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(TEXTS, max_size=4), st.sampled_from(MODELS))
def test_any_text_gives_exact_ordered_spans_whatever_its_batch(texts, model):
    extractor = Extractor(model)
    for text, result in zip(texts, extractor(texts), strict=True):
        assert all(
            text[span.start : span.end] == span.text == span.text.strip() != "" for span in result.spans
        )
        assert all(first.end <= second.start for first, second in pairwise(result.spans))
        assert all(
            1 < bound <= 100 for m in result.measurements for bound in (m.low, m.high) if bound is not None
        )
        assert extractor([text]) == [result] == [Result.from_json(result.to_json())]


def test_a_note_reads_the_same_alone_as_in_a_batch():
    texts = [note.text for note in read_marked(ROOT / "assets" / "corpus" / "extra_train")[::5]]
    assert list(extract(texts)) == [next(extract([text])) for text in texts]


def test_a_very_long_note_loses_no_value_where_it_is_cut():
    values = [20 + n % 50 for n in range(20_000)]
    (result,) = extract(["".join(f"The LVEF is {value}%. " for value in values)])
    assert [m.low for m in result.measurements] == values


def test_extract_is_lazy():
    endless = (f"EF {20 + n % 50}%" for n in count())
    assert [result.summary.current.low for result in islice(extract(endless), 3)] == [20, 21, 22]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("EF 35%", "iterable of notes"),
        ({"n1": "EF 35%"}, "not a dict"),
        (["EF 35%", None], "Note 2 is of type NoneType"),
    ],
)
def test_what_is_not_a_list_of_notes_is_refused(texts, message):
    with pytest.raises(LvefError, match=message):
        list(extract(texts))


def test_an_overlong_note_is_refused_after_the_notes_before_it():
    results = extract(["EF 35%", " " * (MAX_NOTE_LENGTH + 1)])
    assert next(results).summary.current.low == 35
    with pytest.raises(LvefError, match="Note 2 is longer"):
        next(results)
