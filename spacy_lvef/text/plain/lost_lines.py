"""Some warehouses save each line end as two spaces, which then look like the gaps between columns."""

import re
from enum import Enum, auto

from .spacing import ITEM
from .view import PlainView

_GAP = re.compile(r"(  +)")
_LONGEST_CELL = 24
_DATE = re.compile(
    r"\d\d?[/-]\d\d?[/-]\d+|\d\d?/\d{4}|(?:19|20)\d\d(?:-\d\d-\d\d)?|\d\d?[ -]\w{3}[ -]\d{2,4}"
)
_FIGURE = re.compile(r"[-+(<>≤≥~= ]*\.?\d(?!D)|%$|\(|(?:[mc]m|m[lL]|[HL]|-+)$")


class _Piece(Enum):
    ITEM = auto()
    DATE = auto()
    FIGURE = auto()  # or its unit or flag
    NAME = auto()  # a few words
    TEXT = auto()


def restore_lines(view: PlainView) -> None:
    text = view.text
    if text.find("\n", 0, -1) >= 0 or (gaps := text.count("  ")) < 2:
        return
    if gaps == text.count(".  ") + text.count(":  "):  # a typist's
        return
    old = _GAP.split(text)
    new = old.copy()
    kinds = [*map(_kind, old[::2]), _Piece.TEXT]
    widths = [0, *map(len, old[1::2]), 0]
    first = kinds[0]  # of the line so far
    for i in range(1, len(kinds) - 1):
        width = widths[i]
        ends = _line_ends(old[2 * i - 2], first, kinds[i - 1 : i + 2], widths[i - 1 : i + 2])
        new[2 * i - 1] = "\n" * ends + " " * (width - 2 * ends)
        first = kinds[i] if ends else first
    view.rewrite(old, new)


def _kind(piece: str) -> _Piece:
    if ITEM.match(piece):
        return _Piece.ITEM
    if len(piece) > _LONGEST_CELL:
        return _Piece.TEXT
    if _DATE.fullmatch(piece):
        return _Piece.DATE
    return _Piece.FIGURE if _FIGURE.match(piece) else _Piece.TEXT if ":" in piece else _Piece.NAME


def _line_ends(text_before: str, first: _Piece, kinds: list[_Piece], widths: list[int]) -> int:
    """How many line ends a gap holds, given the pieces and gaps on each side of it."""
    (before, after, further), (last_width, width, next_width) = kinds, widths
    ends_sentence = text_before.endswith((".", "!", "?"))
    if after in (_Piece.DATE, _Piece.FIGURE):
        opens_dated_row = after is _Piece.DATE and further is _Piece.FIGURE and before is not _Piece.DATE
        is_odd_gap = last_width > 2 and next_width > 2 and after is first
        return width <= 3 and (ends_sentence or opens_dated_row or (width == 2 and is_odd_gap))
    if width == 2:
        return 1
    if after is _Piece.ITEM or text_before.endswith(":"):
        return after is not _Piece.NAME
    if after is _Piece.TEXT or ends_sentence:
        return 2 if width == 4 else 1 if width < 8 else 0
    if further is _Piece.FIGURE and first is not _Piece.DATE:  # a row's name
        return width <= 5
    return 2 if width == 4 and (before is _Piece.TEXT or (next_width == 2 and last_width in (2, 4))) else 0
