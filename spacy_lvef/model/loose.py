"""Teach a tagger to judge loose values by their sentence.

The rules fit the training notes, so MIRA learns to follow them and little else. A logistic regression on the
loose values alone learns what their sentences say, and its weights are added to the tagger's.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..learning.decoding import Scores
from ..learning.logistic import fit_log_odds
from ..learning.weights import Slots, Weights
from ..rules.passages import Passages
from ..rules.reader import Reader
from ..text.tokens import Indices
from .features import LOOSE
from .loose_features import loose_slots, loose_values
from .notes import LabelledNote
from .tagger import Tagger


class _Sort(NamedTuple):
    label: str
    kinds: str
    share: float  # of its log odds, in the tagger's scores
    lead: float  # log odds that each value starts with


_SORTS = (_Sort("QUANT", "VALUE", 0.5, 0), _Sort("QUAL", "LEVEL", 0.25, 0.8))  # chosen on development notes
_PENALTY = 1.0
_LEAST = 0.02  # log odds; smaller weights only take up room


def with_loose_values(tagger: Tagger, notes: Sequence[LabelledNote], reader: Reader) -> Tagger:
    passages = reader([note.text for note in notes])
    values, weights = loose_values(passages), tagger.weights
    features, answers = loose_slots(passages, values), _are_labelled(values, passages, notes)
    for label, kinds, share, lead in _SORTS:
        own = passages.grammar.mask(kinds).take(passages.items.symbols.take(values))
        slots, odds = fit_log_odds(features[:, own], answers[own], _PENALTY)
        odds[np.isin(slots, features[0, own])] += lead  # each value has one slot of the first feature
        kept = abs(odds) >= _LEAST
        for later in (0, 1):  # a phrase's first token opens a span, and its later ones go on with it
            gains = np.zeros((kept.sum(), weights.gains.shape[1]), np.float32)
            gains[:, 2 * tagger.labels.index(label) + later] = share * odds[kept]
            weights = _added(weights, slots[kept] + later, gains)
    return replace(tagger, groups=(*tagger.groups, LOOSE), weights=weights)


def _are_labelled(values: Indices, passages: Passages, notes: Sequence[LabelledNote]) -> NDArray[np.bool_]:
    firsts = passages.items.firsts
    places = np.transpose(passages.locate_stored(firsts[values], firsts[values + 1])).tolist()
    return np.array([any(start < b and a < end for a, b, _ in notes[n].offsets) for n, start, end in places])


def _added(weights: Weights, slots: Slots, gains: Scores) -> Weights:
    slots, places = np.unique(np.concatenate([weights.slots, slots]), return_inverse=True)
    summed = np.zeros((len(slots), gains.shape[1]), np.float32)
    np.add.at(summed, places, np.concatenate([weights.gains, gains]))
    return replace(weights, slots=slots, gains=summed)
