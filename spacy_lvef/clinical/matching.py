"""Whether a finding tells of a study that is known, and how well it fits."""

from ..rules.meanings import Timing
from ..text.dates import has_year
from .agreement import Agreement, agreement, is_exact, is_roughly, level
from .bands import band_of
from .findings import Finding
from .quotes import Tense
from .records import Rank
from .studies import Study

Fit = tuple[float, ...]  # the greater the better

_MISDATED_BY = 7  # days. A quote often gives the day on which the study was ordered or signed.
_NOTED_WITHIN = 30  # days. A date beside a value but no study's name may be that of a visit.
_MISREMEMBERED = 0.25  # of the time since, for "2 years ago"
_CORRECTED_WITHIN = 30  # days
_ONE_EPISODE = 90  # days
_LONGEST_STAY = 180  # days
_ONE_STATEMENT = 120  # characters
_YEAR = 365.25
_SAME_READ = Agreement.EXACT + 1  # a first and a second read fit each other whatever their values


def fit(finding: Finding, study: Study, is_standing: bool) -> Fit | None:
    """None if it is of another study. The standing study is the latest at the finding's time."""
    value = finding.value
    agrees = agreement(value, study.value)
    if agrees < Agreement.CLOSE and level(value) in study.levels:
        agrees = Agreement.CLOSE  # a quote may give any of a report's figures, or a first read
    if value.method and study.method and value.method != study.method:
        return (Agreement.NONE, 0) if agrees is Agreement.EXACT and _is_misnamed(finding, study) else None
    is_another_echo = study.kind and finding.quote.clues.kind not in (None, study.kind)
    if is_another_echo and (finding.is_dated or value.label == "QUANT" or finding.note != study.best.note):
        return None
    if not agrees and is_roughly(value, study.value) and _is_in_passing(finding, study):
        agrees = Agreement.LOOSE
    if agrees < Agreement.EXACT and _is_told_apart(finding, study):
        return None
    if not finding.is_dated:
        return _fit_undated(finding, study, agrees, is_standing)
    days_apart = min(
        max(a.first - b.last, b.first - a.last, 0) for a in finding.periods for b in study.periods
    )
    if _dates_allow(finding, study, agrees, days_apart):
        return agrees, -days_apart, -abs(finding.moment - study.moment)
    if agrees >= Agreement.CLOSE and _is_dated_in_doubt(finding, study, is_standing):
        return Agreement.NONE, -days_apart
    if agrees is Agreement.EXACT and _has_gone_stale(finding, study, is_standing):
        return Agreement.NONE, -days_apart
    return None


def _is_misnamed(finding: Finding, study: Study) -> bool:
    """Any test may be called an echo by a writer who has only its number."""
    value, clues = finding.value, finding.quote.clues
    is_quoted = not (finding.is_dated or clues.is_news or clues.is_just_done or clues.is_in_stay)
    is_later = finding.note.moment - study.moment > _NOTED_WITHIN and finding.note != study.best.note
    return value.method == "echo" and is_exact(value) and is_quoted and is_later


def _is_in_passing(finding: Finding, study: Study) -> bool:
    """Whether it shows no sign of a measuring of its own, so that its value may be rough."""
    value, clues = finding.value, finding.quote.clues
    if clues.is_report or clues.is_news or clues.is_just_done:
        return False
    if finding.note == study.best.note:
        return not finding.is_dated and value.text.startswith("~")
    is_recent = study.dated_by.is_dated and 0 <= finding.note.moment - study.moment <= _NOTED_WITHIN
    if is_recent and not finding.is_dated and clues.timing is Timing.UNMARKED and value.label == "QUANT":
        return True
    if finding.is_dated:
        return value.label == "QUANT" and study.dated_by.is_dated
    return (
        clues.timing is Timing.UNMARKED
        and not value.method
        and (value.label == "QUAL" or finding.quote.tense == Tense.BACKGROUND)
    )


def _fit_undated(finding: Finding, study: Study, agrees: Agreement, is_standing: bool) -> Fit | None:
    rank, age = finding.quote.clues.rank, finding.note.moment - study.moment
    if study.earliest > finding.note.day.toordinal():
        return None
    if rank is Rank.PRELIMINARY and study.dated_by.is_dated and -1 < age <= _MISDATED_BY:
        return _SAME_READ, -age
    is_a_repeat = finding.quote.clues.is_news and finding.value.method
    if rank is Rank.CORRECTION and is_standing and age <= (1 if is_a_repeat else _CORRECTED_WITHIN):
        return _SAME_READ, -age
    if not agrees and _is_awaited(finding, study, age):
        return Agreement.NONE, -age
    is_replaced = not is_standing and (study.best.note != finding.note or study.dated_by.is_dated)
    if (
        not agrees
        or (is_replaced and _is_news(finding, agrees))
        or _is_of_another_time(finding, study, agrees)
    ):
        return None
    return min(agrees, Agreement.CLOSE), is_standing, agrees, -abs(age)


def _is_awaited(finding: Finding, study: Study, age: float) -> bool:
    """Whether it can be the final read of a study that has had only a first one."""
    is_named = (
        finding.value.method and finding.quote.tense >= Tense.PRESENT and not finding.quote.clues.is_news
    )
    is_next = finding.note != study.best.note and 0 <= age <= _MISDATED_BY
    return bool(is_named) and is_next and study.best.quote.clues.rank is Rank.PRELIMINARY


def _is_of_another_time(finding: Finding, study: Study, agrees: Agreement) -> bool:
    """Whether the stay or the event that it is told with shows it to be of another study."""
    value, clues = finding.value, finding.quote.clues
    is_old = finding.moment - study.latest > _LONGEST_STAY
    if finding.note == study.dated_by.note:  # a note's answer must not hang on its date
        is_old = study.dated_by.is_dated and study.periods[0].last - study.periods[0].first > _ONE_EPISODE
    if is_old and value.status == "current" and finding.periods:
        # A quote grows rounder with the years, and never more exact.
        is_first_number = (value.label, study.value.label) == ("QUANT", "QUAL")
        is_exacter = value.method and (is_first_number or (is_exact(value) and not is_exact(study.value)))
        if clues.is_just_done or clues.is_in_stay or (is_exacter and level(value) not in study.levels):
            return True
    if finding.date_source != "episode" or not study.dated_by.is_dated:
        return False
    if not (value.date or clues.counted_from):
        return False  # "on admission"
    period = finding.periods[0]
    before = study.earliest - max(told.last for told in finding.periods)
    after = min(told.first for told in finding.periods) - study.latest
    if not value.date and (agrees < Agreement.CLOSE or finding.note == study.dated_by.note):
        return max(before, after) > _MISDATED_BY + period.last - period.first
    # An event may follow its study by years, but is seldom told with one that is long after it.
    is_sure = agrees < Agreement.EXACT or finding.note == study.dated_by.note
    return bool(value.method) and is_sure and before > _ONE_EPISODE


def _dates_allow(finding: Finding, study: Study, agrees: Agreement, days_apart: int) -> bool:
    told, known = finding.quote.clues, study.best.quote.clues
    is_by_note = "report" in (finding.date_source, study.dated_by.date_source)
    if Rank.CORRECTION in (told.rank, known.rank):
        return days_apart <= _MISDATED_BY and (
            study.best.note != finding.note or not days_apart or bool(agrees)
        )
    if Rank.PRELIMINARY in (told.rank, known.rank) and days_apart <= (_MISDATED_BY if is_by_note else 1):
        return True
    if told.is_report and known.is_report:
        is_filed_later = is_by_note or "imported" in (finding.date_source, study.dated_by.date_source)
        return agrees >= Agreement.CLOSE and days_apart <= (_MISDATED_BY if is_filed_later else 0)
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
        return max(_MISDATED_BY, _MISREMEMBERED * (finding.note.moment - finding.moment))
    is_a_month = finding.periods[0].last - finding.periods[0].first > _MISDATED_BY
    is_recalled = finding.note != study.dated_by.note and finding.note.moment - study.moment > _ONE_EPISODE
    if is_a_month and is_recalled and level(finding.value) == level(study.value):
        return _NOTED_WITHIN + 1  # the month before or after
    is_a_day = not is_a_month and finding.value.method and study.dated_by.value.date
    if is_a_day and level(finding.value) not in study.levels and not study.best.quote.clues.is_report:
        return 1  # two quotes that differ in both day and value
    is_unnamed = not finding.value.method and finding.date_source != "table"
    return _NOTED_WITHIN if is_unnamed and finding.moment > study.moment else _MISDATED_BY


def _is_dated_in_doubt(finding: Finding, study: Study, is_standing: bool) -> bool:
    """Whether its date may be of something else, or of a study to come: "7/3" in June."""
    date, clues = finding.value.date, finding.quote.clues
    if date and not (has_year(date) or clues.counted_from) and finding.moment < study.moment:
        return _YEAR - 2 * _NOTED_WITHIN < finding.note.moment - finding.moment < _YEAR
    return clues.is_dated_afar and is_standing and not clues.is_news


def _has_gone_stale(finding: Finding, study: Study, is_standing: bool) -> bool:
    """Whether "on 3/21" or "last month" was true when first written, and has been carried forward since."""
    date, period = finding.value.date, finding.periods[0]
    if finding.moment < study.moment or finding.quote.tense == Tense.LATEST or (date and has_year(date)):
        return False
    if not date:
        words = finding.value.relative_date
        return (
            bool(words)
            and not is_standing
            and any(other.value.relative_date == words for other in study.findings[:8])
        )
    off_anniversary = abs((period.best - study.moment + _YEAR / 2) % _YEAR - _YEAR / 2)
    if period.first == period.last:
        return off_anniversary <= 2
    return not is_standing and off_anniversary <= (period.last - period.first) / 2 + 1


def _is_news(finding: Finding, agrees: Agreement) -> bool:
    """ "EF is now 25%" can't tell of a study that a later one has replaced."""
    value, clues = finding.value, finding.quote.clues
    is_present = finding.quote.tense >= Tense.PRESENT or (finding.periods and clues.timing is Timing.LATEST)
    if not is_present or value.status != "current":
        return False
    is_a_finding = bool(value.grade and (value.method or band_of(value) != "preserved"))
    is_measured = clues.timing >= Timing.LATER or is_exact(value) or is_a_finding
    return clues.is_news or (agrees is Agreement.LOOSE and is_measured)


def _is_told_apart(finding: Finding, study: Study) -> bool:
    """Whether its own note sets it against another number of the study: "58% now, 60% before"."""
    other = study.findings[-1]
    if other.note != finding.note or "QUAL" in (other.value.label, finding.value.label):
        return False
    if other.quote.clues.rank is Rank.CORRECTION and level(finding.value) in study.levels:
        return False  # "30%, previously reported as 20%"
    timings = (finding.quote.clues.timing, other.quote.clues.timing)
    is_a_change = Timing.EARLIER in timings or Timing.LATER in timings
    is_a_change = is_a_change and abs(finding.value.start - other.value.start) <= _ONE_STATEMENT
    return is_a_change or (finding.is_dated and other.is_dated and finding.periods != other.periods)
