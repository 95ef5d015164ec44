"""Which mention a value belongs to."""

from bisect import bisect_left

from ..model.tagging import Tagged
from ..rules.meanings import MENTION_LABELS
from ..rules.passages import Passages

_FARTHEST = 400  # items; it matters when whole notes are read


class MentionFinder:
    """A value has the mention that the rules gave it, or else the closest one in its window."""

    def __init__(self, passages: Passages, tagged: Tagged) -> None:
        self.passages = passages
        spans = [i for i, label in enumerate(tagged.labels) if label in MENTION_LABELS]
        self.items = passages.items.of_token[tagged.stops[spans] - 1].tolist()
        self.span_of = dict(zip(self.items, spans, strict=True))

    def mention(self, value: int) -> int | None:
        """The mention's place among the tagged spans, for the item of a value."""
        passages = self.passages
        owner = passages.ruling.mentions.get(value, -1)
        if owner in self.span_of:
            return self.span_of[owner]
        if owner >= 0 and passages.grammar["HF_TYPE"].match(passages.items.string, owner):
            return None  # "HFrEF (30%)" has no mention
        edges, sentences = passages.items.places("EDGE"), passages.sentences
        is_word = bool(passages.grammar["LEVEL"].match(passages.items.string, value))

        def remoteness(item: int) -> tuple[int, int]:
            # A word tends to stand before its mention, and a number after.
            unusual_side = (item > value) != is_word
            return abs(sentences[item] - sentences[value]), abs(item - value) * (3 if unusual_side else 1)

        after = bisect_left(self.items, value)
        window = edges.searchsorted(value)
        close = [
            item
            for item in self.items[max(after - 1, 0) : after + 1]
            if edges.searchsorted(item) == window and abs(item - value) <= _FARTHEST
        ]
        return self.span_of[min(close, key=remoteness)] if close else None
