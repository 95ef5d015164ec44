"""Read the layout: which line ends and points close a statement, and what a sign between figures means.

Text is often wrapped at a fixed width. Such line ends are dropped, so that a note reads the same
wrapped or not.
"""

import numpy as np

from ..text.characters import DIGIT, LETTER
from ..text.tokens import Indices, Tokens
from .grammar import Grammar, Symbols

_WRAP_WIDTH = 58  # no line that had room for the next word within this width was wrapped
_LONGEST_WRAP = 135
_RAGGEDNESS = 10


def settle_lines(tokens: Tokens, symbols: Symbols, grammar: Grammar) -> tuple[Tokens, Symbols]:
    _mark_inner_points(tokens, symbols, grammar)
    _mark_dashes(tokens, symbols, grammar)
    _mark_arrows(tokens, symbols, grammar)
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
    dropped = repeated | (~blank_next & (wrapped | grammar.mask("STOP")[before]))
    symbols[ends[blank_next]] = grammar.symbol("PARAGRAPH")
    keep = np.ones(len(symbols), bool)
    keep[ends[dropped]] = False
    kept = keep.nonzero()[0]
    return tokens.select(kept), symbols.take(kept)


def _mark_inner_points(tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """The points of `approx.`, `E.F.` and `. . . .` end no sentence."""
    is_stop = grammar.mask("STOP")
    points = is_stop.take(symbols).nonzero()[0]
    before, after = symbols[points - 1], symbols[points + 1]
    inner = grammar.mask("ABBREVIATION")[before] | is_stop[before] | is_stop[after]
    inner &= ~grammar.mask("NORMAL")[before] | (tokens.kinds[points + 1] != LETTER)
    symbols[points[inner]] = grammar.symbol("DOT")


def _mark_dashes(tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`LV - EF` is a label and not one name, and the table row `48%   -15%` holds no range."""
    dashes = grammar.mask("DASH").take(symbols).nonzero()[0]
    gaps, before = tokens.starts[dashes] - tokens.ends[dashes - 1], symbols[dashes - 1]
    symbols[dashes[(gaps > 0) & grammar.mask("VENTRICLE_NAME")[before]]] = grammar.symbol("COLON")
    cells = dashes[(gaps > 2) & grammar.mask("FIGURE_END")[before]]
    symbols[cells] = grammar.symbol("DOT")
    signs = cells[(tokens.ends[cells] == tokens.starts[cells + 1]) & (tokens.kinds[cells + 1] == DIGIT)]
    symbols[signs + 1] = grammar.symbol("NUMBER")


def _mark_arrows(tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`35%>50%` is a change, and `35%   >50%` a value and its reference."""
    signs = (tokens.head == ord(">")).nonzero()[0]
    touching = tokens.starts[signs] == tokens.ends[signs - 1]
    symbols[signs[touching & grammar.mask("FIGURE_END")[symbols[signs - 1]]]] = grammar.symbol("ARROW")


def _is_full(tokens: Tokens, symbols: Symbols, ends: Indices, grammar: Grammar) -> np.ndarray:
    """Whether each line is prose with no room for the next word, in a window with more such lines."""
    is_edge = symbols == grammar.symbol("EDGE")
    limits = (is_edge | (symbols == grammar.symbol("BREAK"))).nonzero()[0]
    firsts = limits[limits.searchsorted(ends) - 1] + 1
    widths = tokens.ends[ends - 1] - tokens.starts[firsts]
    columns = (tokens.starts[1:] - tokens.ends[:-1] > 2).nonzero()[0]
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
