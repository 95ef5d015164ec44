import pytest

from spacy_lvef.rules.reader import Reader
from spacy_lvef.text.tokens import PADDING, tokenize
from spacy_lvef.text.windows import Cues


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("LVEF=35-40%", "LVEF = 35 - 40 %"),
        ("EF55,HR 0.45 .5 42,5", "EF 55 , HR 0.45 .5 42,5"),
        ("EF.....58 20-->45%.2)", "EF ..... 58 20 --> 45 % . 2 )"),
    ],
)
def test_tokens(text, tokens):
    found, (origin,) = tokenize([text])
    cuts = zip(found.starts[PADDING:-PADDING] - origin, found.ends[PADDING:-PADDING] - origin, strict=True)
    assert [text[start:end] for start, end in cuts] == tokens.split()


def test_windows_lie_around_cues_only():
    filler = "Nothing of note here. " * 30
    texts = ["Left leg before; renal function fine.", f"{filler}EF 35%. {filler}LV function fine. {filler}"]
    first, second = Reader().windows(texts)
    assert (first.note, second.note) == (1, 1)
    assert "EF 35%" in texts[1][first.start : first.end]
    assert "LV function" in texts[1][second.start : second.end]
    assert Reader(cues=Cues()).windows(texts) == [(i, 0, len(text)) for i, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("text", "has_cue"),
    [("Function: goodLVEF: 55%", True), ("ef55", True), ("An injection, briefly.", False), ("chef", False)],
)
def test_a_cue_is_a_word_of_its_own(text, has_cue):
    assert bool(Reader().windows([text])) == has_cue


def test_a_later_study_is_read_only_after_a_cue_and_before_a_percentage():
    cues, far = Cues(words=("ef",), studies=("echo",)), "She is well. " * 40
    texts = [f"EF 30%. {far}Echo gave 45%.", f"EF 30%. {far}Echo is due.", f"{far}Echo gave 45%."]
    assert [window.note for window in cues.windows(texts)] == [0, 0, 1]


def test_a_pair_of_cues_is_found_in_markup_that_has_text_before_it():
    styled = " ".join(f'<span style="{"color: black; " * 10}">{word}</span>' for word in ("LV", "function"))
    assert Reader().windows([f"\nReport: {styled}"])
