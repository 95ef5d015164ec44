"""Whether a finding with no date of its own can tell of a study."""

from ...rules.meanings import Timing
from ..agreement import Agreement, is_exact, level
from ..bands import band_of
from ..findings import Finding
from ..intervals import LONGEST_STAY, MISDATED_BY, ONE_EPISODE
from ..quotes import Tense
from ..records import Rank
from ..studies import Study
from .fits import STRENGTH_OF, Fit, Strength

_FINALIZED_WITHIN = 7  # days
_CORRECTED_WITHIN = 30  # days


def fit_undated(finding: Finding, study: Study, agrees: Agreement, is_newest: bool) -> Fit | None:
    rank, age = finding.quote.clues.rank, finding.note.moment - study.moment
    if study.earliest > finding.note.day.toordinal():
        return None
    if rank is Rank.PRELIMINARY and study.dated_by.is_dated and -1 < age <= _FINALIZED_WITHIN:
        return Fit(Strength.SAME_READ, nearness=-age)
    is_a_repeat = finding.quote.clues.is_news and finding.value.method
    if rank is Rank.CORRECTION and is_newest and age <= (1 if is_a_repeat else _CORRECTED_WITHIN):
        return Fit(Strength.SAME_READ, nearness=-age)
    if not agrees and _is_awaited(finding, study, age):
        return Fit(Strength.WEAK, nearness=-age)
    is_replaced = not is_newest and (study.best.note != finding.note or study.dated_by.is_dated)
    if (
        not agrees
        or (is_replaced and _tells_of_a_new_study(finding, agrees))
        or _is_of_another_time(finding, study, agrees)
    ):
        return None
    return Fit(min(STRENGTH_OF[agrees], Strength.CLOSE), is_newest, agrees, -abs(age))


def _is_awaited(finding: Finding, study: Study, age: float) -> bool:
    """Whether it can be the final read of a study that has had only a first one."""
    is_named = (
        finding.value.method and finding.quote.tense >= Tense.PRESENT and not finding.quote.clues.is_news
    )
    is_next = finding.note != study.best.note and 0 <= age <= _FINALIZED_WITHIN
    return bool(is_named) and is_next and study.best.quote.clues.rank is Rank.PRELIMINARY


def _is_of_another_time(finding: Finding, study: Study, agrees: Agreement) -> bool:
    """Whether the stay or the event that it is told with shows it to be of another study."""
    value, clues = finding.value, finding.quote.clues
    is_old = finding.moment - study.latest > LONGEST_STAY
    if finding.note == study.dated_by.note:  # a summary has no note date, and must give the same answer
        is_old = study.dated_by.is_dated and study.periods[0].last - study.periods[0].first > ONE_EPISODE
    if is_old and value.status == "current" and finding.periods:
        # Writers round an old number or turn it into a word, so a more exact one was newly measured.
        is_first_number = (value.label, study.value.label) == ("QUANT", "QUAL")
        is_exacter = value.method and (is_first_number or (is_exact(value) and not is_exact(study.value)))
        if clues.is_just_done or clues.is_in_stay or (is_exacter and level(value) not in study.levels):
            return True
    if finding.date_source != "episode" or not study.dated_by.is_dated:
        return False
    if not (value.date or clues.counted_from):
        return False  # "on admission"
    period = finding.periods[0]
    before = study.earliest - max(reading.last for reading in finding.periods)
    after = min(reading.first for reading in finding.periods) - study.latest
    if not value.date:  # it is counted from another date
        is_doubted = agrees < Agreement.CLOSE or finding.note == study.dated_by.note
        if max(before, after) > (MISDATED_BY if is_doubted else LONGEST_STAY) + period.last - period.first:
            return True
        if is_doubted:
            return False
    # An event may follow its study by years, but is seldom told with one that is long after it.
    is_sure = agrees < Agreement.EXACT or finding.note == study.dated_by.note
    return bool(value.method) and is_sure and before > ONE_EPISODE


def _tells_of_a_new_study(finding: Finding, agrees: Agreement) -> bool:
    """ "EF is now 25%" can't tell of a study that a later one has replaced."""
    value, clues = finding.value, finding.quote.clues
    is_present = finding.quote.tense >= Tense.PRESENT or (finding.periods and clues.timing is Timing.LATEST)
    if not is_present or value.status != "current":
        return False
    is_a_finding = bool(value.grade and (value.method or band_of(value) != "preserved"))
    is_measured = clues.timing >= Timing.LATER or is_exact(value) or is_a_finding
    return clues.is_news or (agrees is Agreement.LOOSE and is_measured)
