"""The questions that a cohort asks of each patient's studies."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ..clinical.bands import PRESERVED_FROM, midpoint
from ..clinical.findings import is_known
from ..clinical.ordering import came_before
from ..clinical.studies import Study
from .timeline import dates_of

# Cardiotoxicity, as the ASE and EACVI's consensus and ESC 2022 have it: a fall of 10 points, to under 50%.
CARDIOTOXIC_FALL = 10.0


class DayRange(NamedTuple):
    """Days from a patient's index date, both ends included."""

    first: int = -180
    last: int = 7


class Fall(NamedTuple):
    baseline: Study
    nadir: Study
    points: float  # zero if the LVEF never fell

    @property
    def is_cardiotoxic(self) -> bool:
        return self.points >= CARDIOTOXIC_FALL and midpoint(self.nadir.value) < PRESERVED_FROM


def closest(studies: Sequence[Study], index: date, window: DayRange) -> tuple[Study, int] | None:
    """The study nearest to the index date, and its days from it. Of two as near, the earlier."""
    days = ((study, dates_of(study).best) for study in studies)
    near = [(study, (day - index).days) for study, day in days if day]
    inside = [
        (study, away)
        for study, away in near
        if window.first <= away <= window.last and share_within(study, index, window) >= 0.5
    ]
    return min(reversed(inside), key=lambda pair: (abs(pair[1]), pair[1]), default=None)


def share_within(study: Study, index: date, window: DayRange) -> float:
    """Of the days that its date allows, so that "in 2018" is not taken for the week around July 1."""
    period = study.periods[0]
    if not is_known(period.first):  # it has only the day of its note
        return 1.0
    shared = period.within(index.toordinal() + window.first, index.toordinal() + window.last)
    return (shared.last - shared.first + 1) / (period.last - period.first + 1) if shared else 0.0


def largest_fall(studies: Sequence[Study], baseline: Study | None = None) -> Fall | None:
    """From the baseline, or else the first number, to the lowest number known to come after it."""
    numbers = [study for study in studies if study.value.label == "QUANT"]
    baseline = baseline or next(iter(numbers), None)
    if baseline is None or baseline not in numbers:
        return None
    later = [study for study in numbers[numbers.index(baseline) + 1 :] if came_before(baseline, study)]
    if not later:
        return None
    nadir = min(later, key=lambda study: midpoint(study.value))
    return Fall(baseline, nadir, max(round(midpoint(baseline.value) - midpoint(nadir.value), 1), 0.0))
