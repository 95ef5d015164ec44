from pathlib import Path

import pytest

from spacy_lvef import LvefError
from spacy_lvef.labelled.formats.marks import read_marked
from spacy_lvef.rules.grammar import as_string, data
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


def test_every_pattern_compiles():
    grammar = Reader()([]).grammar
    assert all(grammar[name].pattern for group in data("patterns").values() for name in group)


def test_the_start_sets_only_save_time():
    """A word that opens a phrase but is missing from its family's START set would never be tried."""
    passages = Reader()(
        [note.text for note in read_marked(Path(__file__).parents[2] / "assets/corpus/extra_train")]
    )
    grammar, string = passages.grammar, as_string(passages.symbols)
    families = {
        "MENTION_START": "OTHER_MENTION_PHRASE LEFT_EF_PHRASE LEFT_FUNCTION_PHRASE ANY_FUNCTION_PHRASE",
        "NUMBER_START": "DATE_PHRASE AMOUNT_PHRASE VALUE_PHRASE",
        "LEVEL_START": "LEVEL_PHRASE",
    }
    for start, names in families.items():
        for name in names.split():
            assert all(grammar[start].match(match[0]) for match in grammar[name].finditer(string)), name


def test_windows_lie_around_cues_only():
    filler = "Nothing of note here. " * 30
    texts = ["Left leg before; renal function fine.", f"{filler}EF 35%. {filler}LV function fine. {filler}"]
    first, second = Reader().windows(texts)
    assert (first.note, second.note) == (1, 1)
    assert "EF 35%" in texts[1][first.start : first.end]
    assert "LV function" in texts[1][second.start : second.end]
    assert Reader(cues=Cues()).windows(texts) == [(i, 0, len(text)) for i, text in enumerate(texts)]


def test_bad_settings_name_their_cause():
    with pytest.raises(LvefError, match="not for"):
        Reader({"RVEF": ["x"]})
    with pytest.raises(LvefError, match="two letters"):
        Reader({"LVEF": ["%"]})(["EF 35%"])
