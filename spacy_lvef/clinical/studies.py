"""A study: one measuring of the LVEF, and which of the findings that tell of it gives its value."""

from dataclasses import dataclass, field
from typing import Any

from ..text.dates import Period
from .agreement import Agreement, agreement, level
from .findings import Finding
from .records import Measurement, Rank

_A_SEASON = 92  # days
_MOST_SEARCHED = 8  # of a study's findings, which keeps a long chart linear


@dataclass(eq=False, slots=True)
class Study:
    """One measuring of the LVEF, with every finding that tells of it."""

    best: Finding  # the one that gives its value
    dated_by: Finding
    periods: tuple[Period, ...]  # when it can have been done, the likeliest first
    method: str | None
    kind: str | None = None  # of echo
    findings: list[Finding] = field(default_factory=list)
    levels: set[Any] = field(default_factory=set)  # every number that a dated finding gives for it
    moment: float = 0.0  # its place in time, as `Note.moment`
    has_rival: bool = False  # an earlier study's value was told after it or as it, and may be new or a quote

    @classmethod
    def of(cls, finding: Finding) -> "Study":
        study = cls(finding, finding, finding.periods, finding.value.method, moment=finding.moment)
        study.add(finding)
        return study

    @property
    def technique(self) -> str | None:
        """A quote may name a nuclear scan's kind. How an echo was measured goes with its value."""
        findings = self.findings if self.method == "nuclear" else ()
        return self.value.technique or next(
            (f.value.technique for f in findings if f.value.method and f.value.technique), None
        )

    @property
    def value(self) -> Measurement:
        return self.best.value

    @property
    def first_findings(self) -> list[Finding]:
        return self.findings[:_MOST_SEARCHED]

    @property
    def earliest(self) -> int:
        return min(period.first for period in self.periods) if self.dated_by.is_dated else 1

    @property
    def latest(self) -> int:
        if self.dated_by.is_dated:
            return max(period.last for period in self.periods)
        return self.dated_by.note.day.toordinal()

    def add(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.method, self.kind = self.method or finding.value.method, self.kind or finding.quote.clues.kind
        if finding.is_dated or finding.quote.clues.rank is Rank.PRELIMINARY:
            values = (finding.value, *finding.quote.others)
            self.levels.update(level(value) for value in values if value.label == "QUANT")
        if _outranks(finding, self.best):
            self.best = finding
        if self.dated_by.is_dated and finding is not self.dated_by:
            allowed = (
                finding.periods if finding.is_dated else [Period.between(1, finding.note.day.toordinal())]
            )
            shared = (own.within(other.first, other.last) for own in self.periods for other in allowed)
            self.periods = tuple(dict.fromkeys(filter(None, shared))) or self.periods
            if finding.date_source == "episode" and (finding.value.date or finding.quote.clues.counted_from):
                self._take_suggested_day(finding.periods[0])

    def _take_suggested_day(self, event: Period) -> None:
        """An event's day is a better guess than the middle of the study's year."""
        own, *others = self.periods
        if own.first < event.first and event.last < own.last and own.last - own.first > _A_SEASON:
            self.periods = (own._replace(best=event.best), *others)


def _outranks(finding: Finding, best: Finding) -> bool:
    if finding is best or (authority := _authority(finding)) != (to_beat := _authority(best)):
        return finding is not best and authority > to_beat
    # Of two quotes the fuller is the nearer to the report: 35-40% and not 35%, 38% and not 40%.
    is_alike = agreement(finding.value, best.value) >= (
        Agreement.LOOSE if finding.is_dated else Agreement.CLOSE
    )
    is_its_limit = best.value.comparator and finding.value.low in (best.value.low, best.value.high)
    is_hearsay = best.is_dated and best.value.method and not (finding.is_dated or finding.value.method)
    return is_alike and not (is_its_limit or is_hearsay) and _fullness(finding.value) > _fullness(best.value)


def _authority(finding: Finding) -> tuple[Any, ...]:
    """A number, at rest, corrected and not preliminary, from the last report that is no pasted copy."""
    value, clues = finding.value, finding.quote.clues
    read = (clues.rank is Rank.CORRECTION) - (clues.rank is Rank.PRELIMINARY)
    written = finding.note.moment if read > 0 or clues.is_report else 0
    is_original = clues.is_report and finding.date_source != "imported"
    is_at_rest = clues.rank is not Rank.UNDER_STRESS
    return value.label == "QUANT", is_at_rest, read, clues.is_report, is_original and read <= 0, written


def _fullness(value: Measurement) -> int:
    if value.low is None or value.high is None or value.high - value.low > 10:
        return 0
    return 2 if value.low != value.high or value.low % 5 else 1
