"""Turn the tagged spans of a batch into records."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..model.bundle import Model
from ..model.features import PosTags
from ..model.prediction import Prediction, predict
from ..rules.meanings import INDETERMINATE, STATUSES, VALUE_LABELS
from ..rules.numbers import Number, parse_number
from ..rules.passages import Passages
from ..rules.wordings import wordings_of
from .grades import parse_grade
from .mentions import MentionFinder
from .origins.reader import Origins
from .origins.ties import Value
from .records import Clues, Measurement, Span

_NO_NUMBER = Number(None, None)


class _Found(NamedTuple):
    """A value that waits for the others of its note, with which its study is told."""

    span: int
    value: Value
    parts: tuple[Any, ...]  # its measurement's fields, up to the status
    confidence: float | None


@dataclass
class Reading:
    """A batch's spans by note, and what only the summary needs."""

    spans: dict[int, list[Span]] = field(default_factory=dict)
    clues: dict[int, list[Clues]] = field(default_factory=dict)  # one for each of the note's measurements
    date_order: str | None = None


def read_spans(passages: Passages, model: Model, reading: Reading, pos: PosTags | None = None) -> Prediction:
    """Add the passages' spans to `reading`. Returns what the model made of them."""
    prediction = predict(passages, model, pos)
    tagged, stored = prediction.tagged, passages.stored
    notes, starts, ends = (column.tolist() for column in passages.locate_stored(tagged.firsts, tagged.stops))
    spans: list[Span | None] = [
        None if label in VALUE_LABELS else Span(start, end, stored[note][start:end], label)
        for note, start, end, label in zip(notes, starts, ends, tagged.labels, strict=True)
    ]
    if values := prediction.values:
        # A value that neither a mention nor a rule accounts for is a stray, unless a site's cue may.
        marks_mentions = not model.tagger or "LVEF" in model.tagger.labels
        drops_strays = marks_mentions and not model.reader.has_own_cues
        mentions = MentionFinder(passages, tagged)
        _, plain_starts, plain_ends = (
            column.tolist() for column in passages.locate(tagged.firsts, tagged.stops)
        )
        by_note: dict[int, list[_Found]] = {}
        for i, item, phrase, code, timing, confidence in zip(
            values.spans.tolist(),
            values.items.tolist(),
            _whole_phrases(passages, prediction),
            values.decision.statuses.tolist(),
            values.statuses.timings(),
            values.confidences,
            strict=True,
        ):
            note, start, end, label, status = notes[i], starts[i], ends[i], tagged.labels[i], STATUSES[code]
            linked = mentions.mention(item)
            mention = None if linked is None else spans[linked]
            if label == "QUANT":
                number, grade, of = parse_number(phrase), None, "LVEF"
            else:
                grade = INDETERMINATE if status == "negated" else parse_grade(phrase, passages.grammar)
                number, of = _NO_NUMBER, mention.label if mention else "LVSF"
            if number is None or (mention is None and drops_strays and not passages.ruling.routes[item]):
                continue
            value = Value(
                plain_starts[i], plain_ends[i], label == "QUANT", status, timing, passages.place(item)
            )
            parts = (start, end, stored[note][start:end], label, of, mention, *number, grade, status)
            by_note.setdefault(note, []).append(_Found(i, value, parts, confidence))
        wordings = wordings_of(passages.grammar.book)
        for note, found in by_note.items():
            origins = Origins(
                passages.texts[note], [one.value for one in found], wordings, reading.date_order
            )
            for one, (origin, clues) in zip(found, origins, strict=True):
                spans[one.span] = Measurement(*one.parts, *origin[:3], one.confidence, *origin[3:])  # type: ignore[call-arg, arg-type]
                reading.clues.setdefault(note, []).append(clues)
    for note, span in zip(notes, spans, strict=True):
        if span is not None:
            reading.spans.setdefault(note, []).append(span)
    return prediction


def _whole_phrases(passages: Passages, prediction: Prediction) -> list[str]:
    """Each value's plain text, widened so that a span which stops short never reads `<35-40%` as 35."""
    assert prediction.values
    chosen, items = prediction.values.spans, prediction.values.items
    firsts, stops = prediction.tagged.firsts[chosen], prediction.tagged.stops[chosen]
    bounds, last_items = passages.items.firsts, passages.items.of_token[stops - 1]
    split = np.zeros(len(items) + 1, bool)  # where the tagger made two spans of one phrase
    split[1:-1] = last_items[:-1] == items[1:]
    shared = split[1:] | split[:-1]
    found = passages.locate(
        np.where(shared, firsts, bounds[items]), np.where(shared, stops, bounds[last_items + 1])
    )
    return [
        passages.texts[note][start:end] for note, start, end in zip(*(c.tolist() for c in found), strict=True)
    ]
