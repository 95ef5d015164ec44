from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef.rules.grammar import Grammar, as_string
from spacy_lvef.rules.reader import Reader
from spacy_lvef.rules.rulebook import our_rules
from spacy_lvef.rules.sieve import Sieve
from spacy_lvef.rules.site import SiteRules
from spacy_lvef.text.windows import Cues

UNITS = ["EDGE", "DOT", "CODE"]
PATTERNS = [
    "DOT CODE? DOT",
    "(DOT CODE){2,} EDGE",
    "DOT{3} CODE | CODE{,2}+ EDGE",
    "(DOT? CODE?){1,5} EDGE DOT",
    "(?<= DOT) [^DOT]+? (?= DOT EDGE | EDGE)",
    "DOT . (?<= CODE DOT CODE) (?! DOT) .",
    "DOT* CODE (?<= DOT CODE | CODE CODE) (?<! EDGE . .) EDGE",
    "(?> DOT+) (?P<it> CODE) $",
]
PARTS = {f"TRIED{number}": ("scopes", pattern) for number, pattern in enumerate(PATTERNS)}
GRAMMAR = Grammar(replace(our_rules(), parts=our_rules().parts | PARTS), SiteRules())


def assert_finds_all(patterns, symbols):
    string = as_string(symbols)
    found = Sieve(patterns).each(symbols, string)
    for number, pattern in enumerate(patterns):
        expected = [match.span() for match in pattern.regex.finditer(string)]
        assert [match.span() for match in found.get(number, [])] == expected


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(UNITS), max_size=30))
def test_every_kind_of_pattern_matches_as_it_does_alone(names):
    symbols = np.array([GRAMMAR.symbol(name) for name in names], np.intp)
    assert_finds_all([GRAMMAR.pattern(name) for name in PARTS], symbols)


def test_our_scopes_match_their_examples_as_they_do_alone():
    rules = [rule for rule in our_rules().of("scopes") if rule.pattern]
    examples = [text.replace("{", "").replace("}", "") for rule in rules for text in rule.matches]
    passages = Reader(cues=Cues())(examples)
    choices = [choice for rule in rules for choice in passages.grammar.choices(rule.name)]
    assert_finds_all(choices, passages.items.symbols)


def test_of_patterns_that_start_together_the_first_is_taken():
    symbols = np.array([GRAMMAR.symbol(name) for name in ("DOT", "DOT", "DOT", "CODE", "EDGE")], np.intp)
    sieve = Sieve([GRAMMAR.pattern("TRIED0"), GRAMMAR.pattern("TRIED2")])
    assert sieve.first(symbols, as_string(symbols)) == [0, 2, 0, 3, 5, 1]


def test_matches_start_only_at_the_places_given():
    symbols = np.array([GRAMMAR.symbol("DOT")] * 6, np.intp)
    found = Sieve([GRAMMAR.pattern("TRIED0")]).each(symbols, as_string(symbols), np.array([1, 2, 4]))
    assert [match.span() for match in found[0]] == [(1, 3), (4, 6)]
