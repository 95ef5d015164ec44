"""What the status classifier sees of a value. Each group yields (name, hashes, where they hold)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..learning.weights import Slots, salt, slots_of
from ..rules.reader import Passages
from ..rules.scopes import SCOPES
from ..rules.sections import section_at
from ..text.characters import DIGIT
from ..text.tokens import Hashes, Indices, mix
from .context_features import ROWS, Surroundings

_Evidence = Iterator[tuple[str, Hashes, NDArray[np.bool_] | bool]]

_SCOPE_NAMES = np.array([[salt(name)] for name in SCOPES], np.uint64)
_OFFSETS = np.array([*range(-1, -31, -1), *range(1, 11)])[:, None]
_SIDES = (_OFFSETS > 0).astype(np.uint64)
_ZONES = _SIDES * 3 + (abs(_OFFSETS) > 3) + (abs(_OFFSETS) > 9)
_CLOSE = np.flatnonzero(abs(_OFFSETS) <= 3)


def status_features(
    passages: Passages, values: Indices, scopes: NDArray[np.bool_], answers: Indices
) -> Slots:
    """`answers` are the statuses that the rules give."""
    around = _Value(passages, values, scopes, answers.astype(np.uint64))
    evidence = [*around.rules(), *around.words(), *around.other_values(), *around.place()]
    slots = slots_of([(name, hashes) for name, hashes, _ in evidence])
    row = 0
    for _, hashes, holds in evidence:
        first, row = row, row + (len(hashes) if hashes.ndim > 1 else 1)
        if holds is not True:
            slots[first:row] *= holds
    return slots


class _Value(Surroundings):
    def __init__(
        self, passages: Passages, values: Indices, scopes: NDArray[np.bool_], answers: Hashes
    ) -> None:
        super().__init__(passages, values)
        self.scopes, self.answers = scopes, answers
        self.own_kind, self.own_word = self.kind(values), self.word(values)
        self.window = self.nearest("EDGE")[0]
        # Whether there is a value before, and one after, in the same window.
        self.has_other = np.zeros((2, len(values)), bool)
        self.has_other[0, 1:] = self.has_other[1, :-1] = self.window[1:] == self.window[:-1]

    def rules(self) -> _Evidence:
        yield "scope", _SCOPE_NAMES.repeat(len(self.chosen), 1), self.scopes
        with_scope = {"first word": self.own_word, "kind": self.own_kind, "followed": self.has_other[1]}
        for name, column in with_scope.items():
            yield f"scope and {name}", _SCOPE_NAMES + column, self.scopes
        yield "scopes", (_SCOPE_NAMES * self.scopes).sum(0), True
        yield "answer", self.answers + ROWS[:4], True  # MIRA moves all features alike, so copies weigh more
        yield "answer and kind", self.own_kind + self.answers, True
        yield "route", mix(self.answers, self.passages.ruling.routes.take(self.chosen)), True

    def words(self) -> _Evidence:
        items = self.chosen + _OFFSETS
        kinds, words, away = self.kind(items), self.word(items), self.sentences_away(items)
        yield "word", words + _SIDES, away == 0
        yield "kind", kinds + _ZONES + (away << np.uint64(32)), (away < 2) & (items > self.window)
        yield "close word", words[_CLOSE] + ROWS[:6], True
        yield "two kinds", mix(kinds[_CLOSE], kinds[_CLOSE + 1]) + ROWS[:6], True
        # "<40" is mostly a threshold, and "<20" mostly a finding.
        tokens, firsts = self.passages.tokens, self.firsts.take(self.chosen)
        opening = tokens.starts.take(firsts[:, None] + np.arange(4))
        figure = opening[
            np.arange(len(firsts)), (tokens.kinds.take(firsts[:, None] + np.arange(4)) == DIGIT).argmax(1)
        ]
        is_limit = self.passages.grammar.mask("LIMIT").take(self.symbols.take(self.chosen))
        yield "limit", mix(np.array([self.own_word, self.own_kind]), tokens.buffer.take(figure)), is_limit

    def other_values(self) -> _Evidence:
        others = (np.arange(len(self.chosen)) + np.array([[-1], [1]])) % len(self.chosen)
        where = self.sentences_away(self.chosen.take(others)) + ROWS[:2]
        for name, column in (("answer", self.answers), ("kind", self.own_kind)):
            yield f"other value's {name}", mix(mix(column.take(others), where), column), self.has_other

    def place(self) -> _Evidence:
        passages = self.passages
        dates = self.nearest("DATE")
        date_ends = passages.tokens.words.take(self.firsts.take(dates + 1) - 1)
        far = abs(dates - self.chosen) > 4
        yield "date", mix(mix(date_ends, self.sentences_away(dates) + ROWS[:2]), far), True
        presentations = self.nearest("PRESENTATION")
        yield (
            "presentation",
            mix(self.kind(presentations), self.sentences_away(presentations) + ROWS[:2]),
            True,
        )

        firsts = self.firsts.take(self.chosen)
        notes, starts, _ = passages.locate(firsts, firsts + 1)
        texts, places = passages.texts, zip(notes.tolist(), starts.tolist(), strict=True)
        sections = np.array([section_at(texts[note], start) for note, start in places], np.uint64)
        yield "section", sections, sections > 0
        yield "section kind", (sections >> np.uint64(2)) + ROWS[:3], sections > 0
        yield "place in note", mix(self.answers, np.log2(starts + 64).astype(np.uint64)), True
