"""A note's text from the pieces in which rows or columns hold it."""

import re
from itertools import pairwise

from .column_names import name_key

_LONGEST_LINE = 250  # a piece that is longer was cut because a column was full
_CUT_NUMBER = re.compile(r"\d\0\d?([.-]\d\d?)? ?%|\.\0\d ?%|-\0\d\d ?%")


def join_pieces(pieces: list[str], text_column: str, version_column: str = "") -> str:
    return ("" if _were_cut(pieces, text_column, version_column) else "\n").join(pieces)


def _were_cut(pieces: list[str], text_column: str, version_column: str) -> bool:
    """Whether they are lengths of one string, which may end inside a number, or else a line each."""
    if len(pieces) == 1 or name_key(version_column) == "notecsnid":  # Epic's HNO_NOTE_TEXT
        return True
    full = pieces[:-1]
    if min(map(len, full)) >= _LONGEST_LINE and not all(piece.endswith((".", ":")) for piece in full):
        return True
    if name_key(text_column) in ("narrative", "impression"):  # ORDER_NARRATIVE, ORDER_IMPRESSION
        return False
    seams = [f"{before[-1:]}\0{after[:5]}" for before, after in pairwise(pieces)]
    return (
        (len(full) > 1 and {*map(len, full)} == {max(map(len, pieces))})
        or all(re.search(r"\s\0|\0\s", seam) for seam in seams)
        or any(map(_CUT_NUMBER.match, seams))
    )
