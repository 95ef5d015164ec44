"""Group findings into the studies that they tell of. A note's summary and a patient's timeline both do this.

A finding joins the study that it agrees with in value, method and dates. It founds a new one only if it
was newly measured, or if nothing known matches it. Reports and dated quotes go first, so that an undated
quote is matched with all that the chart knows.
"""

from bisect import bisect, insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..rules.meanings import Timing
from ..text.dates import Period
from .agreement import Agreement, agreement, level
from .bands import lowness
from .findings import Finding, Note
from .quotes import Tense
from .records import Measurement, Rank

_MISDATED_BY = 7  # days. A quote often gives the day on which the study was ordered or signed.
_CORRECTED_WITHIN = 30  # days
_NEIGHBOURS = 16  # the studies on each side in time that a finding is compared with, which keeps this linear
_MOMENT = 1e-7  # of a day: less than a second


@dataclass(eq=False, slots=True)
class Study:
    """One measuring of the LVEF, with every finding that tells of it."""

    best: Finding  # the one that gives its value
    dated_by: Finding
    periods: tuple[Period, ...]  # when it can have been done, the likeliest first
    method: str | None
    findings: list[Finding] = field(default_factory=list)
    levels: set[Any] = field(default_factory=set)  # every number that a dated finding gives for it
    moment: float = 0.0  # its place in time, as `Note.moment`

    @classmethod
    def founded_by(cls, finding: Finding) -> "Study":
        return cls(finding, finding, finding.periods, finding.value.method, moment=_moment(finding))

    @property
    def technique(self) -> str | None:
        """A quote may name a nuclear scan's kind. How an echo was measured goes with its value."""
        told = self.findings if self.method == "nuclear" else ()
        return self.value.technique or next(
            (f.value.technique for f in told if f.value.method and f.value.technique), None
        )

    @property
    def value(self) -> Measurement:
        return self.best.value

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
        self.method = self.method or finding.value.method
        if finding.is_dated or finding.quote.clues.rank is Rank.PRELIMINARY:
            values = (finding.value, *finding.quote.others)
            self.levels.update(level(value) for value in values if value.label == "QUANT")
        if _outranks(finding, self.best):
            self.best = finding
        if self.dated_by.is_dated and finding is not self.dated_by:
            allowed = (
                finding.periods if finding.is_dated else [Period.between(1, finding.note.day.toordinal())]
            )
            shared = (own.within(told.first, told.last) for own in self.periods for told in allowed)
            self.periods = tuple(dict.fromkeys(filter(None, shared))) or self.periods


def find_studies(findings: Iterable[Finding]) -> list[Study]:
    """The studies, oldest first. The order in which the findings come changes nothing."""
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
    return _in_order(chart.studies, first_told, study_of)


def _as_told(finding: Finding) -> tuple[Any, ...]:
    return finding.note.moment, finding.note.id, finding.step, finding.wording


def _firmness(finding: Finding) -> tuple[int, ...]:
    """Numbers before words; of dated ones, reports and then the narrowest dates. Others stay as told."""
    is_word = finding.value.label != "QUANT"
    if not finding.is_dated:
        return 2, finding.date_source != "episode", is_word and finding.quote.tense < Tense.PRESENT
    width = sum(period.last - period.first + 1 for period in finding.periods)
    return not finding.quote.clues.is_report, width, is_word


def _outranks(finding: Finding, best: Finding) -> bool:
    if finding is best or (authority := _authority(finding)) != (standing := _authority(best)):
        return finding is not best and authority > standing
    # Of two quotes the fuller is the nearer to the report: 35-40% and not 35%, 38% and not 40%.
    is_alike = agreement(finding.value, best.value) >= (
        Agreement.LOOSE if finding.is_dated else Agreement.CLOSE
    )
    is_its_limit = best.value.comparator and finding.value.low in (best.value.low, best.value.high)
    return is_alike and not is_its_limit and _fullness(finding.value) > _fullness(best.value)


def _authority(finding: Finding) -> tuple[Any, ...]:
    """A number, at rest, corrected and not preliminary, from the last report."""
    value, clues = finding.value, finding.quote.clues
    read = (clues.rank is Rank.CORRECTION) - (clues.rank is Rank.PRELIMINARY)
    written = finding.note.moment if read > 0 or clues.is_report else 0
    return value.label == "QUANT", clues.rank is not Rank.UNDER_STRESS, read, clues.is_report, written


def _fullness(value: Measurement) -> int:
    if value.low is None or value.high is None or value.high - value.low > 10:
        return 0
    return 2 if value.low != value.high or value.low % 5 else 1


class _Chart:
    """The studies found so far, indexed by time and by value."""

    def __init__(self) -> None:
        self.studies: list[Study] = []
        self._by_level: dict[Any, list[Study]] = {}

    def file(self, finding: Finding) -> Study:
        moment = _moment(finding)
        same_level = self._by_level.setdefault(level(finding.value), [])
        at, among_same = bisect(self.studies, moment, key=_when), bisect(same_level, moment, key=_when)
        standing = self.studies[at - 1] if at else None
        study, best_fit = None, None
        for other in (
            *self.studies[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS],
            *same_level[max(among_same - 2, 0) : among_same + 1],
        ):
            if (fit := _fit(finding, other, other is standing)) and (best_fit is None or fit >= best_fit):
                study, best_fit = other, fit
        if study is None:
            study = Study.founded_by(finding)
            insort(self.studies, study, key=_when)
            insort(same_level, study, key=_when)
        study.add(finding)
        return study


def _when(study: Study) -> float:
    return study.moment


def _moment(finding: Finding) -> float:
    note = finding.note
    if not finding.periods or finding.periods[0].best == note.day.toordinal():
        return note.moment
    return finding.periods[0].best


def _fit(finding: Finding, study: Study, is_standing: bool) -> tuple[float, ...] | None:
    """How well a finding fits a study, or None. The standing study is the latest at the finding's time."""
    value, clues = finding.value, finding.quote.clues
    if value.method and study.method and value.method != study.method:
        return None
    agrees = agreement(value, study.value)
    if agrees < Agreement.CLOSE and level(value) in study.levels:
        agrees = Agreement.CLOSE  # a quote may give any of a report's figures, or a first read
    if agrees < Agreement.EXACT and _told_apart(finding, study):
        return None
    if finding.is_dated:
        apart = min(
            max(a.first - b.last, b.first - a.last, 0) for a in finding.periods for b in study.periods
        )
        if not _dates_allow(finding, study, agrees, apart):
            return None
        return agrees, -apart, -abs(_moment(finding) - study.moment)
    age = finding.note.moment - study.moment
    if study.earliest > finding.note.day.toordinal():
        return None
    if clues.rank is Rank.PRELIMINARY and study.dated_by.is_dated and -1 < age <= _MISDATED_BY:
        return (Agreement.EXACT + 1, -age)
    if clues.rank is Rank.CORRECTION and is_standing and age <= _CORRECTED_WITHIN:
        return (Agreement.EXACT + 1,)
    is_replaced = not is_standing and (study.best.note != finding.note or study.dated_by.is_dated)
    if not agrees or (is_replaced and _is_news(finding, agrees)):
        return None
    return min(agrees, Agreement.CLOSE), is_standing, agrees, -abs(age)


def _dates_allow(finding: Finding, study: Study, agrees: Agreement, apart: int) -> bool:
    ranks = (finding.quote.clues.rank, study.best.quote.clues.rank)
    is_a_second_read = Rank.CORRECTION in ranks or Rank.PRELIMINARY in ranks
    is_by_note = "report" in (finding.date_source, study.dated_by.date_source)
    if is_a_second_read and apart <= (_MISDATED_BY if is_by_note or Rank.CORRECTION in ranks else 1):
        return True
    if finding.quote.clues.is_report and study.best.quote.clues.is_report:
        return agrees >= Agreement.CLOSE and apart <= (_MISDATED_BY if is_by_note else 0)
    if agrees >= Agreement.CLOSE:
        return apart <= _MISDATED_BY
    is_one_day = all(period.first == period.last for period in (*finding.periods, *study.periods))
    return not apart and (bool(agrees) or (is_one_day and finding.note != study.best.note))


def _is_news(finding: Finding, agrees: Agreement) -> bool:
    """ "EF is now 25%" can't tell of a study that a later one has replaced."""
    is_present = finding.quote.tense >= Tense.PRESENT and finding.value.status == "current"
    return is_present and (finding.quote.clues.is_news or agrees is Agreement.LOOSE)


def _told_apart(finding: Finding, study: Study) -> bool:
    """Whether its own note sets it against another number of the study: "58% now, 60% before"."""
    other = study.findings[-1]
    if other.note != finding.note or "QUAL" in (other.value.label, finding.value.label):
        return False
    timings = (finding.quote.clues.timing, other.quote.clues.timing)
    is_a_change = Timing.EARLIER in timings or Timing.LATER in timings
    return is_a_change or (finding.is_dated and other.is_dated and finding.periods != other.periods)


def _earliest_likely(study: Study) -> int:
    return study.periods[0].first if study.dated_by.is_dated else 1


def _in_order(studies: list[Study], findings: list[Finding], study_of: dict[int, Study]) -> list[Study]:
    """Dates decide. A study with none, or with a loose one, stands where its note's wording puts it."""
    if len(studies) < 2:
        return studies
    by_note: dict[Note, list[Finding]] = {}
    for finding in findings:
        by_note.setdefault(finding.note, []).append(finding)
    known = [study.moment for study in studies if study.dated_by.quote.tense > Tense.EARLIER]
    for study in studies:
        founder = study.dated_by
        if founder.is_dated and study.periods[0].best != founder.periods[0].best:
            study.moment = study.periods[0].best
        # "Previous EF 25%", with nothing later in its note, is from before the latest that is known.
        is_last_told = founder is by_note[founder.note][-1]
        if founder.quote.tense == Tense.EARLIER and is_last_told and (before := bisect(known, study.moment)):
            study.moment = known[before - 1] - _MOMENT
    for told in reversed(by_note.values()):
        ceiling = float("inf")
        for finding in reversed(told):
            study = study_of[id(finding)]
            if study.moment >= ceiling and study.dated_by is finding and _earliest_likely(study) <= ceiling:
                study.moment = ceiling - _MOMENT
            ceiling = min(ceiling, study.moment)
    # Of two at one time the lower comes last, which is the safer answer.
    by_value = sorted(studies, key=lambda study: (lowness(study.value), study.best.note.id), reverse=True)
    return sorted(by_value, key=_when)
