"""Precision, recall and F1. A measure turns a note's spans into a set, and the two sets are compared.

Counts are kept by document, so that any subset or resample of the documents can be scored.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..clinical.extractor import Extractor
from ..clinical.summary import QUALITY_THRESHOLD
from ..model.bundle import Model
from ..model.features import PosTags
from ..model.notes import LabelledNote
from ..rules.meanings import FINDING_STATUSES, MENTION_LABELS, STATUSES, VALUE_LABELS

LABELS = MENTION_LABELS + VALUE_LABELS

Spans = Sequence[Mapping[str, Any]]
Measure = Callable[[Spans], set[Any]]
Counts = NDArray[np.int64]  # [document, (right, gold, predicted)]


class Score(NamedTuple):
    """In percent, and 0 where there is nothing to divide by. `gold` is how many there were to find."""

    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int


def exact(*labels: str) -> Measure:
    """Offsets and label, of the spans with one of these labels or, given none, of all."""
    return lambda spans: {
        (span["start"], span["end"], span["label"]) for span in spans if not labels or span["label"] in labels
    }


def _values_by(field: str, among: Iterable[str]) -> Measure:
    wanted = frozenset(among)
    return lambda spans: {
        (span["start"], span["end"], span[field])
        for span in spans
        if span["label"] in VALUE_LABELS and span.get(field) in wanted
    }


def rounded(bound: float | None) -> float | None:
    return bound and round(bound, 1)


def _readings(spans: Spans) -> set[tuple[float | None, float | None]]:
    """The patient's distinct numbers, wherever in the note they stand."""
    findings = (span for span in spans if span["label"] == "QUANT" and span.get("status") in FINDING_STATUSES)
    return {(rounded(span.get("low")), rounded(span.get("high"))) for span in findings}


def _at_most_40(spans: Spans) -> set[str]:
    highs = [high for _, high in _readings(spans) if high is not None]
    return {"met"} if highs and min(highs) <= QUALITY_THRESHOLD else set()


MEASURES: dict[str, Measure] = {
    **{label: exact(label) for label in LABELS},
    "spans": exact(),
    "readings": _readings,
    "at_most_40": _at_most_40,
    "value_of": _values_by("of", MENTION_LABELS),
    "historical": _values_by("status", ["historical"]),
    "not_a_finding": _values_by("status", set(STATUSES) - set(FINDING_STATUSES)),
}
_NEEDS = {"value_of": "of"} | dict.fromkeys(
    ["readings", "at_most_40", "historical", "not_a_finding"], "status"
)


def values_have(field: str, notes: Iterable[LabelledNote]) -> bool:
    return all(field in span for note in notes for span in note.spans if span["label"] in VALUE_LABELS)


def measures_for(notes: Sequence[LabelledNote]) -> dict[str, Measure]:
    """The measures that these labels can judge: some need a `status` or an `of` on every value."""
    return {name: m for name, m in MEASURES.items() if name not in _NEEDS or values_have(_NEEDS[name], notes)}


def predict(model: Model, notes: Sequence[LabelledNote], pos: PosTags | None = None) -> list[Spans]:
    extractor, texts = Extractor(model), [note.text for note in notes]
    results = extractor.stream(texts) if pos is None else extractor(texts, pos)
    return [[span.to_json() for span in result.spans] for result in results]


def count(
    notes: Sequence[LabelledNote], predicted: Sequence[Spans], measure: str | Measure = "spans"
) -> Counts:
    """`predicted` has each note's spans, in the notes' order."""
    items = MEASURES[measure] if isinstance(measure, str) else measure
    pairs = ((items(note.spans), items(spans)) for note, spans in zip(notes, predicted, strict=True))
    return np.array([(len(gold & found), len(gold), len(found)) for gold, found in pairs], np.int64).reshape(
        -1, 3
    )


def rates(totals: NDArray[Any]) -> NDArray[np.float64]:
    """[..., (right, gold, predicted)] to [..., (precision, recall, F1)] in percent."""
    right, gold, found = np.moveaxis(totals, -1, 0)
    return 100 * right[..., None] / np.maximum(np.stack([found, gold, (gold + found) / 2], -1), 0.5)


def score(counts: Counts, weights: NDArray[np.float64] | None = None) -> Score:
    """`weights`, of 1 or more for each document, go into the rates and not into the counts."""
    totals = counts.sum(0)
    precision, recall, f1 = rates(totals if weights is None else weights @ counts).tolist()
    return Score(precision, recall, f1, int(totals[1]), int(totals[2]))


def score_all(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> dict[str, Score]:
    return {name: score(count(notes, predicted, measure)) for name, measure in measures_for(notes).items()}
