"""What a timeline says of each study: its dates, how far to trust it, and why to look at it."""

from collections.abc import Sequence
from datetime import date
from math import prod
from typing import NamedTuple

from ..clinical.agreement import Agreement, agreement
from ..clinical.bands import band_of
from ..clinical.findings import Finding, is_known
from ..clinical.ordering import came_before
from ..clinical.records import Measurement, Rank
from ..clinical.studies import Study

_DOUBT = 0.75  # what each reason for review leaves of the confidence


class Dates(NamedTuple):
    """Each is None if unknown."""

    best: date | None
    earliest: date | None
    latest: date | None
    source: str | None


class Point(NamedTuple):
    """A study as a timeline shows it."""

    study: Study
    dates: Dates
    is_latest: bool
    confidence: float | None
    review: tuple[str, ...]

    @property
    def value(self) -> Measurement:
        return self.study.value

    @property
    def quotes(self) -> list[Finding]:
        """In the order in which they were written."""
        return sorted(self.study.findings, key=lambda f: (f.note.moment, f.note.id, f.value.start))


def points_of(studies: Sequence[Study]) -> list[Point]:
    """`studies` stand oldest first."""
    return [point_of(study, studies) for study in studies]


def point_of(study: Study, studies: Sequence[Study]) -> Point:
    is_latest = study is studies[-1]
    review = _conflicts(study)
    if is_latest and any(_may_be_later(other, study) for other in studies[:-1]):
        review.append("order_unclear")
    if is_latest and study.has_rival:
        review.append("old_value_again")
    if is_latest and any(finding.quote.clues.has_recovered for finding in study.findings):
        review.append("said_to_have_recovered")
    return Point(study, dates_of(study), is_latest, _confidence(study, len(review)), tuple(review))


def dates_of(study: Study) -> Dates:
    best = _date(min(study.periods[0].best, int(study.moment + 0.5))) if study.periods else None
    return Dates(
        best,
        _date(study.earliest),
        _date(study.latest),
        (study.dated_by.date_source or "note") if best else None,
    )


def own_dates(finding: Finding) -> Dates:
    """What one quote says of its study's date, whatever the rest of the chart knows."""
    return dates_of(Study.of(finding))


def _date(day: int) -> date | None:
    return date.fromordinal(day) if is_known(day) else None


def _conflicts(study: Study) -> list[str]:
    best, reasons = study.best, []
    differing = [
        finding
        for finding in study.findings
        if finding.quote.clues.rank is not Rank.UNDER_STRESS
        and agreement(finding.value, best.value) is Agreement.NONE
    ]
    if best.quote.clues.rank is Rank.PRELIMINARY:
        reasons.append("preliminary")
    if differing:
        reasons.append("values_differ")
    if len(study.periods) > 1 and study.periods[0].first == study.periods[0].last:
        reasons.append("date_ambiguous")
    return reasons


def _may_be_later(other: Study, latest: Study) -> bool:
    return band_of(other.value) != band_of(latest.value) and not came_before(other, latest)


def _confidence(study: Study, reasons: int) -> float | None:
    """The chance that at least one of its differently worded quotes was read right, less any doubt."""
    chances = {finding.wording: finding.value.confidence for finding in study.findings}
    if None in chances.values():
        return None
    misreadings = sorted(1.0 - (chance or 0.0) for chance in chances.values())
    return round((1 - prod(misreadings)) * _DOUBT**reasons, 3)
