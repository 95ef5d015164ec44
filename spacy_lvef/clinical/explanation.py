"""Why each mention, number and level word of a note was read as it was, or passed over."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..model.bundle import Model
from ..model.prediction import Prediction
from ..model.tagging import by_unseen_rules
from ..rules.meanings import RULE_LABELS, Timing
from ..rules.passages import Passages
from ..rules.reader import Reader
from ..rules.rule import Rule
from ..text.windows import Cues
from .measurements import Reading, read_spans
from .records import Span

_WORTH_A_LINE = "[ANY_MENTION RESULT DIGITS NO_VALUE]"


@dataclass(frozen=True)
class Verdict:
    """One phrase, by stored offsets. `span` is what was reported there, and the rest says why."""

    start: int
    end: int
    text: str
    kind: str
    is_read: bool = True  # false outside every window
    span: Span | None = None
    is_tagged: bool = False  # by the tagger, or by the rules where there is none
    phrase_rules: tuple[Rule, ...] = ()  # those that gave it its kind
    label: str | None = None  # by the rules
    label_rule: Rule | None = None
    is_label_by_rule: bool = True
    scope_rules: tuple[Rule, ...] = ()
    status_rule: Rule | None = None  # the one that gives the rules' answer
    is_status_by_rule: bool = True
    timing: str | None = None

    @property
    def rules(self) -> list[Rule]:
        return [*self.phrase_rules, *filter(None, [self.label_rule]), *self.scope_rules]


def explain(text: str, model: Model) -> list[Verdict]:
    """In text order."""
    verdicts: list[Verdict] = []
    for passages in model.reader.portions([text]):
        reading = Reading()
        prediction = read_spans(passages, model, reading)
        verdicts += _verdicts(passages, model, prediction, reading.spans.get(0, []))
    windows = model.reader.windows([text])
    for passages in Reader(model.reader.site, Cues()).portions([text]):
        for _, phrase in _phrases(passages, set()):
            if not any(phrase.start < window.end and window.start < phrase.end for window in windows):
                verdicts.append(Verdict(phrase.start, phrase.end, phrase.text, phrase.kind, is_read=False))
    return sorted(verdicts, key=lambda verdict: verdict.start)


def _phrases(passages: Passages, also: set[int]) -> Iterator[tuple[int, Verdict]]:
    items, ruling = passages.items, passages.ruling
    chosen = sorted(
        {*items.places(_WORTH_A_LINE).tolist(), *items.phrase_numbers.nonzero()[0].tolist(), *also}
    )
    _, starts, ends = passages.locate_stored(items.firsts[chosen], items.firsts[1:][chosen])
    for item, start, end in zip(chosen, starts.tolist(), ends.tolist(), strict=True):
        kind, label = (
            passages.grammar.class_names[items.symbols[item]],
            (None, *RULE_LABELS)[ruling.labels[item]],
        )
        verdict = Verdict(start, end, passages.text_of(item), kind, phrase_rules=tuple(items.rules_of(item)))
        yield item, replace(verdict, label=label, label_rule=ruling.rules.get(item))


def _verdicts(
    passages: Passages, model: Model, prediction: Prediction, spans: list[Span]
) -> Iterator[Verdict]:
    tagged, values = prediction
    of_token, by_start = passages.items.of_token, {span.start: span for span in spans}
    starts = passages.locate_stored(tagged.firsts, tagged.stops)[1].tolist()
    reported = {
        item: by_start.get(start)
        for first, stop, start in zip(tagged.firsts, tagged.stops, starts, strict=True)
        for item in range(of_token[first], of_token[stop - 1] + 1)
    }
    columns = {item: column for column, item in enumerate(values.items.tolist())} if values else {}
    timings = values.statuses.timings() if values else []
    overruled = set(by_unseen_rules(passages, model.tagger.rules)) if model.tagger else set()
    for item, verdict in _phrases(passages, set(of_token[tagged.firsts].tolist())):
        is_by_rule = (
            not model.tagger
            or item in overruled
            or (verdict.label in RULE_LABELS[4:] and item not in reported)
        )
        verdict = replace(
            verdict, span=reported.get(item), is_tagged=item in reported, is_label_by_rule=is_by_rule
        )
        if values and (column := columns.get(item)) is not None:
            verdict = replace(
                verdict,
                scope_rules=tuple(values.statuses.holding(column)),
                status_rule=values.statuses.deciding(column),
                is_status_by_rule=bool(values.decision.is_by_rule[column]),
                timing=None if timings[column] is Timing.UNMARKED else timings[column].name.lower(),
            )
        yield verdict
