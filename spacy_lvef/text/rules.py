"""The rules' last pass: give each mention its values. With phrases.py, this is the regex system."""

from dataclasses import dataclass

import numpy as np

from .characters import Bytes
from .grammar import Grammar
from .phrases import Items
from .tables import values_under
from .tokens import Tokens

# The first four are the spans that the rules report. The rest tell the tagger what was ruled out.
RULE_LABELS = ("LVEF", "LVSF", "QUANT", "QUAL", "OTHER_MENTION", "OTHER_VALUE", "UNTICKED", "CHANGE")
_LVEF, _LVSF, _QUANT, _QUAL, _OTHER_MENTION, _OTHER_VALUE, _UNTICKED, _CHANGE = range(1, 9)
# How a value was reached, so that the tagger can learn how far to trust each way.
_ROUTES = {"it": 1, "far": 2, "later": 3}
_NEXT, _BEFORE, _TICKED, _COLUMN, _OF_FUNCTION = 3, 7, 8, 9, 10


@dataclass(frozen=True)
class Ruling:
    """By item: 1 + its place in RULE_LABELS or else 0, how it was reached, and each value's mention."""

    labels: Bytes
    routes: Bytes
    owners: dict[int, int]


def apply_rules(tokens: Tokens, items: Items, grammar: Grammar) -> Ruling:
    return _Linker(tokens, items, grammar).run()


class _Linker:
    def __init__(self, tokens: Tokens, items: Items, grammar: Grammar) -> None:
        self.tokens, self.items, self.grammar, self.string = tokens, items, grammar, items.string
        self.labels, self.routes = bytearray(len(items.string)), bytearray(len(items.string))
        self.owners: dict[int, int] = {}

    def run(self) -> Ruling:
        grammar, string = self.grammar, self.string
        for match in grammar["LEVEL_BEFORE"].finditer(string):
            self._give(match.start(), _QUAL, match.start("it"), _BEFORE)
        for mention in self._each("OTHER_MENTION"):
            self.labels[mention] = _OTHER_MENTION
            self._take_numbers(mention, "OTHER_NUMBER", _OTHER_VALUE)
        for mention in self._each("HF_TYPE"):
            self._take_numbers(mention, "FUNCTION_NUMBER", _QUANT, _OF_FUNCTION)
        for mention in self._each("LVSF"):
            self.labels[mention] = _LVSF
            if not self._take_ticked(mention):
                self._take_level(mention)
                self._take_numbers(mention, "FUNCTION_NUMBER", _QUANT, _OF_FUNCTION)
        for mention in self._each("LVEF"):
            self.labels[mention] = _LVEF
            if not self._take_ticked(mention):
                self._take_level(mention)
                if not self._take_numbers(mention, "FIRST_NUMBER", _QUANT):
                    self._take_column(mention)
        for match in grammar["NUMBER_BEFORE"].finditer(string):
            self._give(match.start(), _QUANT, match.start("it"), _BEFORE)
        return Ruling(np.frombuffer(self.labels, np.uint8), np.frombuffer(self.routes, np.uint8), self.owners)

    def _each(self, name: str) -> list[int]:
        return self.grammar.mask(name).take(self.items.symbols).nonzero()[0].tolist()

    def _give(self, value: int, label: int, mention: int, route: int) -> None:
        self.labels[value], self.routes[value], self.owners[value] = label, route, mention

    def _take_level(self, mention: int) -> None:
        if (match := self.grammar["LEVEL_AFTER"].match(self.string, mention + 1)) and not self.labels[
            match.end() - 1
        ]:
            self._give(match.end() - 1, _QUAL, mention, _ROUTES["it"])

    def _take_numbers(self, mention: int, first: str, label: int, route: int = 0) -> bool:
        """Follow a series of numbers for as long as nothing else claims them."""
        grammar, string = self.grammar, self.string
        match = grammar[first].match(string, mention + 1)
        found = False
        while match and not grammar["ANOTHER_THING"].match(string, match.end()):
            value, found = match.end() - 1, True
            is_change = grammar["AMOUNT_OF_CHANGE"].match(string, value)
            self._give(
                value, _CHANGE if is_change else label, mention, route + _ROUTES[match.lastgroup or ""]
            )
            match, route = grammar["NEXT_NUMBER"].match(string, value + 1), route or _NEXT
        return found

    def _take_ticked(self, mention: int) -> bool:
        grammar, string = self.grammar, self.string
        if not (options := grammar["OPTIONS"].match(string, mention + 1)):
            return False
        option = grammar["BOX_FIRST" if grammar["BOX"].match(string, options.start("it")) else "BOX_LAST"]
        for match in option.finditer(string, *options.span("it")):
            label = _UNTICKED if not match["ticked"] else _QUANT if match["number"] else _QUAL
            self._give(match.start("it"), label, mention, _TICKED)
        return True

    def _take_column(self, mention: int) -> None:
        if self.grammar["HEADS_COLUMN"].match(self.string, mention + 1):
            for value in values_under(mention, self.tokens, self.items, self.grammar):
                self._give(value, _QUANT, mention, _COLUMN)
