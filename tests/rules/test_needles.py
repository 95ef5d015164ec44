import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef.rules.needles import Needles, needles_of

SOURCES = [
    r"^\W*(ab|ba+c)\b",
    r"a[bc]a|c[^a]b",
    r"ab?c",
    r"a(bc){0,2}b",
    r"c(a|bb?)+c",
    r"a(?!b)c|(?<=a)bb",
    r"ab|ac|a",
    r"a(?i:B)c",
    r"(?i)AB",
    r"δ\.|a b",
    r"c|",
]
PATTERNS = [re.compile(source) for source in SOURCES]
NEEDLES = Needles(PATTERNS)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.text("abc δ.", max_size=8))
def test_no_pattern_that_matches_is_passed_over(text):
    assert {n for n, pattern in enumerate(PATTERNS) if pattern.search(text)} <= NEEDLES.candidates(text)


@pytest.mark.parametrize(
    ("source", "needles"),
    [
        (r"^\W*(\w+ )?(history|hx)\b", {"history", "hx"}),
        (r"\bt[te]e\b", {"tte", "tee"}),
        (r"rv|right vent\w+", {"rv", "right vent"}),
        (r"\d+|echo", {""}),
    ],
)
def test_the_needles_are_as_long_as_they_can_be(source, needles):
    assert needles_of(re.compile(source)) == needles
