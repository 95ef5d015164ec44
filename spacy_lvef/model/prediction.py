"""All that a model says of some passages: their spans, and each value's status and confidence."""

from typing import NamedTuple

import numpy as np

from ..learning.calibration import chance
from ..learning.decoding import Scores
from ..rules.meanings import VALUE_LABELS
from ..rules.passages import LABEL_CODES, Passages
from ..text.tokens import Indices
from .bundle import Model
from .features import PosTags
from .status import Decision, Statuses
from .tagging import Tagged, tag_by_rules, tag_by_tagger


class Values(NamedTuple):
    """Of the spans that are numbers or level words."""

    spans: Indices  # their places among all the spans
    items: Indices
    statuses: Statuses
    decision: Decision
    evidence: Scores  # [value, clue]: what confidence is worked out from
    confidences: list[float] | list[None]


class Prediction(NamedTuple):
    tagged: Tagged
    values: Values | None


def predict(passages: Passages, model: Model, pos: PosTags | None = None) -> Prediction:
    tagged = tag_by_tagger(passages, model.tagger, pos) if model.tagger else tag_by_rules(passages)
    spans = np.array([i for i, label in enumerate(tagged.labels) if label in VALUE_LABELS], np.intp)
    if not len(spans):
        return Prediction(tagged, None)
    items = passages.items.of_token[tagged.firsts[spans]]
    statuses = Statuses(passages, items)
    decision = statuses.decide(model.status)
    evidence = _evidence(statuses, decision, tagged.certainty[spans])
    confidences = [None] * len(spans)
    if model.calibration:
        confidences = chance(evidence, np.array(model.calibration)).round(3).tolist()
    return Prediction(tagged, Values(spans, items, statuses, decision, evidence, confidences))


def _evidence(statuses: Statuses, decision: Decision, certainty: Scores) -> Scores:
    """A saved model's calibration has one coefficient for each column."""
    certainty, leads = certainty.clip(1e-3, 1 - 1e-6), decision.leads
    ruled = statuses.passages.ruling.labels[statuses.values]
    return np.array(
        [
            np.ones(len(certainty)),
            np.log(certainty / (1 - certainty)),
            np.minimum(leads, 1),
            np.minimum(leads, 3),
            decision.statuses == statuses.by_rules,
            *(ruled == LABEL_CODES[label] for label in VALUE_LABELS),
        ]
    ).T
