"""A text that is rewritten step by step, and knows where each of its characters came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate

Edit = tuple[int, int, str]  # a start, an end, and what takes their place


class _Rewrite:
    """The same pieces before and after one step. Those of equal length correspond character by character."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self.old = list(accumulate(map(len, old), initial=0))
        self.new = list(accumulate(map(len, new), initial=0))


def _carry(start: int, end: int, source: list[int], target: list[int]) -> tuple[int, int]:
    """The least stretch on the target's side that holds all of a stretch on the source's."""
    if start >= source[-1]:
        return target[-1], target[-1]
    piece = bisect_right(source, start) - 1
    is_even = source[piece + 1] - source[piece] == target[piece + 1] - target[piece]
    first = target[piece] + (start - source[piece] if is_even else 0)
    if end <= start:
        return first, first
    end = min(end, source[-1])
    piece = bisect_left(source, end, piece) - 1
    is_even = source[piece + 1] - source[piece] == target[piece + 1] - target[piece]
    return first, target[piece + 1] - (source[piece + 1] - end if is_even else 0)


class PlainView:
    """`text` has no markup or escapes, and its lines end in a line feed alone."""

    __slots__ = ("_rewrites", "stored", "text")

    def __init__(self, stored: str) -> None:
        self.stored = self.text = stored
        self._rewrites: list[_Rewrite] = []

    @property
    def is_stored(self) -> bool:
        return self.text is self.stored

    def to_stored(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` came from. Markup at its edges is left out, and an escape is never cut."""
        for rewrite in reversed(self._rewrites):
            start, end = _carry(start, end, rewrite.new, rewrite.old)
        return start, end

    def to_plain(self, start: int, end: int) -> tuple[int, int]:
        """What became of `stored[start:end]`."""
        for rewrite in self._rewrites:
            start, end = _carry(start, end, rewrite.old, rewrite.new)
        return start, end

    def rewrite(self, old: list[str], new: list[str]) -> None:
        """`old` is the text in pieces, and `new` what each becomes."""
        if old != new:
            self.text = "".join(new)
            self._rewrites.append(_Rewrite(old, new))

    def replace(self, pattern: re.Pattern[str], meaning: Callable[[str], str]) -> None:
        """Each match becomes its meaning. The pattern is one group as a whole, and has no other."""
        old = pattern.split(self.text)
        if len(old) > 1:
            new = old.copy()
            new[1::2] = map(meaning, old[1::2])
            self.rewrite(old, new)

    def edit(self, edits: Iterable[Edit]) -> None:
        """The edits are in order and don't overlap."""
        old: list[str] = []
        new: list[str] = []
        text, done = self.text, 0
        for start, end, replacement in edits:
            kept = text[done:start]
            old += kept, text[start:end]
            new += kept, replacement
            done = end
        if old:
            self.rewrite([*old, text[done:]], [*new, text[done:]])

    def swap(self, old: str, new: str) -> None:
        """For strings of one length, which move no offset."""
        if old in self.text:
            self.text = self.text.replace(old, new)
