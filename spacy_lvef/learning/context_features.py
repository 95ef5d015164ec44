"""Features beyond the paper's, which look past a fixed window: classes, mentions, chambers and layout.

Most are worked out only for the phrases that could be a span, which keeps them cheap.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..text.reader import Passages
from ..text.rules import N_REPORTED
from ..text.tokens import Hashes, Indices, mix
from .paper_features import Column


_RULE_WEIGHT = 2  # MIRA moves all features alike, so copies make it trust one more
_DISTANCES = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8, 8, 9], np.uint64)


def classes(passages: Passages) -> Iterator[Column]:
    yield "class", passages.grammar.class_hashes.take(passages.symbols), range(-2, 3)


class Surroundings:
    """What lies around some items. Each group yields (name, a hash for each of those items)."""

    def __init__(self, passages: Passages, chosen: Indices) -> None:
        self.passages, self.chosen = passages, chosen
        self.symbols, self.firsts = passages.items.symbols, passages.items.firsts

    def kind(self, items: Indices) -> Hashes:
        return self.passages.grammar.class_hashes.take(self.symbols.take(items, mode="clip"))

    def word(self, items: Indices) -> Hashes:
        return self.passages.tokens.words.take(self.firsts.take(items, mode="clip"), mode="clip")

    def nearest(self, name: str) -> tuple[Indices, Indices]:
        """The closest item of a set, or the window's edge, on each side."""
        found = self.passages.items.places(f"[{name} EDGE]")
        return found.take(found.searchsorted(self.chosen) - 1), found.take(
            found.searchsorted(self.chosen, "right")
        )

    def sentences_away(self, items: Indices) -> Hashes:
        return np.minimum(abs(self.passages.sentences.take(items, mode="clip") - self._sentence), 2).view(
            np.uint64
        )

    def distance(self, items: Indices) -> Hashes:
        return _DISTANCES.take(abs(items - self.chosen), mode="clip")

    def neighbours(self) -> Iterator[tuple[str, Hashes]]:
        kinds = {offset: self.kind(self.chosen + offset) for offset in (-3, -2, -1, 1, 2, 3)}
        yield "own word", self.word(self.chosen)
        yield "kinds around", mix(kinds[-1], kinds[1])
        for side in (-1, 1):
            yield f"kind {side}", kinds[side]
            yield f"word {side}", self.word(self.chosen + side)
            two = mix(kinds[side], kinds[2 * side])
            yield f"two kinds {side}", two
            yield f"three kinds {side}", mix(two, kinds[3 * side])
        for side, items in zip((-1, 1), self.nearest("CONTENT"), strict=True):
            yield f"content word {side}", self.word(items)
            yield f"content kind {side}", mix(self.kind(items), self.passages.ruling.labels.take(items))

    def mentions(self) -> Iterator[tuple[str, Hashes]]:
        ruling = self.passages.ruling
        labels = ruling.labels.take(self.chosen)
        is_span = ((labels > 0) & (labels <= N_REPORTED)).astype(np.uint64)
        for copy in range(_RULE_WEIGHT):
            yield f"is a span by the rules {copy}", is_span
        yield "route", mix(ruling.labels.take(self.chosen).astype(np.uint64), ruling.routes.take(self.chosen))
        for name in ("ANY_MENTION", "LANDMARK"):
            for side, items in zip((-1, 1), self.nearest(name), strict=True):
                what = mix(mix(self.kind(items), ruling.labels.take(items)), self.sentences_away(items))
                yield f"{name} {side}", what
                yield f"{name} {side} distance", mix(what, self.distance(items))

    def chamber(self) -> Iterator[tuple[str, Hashes]]:
        before, _ = self.nearest("CHAMBER")
        what = mix(self.kind(before), self.sentences_away(before))
        yield "chamber", what
        yield "chamber distance", mix(what, self.distance(before))

    def layout(self) -> Iterator[tuple[str, Hashes]]:
        tokens = self.passages.tokens
        first, stop = self.firsts.take(self.chosen), self.firsts.take(self.chosen + 1)
        for name, at in (("gap before", first), ("gap after", stop)):
            gap = tokens.starts.take(at) - tokens.ends.take(at - 1)
            yield name, (gap > 0).astype(np.uint64) + (gap > 2)
        yield "first character", (tokens.buffer.take(tokens.starts.take(first)) | 32).astype(np.uint64)

    @cached_property
    def _sentence(self) -> Indices:
        return self.passages.sentences.take(self.chosen)
