"""Features of a loose value: a number or level word that does not stand right beside a mention.

No rule can list the ways to tell an EF without its name, so these describe the whole sentence.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..learning.weights import Slots, slots_of
from ..rules.meanings import ROUTES
from ..rules.passages import Passages
from ..text.characters import DIGIT
from ..text.tokens import Hashes, Indices, mix
from .context_features import ROWS, Surroundings
from .structure_features import hash_of

_DIRECT = [4 * ROUTES.index(route) + 1 for route in ("first", "before", "option", "column", "row", "listed")]
_IS_DIRECT = np.isin(np.arange(256), _DIRECT)
_BEFORE, _AFTER = -np.arange(1, 15)[:, None], np.arange(1, 8)[:, None]
_NEAR = 6  # items
_COMPARATOR = 3  # tokens that may stand before a figure


def loose_values(passages: Passages) -> Indices:
    """Those that no rule claims or rules out, and those that one reaches only over other words."""
    values, ruling = passages.items.places("RESULT"), passages.ruling
    is_far = ruling.is_span.take(values) & ~_IS_DIRECT.take(ruling.routes.take(values))
    return values[is_far | (ruling.labels.take(values) == 0)]


def loose_slots(passages: Passages, values: Indices) -> Slots:
    """[feature, value]. Numbers and level words share none."""
    around = _Sentences(passages, values)
    is_level = passages.grammar.mask("LEVEL").take(around.symbols.take(values))
    sorts = is_level * np.uint64(hash_of("level"))
    named = (*around.close_by(), *around.bags(), *around.subjects(), *around.figures())
    return slots_of([(f"loose {name}", hashes ^ sorts) for name, hashes in named])


class _Sentences(Surroundings):
    def __init__(self, passages: Passages, values: Indices) -> None:
        super().__init__(passages, values)
        is_phrase = passages.grammar.mask("[VALUE NO_VALUE ANY_MENTION]").take(self.symbols)
        self._names = np.where(is_phrase, passages.item_classes, passages.item_words)
        self._labels = passages.ruling.labels.astype(np.uint64)

    def name(self, items: Indices) -> Hashes:
        """The word, or for a figure or a mention only its kind."""
        return self._names.take(items, mode="clip")

    def label(self, items: Indices) -> Hashes:
        return self._labels.take(items)

    def close_by(self) -> Iterator[tuple[str, Hashes]]:
        ruling, own = self.passages.ruling, self.kind(self.chosen)
        rules = [hash_of(rule.name) if (rule := ruling.rules.get(i)) else 0 for i in self.chosen.tolist()]
        yield "kind", own
        yield "itself", self.name(self.chosen)
        yield "label", self.label(self.chosen)
        yield "rule", mix(np.array(rules, np.uint64), ruling.routes.take(self.chosen))
        items = self.chosen + np.array([[-1], [1], [-2], [2], [-3]])
        for name, hashes in (("words", self.name(items) + ROWS[:5]), ("kinds", self.kind(items) + ROWS[:5])):
            pairs = mix(hashes[:2], hashes[2:4])
            yield name, hashes
            yield f"two {name}", pairs
            yield f"three {name}", mix(pairs[0], hashes[4])
            yield f"{name} around", mix(hashes[0], hashes[1])
            yield f"{name} and kind", mix(hashes[:2], own)

    def bags(self) -> Iterator[tuple[str, Hashes]]:
        """The words of its sentence and of the one before, in any order."""
        start, end = self.nearest("END")
        before, after = np.maximum(self.chosen + _BEFORE, start), np.minimum(self.chosen + _AFTER, end)
        words, kinds = self.name(before), self.kind(before)
        kinds[_NEAR:] += ROWS[1]
        yield "words before", words
        yield "words just before", words[:_NEAR]
        yield "kinds before", kinds
        yield "words after", self.name(after)
        yield "kinds after", self.kind(after)
        yield "last sentence", self.name(np.maximum(start + _BEFORE[:12], self.nearest("EDGE")[0]))
        yield "opening", self.name(start + 1)
        yield "opening kinds", mix(self.kind(start + 1), self.kind(start + 2))

    def subjects(self) -> Iterator[tuple[str, Hashes]]:
        """What was last named or measured, and whether another thing has been named since."""
        content, mention = self.nearest("CONTENT"), self.nearest("MENTION HF_TYPE")
        value, topic = self.nearest("VALUE"), self.nearest("OTHER_TOPIC")[0]
        yield "subject", self.name(content) + ROWS[:2]
        yield (
            "subject kind",
            mix(mix(self.kind(content) + ROWS[:2], self.label(content)), self.distance(content)),
        )
        yield "mention", mix(self.kind(mention) + ROWS[:2], self.sentences_away(mention))
        away = np.log2(self.chosen - mention[0]).astype(np.uint64)
        yield "mention distance", mix(self.kind(mention[0]), away)
        order = _bits(topic > mention[0], topic > value[0], value[0] > mention[0])
        yield "order", mix(order, self.sentences_away(mention[0]))
        yield "topic", mix(mix(self.kind(topic), order), self.sentences_away(topic))
        ruled = mix(self.label(value) + ROWS[:2], self.sentences_away(value))
        yield "value", mix(mix(self.kind(value), self.kind(value) == self.kind(self.chosen)), ruled)
        yield "value distance", mix(mix(self.label(value[0]), order), self.distance(value[0]))
        # `It` takes up the last value, unless a study of the heart has been named since.
        named, pronoun = (self.nearest(name)[0] > value[0] for name in ("OF_THE_HEART", "it this"))
        taken_up = _bits(value[0] > mention[0], named, pronoun, value[0] < self.nearest("END")[0])
        yield "taken up", mix(self.label(value[0]), taken_up) + ROWS[:2]
        yield "taken up after", mix(mix(self.label(value[0]), taken_up), self.kind(self.chosen - 1))
        since = np.array([np.maximum(value[0], self.nearest("END")[0]), self.chosen])
        yield "words since", mix(ruled[0], _count(self.passages.items.places("WORD"), since))
        values = self.passages.items.places("VALUE")
        others = values[~self.passages.ruling.is_span.take(values)]
        yield "other values", _count(others, np.array([mention[0], self.chosen]))

    def figures(self) -> Iterator[tuple[str, Hashes]]:
        """An EF is mostly a round figure from 10 to 75, and not far from the last one."""
        items, kind = self.passages.items, self.kind(self.chosen)
        marks = items.places("[VALUE EDGE]")
        is_edge = self.passages.grammar.mask("EDGE").take(self.symbols.take(marks))
        marks = marks[is_edge | _IS_DIRECT.take(self.passages.ruling.routes.take(marks))]
        stated = marks.take(marks.searchsorted(self._with_next) + np.array([[-1], [0]]))
        figures = self._figure(np.concatenate([self.chosen[None], stated]))
        figure = figures[0]
        has_unit = self.passages.grammar.mask("PERCENTAGE").take(self.symbols.take(self.chosen))
        yield "size", mix((figure // 5).astype(np.uint64), has_unit)
        yield "round", mix(kind, figure % 5 == 0)
        gap = np.log2(abs(figures[1:] - figure) + 1).astype(np.uint64)
        yield "gap", mix(self.kind(stated) + ROWS[:2], gap)

    def _figure(self, items: Indices) -> Indices:
        """The first whole percentage of each, or 0 where it has no digits."""
        tokens = self.passages.tokens
        first, last = self.firsts.take(items), self.firsts.take(items + 1) - 1
        digits = np.append((tokens.kinds == DIGIT).nonzero()[0], len(tokens))
        first = np.minimum(digits.take(digits.searchsorted(first)), np.minimum(first + _COMPARATOR, last))
        at = tokens.starts.take(first)
        at += tokens.buffer.take(at) == ord("0")
        at += tokens.buffer.take(at) == ord(".")
        tens, units = (tokens.buffer.take(at + i).astype(np.intp) - ord("0") for i in (0, 1))
        figure = np.where((units >= 0) & (units <= 9), 10 * tens + units, tens)
        return figure * (tokens.kinds.take(first) == DIGIT)


def _bits(*flags: NDArray[np.bool_]) -> Hashes:
    return np.packbits(flags, axis=0)[0].astype(np.uint64)


def _count(places: Indices, bounds: Indices) -> Hashes:
    """How many lie between each pair of bounds, up to a few."""
    first, last = places.searchsorted(bounds)
    return np.minimum(last - first, 4).astype(np.uint64)
