"""What patterns can't see, as spaces and digits: which points, dashes and figures are not what they seem."""

import numpy as np
from numpy.typing import NDArray

from ..text.characters import DIGIT, LETTER, NEWLINE
from ..text.tokens import Indices, Tokens
from .grammar import Grammar, Symbols

_WIDE_GAP = 5  # spaces
_LEAST_FALL, _WIDEST_RANGE = 10, 30  # points
_MONTHS = 12


def mark_by_spacing(tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    for name, mark in _MARKS:
        if len(places := grammar.mask(name).take(symbols).nonzero()[0]):
            mark(places, tokens, symbols, grammar)


def _mark_inner_points(points: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """The points of `approx.`, `E.F.` and `. . . .` end no sentence."""
    is_stop = grammar.mask("STOP")
    before, after = symbols[points - 1], symbols[points + 1]
    inner = grammar.mask("ABBREVIATION")[before] | is_stop[before] | is_stop[after]
    inner &= ~grammar.mask("NORMAL")[before] | (tokens.kinds[points + 1] != LETTER)
    symbols[points[inner]] = grammar.symbol("DOT")


def _mark_dashes(dashes: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`LV - EF` is a label and not one name, and the table row `48%   -15%` holds no range."""
    gaps, before = tokens.gaps(dashes), symbols[dashes - 1]
    symbols[dashes[(gaps > 0) & grammar.mask("VENTRICLE_NAME")[before]]] = grammar.symbol("COLON")
    cells = dashes[(gaps > 2) & grammar.mask("FIGURE_END")[before]]
    symbols[cells] = grammar.symbol("DOT")
    signs = cells[(tokens.ends[cells] == tokens.starts[cells + 1]) & (tokens.kinds[cells + 1] == DIGIT)]
    symbols[signs + 1] = grammar.symbol("NUMBER")


def _mark_arrows(signs: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`35%>50%` is a change, and `35%   >50%` a value and its reference."""
    signs = signs[tokens.head[signs] == ord(">")]
    touching = tokens.starts[signs] == tokens.ends[signs - 1]
    is_arrow = touching & grammar.mask("FIGURE_END")[symbols[signs - 1]]
    # So is `55 (4/22/22) > 30`.
    is_spaced = tokens.starts[signs + 1] > tokens.ends[signs]
    is_arrow |= is_spaced & grammar.mask("CLOSE")[symbols[signs - 1]] & _ends_a_date(tokens, signs - 2)
    symbols[signs[is_arrow]] = grammar.symbol("ARROW")


def _ends_a_date(tokens: Tokens, places: Indices) -> NDArray[np.bool_]:
    is_year = tokens.ends[places] - tokens.starts[places] == len("2020")
    return (tokens.kinds[places] == DIGIT) & (is_year | (tokens.head[places - 1] == ord("/")))


def _mark_slashes(slashes: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`69 / 67 / 64` is a series, and no date."""
    is_figure = grammar.mask("TWO_DIGITS")
    is_spaced = tokens.starts[slashes + 1] - tokens.ends[slashes - 1] > 2
    in_series = is_spaced & is_figure[symbols[slashes - 1]] & is_figure[symbols[slashes + 1]]
    symbols[slashes[in_series]] = grammar.symbol("COMMA")


def _mark_listed_figures(slashes: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`EF/FS 64/35` holds no date, since neither figure can be a month."""
    ends = np.array([slashes - 1, slashes + 1])
    ends = ends[:, grammar.mask("TWO_DIGITS")[symbols[ends]].all(0)]
    if not (ends := ends[:, (_two_digits(ends, tokens) > _MONTHS).all(0)]).size:
        return
    before = symbols.take(ends[0] - np.arange(1, 8)[:, None], mode="clip")
    is_name = grammar.mask("[EF LVEF_WORD]")[before]
    is_apart = np.logical_or.accumulate(grammar.mask("[DIGITS END COMMA]")[before])
    is_listed = np.logical_or.accumulate(grammar.mask("SLASH")[before])
    is_listed[:2] = True
    symbols[ends[:, (is_name & is_listed & ~is_apart).any(0)]] = grammar.symbol("DECIMAL")


def _mark_changes(links: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """`60 to 35%` and `20% to 55%` are changes: no range runs downhill, or is that wide."""
    has_unit = grammar.mask("PERCENT")[symbols[links - 1]]
    ends = np.array([links - 1 - has_unit, links + 1])
    is_pair = grammar.mask("TWO_DIGITS")[symbols[ends]].all(0)
    if not is_pair.any():
        return
    first, second = _two_digits(ends, tokens)
    is_change = (first - second >= _LEAST_FALL) | (has_unit & (second - first > _WIDEST_RANGE))
    is_told = grammar.mask("[FROM BY MOVEMENT]")[symbols[ends[0] - 1]]  # the phrases part these
    symbols[links[is_pair & is_change & ~is_told]] = grammar.symbol("ARROW")


def _two_digits(figures: Indices, tokens: Tokens) -> Indices:
    tens, units = (tokens.buffer[tokens.starts[figures] + i].astype(np.intp) - ord("0") for i in (0, 1))
    return 10 * tens + units


def _mark_codes(figures: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """The figures of `I50.22`, `D10%` and `-18%` are no values, but those of `EF55` are."""
    if not len(figures := figures[tokens.starts[figures] == tokens.ends[figures - 1]]):
        return
    is_one = (tokens.ends[figures] - tokens.starts[figures] == 1) & (
        tokens.buffer[tokens.starts[figures]] == ord("1")
    )
    names = figures[is_one & grammar.mask("ARTICLE")[symbols[figures - 1]]]  # A1c, unlike the view A4C
    symbols[names - 1], symbols[names] = grammar.symbol("MEASURE"), grammar.symbol("CODE")
    figures = figures[
        ~grammar.mask("ONE_DIGIT")[symbols[figures]] | grammar.mask("PERCENT")[symbols[figures + 1]]
    ]
    before, earlier = symbols[figures - 1], symbols[figures - 2]
    touches_earlier = tokens.starts[figures - 1] == tokens.ends[figures - 2]
    in_name = (tokens.kinds[figures - 1] == LETTER) & ~grammar.mask("GLUED_TO_FIGURE")[before]
    is_signed = grammar.mask("DASH")[before] & ~touches_earlier & grammar.mask("BEFORE_SIGN")[earlier]
    symbols[figures[in_name | is_signed]] = grammar.symbol("CODE")


def _mark_times(colons: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """The figures of `14:20` are no values."""
    is_time = grammar.mask("SMALL")[symbols[colons - 1]] & grammar.mask("SMALL")[symbols[colons + 1]]
    is_time &= tokens.starts[colons + 1] - tokens.ends[colons - 1] == 1
    is_time &= ~grammar.mask("PERCENT")[symbols[colons + 2]] & ~grammar.mask("SLASH")[symbols[colons - 2]]
    symbols[colons[is_time] - 1] = symbols[colons[is_time] + 1] = grammar.symbol("CODE")


def _mark_unit_columns(signs: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """A `%` in a column of its own is no part of the figure before it."""
    apart = (tokens.starts[signs] - tokens.ends[signs - 1] > 1) & (
        tokens.ends[signs] - tokens.starts[signs] == 1
    )
    apart &= (tokens.starts[signs + 1] - tokens.ends[signs] > 1) | (tokens.kinds[signs + 1] != LETTER)
    has_own_line = (tokens.kinds[signs - 1] == NEWLINE) & (tokens.kinds[signs + 1] == NEWLINE)
    symbols[signs[(apart & (tokens.kinds[signs - 1] == DIGIT)) | has_own_line]] = grammar.symbol("DOT")


def _mark_side_headings(names: Indices, tokens: Tokens, symbols: Symbols, grammar: Grammar) -> None:
    """In a report of two columns, `Left Atrium` heads the one and names no EF in the other."""
    symbols[names[tokens.starts[names + 1] - tokens.ends[names] > _WIDE_GAP]] = grammar.symbol("WORD")


# In order, each with the tokens that it looks at.
_MARKS = (
    ("STOP", _mark_inner_points),
    ("[ONE_DIGIT TWO_DIGITS DECIMAL PROPORTION]", _mark_codes),
    ("COLON", _mark_times),
    ("DASH", _mark_dashes),
    ("MORE", _mark_arrows),
    ("SLASH", _mark_listed_figures),
    ("TO", _mark_changes),
    ("SLASH", _mark_slashes),
    ("PERCENT", _mark_unit_columns),
    ("ATRIUM", _mark_side_headings),
)
