"""Logistic regression, to turn a model's own scores into the chance of being right (Platt 1999)."""

import numpy as np

from .decoding import Scores

_RIDGE = 0.5


def chance(evidence: Scores, coefficients: Scores) -> Scores:
    """`evidence` is [case, feature]."""
    return 0.5 + 0.5 * np.tanh((evidence * coefficients).sum(1) / 2)


def fit_coefficients(evidence: Scores, right: np.ndarray) -> Scores:
    """By Newton's method. Rounded, so that the last bits of a linear-algebra library don't reach a file."""
    coefficients: Scores = np.zeros(evidence.shape[1])
    for _ in range(25):
        p = chance(evidence, coefficients)
        slope = evidence.T @ (p - right) + _RIDGE * coefficients
        curvature = (evidence.T * (p * (1 - p))) @ evidence + _RIDGE * np.eye(len(coefficients))
        coefficients = coefficients - np.linalg.solve(curvature, slope)
    return coefficients.round(4)
