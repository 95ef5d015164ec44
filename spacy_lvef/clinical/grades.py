"""The grade behind a QUAL, from those that the lexicon gives its words. A word never becomes a number."""

import re
from functools import lru_cache

from ..rules.grammar import Grammar
from ..rules.meanings import INDETERMINATE
from ..text.characters import plain

_WORD = re.compile("[a-z]+|↓")
_NEARLY = {"low", "lower", "near", "nearly", "almost"}
# The first whose parts a phrase all states.
_COMBINED = (
    ({"moderate", "severe"}, "moderate_to_severe"),
    ({"mild", "moderate"}, "mild_to_moderate"),
    ({"normal", "mild"}, INDETERMINATE),
    *(({grade}, grade) for grade in ("severe", "moderate", "mild", "hyperdynamic", "low_normal")),
    *(({grade}, grade) for grade in ("moderate_to_severe", "mild_to_moderate", "reduced", "normal")),
)


@lru_cache(maxsize=4096)
def parse_grade(text: str, grammar: Grammar) -> str:
    if (text := plain(text)) in grammar.grades:
        return grammar.grades[text]
    words = set(_WORD.findall(re.sub(r"mid\W+range", "midrange", text)))
    stated = {grammar.grades[word] for word in words if word in grammar.grades}
    if "normal" in stated and words & {"below", "than"}:
        return "reduced"
    if "normal" in stated and words & _NEARLY:
        stated.add("low_normal")
    if "very" in words and stated - {INDETERMINATE} == {"reduced"}:
        return "severe"
    return next((grade for parts, grade in _COMBINED if parts <= stated), INDETERMINATE)
