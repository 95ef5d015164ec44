"""Turn the tagged spans of a batch into records."""

from dataclasses import dataclass, field

import numpy as np

from ..learning.calibration import chance
from ..learning.decoding import Scores
from ..model.bundle import Model
from ..model.features import PosTags
from ..model.status import Statuses
from ..model.tagging import Tagged, tag_by_rules, tag_by_tagger
from ..rules.linking import RULE_LABELS
from ..rules.meanings import INDETERMINATE, STATUSES, VALUE_LABELS, Timing
from ..rules.reader import Passages
from ..text.tokens import Indices
from .grades import parse_grade
from .mentions import MentionFinder
from .method_and_date import MethodAndDate
from .numbers import Number, parse_number
from .records import Measurement, Span

_NO_NUMBER = Number(None, None)


@dataclass
class Reading:
    """A batch's spans by note, and what only the summary and calibration need."""

    spans: dict[int, list[Span]] = field(default_factory=dict)
    timings: dict[int, dict[int, Timing]] = field(default_factory=dict)  # by note and start
    evidence: dict[tuple[int, int], list[float]] = field(default_factory=dict)  # by note and start


def read_spans(passages: Passages, model: Model, reading: Reading, pos: PosTags | None = None) -> None:
    """Add the passages' spans to `reading`."""
    tagged = tag_by_tagger(passages, model.tagger, pos) if model.tagger else tag_by_rules(passages)
    texts = passages.texts
    notes, starts, ends = (column.tolist() for column in passages.locate(tagged.firsts, tagged.stops))
    spans: list[Span | None] = [
        None if label in VALUE_LABELS else Span(start, end, texts[note][start:end], label)
        for note, start, end, label in zip(notes, starts, ends, tagged.labels, strict=True)
    ]
    if values := [i for i, span in enumerate(spans) if span is None]:
        # A value that neither a mention nor a rule accounts for is a stray, unless a site's cue may.
        marks_mentions = not model.tagger or "LVEF" in model.tagger.labels
        drops_strays = marks_mentions and not model.reader.has_own_cues
        links, ties = MentionFinder(passages, tagged), MethodAndDate(passages)
        for i, item, whole, status, timing, evidence, confidence in _judge(passages, model, tagged, values):
            note, start, end, label = notes[i], starts[i], ends[i], tagged.labels[i]
            text, linked = texts[note][start:end], links.mention(item)
            mention = None if linked is None else spans[linked]
            if label == "QUANT":
                number, grade, of = parse_number(texts[note][whole]), None, "LVEF"
            else:
                grade = INDETERMINATE if status == "negated" else parse_grade(texts[note][whole])
                number, of = _NO_NUMBER, mention.label if mention else "LVSF"
            if number is None or (mention is None and drops_strays and not passages.ruling.routes[item]):
                continue
            study = ties.of(item, note, status)
            spans[i] = Measurement(
                start, end, text, label, of, mention, *number, grade, status, *study, confidence
            )
            reading.evidence[note, start] = evidence
            if timing is not Timing.UNMARKED:
                reading.timings.setdefault(note, {})[start] = timing
    for note, span in zip(notes, spans, strict=True):
        if span is not None:
            reading.spans.setdefault(note, []).append(span)


def _judge(
    passages: Passages, model: Model, tagged: Tagged, values: list[int]
) -> "zip[tuple[int, int, slice, str, Timing, list[float], float | None]]":
    """All that can be worked out for the values together."""
    chosen = np.array(values)
    firsts, stops = tagged.firsts[chosen], tagged.stops[chosen]
    items = passages.items.of_token[firsts]
    statuses = Statuses(passages, items)
    decided, leads = statuses.decide(model.status)
    evidence = _evidence(passages, items, tagged.certainty[chosen], leads, decided == statuses.by_rules)
    confidences = (
        chance(evidence, np.array(model.calibration)).round(3).tolist()
        if model.calibration
        else [None] * len(values)
    )
    return zip(
        values,
        items.tolist(),
        _whole_phrases(passages, firsts, stops, items),
        [STATUSES[code] for code in decided.tolist()],
        statuses.timings(),
        evidence.tolist(),
        confidences,
        strict=True,
    )


def _whole_phrases(passages: Passages, firsts: Indices, stops: Indices, items: Indices) -> list[slice]:
    """Offsets widened to whole phrases, so that a span which stops short never reads `<35-40%` as 35."""
    bounds, last_items = passages.items.firsts, passages.items.of_token[stops - 1]
    split = np.zeros(len(items) + 1, bool)  # where the tagger made two spans of one phrase
    split[1:-1] = last_items[:-1] == items[1:]
    shared = split[1:] | split[:-1]
    _, starts, ends = passages.locate(
        np.where(shared, firsts, bounds[items]), np.where(shared, stops, bounds[last_items + 1])
    )
    return list(map(slice, starts.tolist(), ends.tolist()))


def _evidence(
    passages: Passages, items: Indices, certainty: Scores, leads: Scores, same_status: np.ndarray
) -> Scores:
    """What confidence is worked out from. A saved model's calibration has one coefficient for each."""
    certainty = np.minimum(np.maximum(certainty, 1e-3), 1 - 1e-6)
    ruled = passages.ruling.labels[items]
    by_rules = [ruled == RULE_LABELS.index(label) + 1 for label in VALUE_LABELS]
    log_odds = np.log(certainty / (1 - certainty))
    return np.array(
        [np.ones(len(items)), log_odds, np.minimum(leads, 1), np.minimum(leads, 3), same_status, *by_rules]
    ).T
