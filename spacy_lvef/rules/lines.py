"""Which line ends close a statement.

The plain view has joined lines that were wrapped at a fixed width. Here the words tell of the rest, such as
a label that stands above its value.
"""

import numpy as np

from ..text.tokens import Tokens
from .grammar import Grammar, Symbols


def settle_lines(tokens: Tokens, symbols: Symbols, grammar: Grammar) -> tuple[Tokens, Symbols]:
    ends = (symbols == grammar.symbol("BREAK")).nonzero()[0]
    if not len(ends):
        return tokens, symbols
    before, after = symbols[ends - 1], symbols[ends + 1]
    repeated, blank_next = before == grammar.symbol("BREAK"), after == grammar.symbol("BREAK")
    unfinished = grammar.mask("UNFINISHED")[before] | grammar.mask("CONTINUES")[after]
    unfinished &= ~(grammar.mask("NEGATION")[before] & grammar.mask("ANSWER_MARK")[symbols[ends - 2]])
    unfinished |= grammar.mask("DASH")[before] & grammar.mask("FIGURE_END")[symbols[ends - 2]]
    unfinished |= grammar.mask("ADJECTIVE")[before] & grammar.mask("BEFORE_ADJECTIVE")[symbols[ends - 2]]
    at_edge = grammar.mask("EDGE")[before] | grammar.mask("EDGE")[after]
    at_edge |= blank_next & grammar.mask("EDGE")[symbols[ends + 2]]
    dropped = repeated | at_edge | (~blank_next & (unfinished | grammar.mask("STOP")[before]))
    symbols[ends[blank_next]] = grammar.symbol("PARAGRAPH")
    keep = np.ones(len(symbols), bool)
    keep[ends[dropped]] = False
    kept = keep.nonzero()[0]
    return tokens.select(kept), symbols.take(kept)
