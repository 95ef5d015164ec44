"""Join the lines of a note that was wrapped at a fixed width."""

import re
from itertools import pairwise

from .spacing import ITEM, LONGEST_WRAP
from .view import PlainView

_NARROWEST = 56  # characters
_COLUMNS = re.compile(r"\S(?:   |\t| ?\| )")
_LABEL = re.compile(r"\s*[A-Za-z][\w/&()'-]*(?: [\w/&()'%-]+){0,3} ?:(?!\d\d)")
_OPEN_END = re.compile(
    r"(?:[,(/=<>]|\w-|\b(?:the|an|of|to|and|or|with|in|on|at|by|for|from|is|was|are|were|than|if))\Z",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"\s*[(<>≤≥~]*\d")


def undo_wraps(view: PlainView) -> None:
    """A line was wrapped if it had no room for the next word, and others in the note break mid-sentence."""
    stored = view.text.split("\n")
    if not _NARROWEST <= max(map(len, stored)) <= LONGEST_WRAP:
        return
    lines = list(map(str.rstrip, stored))
    width = max(map(len, lines))
    has_case = not view.text.islower()
    pairs = [(i, *pair) for i, pair in enumerate(pairwise(lines)) if all(pair)]
    full = {i for i, line, following in pairs if len(line) + 1 + _first_word(following) > width}
    if width < _NARROWEST or not any(_breaks_sentence(lines[i], lines[i + 1], has_case) for i in full):
        return
    ends = ["\n"] * (len(lines) - 1)
    for i, line, following in pairs:
        if i in full:
            is_wrapped = _breaks_sentence(line, following, has_case) or not _opens_line(line, following)
        else:  # a note that was wrapped twice has short lines too
            is_wrapped = (
                has_case
                and following[0].islower()
                and i - 1 in full
                and _breaks_sentence(line, following, has_case)
            )
        if is_wrapped:
            ends[i] = " "
    view.text = "".join(map(str.__add__, stored, ends)) + stored[-1]


def _first_word(line: str) -> int:
    return len(line.split(None, 1)[0])


def _breaks_sentence(line: str, following: str, has_case: bool) -> bool:
    if ITEM.match(following) or _COLUMNS.search(following):
        return False
    if _OPEN_END.search(line[-6:]):
        return True
    if _FIGURE.match(following):
        return (line[-1].isalpha() or line[-1] == ":") and not _COLUMNS.search(line)
    return has_case and following.lstrip()[0].islower() and not _LABEL.match(following)


def _opens_line(line: str, following: str) -> bool:
    return bool(
        line.endswith((".", ":"))
        or ITEM.match(following)
        or _LABEL.match(following)
        or _COLUMNS.search(following)
        or following[0].isspace()
    )
