"""A measurement and the words around it as they are shown: without markup, on one line, and safe."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from ..clinical.records import Measurement, Span
from ..text.plain import PlainView, plain_view

_CONTEXT = 60
_FURTHEST_MENTION = 120
# Controls, which a terminal would obey; marks that reorder what is shown; halves of a character.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPACE = re.compile(r"\s+")
_WORD = re.compile(r"\w")
_view = lru_cache(maxsize=1)(plain_view)  # a note's values come together


def defused(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return defused(_SPACE.sub(" ", text))


def as_shown(text: str, value: Measurement) -> Measurement:
    """With the plain words of the value and its mention. The offsets stay those of the stored note."""
    if (view := _view(text)).is_stored:
        return value
    mention = value.mention and replace(value.mention, text=_words(view, value.mention))
    return replace(value, text=_words(view, value), mention=mention)


def snippet(text: str, value: Measurement) -> str:
    view = _view(text)
    start, end = _bounds(view, value)
    return one_line(view.text[start:end]).strip()


def snippet_pieces(text: str, value: Measurement, ellipses: bool = False) -> list[tuple[str, str]]:
    """The snippet for a page: its pieces, each with the HTML element that shows it."""
    view = _view(text)
    start, end = _bounds(view, value)
    marked = {view.to_plain(value.start, value.end): "mark"}
    if value.mention:
        first, last = view.to_plain(value.mention.start, value.mention.end)
        if start <= first and last <= end:
            marked[first, last] = "b"
    cuts = sorted({start, end, *(offset for bounds in marked for offset in bounds)})
    pieces = [(marked.get((a, b), "span"), one_line(view.text[a:b])) for a, b in pairwise(cuts)]
    if ellipses and _WORD.search(view.text, 0, start):
        pieces.insert(0, ("span", "… "))
    if ellipses and _WORD.search(view.text, end):
        pieces.append(("span", " …"))
    return pieces


def _words(view: PlainView, span: Span) -> str:
    return view.text[slice(*view.to_plain(span.start, span.end))]


def _bounds(view: PlainView, value: Measurement) -> tuple[int, int]:
    """Whole words on each side of the value, reaching its mention if that is near."""
    text = view.text
    first, last = view.to_plain(value.start, value.end)
    start, end = first - _CONTEXT, last + _CONTEXT
    if value.mention:
        mention_start, mention_end = view.to_plain(value.mention.start, value.mention.end)
        if abs(mention_start - first) <= _FURTHEST_MENTION:
            first, last = min(first, mention_start), max(last, mention_end)
    start, end = max(0, min(first, start)), min(len(text), max(last, end))
    if start > 0 and (space := _SPACE.search(text, start - 1, first)):
        start = space.end()
    if end < len(text) and (space := _SPACE.search(text[last : end + 1][::-1])):
        end += 1 - space.end()
    return start, end
