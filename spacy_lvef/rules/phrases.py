"""The rules' first two passes: find phrases, then decide whose function or ejection fraction each names."""

from dataclasses import dataclass, field

import numpy as np

from ..text.tokens import Indices
from .grammar import Grammar, Symbols, as_string

_OWNERS = {
    "RIGHT_FUNCTION": "RIGHT_MENTION",
    "RIGHT_EF": "RIGHT_MENTION",
    "SECOND_EF": "RIGHT_MENTION",
    "OTHER_ORGAN_EF": "NOT_LEFT",
    "OTHER_AFTER": "NOT_LEFT",
    "OTHER_AGAIN": "NOT_LEFT",
    "LEFT_HEAD": "ANY_FUNCTION",
    "LEFT_HEAD_BEFORE": "LEFT_FUNCTION",
}
_VALUE_KINDS = ("BARE_FIGURE", "BARE_RANGE", "BARE_LIMIT", "PLAIN_PERCENT", "PERCENT_RANGE", "PERCENT_LIMIT")
# Alone, "normal" may open a reference range, "decreased" may be a verb, and "severe" needs a noun.
_LONE_LEVELS = {"NORMAL": "NORMAL_WORD", "MOVEMENT": "CHANGE_WORD", "SEVERITY": "SEVERITY_WORD"}


@dataclass(frozen=True)
class Items:
    """The tokens with each phrase as one item. Item i is tokens `firsts[i]` up to `firsts[i + 1]`."""

    symbols: Symbols
    string: str
    firsts: Indices
    of_token: Indices
    grammar: Grammar
    _places: dict[str, Indices] = field(default_factory=dict)

    def places(self, name: str) -> Indices:
        """The items of a class or set."""
        if name not in self._places:
            self._places[name] = self.grammar.mask(name).take(self.symbols).nonzero()[0]
        return self._places[name]


def find_items(symbols: Symbols, grammar: Grammar) -> Items:
    pattern = grammar["PHRASE"]
    found = [n for match in pattern.finditer(as_string(symbols)) for n in (*match.span(), match.lastindex)]
    starts, ends, groups = np.array(found, np.intp).reshape(-1, 3).T
    kinds = np.array([0, *map(grammar.symbol, pattern.groupindex)], np.uint16)[groups]

    _tell_apart(kinds, symbols, starts, ends, grammar)

    depth = np.zeros(len(symbols) + 1, np.int8)
    depth[starts + 1] = 1
    depth[ends] -= 1
    opens = depth.cumsum(dtype=np.int8) == 0
    firsts = opens.nonzero()[0]
    of_token = opens[:-1].cumsum() - 1
    item_symbols = symbols.take(firsts[:-1])
    item_symbols[of_token[starts]] = kinds

    string = as_string(item_symbols)
    for name, owner in _OWNERS.items():
        if relabelled := [match.start("it") for match in grammar[name].finditer(string)]:
            item_symbols[relabelled] = grammar.symbol(owner)
            string = as_string(item_symbols)
    return Items(item_symbols, string, firsts, of_token, grammar)


def _tell_apart(kinds: Symbols, symbols: Symbols, starts: Indices, ends: Indices, grammar: Grammar) -> None:
    """Give values and lone level words a finer kind, by what they hold."""

    def count(name: str) -> Indices:
        places = grammar.mask(name).take(symbols).nonzero()[0]
        return places.searchsorted(ends) - places.searchsorted(starts)

    form = np.where(count("BOUND") > 0, 2, count("NUMERAL") > 1) + 3 * (count("PERCENT_WORD") > 0)
    values = np.array([grammar.symbol(name) for name in _VALUE_KINDS], np.uint16)
    np.copyto(kinds, values[form], where=kinds == values[0])
    alone = ((kinds == grammar.symbol("LEVEL_WORDS")) & (ends - starts == 1)).nonzero()[0]
    words = symbols[starts[alone]]
    for name, kind in _LONE_LEVELS.items():
        kinds[alone[grammar.mask(name)[words]]] = grammar.symbol(kind)
