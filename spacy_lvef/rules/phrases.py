"""The rules' first two stages: find phrases, then decide whose function or ejection fraction each names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ..text.tokens import Indices
from .grammar import Grammar, Symbols, as_string
from .rule import Rule
from .sieve import Sieve

_VALUE_KINDS = ("BARE_FIGURE", "BARE_RANGE", "BARE_LIMIT", "PLAIN_PERCENT", "PERCENT_RANGE", "PERCENT_LIMIT")
# Alone, "normal" may open a reference range, "decreased" may be a verb, and "severe" needs a noun.
_LONE_LEVELS = {"NORMAL": "NORMAL_WORD", "MOVEMENT": "CHANGE_WORD", "SEVERITY": "SEVERITY_WORD"}


@dataclass
class Items:
    """The tokens with each phrase as one item. Item i is tokens `firsts[i]` up to `firsts[i + 1]`."""

    symbols: Symbols
    string: str
    firsts: Indices
    of_token: Indices
    grammar: Grammar
    phrase_numbers: Indices  # 1 + the place in `phrase_rules` of the rule that made each item, or else 0
    phrase_rules: list[Rule]
    owner_rules: dict[int, Rule] = field(default_factory=dict)
    _places: dict[str, Indices] = field(default_factory=dict)

    def places(self, name: str) -> Indices:
        """The items of a class or set."""
        if name not in self._places:
            self._places[name] = self.grammar.mask(name).take(self.symbols).nonzero()[0]
        return self._places[name]

    def is_a(self, name: str, item: int) -> bool:
        return self.grammar.mask(name)[ord(self.string[item])]

    def relabel(self, rules: Mapping[int, Rule]) -> None:
        """Give items the kinds that these rules state."""
        if rules:
            self.symbols[list(rules)] = [self.grammar.symbol(rule.kind) for rule in rules.values()]
            self.string = as_string(self.symbols)
            self.owner_rules.update(rules)
            self._places.clear()

    def rules_of(self, item: int) -> list[Rule]:
        """Those that gave an item its kind."""
        made = [self.phrase_rules[number - 1]] if (number := self.phrase_numbers[item]) else []
        return made + ([self.owner_rules[item]] if item in self.owner_rules else [])


def find_items(symbols: Symbols, grammar: Grammar) -> Items:
    sieve, rules, kinds_by_number = _phrases(grammar)
    starts, ends, numbers = np.array(sieve.first(symbols, as_string(symbols)), np.intp).reshape(-1, 3).T
    kinds = kinds_by_number[numbers]
    _tell_apart(kinds, symbols, starts, ends, grammar)

    depth = np.zeros(len(symbols) + 1, np.int8)
    depth[starts + 1] = 1
    depth[ends] -= 1
    opens = depth.cumsum(dtype=np.int8) == 0
    firsts = opens.nonzero()[0]
    of_token = opens[:-1].cumsum() - 1
    item_symbols = symbols.take(firsts[:-1])
    item_symbols[of_token[starts]] = kinds
    item_numbers = np.zeros(len(item_symbols), np.intp)
    item_numbers[of_token[starts]] = numbers + 1

    items = Items(item_symbols, as_string(item_symbols), firsts, of_token, grammar, item_numbers, rules)
    for rule, owner in _owners(grammar):  # no sieve, since each reads what the last one wrote
        items.relabel({match.start("it"): rule for match in owner.finditer(items.string)})
    return items


@lru_cache(maxsize=8)
def _phrases(grammar: Grammar) -> tuple[Sieve, list[Rule], Symbols]:
    rules = grammar.book.of("phrases")
    kinds = np.array([_kind(rule, grammar) for rule in rules], np.intp)
    return Sieve([grammar.pattern(rule.name) for rule in rules]), rules, kinds


@lru_cache(maxsize=8)
def _owners(grammar: Grammar) -> list[tuple[Rule, re.Pattern[str]]]:
    return [(rule, grammar[rule.name]) for rule in grammar.book.of("owners") if _kind(rule, grammar)]


def _kind(rule: Rule, grammar: Grammar) -> int:
    with grammar.faults_of(rule.name):
        return grammar.symbol(rule.kind)


def _tell_apart(kinds: Symbols, symbols: Symbols, starts: Indices, ends: Indices, grammar: Grammar) -> None:
    """Give values and lone level words a finer kind, by what they hold."""

    def count(name: str) -> Indices:
        places = grammar.mask(name).take(symbols).nonzero()[0]
        return places.searchsorted(ends) - places.searchsorted(starts)

    form = np.where(count("BOUND") > 0, 2, count("NUMERAL") > 1) + 3 * (count("PERCENT_WORD") > 0)
    values = np.array([grammar.symbol(name) for name in _VALUE_KINDS], np.intp)
    np.copyto(kinds, values[form], where=kinds == values[0])
    alone = ((kinds == grammar.symbol("LEVEL_WORDS")) & (ends - starts == 1)).nonzero()[0]
    words = symbols[starts[alone]]
    for name, kind in _LONE_LEVELS.items():
        kinds[alone[grammar.mask(name)[words]]] = grammar.symbol(kind)
