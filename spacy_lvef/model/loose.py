"""Teach a tagger to judge loose values by their sentence.

The rules fit the training notes, so MIRA learns to follow them and little else. A logistic regression on the
loose values alone learns what their sentences say, and its weights are added to the tagger's.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..learning.logistic import fit_log_odds
from ..learning.weights import Weights
from ..rules.reader import Reader
from .features import LOOSE
from .loose_features import loose_slots, loose_values
from .notes import LabelledNote
from .tagger import Tagger

_PENALTY = 1.0
_LEAST = 0.01  # log odds; smaller weights only take up room
_SHARE = {"QUANT": 0.3, "QUAL": 0.25}  # of a log odds, in the tagger's scores
_LEAD = {"QUANT": 0.8, "QUAL": 0.8}
_KINDS = {"QUANT": "VALUE", "QUAL": "LEVEL"}


def with_loose_values(tagger: Tagger, notes: Sequence[LabelledNote], reader: Reader) -> Tagger:
    passages = reader([note.text for note in notes])
    values, firsts = loose_values(passages), passages.items.firsts
    places = zip(
        *(part.tolist() for part in passages.locate_stored(firsts[values], firsts[values + 1])), strict=True
    )
    answers = np.array(
        [
            any(start < last and first < end for first, last, _ in notes[note].offsets)
            for note, start, end in places
        ]
    )
    features, weights = loose_slots(passages, values), tagger.weights
    for label, kinds in _KINDS.items():
        own = passages.grammar.mask(kinds).take(passages.items.symbols.take(values))
        slots, odds = fit_log_odds(features[:, own], answers[own], _PENALTY)
        odds[np.isin(slots, features[0, own])] += _LEAD[label]  # each value has one of the first feature's
        kept = abs(odds) >= _LEAST
        for later in (0, 1):  # a phrase's first token opens a span, and its later ones go on with it
            gains = np.zeros((kept.sum(), weights.gains.shape[1]), np.float32)
            gains[:, 2 * tagger.labels.index(label) + later] = _SHARE[label] * odds[kept]
            weights = _added(weights, slots[kept] + later, gains)
    return replace(tagger, groups=(*tagger.groups, LOOSE), weights=weights)


def _added(weights: Weights, slots: np.ndarray, gains: np.ndarray) -> Weights:
    slots, places = np.unique(np.concatenate([weights.slots, slots]), return_inverse=True)
    summed = np.zeros((len(slots), gains.shape[1]), np.float32)
    np.add.at(summed, places, np.concatenate([weights.gains, gains]))
    return replace(weights, slots=slots, gains=summed)
