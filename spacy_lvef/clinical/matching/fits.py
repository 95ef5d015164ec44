"""How well a finding fits a study. Of the studies that it fits, it joins the one with the greatest `Fit`."""

from enum import IntEnum
from math import inf
from typing import NamedTuple

from ..agreement import Agreement


class Strength(IntEnum):
    WEAK = 0  # the two differ in value, method or date, in a way that has an everyday cause
    LOOSE = 1
    CLOSE = 2
    EXACT = 3
    SAME_READ = 4  # a first and a second read fit each other whatever their values


STRENGTH_OF = dict(
    zip(Agreement, (Strength.WEAK, Strength.LOOSE, Strength.CLOSE, Strength.EXACT), strict=True)
)


class Fit(NamedTuple):
    """Compared field by field. The greater is the better, so distances in time are negative."""

    strength: Strength
    is_newest: bool = False  # an undated quote is most likely of the newest study at its time
    agreement: Agreement = Agreement.NONE
    nearness: float = 0.0  # days between the two dates, or from the study to an undated quote
    nearness_of_best_days: float = -inf  # for dates that overlap
