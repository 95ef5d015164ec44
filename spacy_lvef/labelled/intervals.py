"""95% intervals for any figure of a table of counts, from notes that have weights and share patients.

A Bayesian bootstrap (Rubin 1981): each draw multiplies all of a patient's notes by one exponential variable.
That alone takes what the sample never showed, such as a miss, for impossible. So in half of the draws each
kind of outcome gets one patient more, as heavy as those it could have happened to. For equal weights and a
note for each patient, this comes close to the mid-p binomial interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

DRAWS = 20_000
_TAIL = 0.025

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Estimate(NamedTuple):
    """In percent, or for a difference in percentage points."""

    estimate: float
    low: float
    high: float


class Unseen(NamedTuple):
    """An outcome that the sample may have missed: its row of counts, and the notes that it could befall."""

    counts: ArrayLike
    among: Mask


@dataclass(frozen=True)
class Design:
    weights: Numbers
    patients: NDArray[np.intp]  # numbered from 0

    def only(self, notes: Mask) -> "Design":
        return Design(self.weights * notes, self.patients)

    def totals(self, counts: NDArray[Any], unseen: Sequence[Unseen]) -> Numbers:
        """[note, column] to [1 + draw, column]. The first row is the weighted total itself."""
        by_patient = np.zeros((self.patients.max() + 1, counts.shape[1]))
        np.add.at(by_patient, self.patients, counts * self.weights[:, None])
        chance = np.random.default_rng(0)
        drawn = np.zeros((DRAWS, counts.shape[1]))
        for row, alike in zip(*np.unique(by_patient, axis=0, return_counts=True), strict=True):
            drawn += chance.standard_gamma(alike, (DRAWS, 1)) * row  # a sum of exponential variables
        for row, among in unseen:
            times = chance.standard_exponential((DRAWS, 1)) * chance.integers(2, size=(DRAWS, 1))
            drawn += times * self._typical_weight(among) * np.array(row)
        return np.vstack([by_patient.sum(0), drawn])

    def _typical_weight(self, among: Mask) -> float:
        """Of the patient of a note that is picked at random from all those which these notes stand for."""
        weights = self.weights * among
        patients = np.bincount(self.patients, weights if weights.any() else self.weights)
        return float(patients @ patients / patients.sum()) if patients.any() else 0.0


def percentage(part: Numbers, whole: Numbers) -> Numbers:
    return 100 * part / np.where(whole > 0, whole, np.nan)


def estimate(figures: Numbers) -> Estimate | None:
    """From a figure for each row of `Design.totals`. None where the notes give nothing to divide by."""
    point = float(figures[0])
    if np.isnan(point):
        return None
    low, high = np.nanquantile(figures[1:], [_TAIL, 1 - _TAIL]).tolist()
    return Estimate(point, min(low, point), max(high, point))
