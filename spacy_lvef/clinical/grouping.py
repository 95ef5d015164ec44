"""Group findings into the studies that they tell of. A note's summary and a patient's timeline both do this.

A finding joins the study that it agrees with in value, method and dates. It founds a new one only if it
was newly measured, or if nothing known matches it. Reports and dated quotes go first, so that an undated
quote is matched with all that the chart knows.
"""

from bisect import bisect, bisect_left, insort
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from .agreement import level
from .findings import Finding, Note
from .matching.compare import fit
from .ordering import in_order
from .quotes import Tense
from .recurrence import Recurrence, recurrence
from .studies import Study

_NEIGHBOURS = 16  # the studies on each side in time that a finding is compared with, which keeps this linear
_NEIGHBOURS_OF_SAME_VALUE = 2  # and those before it that have its very value
_MOST_IN_NOTE = 8  # of a note's last findings, that another is set against
_WIDTHS = (3, 15, 70, 200)  # days. Dates of about the same width stay as told.
_when = attrgetter("moment")


def find_studies(findings: Sequence[Finding]) -> list[Study]:
    """The studies, oldest first. The order in which the findings come changes nothing."""
    if len(findings) == 1 and not findings[0].quote.clues.is_workup:  # as in most notes
        return [Study.of(findings[0])]
    originals: dict[bytes, Finding] = {}
    copies, first_told = [], []
    for finding in sorted(findings, key=_as_told):
        if finding.wording and originals.setdefault(finding.wording, finding) is not finding:
            copies.append(finding)
        else:
            first_told.append(finding)
    chart = _Chart(first_told)
    study_of = {id(finding): chart.file(finding) for finding in sorted(first_told, key=_firmness)}
    for copy in copies:
        study_of[id(originals[copy.wording])].findings.append(copy)
    if len(chart.studies) < 2 and all(study.periods for study in chart.studies):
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

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._by_note: dict[Note, list[Finding]] = {}
        for finding in findings:
            self._by_note.setdefault(finding.note, []).append(finding)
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
        verdict = Recurrence.NEW if study is None else Recurrence.QUOTE
        if study and newest and not finding.is_dated and newest.periods and study.moment < newest.moment:
            in_note = self._by_note[finding.note][-_MOST_IN_NOTE:]
            verdict = recurrence(finding, in_note, study, self._before(study), newest)
            newest.has_rival |= verdict is Recurrence.LIKELY_QUOTE
        if study is None or verdict in (Recurrence.NEW, Recurrence.LIKELY_NEW):
            study = Study.of(finding)
            study.has_rival = verdict is Recurrence.LIKELY_NEW
            insort(self.studies, study, key=_when)
            insort(same_level, study, key=_when)
        else:
            study.add(finding)
        return study

    def _before(self, study: Study) -> Study | None:
        at = bisect_left(self.studies, study.moment, key=_when)
        return self.studies[at - 1] if at else None
