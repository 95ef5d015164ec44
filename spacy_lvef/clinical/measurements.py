"""Turn the tagged spans of a batch into records: numbers, grades, links, status, method and date."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..learning.bio import to_spans
from ..learning.calibration import chance
from ..learning.decoding import Scores
from ..learning.features import PosTags
from ..text.characters import NEWLINE
from ..text.reader import Passages
from ..text.rules import N_REPORTED, RULE_LABELS
from ..text.tokens import Indices
from .grades import parse_grade
from .model import Model
from .numbers import Number, parse_number
from .records import INDETERMINATE, MENTION_LABELS, STATUSES, VALUE_LABELS, Measurement, Span
from .status import Statuses
from .ties import Ties

_NO_NUMBER = Number(None, None)


class Tagged(NamedTuple):
    """Runs of tokens with a label each, in order."""

    firsts: Indices
    stops: Indices
    labels: list[str]
    certainty: Scores


@dataclass
class Reading:
    """A batch's spans by note, and what only the summary and calibration need."""

    spans: dict[int, list[Span]]
    follow_ups: dict[int, set[int]]
    evidence: dict[tuple[int, int], Scores]  # by a measurement's note and start


def tag(passages: Passages, model: Model, pos: PosTags | None) -> Tagged:
    if model.tagger is None:
        labels = passages.ruling.labels
        items = ((labels > 0) & (labels <= N_REPORTED)).nonzero()[0]
        firsts = passages.items.firsts
        return Tagged(
            firsts[items], firsts[items + 1], [RULE_LABELS[k - 1] for k in labels[items]], np.ones(len(items))
        )
    tags, certainty = model.tagger.tag(passages, pos)
    firsts, stops, numbers = to_spans(tags)
    least = np.minimum.reduceat(certainty, np.array([firsts, stops + 1]).T.ravel())[::2]
    kinds = passages.tokens.kinds
    firsts, stops = firsts + (kinds[firsts] == NEWLINE), stops - (kinds[stops - 1] == NEWLINE)
    kept = firsts < stops
    names = model.tagger.labels
    return Tagged(firsts[kept], stops[kept], [names[k] for k in numbers[kept].tolist()], least[kept])


def read_spans(
    passages: Passages, model: Model, pos: PosTags | None = None, keep_evidence: bool = False
) -> Reading:
    firsts, stops, labels, certainty = tag(passages, model, pos)
    texts = passages.texts
    notes, starts, ends = (column.tolist() for column in passages.locate(firsts, stops))
    spans: list[Span | None] = [
        None if label in VALUE_LABELS else Span(start, end, texts[note][start:end], label)
        for note, start, end, label in zip(notes, starts, ends, labels, strict=True)
    ]
    reading = Reading({}, {}, {})
    values = np.array([i for i, span in enumerate(spans) if span is None], np.intp)
    if len(values):
        items = passages.items.of_token[firsts[values]]
        statuses = Statuses(passages, items)
        decided, leads = statuses.decide(model.status)
        evidence = _evidence(passages, items, certainty[values], leads, decided == statuses.by_rules)
        confidences = (
            [None] * len(values)
            if model.calibration is None
            else chance(evidence, np.array(model.calibration)).round(3).tolist()
        )
        links, ties = _Links(passages, stops, labels), Ties(passages)
        whole_starts, whole_ends = _whole_phrases(passages, firsts[values], stops[values], items)
        rows = zip(
            values.tolist(),
            items.tolist(),
            decided.tolist(),
            confidences,
            statuses.follow_ups.tolist(),
            whole_starts,
            whole_ends,
            strict=True,
        )
        for row, (i, item, code, confidence, is_follow_up, whole_start, whole_end) in enumerate(rows):
            note, start, label, status = notes[i], starts[i], labels[i], STATUSES[code]
            text, grade, of = texts[note][start : ends[i]], None, "LVEF"
            linked = links.mention(item)
            mention = None if linked is None else spans[linked]
            if label == "QUANT":
                number = parse_number(texts[note][whole_start:whole_end])
            else:
                number, grade = _NO_NUMBER, INDETERMINATE if status == "negated" else parse_grade(text)
                of = mention.label if mention else "LVSF"
            if number is None:
                continue
            spans[i] = Measurement(
                start,
                ends[i],
                text,
                label,
                of,
                mention,
                *number,
                grade,
                status,
                *ties.of(item, note, status),
                confidence,
            )
            if is_follow_up:
                reading.follow_ups.setdefault(note, set()).add(start)
            if keep_evidence:
                reading.evidence[note, start] = evidence[row]
    for note, span in zip(notes, spans, strict=True):
        if span is not None:
            reading.spans.setdefault(note, []).append(span)
    return reading


def _whole_phrases(
    passages: Passages, firsts: Indices, stops: Indices, items: Indices
) -> tuple[list[int], list[int]]:
    """Offsets widened to whole phrases, so that a span which stops short never reads `<35-40%` as 35."""
    bounds, last_items = passages.items.firsts, passages.items.of_token[stops - 1]
    shared = last_items[:-1] == items[1:]  # the tagger split a phrase in two
    alone = ~(np.append(shared, False) | np.append(False, shared))
    _, starts, ends = passages.locate(
        np.where(alone, bounds[items], firsts), np.where(alone, bounds[last_items + 1], stops)
    )
    return starts.tolist(), ends.tolist()


def _evidence(
    passages: Passages, items: Indices, certainty: Scores, leads: Scores, same_status: np.ndarray
) -> Scores:
    """What confidence is worked out from. A saved model's calibration has one coefficient for each."""
    odds = np.clip(certainty, 1e-3, 1 - 1e-6)
    ruled = passages.ruling.labels[items]
    columns = [
        np.ones(len(items)),
        np.log(odds / (1 - odds)),
        np.minimum(leads, 1),
        np.minimum(leads, 3),
        same_status,
    ]
    return np.array([*columns, *(ruled == RULE_LABELS.index(label) + 1 for label in VALUE_LABELS)]).T


class _Links:
    """Finds a value's mention: the one that the rules gave it, or else the closest in its window."""

    def __init__(self, passages: Passages, stops: Indices, labels: list[str]) -> None:
        self.passages = passages
        self.spans = [i for i, label in enumerate(labels) if label in MENTION_LABELS]
        self.items = passages.items.of_token[stops[self.spans] - 1].tolist()
        self.labels = labels
        self.by_item = dict(zip(self.items, self.spans, strict=True))

    def mention(self, value: int) -> int | None:
        passages = self.passages
        owner = passages.ruling.owners.get(value)
        if owner in self.by_item:
            return self.by_item[owner]
        if (
            owner is not None
            and owner >= 0
            and passages.grammar.mask("HF_TYPE")[passages.items.symbols[owner]]
        ):
            return None
        after = bisect_left(self.items, value)
        edge = chr(passages.grammar.symbol("EDGE"))
        is_level = passages.grammar.mask("LEVEL")[passages.items.symbols[value]]

        def remoteness(i: int) -> tuple[int, int]:
            item = self.items[i]
            ahead = item > value
            # A word tends to stand before its mention, and a number after.
            return abs(passages.sentences[item] - passages.sentences[value]), abs(item - value) * (
                1 if ahead == is_level else 3
            )

        close = [
            i
            for i in range(max(after - 1, 0), min(after + 1, len(self.items)))
            if passages.items.string.find(edge, *sorted((self.items[i], value))) < 0
        ]
        return self.spans[min(close, key=remoteness)] if close else None
