"""What the status classifier sees of a value. Each group yields (name, hashes, where they hold)."""

import re
from collections.abc import Iterator, Set
from datetime import date
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ..learning.weights import Slots, salt, slots_of
from ..rules.grammar import Grammar
from ..rules.layout import layout_of
from ..rules.meanings import FINDING_STATUSES, ROUTES, STATUSES
from ..rules.numbers import parse_number
from ..rules.passages import Passages
from ..rules.scopes import scope_rules
from ..text.characters import DIGIT
from ..text.dates import is_before
from ..text.tokens import Hashes, Indices, mix
from .context_features import ROWS, Surroundings
from .figure_features import Figure, figure_features, is_narrow
from .lead_up import lead_up
from .story import STORY_FEATURES, story_features
from .structure_features import (
    age_code,
    date_of,
    hash_of,
    header_day,
    heading_rules,
    heading_words,
    last_day,
    position,
    presentation_at,
)

_Evidence = Iterator[tuple[str, Hashes, NDArray[np.bool_] | bool]]

_FIGURES, _DIGIT, _SHAPE = re.compile(r"\d+"), re.compile(r"\d"), re.compile(r"[^\W\d]+")
_FAR = 1000
_MOST_DATES, _MOST_SCOPES = 12, 10
_OFFSETS = np.array([*range(-1, -31, -1), *range(1, 11)])[:, None]
_SIDES = (_OFFSETS > 0).astype(np.uint64)
_ZONES = _SIDES * 3 + (abs(_OFFSETS) > 3) + (abs(_OFFSETS) > 9)
_NEAR = np.flatnonzero(abs(_OFFSETS) <= 6)
_CLOSE = np.flatnonzero(abs(_OFFSETS) <= 3)


def status_features(
    passages: Passages, values: Indices, scopes: NDArray[np.bool_], answers: Indices, known: Set[str]
) -> Slots:
    """`answers` are the statuses that the `known` rules give."""
    around = _Value(passages, values, scopes, answers.astype(np.uint64))
    evidence = [*around.rules(), *around.words(), *around.other_values(), *around.place()]
    evidence += [*around.headings(known), *around.story(), *around.figures(), *around.dates()]
    evidence += [*around.paragraph(), *around.other_figures(), *around.last_date()]
    slots = slots_of([(name, hashes) for name, hashes, _ in evidence])
    row, is_held = 0, np.ones(slots.shape, bool)
    for _, hashes, holds in evidence:
        first, row = row, row + (len(hashes) if hashes.ndim > 1 else 1)
        if holds is not True:
            is_held[first:row] = holds
    slots *= is_held
    return slots


class _Value(Surroundings):
    def __init__(
        self, passages: Passages, values: Indices, scopes: NDArray[np.bool_], answers: Hashes
    ) -> None:
        super().__init__(passages, values)
        self.scopes, self.answers = scopes, answers
        self.own_kind, self.own_word = self.kind(values), self.word(values)
        self.own_symbols = self.symbols.take(values)
        self.notes, self.starts, _ = (column.take(values) for column in passages.item_offsets)
        self.places = list(map(passages.place, values.tolist()))
        self.written = list(map(passages.text_of, values.tolist()))
        told = zip(self.notes.tolist(), self.starts.tolist(), self.places, answers.tolist(), strict=True)
        self.lead_ups = [
            lead_up(passages.texts[note], start, place, answer, passages.grammar.book)
            for note, start, place, answer in told
        ]
        self._header_days: dict[int, date | None] = {}
        self.window = self.nearest("EDGE")[0]
        # Whether there is a value before, and one after, in the same window.
        self.has_other = np.zeros((2, len(values)), bool)
        self.has_other[0, 1:] = self.has_other[1, :-1] = self.window[1:] == self.window[:-1]

    def rules(self) -> _Evidence:
        first = (~self.scopes).argsort(axis=0, kind="stable")[:_MOST_SCOPES]
        names, holds = (
            _scope_names(self.passages.grammar)[first],
            self.scopes[first, np.arange(len(self.chosen))],
        )
        yield "scope", names, holds
        with_scope = {"first word": self.own_word, "kind": self.own_kind, "followed": self.has_other[1]}
        for name, column in with_scope.items():
            yield f"scope and {name}", names + column, holds
        yield "answer", self.answers + ROWS[:4], True  # MIRA moves all features alike, so copies weigh more
        yield "answer and kind", self.own_kind + self.answers, True
        yield "route", mix(self.answers, self.passages.ruling.routes.take(self.chosen)), True

    def words(self) -> _Evidence:
        items = self.chosen + _OFFSETS
        kinds, words, away = self.kind(items), self.word(items), self.sentences_away(items)
        yield "word", words + _SIDES, away == 0
        yield "kind", kinds + _ZONES + (away << np.uint64(32)), (away < 2) & (items > self.window)
        sort = self.is_a("BAND") + self.is_a("VALUE").astype(np.uint64)
        yield "word and sort", mix(words[_NEAR] + _SIDES[_NEAR], sort), away[_NEAR] == 0
        yield "close word", words[_CLOSE] + ROWS[:6], True
        yield "two kinds", mix(kinds[_CLOSE], kinds[_CLOSE + 1]) + ROWS[:6], True
        # "<40" is mostly a threshold, and "<20" mostly a finding.
        tokens, firsts = self.passages.tokens, self.firsts.take(self.chosen)
        opening = tokens.starts.take(firsts[:, None] + np.arange(4))
        figure = opening[
            np.arange(len(firsts)), (tokens.kinds.take(firsts[:, None] + np.arange(4)) == DIGIT).argmax(1)
        ]
        yield (
            "limit",
            mix(np.array([self.own_word, self.own_kind]), tokens.buffer.take(figure)),
            self.is_a("LIMIT"),
        )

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

        yield "place in note", mix(self.answers, np.log2(self.starts + 64).astype(np.uint64)), True

    def story(self) -> _Evidence:
        """A narrative tells the past before the presentation, and stays in the time that it last named."""
        texts, places = self.passages.texts, list(zip(self.notes.tolist(), self.starts.tolist(), strict=True))
        arrivals = {note: presentation_at(texts[note]) for note in set(self.notes.tolist())}
        sides = [0 if arrivals[note] < 0 else 1 + (arrivals[note] < start) for note, start in places]
        side = np.array(sides, np.uint64)
        cue = np.array([one.time_word for one in self.lead_ups], np.uint64)
        yield "beside the presentation", np.array([side, mix(side + 1, self.answers)]), True
        yield "last time word", np.array([cue, mix(cue, side), mix(cue + 1, self.answers)]), True
        stages = np.zeros((len(places), STORY_FEATURES), np.uint64)
        for note in (note for note, arrival in arrivals.items() if arrival >= 0):
            own = slice(*self.notes.searchsorted((note, note + 1)))
            stages[own] = story_features(texts[note], self.starts[own].tolist(), self.answers[own].tolist())
        yield "stage", stages.T, stages.T > 0

    def headings(self, known: Set[str]) -> _Evidence:
        layout, places = layout_of(self.passages.grammar), self.places
        rules = np.array([heading_rules(place, layout, known) for place in places], np.uint64).T
        words = np.array([heading_words(place) for place in places], np.uint64).T
        positions = np.array([position(place) for place in places], np.uint64)
        yield "heading", rules, rules > 0
        yield "heading and kind", mix(rules, self.own_kind), rules > 0
        yield "heading word", words, words > 0
        yield "position", positions, True
        yield "position and kind", mix(positions, self.own_kind), True
        blocks = np.array([place.block[0] for place in places]) + (self.notes << 32)
        lines = np.array([place.line[0] for place in places]) + (self.notes << 32)
        # Beside a column for today, or above a table's later rows, a value is mostly an earlier study's.
        is_latest = self.scopes[_of_the_latest(self.passages.grammar)].sum(0) > 0
        in_table = np.array([bool(place.row) for place in places])
        beside_latest = (_count_in(blocks, is_latest) > 0) & ~is_latest
        yield "beside the latest", mix(self.answers + ROWS[:2], in_table), beside_latest
        has_later_row = np.append((blocks[1:] == blocks[:-1]) & (lines[1:] != lines[:-1]), False)
        under_header = self.passages.ruling.routes.take(self.chosen) // 4 == ROUTES.index("column")
        yield "later row", mix(self.answers + ROWS[:3], has_later_row), under_header
        for name, groups in (("block", blocks), ("line", lines)):
            for counted in ("LIMIT", "BAND", "LEVEL"):
                count = _count_in(groups, self.is_a(counted))
                yield f"{counted} in {name}", mix(self.own_kind, count), True

    def figures(self) -> _Evidence:
        """`41-49` is mostly a band's name, and a figure that the note repeats is mostly the same finding."""
        figures = np.array([hash_of(" ".join(_FIGURES.findall(text))) for text in self.written], np.uint64)
        is_band, is_number = self.is_a("BAND"), self.is_a("VALUE")
        yield "figures", np.array([figures, mix(figures, self.own_kind)]), is_band
        twins = mix(figures, self.notes.astype(np.uint64))
        for status in range(len(STATUSES)):
            by_rules = self.answers == status
            others = np.minimum(_count_in(twins, by_rules) - by_rules, 1)
            yield f"repeated as {status}", mix(self.answers, others), is_number
        plain = (self.answers == 0) & is_number & ~is_band
        before = plain.cumsum()
        after = before[self.notes.searchsorted(self.notes, "right") - 1] - before
        yield (
            "findings after",
            mix(self.answers, (after > 0) + 2 * np.minimum(_count_in(self.notes, plain), 2)),
            True,
        )

    def dates(self) -> _Evidence:
        """How old its date is, beside the note's own and those of its other values."""
        passages, around = self.passages, self.nearest("DATE")
        is_close = (self.sentences_away(around) == 0) & self.passages.grammar.mask("DATE")[
            self.symbols[around]
        ]
        is_close[1] &= around[1] < self.nearest("VALUE")[1]  # `30%, from 55% in 2019`
        remoteness = np.where(is_close, abs(around - self.chosen) * np.array([[1], [3]]), _FAR)
        nearest = around[remoteness.argmin(0), np.arange(len(self.chosen))]
        written = [
            date_of(passages, value, item if gap < _FAR else None)
            for value, item, gap in zip(
                self.chosen.tolist(), nearest.tolist(), remoteness.min(0), strict=True
            )
        ]
        codes = np.zeros((4, len(written)), np.uint64)
        dated = [(i, self.notes.item(i), text) for i, text in enumerate(written) if text]
        for note, group in groupby(dated, itemgetter(1)):
            own = list(group)
            header = self.header_day(note)
            latest = max(filter(None, (last_day(text) for *_, text in own)), default=None)
            others = list(dict.fromkeys(text for *_, text in own))[-_MOST_DATES:]
            for i, _, text in own:
                order = any(is_before(text, other) for other in others) + 2 * (len(others) > 1)
                shape = hash_of(_SHAPE.sub("a", _DIGIT.sub("9", text)))
                codes[:, i] = age_code(last_day(text), header), age_code(last_day(text), latest), order, shape
        is_dated = codes[3] > 0
        yield from self._series(written, is_dated)
        yield "age", codes + ROWS[:4], is_dated
        yield "age and answer", mix(codes + ROWS[:4], self.answers), is_dated
        yield "age and shape", mix(codes[:3] + ROWS[:3], codes[3]), is_dated

    def _series(self, written: list[str | None], is_dated: NDArray[np.bool_]) -> _Evidence:
        """In a table or list of studies, one with a later or an undated neighbour is an earlier study."""
        places = self.places
        blocks = [(note, place.block) for note, place in zip(self.notes.tolist(), places, strict=True)]
        is_finding = (self.is_a("VALUE") & ~self.is_a("LIMIT") & (self.answers < 2)).tolist()
        codes = np.zeros(len(written), np.uint64)
        for _, group in groupby(range(len(blocks)), blocks.__getitem__):
            members = list(group)
            others = list(dict.fromkeys(written[i] for i in members if is_finding[i]))[-_MOST_DATES:]
            for i in members:
                has_later = any(is_before(written[i], other) for other in others)
                has_earlier = any(is_before(other, written[i]) for other in others)
                codes[i] = has_later + 2 * has_earlier + 4 * (None in others) + 8 * bool(places[i].row)
        yield "later in series", ROWS[:4] + (codes & np.uint64(9)), is_dated
        yield "series", ROWS[:2] + codes, is_dated

    def paragraph(self) -> _Evidence:
        """Its earlier words, and the last person other than the patient that the note has named."""
        words = np.array([one.paragraph for one in self.lead_ups], np.uint64).T
        person = np.array([one.person for one in self.lead_ups], np.uint64).T
        yield "paragraph word", words, words > 0
        yield "person", person, person > 0

    def other_figures(self) -> _Evidence:
        numbers = map(parse_number, self.written)
        figures = [
            Figure(number, start, place, answer, is_narrow(number) and STATUSES[answer] in FINDING_STATUSES)
            for number, start, place, answer in zip(
                numbers, self.starts.tolist(), self.places, self.answers.tolist(), strict=True
            )
        ]
        by_note = groupby(zip(self.notes.tolist(), figures, strict=True), itemgetter(0))
        rows = [row for _, own in by_note for row in figure_features([figure for _, figure in own])]
        hashes = np.array(rows, np.uint64).T
        yield "beside other figures", hashes, hashes > 0

    def last_date(self) -> _Evidence:
        """How old the last date before it is. An imported report's stands some lines above its values."""
        dates, passages = self.nearest("DATE")[0].tolist(), self.passages
        codes = np.zeros((3, len(dates)), np.uint64)
        for i, (item, place) in enumerate(zip(dates, self.places, strict=True)):
            if passages.items.is_a("DATE", item) and (day := last_day(passages.text_of(item))):
                note, start, _ = passages.where(item)
                nearness = 1 + (start >= place.block[0]) + (start >= place.line[0])
                age = age_code(day, self.header_day(note))
                codes[:, i] = 8 * nearness + age, 8 * nearness + (age > 3), 1 + age
        yield "last date", codes + ROWS[:3], codes > 0

    def header_day(self, note: int) -> date | None:
        if note not in self._header_days:
            self._header_days[note] = header_day(self.passages.texts[note])
        return self._header_days[note]

    def is_a(self, name: str) -> NDArray[np.bool_]:
        return self.passages.grammar.mask(name).take(self.own_symbols)


def _count_in(groups: np.ndarray, counted: NDArray[np.bool_]) -> Hashes:
    """For each value, how many of its group are counted, up to four."""
    if not len(members := groups[counted]):
        return np.zeros(len(groups), np.uint64)
    members.sort()
    return np.minimum(members.searchsorted(groups, "right") - members.searchsorted(groups), 4).astype(
        np.uint64
    )


@lru_cache(maxsize=8)
def _of_the_latest(grammar: Grammar) -> NDArray[np.bool_]:
    return np.array([rule.timing == "latest" for rule in scope_rules(grammar)])


@lru_cache(maxsize=8)
def _scope_names(grammar: Grammar) -> Hashes:
    return np.array([salt(rule.name) for rule in scope_rules(grammar)], np.uint64)
