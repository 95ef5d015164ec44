"""How sure the scores are. The sample is always the test set's documents."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ..labelled.metrics import Counts, rates

LEVEL = 0.05
RESAMPLES = 2000


def errors(counts: Counts) -> NDArray[np.int64]:
    """Each document's missed spans plus its spurious ones."""
    right, gold, found = counts.T
    return gold + found - 2 * right


def resampled(by_document: NDArray[np.int64]) -> NDArray[np.int64]:
    """The totals of each bootstrap resample. Every system gets the same ones, so differences are paired."""
    n = len(by_document)
    return np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES) @ by_document


def resampled_f1(counts: Counts) -> NDArray[np.float64]:
    return rates(resampled(counts))[:, 2]


def interval(figures: NDArray[np.float64]) -> list[float]:
    """The 95% percentile interval."""
    return np.quantile(figures, [LEVEL / 2, 1 - LEVEL / 2]).tolist()


def pairwise_tests(counts: Mapping[str, Counts]) -> list[dict[str, Any]]:
    """Two-sided paired t-tests on errors per document. For m pairs, Šidák's p is 1 - (1 - p)^m."""
    pairs = list(combinations(counts, 2))
    tests = []
    for first, second in pairs:
        differences = errors(counts[first]) - errors(counts[second])
        if np.ptp(differences):
            t, p = map(float, stats.ttest_1samp(differences, 0))
        else:  # with no variance there is no t
            t, p = None, float(len(differences) < 2 or not differences.any())
        corrected = 1 - (1 - p) ** len(pairs)
        tests.append(
            {
                "first": first,
                "second": second,
                "extra_errors_of_first": int(differences.sum()),
                "t": t,
                "p": p,
                "sidak_p": corrected,
                "significant": corrected < LEVEL,
            }
        )
    return tests
