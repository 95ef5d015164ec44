"""Group findings into the studies that they tell of. A note's summary and a patient's timeline both do this.

A finding joins the study that it agrees with in value, method and dates. It founds a new one only if it
was newly measured, or if nothing known matches it. Reports and dated quotes go first, so that an undated
quote is matched with all that the chart knows.
"""

from bisect import bisect, insort
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from .agreement import level
from .findings import Finding
from .matching.compare import fit
from .ordering import in_order
from .quotes import Tense
from .studies import Study

_NEIGHBOURS = 16  # the studies on each side in time that a finding is compared with, which keeps this linear
_NEIGHBOURS_OF_SAME_VALUE = 2  # and those before it that have its very value
_WIDTHS = (3, 15, 70, 200)  # days. Dates of about the same width stay as told.
_when = attrgetter("moment")


def find_studies(findings: Sequence[Finding]) -> list[Study]:
    """The studies, oldest first. The order in which the findings come changes nothing."""
    if len(findings) == 1:  # as in most notes
        return [Study.of(findings[0])]
    chart = _Chart()
    originals: dict[bytes, Finding] = {}
    copies, first_told = [], []
    for finding in sorted(findings, key=_as_told):
        if finding.wording and originals.setdefault(finding.wording, finding) is not finding:
            copies.append(finding)
        else:
            first_told.append(finding)
    study_of = {id(finding): chart.file(finding) for finding in sorted(first_told, key=_firmness)}
    for copy in copies:
        study_of[id(originals[copy.wording])].findings.append(copy)
    if len(chart.studies) < 2:
        return chart.studies
    return in_order(chart.studies, [(finding, study_of[id(finding)]) for finding in first_told])


def _as_told(finding: Finding) -> tuple[Any, ...]:
    return finding.note.moment, finding.note.id, finding.step, finding.wording


def _firmness(finding: Finding) -> tuple[int, ...]:
    """Numbers before words; of dated ones, reports and then the narrowest dates. Others stay as told."""
    is_word = finding.value.label != "QUANT"
    if not finding.is_dated:
        return 2, finding.date_source != "episode", is_word and finding.quote.tense < Tense.PRESENT
    width = finding.periods[0].last - finding.periods[0].first + len(finding.periods)
    return not finding.quote.clues.is_report, bisect(_WIDTHS, width), is_word


class _Chart:
    """The studies found so far, indexed by time and by value."""

    def __init__(self) -> None:
        self.studies: list[Study] = []
        self._by_level: dict[Any, list[Study]] = {}

    def file(self, finding: Finding) -> Study:
        moment = finding.moment
        same_level = self._by_level.setdefault(level(finding.value), [])
        at, among_same = bisect(self.studies, moment, key=_when), bisect(same_level, moment, key=_when)
        # One that was told as earlier, with no date, has replaced nothing.
        before = self.studies[max(at - _NEIGHBOURS, 0) : at]
        newest = next((s for s in reversed(before) if s.periods), before[-1] if before else None)
        study, best_fit = None, None
        for other in (
            *self.studies[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS],
            *same_level[max(among_same - _NEIGHBOURS_OF_SAME_VALUE, 0) : among_same + 1],
        ):
            if (fits := fit(finding, other, other is newest)) and (best_fit is None or fits >= best_fit):
                study, best_fit = other, fits
        if study is None:
            study = Study.of(finding)
            insort(self.studies, study, key=_when)
            insort(same_level, study, key=_when)
        else:
            study.add(finding)
        return study
