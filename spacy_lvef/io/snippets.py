"""The words around a measurement, on one line and safe to show."""

import re

from ..clinical.records import Measurement

_CONTEXT = 60
_FURTHEST_MENTION = 120
# Controls, which a terminal would obey; marks that reorder what is shown; halves of a character.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPACE = re.compile(r"\s+")


def defused(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return defused(_SPACE.sub(" ", text))


def snippet_bounds(text: str, value: Measurement) -> tuple[int, int]:
    """Whole words on each side of the value, reaching its mention if that is near."""
    first, last = value.start, value.end
    if (mention := value.mention) and abs(mention.start - value.start) <= _FURTHEST_MENTION:
        first, last = min(first, mention.start), max(last, mention.end)
    start = max(0, min(first, value.start - _CONTEXT))
    end = min(len(text), max(last, value.end + _CONTEXT))
    if start > 0 and (space := _SPACE.search(text, start - 1, first)):
        start = space.end()
    if end < len(text) and (space := _SPACE.search(text[last : end + 1][::-1])):
        end += 1 - space.end()
    return start, end


def snippet(text: str, value: Measurement) -> str:
    start, end = snippet_bounds(text, value)
    return one_line(text[start:end]).strip()
