"""Logistic regression over slots. Unlike MIRA it learns from every example, and so from each rare word."""

import numpy as np
from numpy.typing import NDArray

from .weights import Slots

_STEPS, _MOMENTUM = 400, 0.97


def fit_log_odds(
    features: Slots, answers: NDArray[np.bool_], penalty: float
) -> tuple[Slots, NDArray[np.float64]]:
    """The slots of [feature, example] `features`, and what each adds to the log odds of a yes."""
    slots, places, counts = np.unique(features, return_inverse=True, return_counts=True)
    places = places.reshape(features.shape)
    curvature = counts * len(features) / 4 + penalty  # a bound, so no step overshoots
    weights, velocity = np.zeros(len(slots)), np.zeros(len(slots))
    for _ in range(_STEPS):
        ahead = weights + _MOMENTUM * velocity
        errors = (1 + np.tanh(ahead.take(places).sum(0) / 2)) / 2 - answers
        slope = np.bincount(places.ravel(), np.tile(errors, len(features))) + penalty * ahead
        velocity = _MOMENTUM * velocity - slope / curvature
        weights += velocity
    return slots, weights
