"""The heading that a place in a note stands under. It may lie far before any window."""

import re
from functools import lru_cache

from .grammar import data

_HEADING = re.compile(r"[ \t#*]{0,9}([^\W\d][^\n:.,%]{1,44})(?::|\r?\n)")
_MOST_LINES = 16
_LOOK_BACK = 3000  # characters


def section_at(text: str, place: int) -> int:
    """A code for the heading's kind, and for how far above it is. 0 if there is none."""
    floor, line_end, gaps = max(place - _LOOK_BACK, 0), place, 0
    for lines in range(_MOST_LINES):
        newline = text.rfind("\n", floor, line_end)
        if newline < 0 and floor:
            break
        gaps += lines > 0 and line_end - newline < 3
        if (heading := _HEADING.match(text, newline + 1, place)) and (kind := _kind(heading[1])):
            return 4 * kind + (3 if gaps else min(lines, 2))
        if newline < 0:
            break
        line_end = newline
    return 0


@lru_cache(maxsize=1024)
def _kind(heading: str) -> int:
    heading = heading.lower()
    return next(
        (
            kind
            for kind, words in enumerate(data("lexicon")["sections"].values(), 1)
            if re.search(words, heading)
        ),
        0,
    )
