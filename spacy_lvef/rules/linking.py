"""The rules' last pass: give each mention its values. With phrases.py, this is the regex system."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..text.characters import Bytes
from ..text.tokens import Tokens
from .grammar import Grammar
from .phrases import Items
from .tables import values_under

# The first four are the spans that the rules report. The rest tell the tagger what was ruled out.
RULE_LABELS = ("LVEF", "LVSF", "QUANT", "QUAL", "OTHER_MENTION", "OTHER_VALUE", "UNTICKED", "CHANGE")
_LVEF, _LVSF, _QUANT, _QUAL, _OTHER_MENTION, _OTHER_VALUE, _UNTICKED, _CHANGE = range(1, 9)
# A route says how a value was reached, so that the tagger can learn how far to trust each way.
_FIRST, _NEXT, _BEFORE, _OF_FUNCTION, _TICKED, _COLUMN, _LISTED, _OF_STUDY = range(0, 32, 4)
_REACH = {"it": 1, "near": 1, "far": 2, "later": 3}


@dataclass(frozen=True)
class Ruling:
    """By item: 1 + its place in RULE_LABELS or else 0, its route, and each value's mention."""

    labels: Bytes
    routes: Bytes
    owners: dict[int, int]

    @property
    def is_span(self) -> NDArray[np.bool_]:
        """By item, whether the rules report it."""
        return (self.labels >= _LVEF) & (self.labels <= _QUAL)


def apply_rules(tokens: Tokens, items: Items, grammar: Grammar) -> Ruling:
    return _Linker(tokens, items, grammar).run()


class _Linker:
    """Later steps know better, and overrule earlier ones."""

    def __init__(self, tokens: Tokens, items: Items, grammar: Grammar) -> None:
        self.tokens, self.items, self.grammar, self.string = tokens, items, grammar, items.string
        self.labels, self.routes = bytearray(len(items.string)), bytearray(len(items.string))
        self.owners: dict[int, int] = {}
        self.next_number, self.another_thing = grammar["NEXT_NUMBER"].match, grammar["ANOTHER_THING"].match
        self.is_change, self.not_a_level = grammar["AMOUNT_OF_CHANGE"].match, grammar["NOT_A_LEVEL"].match

    def run(self) -> Ruling:
        grammar, string = self.grammar, self.string
        for match in grammar["OTHER_MEASURE"].finditer(string):
            self.labels[match.end() - 1] = _OTHER_VALUE
        for match in grammar["STUDY_NUMBER"].finditer(string):
            self._take_numbers(-1, match, _QUANT, _OF_STUDY)
        for mention in self._each("OTHER_MENTION", _OTHER_MENTION):
            self._take_numbers(mention, grammar["OTHER_NUMBER"].match(string, mention + 1), _OTHER_VALUE)
        function_number, first_number = grammar["FUNCTION_NUMBER"].match, grammar["FIRST_NUMBER"].match
        for mention in self._each("HF_TYPE", 0):
            self._take_numbers(mention, function_number(string, mention + 1), _QUANT, _OF_FUNCTION)
        for match in grammar["LEVEL_BEFORE"].finditer(string):
            reach = match.lastgroup or ""
            self._give(match.start(), _QUAL, match.start(reach), _BEFORE + _REACH[reach])
        options, listed = grammar["OPTIONS"].match, grammar["IN_LIST"].match
        first_level = grammar["FIRST_LEVEL"].match
        for mention in self._each("LVSF", _LVSF):
            if found := options(string, mention + 1):
                self._take_ticked(mention, found)
                continue
            self._take_levels(mention, first_level(string, mention + 1))
            self._take_numbers(mention, function_number(string, mention + 1), _QUANT, _OF_FUNCTION)
        for mention in self._each("LVEF", _LVEF):
            if found := options(string, mention + 1):
                self._take_ticked(mention, found)
                continue
            self._take_levels(mention, first_level(string, mention + 1))
            if found := listed(string, mention + 1):
                self._take_listed(mention, found)
                continue
            found = first_number(string, mention + 1)
            if (found and found.lastgroup == "it") or not self._take_column(mention):
                self._take_numbers(mention, found, _QUANT)
        for match in grammar["NUMBER_BEFORE"].finditer(string):
            if not self.is_change(string, match.start()):
                self._give(match.start(), _QUANT, match.start("it"), _BEFORE)
        for choice in grammar.choices("RIGHT_COLUMN"):
            for match in choice.finditer(string):
                self.labels[match.start(1)] = _OTHER_VALUE
        return Ruling(np.frombuffer(self.labels, np.uint8), np.frombuffer(self.routes, np.uint8), self.owners)

    def _each(self, name: str, label: int) -> list[int]:
        """Label the mentions of one kind."""
        mentions = self.items.places(name)
        np.frombuffer(self.labels, np.uint8)[mentions] = label
        return mentions.tolist()

    def _give(self, value: int, label: int, mention: int, route: int) -> None:
        self.labels[value], self.routes[value], self.owners[value] = label, route, mention

    def _take_levels(self, mention: int, match: re.Match[str] | None) -> None:
        route = _FIRST
        while match and not self.labels[level := match.end() - 1]:
            label = _CHANGE if self.not_a_level(self.string, level) else _QUAL
            self._give(level, label, mention, route + _REACH[match.lastgroup or ""])
            match, route = self.grammar["NEXT_LEVEL"].match(self.string, level + 1), _NEXT

    def _take_numbers(
        self, mention: int, match: re.Match[str] | None, label: int, route: int = _FIRST
    ) -> None:
        """Follow a series of numbers for as long as nothing else claims them."""
        string = self.string
        while match:
            value = match.end() - 1
            # "EF 35% BNP high" is terse, but in "normal EF, 35% stenosis" the number is the stenosis's.
            if (route != _FIRST or match.lastgroup != "it") and self.another_thing(string, match.end()):
                self.labels[value] = self.labels[value] or _OTHER_VALUE
                return
            if mention < 0 and self.labels[value]:  # it has an owner already
                return
            own_label = _CHANGE if self.is_change(string, value) else label
            self._give(value, own_label, mention, route + _REACH[match.lastgroup or ""])
            match, route = self.next_number(string, value + 1), route or _NEXT

    def _take_listed(self, mention: int, listed: re.Match[str]) -> None:
        for value in self.grammar["VALUE"].finditer(self.string, *listed.span()):
            self.labels[value.start()] = _OTHER_VALUE
        self._give(listed.start(listed.lastgroup or ""), _QUANT, mention, _LISTED)

    def _take_ticked(self, mention: int, options: re.Match[str]) -> None:
        grammar, string = self.grammar, self.string
        option = grammar["BOX_FIRST" if grammar["BOX"].match(string, options.start("it")) else "BOX_LAST"]
        for match in option.finditer(string, *options.span("it")):
            for value in {match.start("it"), match.start("detail")} - {-1}:
                label = _QUANT if grammar["VALUE"].match(string, value) else _QUAL
                self._give(value, label if match["ticked"] else _UNTICKED, mention, _TICKED)

    def _take_column(self, mention: int) -> bool:
        if not self.grammar["HEADS_COLUMN"].match(self.string, mention + 1):
            return False
        values = values_under(mention, self.tokens, self.items, self.grammar)
        for value in values:
            self._give(value, _QUANT, mention, _COLUMN)
        return bool(values)
