"""Which rules of status and time hold each value: a denial, a condition, a past history, a heading."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..text.tokens import PADDING, Indices
from .corrections import find_retracted
from .grammar import Grammar
from .layout import layout_of
from .numbers import is_within
from .passages import Passages
from .phrases import Items
from .rule import Rule
from .sieve import Sieve


@lru_cache(maxsize=8)
def scope_rules(grammar: Grammar) -> list[Rule]:
    """The highest priority first."""
    return [rule for rule in grammar.book.of("scopes", "layout") if not rule.kind and not rule.label]


def find_scopes(passages: Passages, values: Indices) -> NDArray[np.bool_]:
    """[rule, value], for `scope_rules` and for items in text order."""
    grammar, items = passages.grammar, values.tolist()
    numbers, layout = _numbers(grammar), layout_of(grammar)
    holds = np.zeros((len(numbers), len(items)), bool)
    for rule, (start, end) in _stretches(passages, values):
        if (first := bisect_left(items, start)) < (stop := bisect_left(items, end)):
            holds[numbers[rule], first:stop] = not rule.figures or [
                is_within(rule.figures, passages.text_of(value)) for value in items[first:stop]
            ]
    for column, value in enumerate(items):
        for rule in layout.rules_at(passages, value):
            if rule in numbers:
                holds[numbers[rule], column] = True
    by_name = _numbers_by_name(grammar)
    retracted, corrections = holds[by_name["RETRACTED"]], holds[by_name["CORRECTION"]]
    if retracted.any() or corrections.any():
        retracted[find_retracted(passages, values, retracted, corrections)] = True
    return holds


def _stretches(passages: Passages, values: Indices) -> Iterator[tuple[Rule, tuple[int, int]]]:
    """The runs of items that a pattern or a site's words put under a rule."""
    sieve, rule_of = _choices(passages.grammar)
    items = passages.items
    for choice, matches in sieve.each(items.symbols, items.string, _up_to(values, items)).items():
        for match in matches:
            yield rule_of[choice], match.span(match.re.groups)
    for rule in _sites_rules(passages.grammar):
        yield from ((rule, stretch) for stretch in _beside_words(passages, rule))


def _up_to(values: Indices, items: Items) -> Indices:
    """The items of each window as far as its last value. A match that starts later holds none."""
    edges = items.places("EDGE")
    is_wanted = np.zeros(len(items.symbols), bool)
    before = edges.take(edges.searchsorted(values) - 1)
    for edge, last in dict(zip(before.tolist(), values.tolist(), strict=True)).items():
        is_wanted[max(edge + 1 - PADDING, 0) : last + 1] = True
    return is_wanted.nonzero()[0]


def _beside_words(passages: Passages, rule: Rule) -> Iterator[tuple[int, int]]:
    """From a cue to the end of its clause, and back to the result that a cue follows."""
    string, grammar = passages.items.string, passages.grammar
    for cue in passages.find(rule.words_before):
        rest = grammar["REST_OF_CLAUSE"].match(string, cue.stop)
        yield cue.start, rest.end() if rest else cue.stop
    for cue in passages.find(rule.words_after):
        if last := grammar["LAST_RESULT"].search(string, max(cue.start - 12, 0), cue.start):
            yield last.span()


@lru_cache(maxsize=8)
def _numbers(grammar: Grammar) -> dict[Rule, int]:
    return {rule: number for number, rule in enumerate(scope_rules(grammar))}


@lru_cache(maxsize=8)
def _numbers_by_name(grammar: Grammar) -> dict[str, int]:
    return {rule.name: number for rule, number in _numbers(grammar).items()}


@lru_cache(maxsize=8)
def _sites_rules(grammar: Grammar) -> list[Rule]:
    return [rule for rule in scope_rules(grammar) if rule.is_sites]


@lru_cache(maxsize=8)
def _choices(grammar: Grammar) -> tuple[Sieve, list[Rule]]:
    """The alternatives of all patterns, and the rule of each."""
    choices = [
        (rule, one) for rule in scope_rules(grammar) if rule.pattern for one in grammar.choices(rule.name)
    ]
    return Sieve([choice for _, choice in choices]), [rule for rule, _ in choices]
