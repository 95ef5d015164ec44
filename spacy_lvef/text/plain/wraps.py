"""Join the lines of a note that was wrapped at a fixed width."""

import re
from itertools import accumulate, pairwise

from .spacing import ITEM, LONGEST_WRAP
from .view import Edit, PlainView

_NARROWEST = 56  # characters
_WIDEST_GAP = 24
_COLUMNS = re.compile(r"\S(?:   |\t| ?\| )")
_LABEL = re.compile(r"\s*[A-Za-z][\w/&()'-]*(?: [\w/&()'%-]+){0,3} ?:(?!\d\d)")
_OPEN_END = re.compile(
    r"(?:[,(/=<>]|\w-|\b(?:the|an|of|to|and|or|with|in|on|at|by|for|from|is|was|are|were|than|if))\Z",
    re.IGNORECASE,
)
_CELL = re.compile(r"[-(<>≤≥~]* ?\d(?!\d?[.)] |\d?[/:]\d)")
_FIGURE = re.compile(r"\s*[(<>≤≥~]*\d")

_Pairs = dict[int, tuple[str, str]]  # each line with the next, by its number, unless either is blank


def undo_wraps(view: PlainView) -> None:
    """In a note that wasn't wrapped as a whole, a block may have been pasted from one that was."""
    text = view.text
    lines = text.split("\n")
    joints = _joints(lines, 0, least_evidence=1)
    if not joints and len(lines) > 2 and len(lines) > 2 * len(blocks := text.split("\n\n")):
        start = 0
        for block in blocks:
            joints += _joints(block.split("\n"), start, least_evidence=2)
            start += len(block) + 2
    view.edit(joints)


def _joints(stored: list[str], start: int, least_evidence: int) -> list[Edit]:
    if len(stored) <= least_evidence or not _NARROWEST <= max(map(len, stored)) <= LONGEST_WRAP:
        return []
    lines = list(map(str.rstrip, stored))
    width = max(_NARROWEST, *map(len, lines))
    pairs = {i: pair for i, pair in enumerate(pairwise(lines)) if all(pair)}
    full = {i for i, (line, following) in pairs.items() if len(line) + 1 + _first_word(following) > width}
    gaps = dict.fromkeys(_wrapped_prose(pairs, full, not "".join(stored).islower(), least_evidence), " ")
    gaps |= {i: " " if i in full and pairs[i][1][0] == "-" else "   " for i in _wrapped_rows(pairs, width)}
    starts = list(accumulate((len(line) + 1 for line in stored), initial=start)) if gaps else []
    return [
        (starts[i] + len(lines[i]), starts[i + 1] + len(lines[i + 1]) - len(lines[i + 1].lstrip()), gaps[i])
        for i in sorted(gaps)
    ]


def _wrapped_prose(pairs: _Pairs, full: set[int], has_case: bool, least_evidence: int) -> set[int]:
    """A line was wrapped if it had no room for the next word, and enough such lines break a sentence."""
    broken = {i for i in full if _breaks_sentence(*pairs[i], has_case)}
    wrapped = broken | {i for i in full - broken if not _opens_line(*pairs[i])}
    if len(broken) < least_evidence and len(wrapped) < least_evidence + 2:
        return set()
    if has_case:  # text that was wrapped twice has a short line after a full one
        short = (i + 1 for i in full if i + 1 in pairs and pairs[i + 1][1].lstrip()[0].islower())
        wrapped.update(i for i in short if _breaks_sentence(*pairs[i], has_case))
    return wrapped


def _wrapped_rows(pairs: _Pairs, width: int) -> set[int]:
    """The rows of a table whose last cells fell onto a line of their own, and the header above such rows."""
    shaped = {
        i
        for i, (line, rest) in pairs.items()
        if len(line) > width - _WIDEST_GAP
        and 2 * len(rest) < width
        and not rest[0].isspace()
        and len(_COLUMNS.findall(line)) > max(len(_COLUMNS.findall(rest)), 1)
        and not _LABEL.match(rest)
    }
    rows = {i for i in shaped if _CELL.match(pairs[i][1])}
    return rows | {i for i in shaped if i + 2 in rows}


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
        or _COLUMNS.search(line)
        or following[0].isspace()
    )
