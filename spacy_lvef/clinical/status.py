"""Whether a value is a finding about the patient, and when: rules, and a MIRA classifier that weighs them."""

from collections.abc import Iterator

import numpy as np

from ..learning.context_features import Surroundings
from ..learning.decoding import Scores, with_zero_tag
from ..learning.features import salt
from ..learning.mira import Mira
from ..learning.weights import Slots, Weights, slots_of
from ..text.characters import DIGIT
from ..text.reader import Passages
from ..text.sections import section_at
from ..text.tokens import Hashes, Indices, mix
from .records import STATUSES

# The scopes of patterns.toml. The first that holds a value gives the rules' answer.
_SCOPES = {
    "REFERENCE_RANGE": "hypothetical",
    "REFERENCE_COLUMN": "hypothetical",
    "SUSPECTED": "hypothetical",
    "DENIED": "negated",
    "DENIED_IN_LIST": "negated",
    "OF_RELATIVE": "other_person",
    "CONDITIONAL": "hypothetical",
    "CRITERION": "hypothetical",
    "PRESENT": "current",
    "CHANGED_TO": "current",
    "CHANGED_FROM": "historical",
    "WAS": "historical",
    "PAST_AFTER": "historical",
    "TIME_AGO": "historical",
    "PAST_HISTORY": "historical",
    "PAST_STUDY": "historical",
    "AT_ONSET": "current",
    "INTRODUCED": "current",
    "FOLLOW_UP": "current",
    "DATED": "current",
    "PAST_NEARBY": "current",
    "BEFORE_NOW": "current",
}
_ANSWERS = np.array([STATUSES.index(status) for status in (*_SCOPES.values(), "current")])
_BEFORE, _AFTER = np.arange(-1, -31, -1)[:, None], np.arange(1, 11)[:, None]
_PASSES = 8


class Statuses:
    """The evidence on some items that are values, in text order."""

    def __init__(self, passages: Passages, values: Indices) -> None:
        self.passages, self.values = passages, values
        self.scopes = np.ones((len(_SCOPES) + 1, len(values)), bool)  # the last holds every value
        for row, name in enumerate(_SCOPES):
            bounds = [
                n
                for match in passages.grammar[name].finditer(passages.items.string)
                for n in match.span(match.lastgroup or 0)
            ]
            self.scopes[row] = np.array(bounds, np.intp).searchsorted(values, "right") & 1
        self.by_rules: Indices = _ANSWERS[self.scopes.argmax(0)]

    @property
    def follow_ups(self) -> np.ndarray:
        return self.scopes[list(_SCOPES).index("FOLLOW_UP")]

    def decide(self, weights: Weights | None) -> tuple[Indices, Scores]:
        """Each value's place in STATUSES, and its lead over the next best."""
        if weights is None:
            return self.by_rules, np.zeros(len(self.values))
        scores = (
            with_zero_tag(weights.score(self.features())) + weights.transitions[0] + weights.transitions[:, 0]
        )
        ranked = np.sort(scores)
        return scores.argmax(1), ranked[:, -1] - ranked[:, -2]

    def features(self) -> Slots:
        return np.concatenate(
            [np.atleast_2d(slots_of(hashes, salt(name)) * holds) for name, hashes, holds in self._evidence()]
        )

    def _evidence(self) -> Iterator[tuple[str, Hashes, np.ndarray | bool]]:
        """(name, hashes, where they apply)"""
        passages, values = self.passages, self.values
        around = Surroundings(passages, values)
        answer, kind, word = self.by_rules.astype(np.uint64), around.kind(values), around.word(values)
        rows = np.arange(len(self.scopes), dtype=np.uint64)[:, None]
        yield "scope", rows + 0 * answer, self.scopes
        yield "scope and first word", mix(word, np.uint64(0)) + rows, self.scopes
        yield "scope and kind", kind + rows, self.scopes
        window_start, _ = around.nearest("EDGE")
        same_window = window_start[1:] == window_start[:-1]
        for name, holds in (
            ("followed", np.append(same_window, False)),
            ("preceded", np.append(False, same_window)),
        ):
            yield f"scope, {name}", rows + 32 * holds.astype(np.uint64), self.scopes
        before, after = around.nearest("DATE")
        for name, dates in (("date before", before), ("date after", after)):
            last = passages.tokens.words.take(passages.items.firsts.take(dates + 1) - 1)
            yield name, mix(mix(last, around.sentences_away(dates)), abs(dates - values) > 4), True
        yield "scopes", (self.scopes << rows).sum(0), True
        yield "answer", answer + np.arange(4, dtype=np.uint64)[:, None] * np.uint64(8), True
        yield "answer and kind", mix(kind, answer), True
        yield "route", mix(answer, passages.ruling.routes.take(values)), True

        sentence = passages.sentences.take(values)
        for side, offsets in (("before", _BEFORE), ("after", _AFTER)):
            items = values + offsets
            away = abs(passages.sentences.take(items, mode="clip") - sentence)
            kinds, words = around.kind(items), around.word(items)
            near = (abs(offsets) > 3).astype(np.uint64) + (abs(offsets) > 9)
            yield f"word {side}", words, away == 0
            inside = (away < 2) & (items > window_start)
            yield f"kind {side}", mix(kinds, near + away.view(np.uint64) * np.uint64(4)), inside
            yield f"close word {side}", mix(words[:3], rows[:3]), True
            yield f"two kinds {side}", mix(mix(kinds[:3], kinds[1:4]), rows[:3]), True

        for side, other in (
            ("previous", np.roll(np.arange(len(values)), 1)),
            ("next", np.roll(np.arange(len(values)), -1)),
        ):
            shared = (
                (window_start[other] == window_start)
                & ((values[other] < values) == (side == "previous"))
                & (values[other] != values)
            )
            away = around.sentences_away(values[other])
            yield f"{side} value", mix(mix(answer[other], away), answer), shared
            yield f"{side} value's kind", mix(mix(kind[other], away), kind), shared
        firsts = passages.items.firsts.take(values)
        notes, starts, _ = passages.locate(firsts, firsts + 1)
        places = zip(notes.tolist(), starts.tolist(), strict=True)
        sections = np.array([section_at(passages.texts[note], start) for note, start in places], np.uint64)
        yield (
            "section",
            np.array([sections, sections // 4 + 100, sections // 4 + 200, sections // 4 + 300]),
            sections > 0,
        )
        # "<40" is mostly a threshold, and "<20" mostly a finding.
        tokens = passages.tokens
        figures = np.append((tokens.kinds == DIGIT).nonzero()[0], len(tokens) - 1)
        figure = tokens.starts.take(figures.take(figures.searchsorted(firsts)))
        is_limit = passages.grammar.mask("LIMIT").take(passages.items.symbols.take(values))
        yield "limit", mix(np.array([word, kind]), tokens.buffer.take(figure)), is_limit
        for side, items in zip((-1, 1), around.nearest("PRESENTATION"), strict=True):
            yield f"presentation {side}", mix(around.kind(items), around.sentences_away(items)), True
        yield "place in note", mix(answer, np.log2(starts + 64).astype(np.uint64)), True


def train_status(features: Slots, statuses: Indices, seed: int = 0) -> Weights:
    """Each value is a sequence of one."""
    mira = Mira(np.ones((len(STATUSES), len(STATUSES)), bool), margin=1)
    random = np.random.default_rng(seed)
    for _ in range(_PASSES):
        for i in random.permutation(len(statuses)):
            mira.learn(features[:, i : i + 1], statuses[i : i + 1])
    return mira.weights()
