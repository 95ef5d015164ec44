"""Whether the paper's findings hold. Each test follows the paper's wording, not our results."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..adapting.methods import METHODS
from ..labelled.metrics import Counts, rates
from .significance import interval, resampled

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"
_BASELINES = ("src_only", "tgt_only", "union")
_OTHER_ADAPTED = ("union", "pred", "linint", "augment")
_FAR = 5  # points of F1
_RECALL, _F1 = 1, 2  # in `rates`

Figures = NDArray[np.float64]  # on the test set, and then on each resample of it


class _Claim(NamedTuple):
    """That `difference` is above `bound`, or with `or_equal` not below it."""

    name: str
    difference: Figures
    bound: float = 0
    or_equal: bool = False

    @property
    def ends(self) -> list[float]:
        return interval(self.difference[1:])

    @property
    def verdict(self) -> str:
        at_low, at_high = (end >= self.bound if self.or_equal else end > self.bound for end in self.ends)
        return HOLDS if at_low else INCONCLUSIVE if at_high else FAILS


def judge(
    counts: Mapping[str, Counts], qualitative: Mapping[str, Counts], causes: Mapping[str, NDArray[np.int64]]
) -> list[dict[str, Any]]:
    """All are by document: each method's counts of all spans and of QUAL, and SrcOnly's errors by cause."""

    def lead(of: Mapping[str, Counts], rate: int, first: str, second: str, **test: Any) -> _Claim:
        one, other = (rates(_totals(of[method]))[:, rate] for method in (first, second))
        measure = "recall" if rate == _RECALL else "F1"
        return _Claim(f"{METHODS[first]} − {METHODS[second]}, {measure}", one - other, **test)

    baseline = max(_BASELINES, key=lambda method: rates(qualitative[method].sum(0))[_F1])
    findings = {
        f"SrcOnly is far worse, by {_FAR} points or more": [
            lead(counts, _F1, "tgt_only", "src_only", bound=_FAR, or_equal=True)
        ],
        "SrcOnly fails above all on LVSF grades": [
            _Claim(f"Errors on LVSF grades − on {cause}", _totals(causes["LVSF grades"] - causes[cause]))
            for cause in causes
            if cause != "LVSF grades"
        ],
        "Prior alone beats TgtOnly's recall": [
            lead(counts, _RECALL, "prior", "tgt_only"),
            *(lead(counts, _RECALL, "tgt_only", method, or_equal=True) for method in _OTHER_ADAPTED),
        ],
        "LinInt loses": [lead(counts, _F1, "tgt_only", "linint")],
        "No method beats the baselines on qualitative values": [
            lead(qualitative, _F1, baseline, method, or_equal=True)
            for method in METHODS
            if method not in _BASELINES
        ],
    }
    return [{"finding": finding, **_weakest(claims)} for finding, claims in findings.items()]


def _totals(by_document: NDArray[np.int64]) -> Figures:
    return np.concatenate([by_document.sum(0)[None], resampled(by_document)])


def _weakest(claims: list[_Claim]) -> dict[str, Any]:
    """A finding needs every one of its claims."""
    order = (FAILS, INCONCLUSIVE, HOLDS)
    claim = min(claims, key=lambda claim: (order.index(claim.verdict), claim.difference[0]))
    return {
        "verdict": claim.verdict,
        "comparison": claim.name,
        "difference": float(claim.difference[0]),
        "interval": claim.ends,
    }
