"""The rules' first two passes: find phrases, then decide whose function or ejection fraction each names."""

from dataclasses import dataclass

import numpy as np

from .grammar import Grammar, Symbols, as_string
from .tokens import Indices

_OWNERS = {
    "OTHER_CHAMBER": "OTHER_MENTION",
    "OTHER_CHAMBER_WITH": "OTHER_MENTION",
    "OTHER_ORGAN_EF": "OTHER_MENTION",
    "OTHER_AFTER": "OTHER_MENTION",
    "LEFT_HEAD": "ANY_FUNCTION",
    "LEFT_HEAD_BEFORE": "LEFT_FUNCTION",
}


@dataclass(frozen=True)
class Items:
    """The tokens with each phrase as one item. Item i is tokens `firsts[i]` up to `firsts[i + 1]`."""

    symbols: Symbols
    string: str
    firsts: Indices
    of_token: Indices


def find_items(symbols: Symbols, grammar: Grammar) -> Items:
    pattern = grammar["PHRASE"]
    found = [n for match in pattern.finditer(as_string(symbols)) for n in (*match.span(), match.lastindex)]
    starts, ends, groups = np.array(found, np.intp).reshape(-1, 3).T
    kinds = np.array([0, *map(grammar.symbol, pattern.groupindex)], np.uint16)[groups]

    percents = grammar.mask("PERCENT").take(symbols).nonzero()[0]
    has_unit = percents.searchsorted(starts) < percents.searchsorted(ends)
    kinds[has_unit & (kinds == grammar.symbol("BARE_VALUE"))] = grammar.symbol("PERCENTAGE")
    # Alone, "normal" may open a reference range and "decreased" may be a verb.
    lone_level = (kinds == grammar.symbol("LEVEL_WORDS")) & (ends - starts == 1)
    kinds[lone_level & grammar.mask("NORMAL")[symbols[starts]]] = grammar.symbol("NORMAL_WORD")
    kinds[lone_level & grammar.mask("MOVEMENT")[symbols[starts]]] = grammar.symbol("CHANGE_WORD")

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
    return Items(item_symbols, string, firsts, of_token)
