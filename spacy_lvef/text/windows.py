"""Find the stretches of each note that are worth reading: those around a cue word."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import LvefError
from .characters import eight_bytes
from .plain import has_markup
from .tables import GAP, LONGEST_ROW

_ALONE, _HEAD, _NEAR = 1, 2, 4
_PAIR_DISTANCE = 110  # characters between a head and the word that makes it a cue
_PAIR_DISTANCE_IN_MARKUP = 1500  # such a note is scanned again as plain text
_SCAN_SIZE = 1 << 17  # bytes; the scan's arrays stay in the processor's cache
# A window grows while percentages or table rows keep coming, and never ends inside a word.
_REACH = re.compile(r"(?:[^%]{0,70}+%){0,12}(?:[^0-9]{0,22}+[0-9]++){0,24}\S{0,30}+(?:\s++\S{1,30}+){0,4}")
_ROWS = re.compile(rf"(?:[^\n]{{0,{LONGEST_ROW}}}+\n(?=[^\n]{{0,{LONGEST_ROW}}}?(?:{GAP.pattern})))+[^\n]*")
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

    A cue is a word, or the start of one if it ends in `*`. Case, and all past 8 letters, is ignored.
    """

    words: tuple[str, ...] = ()
    heads: tuple[str, ...] = ()
    near: tuple[str, ...] = ()
    before: int = 170
    after: int = 150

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

    def _clusters(self, texts: Sequence[str]) -> list[list[int]]:
        """(note, first cue, last cue) for each run of cues whose windows overlap."""
        places, roles = self._scan(
            b"\0".join([b"", *(t.encode("ascii", "replace") for t in texts), bytes(8)])
        )
        if not len(places):
            return []
        starts = np.cumsum([1, *(len(text) + 1 for text in texts)])
        notes = starts.searchsorted(places, "right") - 1
        apart = places + notes * (
            self.before + self.after + _PAIR_DISTANCE_IN_MARKUP
        )  # notes don't see each other
        near = apart[roles & _NEAR > 0]
        distance = np.where([has_markup(text) for text in texts], _PAIR_DISTANCE_IN_MARKUP, _PAIR_DISTANCE)[
            notes
        ]
        paired = near.searchsorted(apart - distance) < near.searchsorted(apart + distance)
        is_cue = (roles & _ALONE > 0) | (paired & (roles & _HEAD > 0))
        notes, apart = notes[is_cue], apart[is_cue]
        if not len(notes):
            return []
        places = places[is_cue] - starts[notes]
        breaks = np.flatnonzero(apart[1:] - apart[:-1] > self.before + self.after)
        first, last = np.append(0, breaks + 1), np.append(breaks, len(notes) - 1)
        return np.array([notes[first], places[first], places[last]]).T.tolist()

    def _scan(self, text: bytes) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        """Where a listed word starts, and its roles."""
        openings, masks, values, roles = self._tables
        everything = np.frombuffer(text, np.uint8)
        places, keys = [], []
        for offset in range(0, len(text) - 8, _SCAN_SIZE):
            piece = everything[offset : offset + _SCAN_SIZE + 8]
            letters = piece | np.uint8(32)
            is_letter = letters - 97 < 26
            letters *= is_letter.view(np.uint8)
            # A word starts after any other character, and at a capital after a small letter: "goodLVEF".
            height = (piece - 65 < 26).view(np.uint8) + is_letter.view(np.uint8)
            starts = (height[1:-7] > height[:-8]).nonzero()[0]
            words = eight_bytes(letters[1:])[starts]
            likely = openings.take(_opening(words)).nonzero()[0]
            places.append(starts[likely] + (offset + 1))
            keys.append(words[likely])
        found, cue = np.nonzero(np.concatenate(keys)[:, None] & masks == values)
        return np.concatenate(places)[found], roles[cue]

    @cached_property
    def _tables(self) -> tuple[NDArray[np.bool_], NDArray[np.uint64], NDArray[np.uint64], NDArray[np.uint8]]:
        groups = {_ALONE: self.words, _HEAD: self.heads, _NEAR: self.near}
        cues = [(_letters(cue), role) for role, group in groups.items() for cue in group]
        masks = np.array([(1 << 8 * len(letters)) - 1 for letters, _ in cues], np.uint64)
        values = np.array([int.from_bytes(letters, "little") for letters, _ in cues], np.uint64)
        openings = np.zeros(1 << 15, bool)
        for mask, value in zip(masks, values, strict=True):
            third_letters = np.arange(128, dtype=np.uint64) << np.uint64(16)
            openings[_opening(value | (third_letters & ~mask))] = True
        return openings, masks, values, np.array([role for _, role in cues], np.uint8)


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


def _opening(words: NDArray[np.uint64]) -> NDArray[np.intp]:
    """A 15-bit hash of the first three letters."""
    return ((words * np.uint64(0x9E3779 << 40)) >> np.uint64(49)).view(np.intp)


def _letters(cue: str) -> bytes:
    """A cue as the scan sees text: lower-case ASCII letters, and zero for anything else."""
    letters = re.sub(rb"[^a-z]", b"\0", cue.encode("ascii", "replace").lower()).strip(b"\0")
    if len(letters) < 2:
        raise LvefError(f"The cue {cue!r} needs at least two letters from A to Z.")
    return (letters if cue.endswith("*") else letters + b"\0")[:8]
