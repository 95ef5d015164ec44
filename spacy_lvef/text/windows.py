"""Find the stretches of each note that are worth reading: those around a cue word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..errors import LvefError
from .plain import has_markup
from .search import Finder
from .tables import GAP, LONGEST_ROW

_ALONE, _HEAD, _NEAR, _STUDY, _LABEL = range(5)
_STUDY_AFTER_CUE, _PERCENT_AFTER_STUDY, _PERCENT_AFTER_LABEL = 1400, 110, 28  # characters
_NO_LETTER = "[^A-Za-z]"
_PAIR_DISTANCE = 110  # characters between a head and the word that makes it a cue
_PAIR_DISTANCE_IN_MARKUP = 1500  # such a note is scanned again as plain text
# A window grows while percentages or table rows keep coming, and never ends inside a word.
_REACH = re.compile(r"(?:[^%]{0,160}+%){0,12}(?:[^0-9]{0,22}+[0-9]++){0,24}\S{0,30}+(?:\s++\S{1,30}+){0,4}")
_TO_A_GAP = rf"[^\n]{{0,{LONGEST_ROW}}}?(?:{GAP.pattern})"
_ROWS = re.compile(
    rf"(?:[^\n]{{0,{LONGEST_ROW}}}+\n(?={_TO_A_GAP}))+[^\n]*|{_TO_A_GAP}[^\n]{{0,{LONGEST_ROW}}}+(?![^\n])"
)
_LONGEST = 100_000  # characters in a window, which bounds memory
_BREAKS = ("\n\n", "\n\r\n", ".\n", ".\r", ". ", "\n", "; ", ", ", "% ", " ")
_REACH_BACK = 60
_WORD_REST = re.compile(r"\S{0,30}")


class Window(NamedTuple):
    note: int
    start: int
    end: int


@dataclass(frozen=True)
class Cues:
    """`words` are cues alone; `heads` are cues close to one of `near`. With neither, all text is read.

    `studies` are cues after one of those and before a percent sign: a later echo may give a bare figure.
    `labels` are cues just before a percent sign, as in `TTE: 55%`.
    A cue is a word, or the start of one if it ends in `*`. Case, and all past 8 letters, is ignored.
    """

    words: tuple[str, ...] = ()
    heads: tuple[str, ...] = ()
    near: tuple[str, ...] = ()
    before: int = 170
    after: int = 150
    studies: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Cues":
        settings: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in record.items()
        }
        return cls(**settings)

    def __bool__(self) -> bool:
        return bool(self.words or self.heads)

    def windows(self, texts: Sequence[str]) -> list[Window]:
        windows = self._around_cues(texts)
        if all(end - start <= _LONGEST for _, start, end in windows):
            return windows
        return [piece for window in windows for piece in _cut(texts[window.note], window)]

    def _around_cues(self, texts: Sequence[str]) -> list[Window]:
        if not self:
            return [Window(note, 0, len(text)) for note, text in enumerate(texts) if text]
        windows: list[Window] = []
        for note, first, last in self._clusters(texts):
            text = texts[note]
            if windows and windows[-1].note == note and last + self.after < windows[-1].end - _REACH_BACK:
                continue  # the last window grew over it
            start, end = max(first - self.before, 0), last + self.after
            if start:
                start = _WORD_REST.match(text, start, first).end()  # type: ignore[union-attr]
            reach = _REACH.match(text, max(end - _REACH_BACK, last))
            end = _WORD_REST.match(text, max(end, reach.end())).end()  # type: ignore[union-attr]
            if text.find("\n\n", last, end) < 0 and (rows := _ROWS.match(text, end)):
                end = rows.end()  # a header may stand any number of rows above
            if windows and windows[-1].note == note and start <= windows[-1].end:
                _, start, earlier_end = windows.pop()
                end = max(end, earlier_end)
            windows.append(Window(note, start, end))
        return windows

    def _clusters(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """(note, first cue, last cue) for each run of cues whose windows overlap."""
        finder, roles = _finder(self)
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        listed: dict[int, list[tuple[int, int]]] = {}
        for place, number in finder.find(*texts):
            note = bisect_right(starts, place) - 1
            listed.setdefault(note, []).append((place - starts[note], roles[number]))
        for note, words in listed.items():
            if places := _cue_places(texts[note], words):
                first = places[0]
                for last, following in pairwise(places):
                    if following - last > self.before + self.after:
                        yield note, first, last
                        first = following
                yield note, first, places[-1]


def _cue_places(text: str, words: list[tuple[int, int]]) -> list[int]:
    """Those of the listed words, each with its role, that are cues."""
    near = [place for place, role in words if role == _NEAR]
    distance = _PAIR_DISTANCE_IN_MARKUP if near and has_markup(text) else _PAIR_DISTANCE
    places, reach = [], 0
    for place, role in words:
        if role == _ALONE or (
            role == _HEAD and bisect_left(near, place - distance) < bisect_left(near, place + distance)
        ):
            places.append(place)
            reach = place + _STUDY_AFTER_CUE
        elif role == _LABEL or (role == _STUDY and place < reach):
            room = _PERCENT_AFTER_LABEL if role == _LABEL else _PERCENT_AFTER_STUDY
            if "%" in text[place : place + room]:
                places.append(place)
    return places


@lru_cache(maxsize=8)
def _finder(cues: Cues) -> tuple[Finder, Sequence[int]]:
    """With each pattern's role. A word starts after anything but a letter, or as in "goodLVEF"."""
    listed = [
        ([_NO_LETTER if letter == " " else letter for letter in _letters(cue)], role)
        for role, group in enumerate((cues.words, cues.heads, cues.near, cues.studies, cues.labels))
        for cue in group
    ]
    in_any_case = [(["(?i)" + _NO_LETTER, *steps], role) for steps, role in listed]
    glued = [(["[a-z]", *map(_in_capitals, steps)], role) for steps, role in listed if role == _ALONE]
    patterns, roles = zip(*in_any_case, *glued, strict=True)
    return Finder(dict(enumerate(patterns))), roles


def _in_capitals(step: str) -> str:
    return step if step == _NO_LETTER else step.upper()


def _cut(text: str, window: Window) -> Iterator[Window]:
    """Pieces of a very long window, cut at the strongest break that each has."""
    note, start, end = window
    while end - start > _LONGEST:
        limit = start + _LONGEST
        places = (text.rfind(mark, limit - _LONGEST // 2, limit) for mark in _BREAKS)
        cut = next((place + 1 for place in places if place >= 0), limit)
        yield Window(note, start, cut)
        start = cut
    yield Window(note, start, end)


def _letters(cue: str) -> str:
    """A cue as the scan sees text: lower-case ASCII letters, and a space for anything else."""
    letters = re.sub("[^A-Za-z]", " ", cue).lower().strip()
    if len(letters) < 2:
        raise LvefError(f"The cue {cue!r} needs at least two letters from A to Z.")
    return (letters if cue.endswith("*") else letters + " ")[:8]
