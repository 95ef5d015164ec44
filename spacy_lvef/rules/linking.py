"""Give each mention its values. With the phrases and their owners, this is the paper's regex system."""

import re
from collections.abc import Set
from dataclasses import replace
from functools import lru_cache

import numpy as np

from .grammar import Grammar
from .layout import layout_of
from .meanings import ROUTES
from .numbers import is_within
from .passages import LABEL_CODES, Passages, Ruling
from .rule import Rule
from .sieve import Sieve
from .tables import cells_beside, cells_under, other_cells

_DISTANCES = {"it": 1, "near": 1, "from": 1, "far": 2, "later": 3}  # by the name of a pattern's group
_ROUTE_CODES = {route: 4 * number for number, route in enumerate(ROUTES)}
_CELLS = {"row": cells_beside, "column": cells_under}
_NO_MENTION = -1


def link(passages: Passages, without: Set[str] = frozenset()) -> Passages:
    """The passages with their ruling, by all rules but these."""
    return replace(passages, ruling=_Linker(passages, without).run())


def as_known_to(passages: Passages, known: Set[str]) -> Passages:
    """As they are by only the rules that some weights have seen, so that no other can sway those weights."""
    if passages.ruling.fired <= known:
        return passages
    return link(passages, {rule.name for rule in passages.grammar.book.rules} - known)


@lru_cache(maxsize=8)
def _link_rules(grammar: Grammar) -> tuple[list[Rule], list[Rule], dict[str, Rule]]:
    """Those that start a link, from the lowest priority; those that check one; and all by name."""
    rules = grammar.book.of("links")
    followers = {rule.then for rule in rules}
    for rule in rules:
        with grammar.faults_of(rule.name):
            grammar.mask(rule.after or "MENTION"), grammar[rule.name]
    starters = [rule for rule in rules if not rule.checks and rule.name not in followers]
    checks = [rule for rule in rules if rule.checks]
    return sorted(starters, key=lambda rule: rule.priority), checks, {rule.name: rule for rule in rules}


@lru_cache(maxsize=8)
def _unanchored(grammar: Grammar) -> tuple[Sieve, list[str]]:
    """The rules that may match anywhere, with their names."""
    starters = _link_rules(grammar)[0]
    names = [r.name for r in starters if not (r.route in _CELLS or r.after or r.words_before)]
    return Sieve([grammar.pattern(name) for name in names]), names


class _Linker:
    """A claim on a value stands unless a rule of the same or a higher priority makes another."""

    def __init__(self, passages: Passages, without: Set[str]) -> None:
        self.passages, self.grammar, self.without = passages, passages.grammar, without
        self.items, self.string = passages.items, passages.items.string
        self.labels, self.routes = bytearray(len(self.string)), bytearray(len(self.string))
        self.mentions: dict[int, int] = {}
        self.rules: dict[int, Rule] = {}
        self.fired: set[str] = set()
        self.starters, checks, self.by_name = _link_rules(self.grammar)
        sieve, names = _unanchored(self.grammar)
        self.found = {names[n]: found for n, found in sieve.each(self.items.symbols, self.string).items()}
        self.checks = {
            label: [
                (r, self.grammar[r.name].match) for r in checks if r.checks == label and r.name not in without
            ]
            for label in ("QUANT", "QUAL")
        }

    def run(self) -> Ruling:
        labels = np.frombuffer(self.labels, np.uint8)
        for label in ("LVEF", "LVSF", "OTHER_MENTION"):
            labels[self.items.places(label)] = LABEL_CODES[label]
        for rule in self.starters:
            if rule.name not in self.without:
                self._apply(rule)
        layout = layout_of(self.grammar)
        for value in [v for v in self.rules if self.labels[v] <= LABEL_CODES["QUAL"]]:
            for rule in layout.rules_at(self.passages, value):
                if rule.label and rule.name not in self.without:
                    self._label(value, rule.label, rule)
                    break
        routes = np.frombuffer(self.routes, np.uint8)
        return Ruling(labels, routes, self.mentions, self.rules, frozenset(self.fired))

    def _apply(self, rule: Rule) -> None:
        pattern, string = self.grammar[rule.name], self.string
        if rule.route in _CELLS:
            for mention in self.passages.in_tables(self.items.places(rule.after)):
                self._take_cells(rule, mention)
        elif rule.after:
            for mention in self.items.places(rule.after).tolist():
                if match := pattern.match(string, mention + 1):
                    self._follow(rule, mention, match)
        elif rule.words_before:
            for name in self.passages.find(rule.words_before):
                for mention in (item for item in name if self.labels[item]):
                    self._label(mention, "OTHER_MENTION", rule)
                    for value in [v for v in range(mention, mention + 60) if self.mentions.get(v) == mention]:
                        self._label(value, rule.label, rule)
                self._follow(rule, _NO_MENTION, pattern.match(string, name.stop))
        else:
            for match in self.found.get(rule.name, ()):
                if rule.value_first:
                    self._claim(rule, rule, match.start(), match.start(match.lastgroup or 0), match)
                else:
                    self._follow(rule, _NO_MENTION, match)

    def _take_cells(self, rule: Rule, mention: int) -> None:
        """A row ends at a cell that the pattern doesn't fit, which names something else."""
        for cell in other_cells(self.passages, mention) if rule.exclusive else ():
            if cell and self.items.is_a("VALUE", cell.start) and self.rules.get(cell.start) is not rule:
                self._label(cell.start, "OTHER_VALUE", rule)
        for cell in _CELLS[rule.route](self.passages, mention):
            match = self.grammar[rule.name].match(self.string, cell.start, cell.stop)
            if match and match.lastgroup:
                self._claim(rule, rule, match.start(match.lastgroup), mention, match)
            elif not match and rule.route == "row":
                return

    def _follow(self, first: Rule, mention: int, match: re.Match[str] | None) -> None:
        """Follow a series of values for as long as nothing else claims them."""
        rule = first
        while match:
            if rule.exclusive:
                for other in self.grammar["VALUE"].finditer(self.string, *match.span()):
                    self._label(other.start(), "OTHER_VALUE", rule)
            value = match.start(match.lastgroup or 0)
            if (
                not self._claim(first, rule, value, mention, match)
                or not rule.then
                or rule.then in self.without
            ):
                return
            rule = self.by_name[rule.then]
            match = self.grammar[rule.name].match(self.string, value + 1)

    def _claim(self, first: Rule, rule: Rule, value: int, mention: int, match: re.Match[str]) -> bool:
        """`first` started the series that `rule` goes on with. Returns whether it may go on further."""
        distance, label, deciding = _DISTANCES[match.lastgroup or "it"], first.label, rule
        if label == "QUANT" and self.items.is_a("LEVEL", value):  # a cell or an option may hold either
            label = "QUAL"
        is_direct = rule.route in ("first", *_CELLS) and match.lastgroup == "it"
        for check, holds in self.checks["QUAL" if label == "QUAL" else "QUANT"]:
            if check.label == "OTHER_VALUE":
                # "EF 35% BNP high" is terse, but in "normal EF, 35% stenosis" the number is the stenosis's.
                if (
                    not is_direct
                    and holds(self.string, value)
                    and is_within(check.figures, self.passages.text_of(value))
                ):
                    if not self.labels[value]:
                        self._label(value, check.label, check)
                    return False
            elif (
                label != "OTHER_VALUE"
                and holds(self.string, value)
                and is_within(check.figures, self.passages.text_of(value))
            ):
                label, deciding = check.label, check
                break
        self._label(value, label, deciding)
        self.fired.add(first.name)
        route = rule.route if first.route == "first" else first.route
        self.routes[value], self.mentions[value] = _ROUTE_CODES[route] + distance, mention
        return True

    def _label(self, item: int, label: str, rule: Rule) -> None:
        self.labels[item], self.rules[item] = LABEL_CODES[label], rule
        self.fired.add(rule.name)
