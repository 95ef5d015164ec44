"""Which line ends close a statement.

Text is often wrapped at a fixed width. Such line ends are dropped, so that a note reads the same
wrapped or not.
"""

import numpy as np

from ..text.tokens import Indices, Tokens
from .grammar import Grammar, Symbols

_WRAP_WIDTH = 58  # no line that had room for the next word within this width was wrapped
_LONGEST_WRAP = 135
_RAGGEDNESS = 10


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
    wrapped = unfinished | (_is_full(tokens, symbols, ends, grammar) & ~_opens_item(symbols, ends, grammar))
    at_edge = grammar.mask("EDGE")[before] | grammar.mask("EDGE")[after]
    at_edge |= blank_next & grammar.mask("EDGE")[symbols[ends + 2]]
    dropped = repeated | at_edge | (~blank_next & (wrapped | grammar.mask("STOP")[before]))
    symbols[ends[blank_next]] = grammar.symbol("PARAGRAPH")
    keep = np.ones(len(symbols), bool)
    keep[ends[dropped]] = False
    kept = keep.nonzero()[0]
    return tokens.select(kept), symbols.take(kept)


def _is_full(tokens: Tokens, symbols: Symbols, ends: Indices, grammar: Grammar) -> np.ndarray:
    """Whether each line is prose with no room for the next word, in a window with more such lines."""
    is_edge = symbols == grammar.symbol("EDGE")
    limits = (is_edge | (symbols == grammar.symbol("BREAK"))).nonzero()[0]
    firsts = limits[limits.searchsorted(ends) - 1] + 1
    widths = tokens.ends[ends - 1] - tokens.starts[firsts]
    columns = (tokens.gaps(np.arange(1, len(tokens))) > 2).nonzero()[0]
    prose = columns.searchsorted(firsts) >= columns.searchsorted(ends - 1)
    windows = is_edge.nonzero()[0].searchsorted(ends)
    widest = np.zeros(windows[-1] + 1, np.intp)
    np.maximum.at(widest, windows, widths * prose)
    needed = widths + 1 + tokens.ends[ends + 1] - tokens.starts[ends + 1]
    full = prose & (needed >= np.maximum(widest[windows] - _RAGGEDNESS, _WRAP_WIDTH))
    return full & (widths <= _LONGEST_WRAP) & (np.bincount(windows, full)[windows] > 1)


def _opens_item(symbols: Symbols, ends: Indices, grammar: Grammar) -> np.ndarray:
    """Whether the next line starts with a bullet, a list number or a `Label:`."""
    first, second, third = (symbols[ends + ahead] for ahead in (1, 2, 3))
    numbered = grammar.mask("SMALL")[first] & grammar.mask("LIST_MARK")[second]
    return (
        grammar.mask("ITEM_MARK")[first]
        | numbered
        | grammar.mask("COLON")[second]
        | grammar.mask("COLON")[third]
    )
