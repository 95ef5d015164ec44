"""Whether a dated finding's days allow it to tell of a study."""

from ...text.dates import has_year, month_and_year
from ..agreement import Agreement, level
from ..findings import Finding
from ..intervals import MISDATED_BY, ONE_EPISODE
from ..quotes import Tense
from ..records import Rank
from ..studies import Study
from .fits import STRENGTH_OF, Fit, Strength

# In days.
_WEEK, _MONTH, _YEAR = 7, 31, 365.25
_NOTED_WITHIN = 30  # a date beside a value but no study's name may be that of a visit
_BOOKED_AHEAD = 60
_SAME_DAY_OF_YEAR = 2

_MISREMEMBERED = 0.25  # of the time since, for "2 years ago"


def fit_dated(finding: Finding, study: Study, agrees: Agreement, is_newest: bool) -> Fit | None:
    days_apart = min(
        max(a.first - b.last, b.first - a.last, 0) for a in finding.periods for b in study.periods
    )
    if _dates_allow(finding, study, agrees, days_apart):
        best_days_apart = abs(finding.moment - study.moment)
        return Fit(STRENGTH_OF[agrees], nearness=-days_apart, nearness_of_best_days=-best_days_apart)
    if agrees >= Agreement.CLOSE and _is_dated_in_doubt(finding, study, is_newest):
        return Fit(Strength.WEAK, nearness=-days_apart)
    if agrees is Agreement.EXACT and (
        _has_gone_stale(finding, study, is_newest) or _is_its_month(finding, study)
    ):
        return Fit(Strength.WEAK, nearness=-days_apart)
    return None


def _dates_allow(finding: Finding, study: Study, agrees: Agreement, days_apart: int) -> bool:
    clues, known = finding.quote.clues, study.best.quote.clues
    is_by_note = "report" in (finding.date_source, study.dated_by.date_source)
    if Rank.CORRECTION in (clues.rank, known.rank):
        return days_apart <= MISDATED_BY and (
            study.best.note != finding.note or not days_apart or bool(agrees)
        )
    if Rank.PRELIMINARY in (clues.rank, known.rank) and days_apart <= (MISDATED_BY if is_by_note else 1):
        return True
    if clues.is_report and known.is_report:
        is_filed_later = is_by_note or "imported" in (finding.date_source, study.dated_by.date_source)
        return agrees >= Agreement.CLOSE and days_apart <= (MISDATED_BY if is_filed_later else 0)
    if days_apart and study.earliest > finding.note.day.toordinal():
        return False  # it was told before this study was done
    if agrees >= Agreement.CLOSE:
        if _is_a_repeat(finding, study):
            return days_apart <= 1
        return days_apart <= _leeway(finding, study)
    if days_apart:
        return bool(agrees) and days_apart == 1
    is_one_day = all(period.first == period.last for period in (*finding.periods, *study.periods))
    return bool(agrees) or (is_one_day and finding.note != study.best.note)


def _is_a_repeat(finding: Finding, study: Study) -> bool:
    """Whether it is told as a repeat, on a later day, of a study that wasn't one."""
    is_told_so = finding.quote.clues.is_news and not study.dated_by.quote.clues.is_news
    return is_told_so and bool(finding.value.method and finding.value.date) and finding.moment > study.moment


def _leeway(finding: Finding, study: Study) -> float:
    """The days by which a quote of the same value may be off."""
    if finding.value.relative_date:
        return max(MISDATED_BY, _MISREMEMBERED * (finding.note.moment - finding.moment))
    is_a_month = finding.periods[0].last - finding.periods[0].first > _WEEK
    is_recalled = finding.note != study.dated_by.note and finding.note.moment - study.moment > ONE_EPISODE
    if is_a_month and is_recalled and level(finding.value) == level(study.value):
        return _MONTH  # the month before or after
    is_a_day = not is_a_month and finding.value.method and study.dated_by.value.date
    if is_a_day and level(finding.value) not in study.levels and not study.best.quote.clues.is_report:
        return 1  # two quotes that differ in both day and value
    is_unnamed = not finding.value.method and finding.date_source != "table"
    return _NOTED_WITHIN if is_unnamed and finding.moment > study.moment else MISDATED_BY


def _is_dated_in_doubt(finding: Finding, study: Study, is_newest: bool) -> bool:
    """Whether its date may be of something else, or of a study to come: "7/3" in June."""
    date, clues = finding.value.date, finding.quote.clues
    if date and not (has_year(date) or clues.counted_from) and finding.moment < study.moment:
        return _YEAR - _BOOKED_AHEAD < finding.note.moment - finding.moment < _YEAR
    return clues.has_doubtful_date and is_newest and not clues.is_news


def _is_its_month(finding: Finding, study: Study) -> bool:
    """Whether "5/21", which was read as a day, is the study's month and year."""
    month = month_and_year(finding.value.date) if finding.value.date else None
    return bool(month and study.dated_by.is_dated and month.first <= study.periods[0].best <= month.last)


def _has_gone_stale(finding: Finding, study: Study, is_newest: bool) -> bool:
    """Whether "on 3/21" or "last month" was true when first written, and has been carried forward since."""
    date, period = finding.value.date, finding.periods[0]
    if finding.moment < study.moment or finding.quote.tense == Tense.LATEST or (date and has_year(date)):
        return False
    if not date:
        words = finding.value.relative_date
        return (
            bool(words)
            and not is_newest
            and any(other.value.relative_date == words for other in study.first_findings)
        )
    off_anniversary = abs((period.best - study.moment + _YEAR / 2) % _YEAR - _YEAR / 2)
    if period.first == period.last:
        return off_anniversary <= _SAME_DAY_OF_YEAR
    return not is_newest and off_anniversary <= (period.last - period.first) / 2 + 1
