"""Features beyond the paper's, which look past a fixed window: classes, mentions, chambers and layout.

Most are worked out only for the phrases that could be a span, which keeps them cheap.
"""

from collections.abc import Iterator

import numpy as np

from ..rules.passages import Passages
from ..text.tokens import Hashes, Indices, mix
from .paper_features import Column
from .structure_features import hash_of, position

# Added to a stack of columns, this tells its rows apart.
ROWS = np.arange(8, dtype=np.uint64)[:, None] << np.uint64(32)
_BOTH_SIDES = np.array([[-1], [0]])
_OFFSETS = np.array([[-1], [1], [-2], [2], [-3], [3]])
_AWAY = np.arange(3, dtype=np.uint64)
_DISTANCES = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8, 8, 9], np.uint64)


def classes(passages: Passages) -> Iterator[Column]:
    yield "class", passages.grammar.class_hashes.take(passages.symbols), range(-2, 3)


class Surroundings:
    """What lies around some items. Each group yields named hashes, a column or a stack of columns."""

    def __init__(self, passages: Passages, chosen: Indices) -> None:
        self.passages, self.chosen = passages, chosen
        self.symbols, self.firsts = passages.items.symbols, passages.items.firsts
        self._sentence = passages.sentences.take(chosen)
        self._with_next = chosen + _BOTH_SIDES + 1
        self._nearest: dict[str, Indices] = {}

    def kind(self, items: Indices) -> Hashes:
        return self.passages.item_classes.take(items, mode="clip")

    def word(self, items: Indices) -> Hashes:
        return self.passages.item_words.take(items, mode="clip")

    def nearest(self, name: str) -> Indices:
        """[side, item]: the closest item of a set, or the window's edge, before and after."""
        if name not in self._nearest:
            found = self.passages.items.places(f"[{name} EDGE]")
            self._nearest[name] = found.take(found.searchsorted(self._with_next) + _BOTH_SIDES)
        return self._nearest[name]

    def sentences_away(self, items: Indices) -> Hashes:
        return _AWAY.take(abs(self.passages.sentences.take(items, mode="clip") - self._sentence), mode="clip")

    def distance(self, items: Indices) -> Hashes:
        return _DISTANCES.take(abs(items - self.chosen), mode="clip")

    def neighbours(self) -> Iterator[tuple[str, Hashes]]:
        items, content = self.chosen + _OFFSETS, self.nearest("CONTENT")
        kinds = self.kind(items) + ROWS[:6]
        two_kinds = mix(kinds[:2], kinds[2:4])
        yield "words", self.word(np.concatenate([self.chosen[None], items[:2], content])) + ROWS[:5]
        yield "kind", kinds[:2]
        yield "two kinds", two_kinds
        yield "three kinds", mix(two_kinds, kinds[4:])
        yield "kinds around", mix(kinds[0], kinds[1])
        yield "content kind", mix(self.kind(content) + ROWS[:2], self.passages.ruling.labels.take(content))

    def mentions(self) -> Iterator[tuple[str, Hashes]]:
        ruling = self.passages.ruling
        labels = ruling.labels.take(self.chosen)
        # MIRA moves all features alike, so a second copy makes it trust the rules more.
        yield "is a span by the rules", ruling.is_span.take(self.chosen) + ROWS[:2]
        yield "route", labels * np.uint64(256) + ruling.routes.take(self.chosen)
        items = np.concatenate([self.nearest("ANY_MENTION"), self.nearest("LANDMARK")])
        what = mix(
            self.kind(items) + ROWS[:4], ruling.labels.take(items) * np.uint64(4) + self.sentences_away(items)
        )
        yield "landmark", what
        yield "landmark distance", mix(what, self.distance(items))

    def chamber(self) -> Iterator[tuple[str, Hashes]]:
        before = self.nearest("CHAMBER")[0]
        what = mix(self.kind(before), self.sentences_away(before))
        yield "chamber", what
        yield "chamber distance", mix(what, self.distance(before))

    def layout(self) -> Iterator[tuple[str, Hashes]]:
        tokens, bounds = self.passages.tokens, self.firsts.take(self._with_next)
        starts = tokens.starts.take(bounds)
        gaps = tokens.gaps(bounds)
        yield "gap", ROWS[:2] + (gaps > 0) + (gaps > 2)
        yield "first character", (tokens.buffer.take(starts[0]) | 32).astype(np.uint64)

    def structure(self) -> Iterator[tuple[str, Hashes]]:
        """The rule that claims it and where it stands, and the words that may say what a number measures."""
        passages, rules = self.passages, self.passages.ruling.rules
        claims = np.zeros((2, len(self.symbols)), np.uint64)
        claims[0, list(rules)] = [hash_of(rule.name) for rule in rules.values()]
        claims[1, list(rules)] = [position(passages.place(item)) for item in rules]
        rule, place = claims.take(self.chosen, axis=1)
        route = passages.ruling.routes.take(self.chosen)
        yield "rule", mix(rule, route) + ROWS[:3]
        first = passages.tokens.starts.take(self.firsts.take(self.chosen))
        yield "size and route", mix(passages.tokens.buffer.take(first).astype(np.uint64), route > 1)
        yield "position", mix(place, route)
        content = self.nearest("CONTENT")
        is_span = passages.ruling.is_span.take(self.chosen)
        subject = mix(self.kind(content) + ROWS[:2], passages.ruling.labels.take(content))
        yield "subject and route", mix(subject, route)
        yield "subject and distance", mix(mix(subject, self.distance(content)), is_span)
        opening = self.nearest("CLAUSE_END")[0] + np.array([[1], [2]])
        yield "clause opening", mix(self.word(opening) + ROWS[:2], is_span)
        yield "clause opening kinds", mix(mix(*self.kind(opening)), is_span)
        before = self.nearest("MENTION HF_TYPE")[0]
        unknown = passages.items.places("[WORD OTHER_TOPIC]")
        between = np.minimum(unknown.searchsorted(self.chosen) - unknown.searchsorted(before), 6).astype(
            np.uint64
        )
        yield "words since a mention", mix(mix(between, self.sentences_away(before)), is_span)
