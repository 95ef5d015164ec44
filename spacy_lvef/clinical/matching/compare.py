"""Compare a finding with a study: first in value and method, and then in time."""

from ...rules.meanings import Timing
from ..agreement import Agreement, agreement, is_exact, is_roughly, level
from ..findings import Finding
from ..quotes import Tense
from ..records import Rank
from ..studies import Study
from .dated import fit_dated
from .fits import Fit, Strength
from .undated import fit_undated

_FRESH_FOR = 30  # days for which writers have a study's own result at hand
_ONE_STATEMENT = 120  # characters


def fit(finding: Finding, study: Study, is_newest: bool) -> Fit | None:
    """None if it is of another study. `is_newest` says that the study is the last before the finding."""
    value = finding.value
    agrees = agreement(value, study.value)
    if agrees < Agreement.CLOSE and level(value) in study.levels:
        agrees = Agreement.CLOSE  # a quote may give any of a report's figures, or a first read
    if value.method and study.method and value.method != study.method:
        return Fit(Strength.WEAK) if agrees is Agreement.EXACT and _is_misnamed(finding, study) else None
    is_another_echo = study.kind and finding.quote.clues.kind not in (None, study.kind)
    if is_another_echo and (finding.is_dated or value.label == "QUANT" or finding.note != study.best.note):
        return None
    if not agrees and is_roughly(value, study.value) and _is_in_passing(finding, study):
        agrees = Agreement.LOOSE
    if agrees < Agreement.EXACT and _is_told_apart(finding, study):
        return None
    return (fit_dated if finding.is_dated else fit_undated)(finding, study, agrees, is_newest)


def _is_misnamed(finding: Finding, study: Study) -> bool:
    """Any test may be called an echo by a writer who has only its number."""
    value, clues = finding.value, finding.quote.clues
    is_quoted = not (finding.is_dated or clues.is_news or clues.is_just_done or clues.is_in_stay)
    is_later = finding.note.moment - study.moment > _FRESH_FOR and finding.note != study.best.note
    return value.method == "echo" and is_exact(value) and is_quoted and is_later


def _is_in_passing(finding: Finding, study: Study) -> bool:
    """Whether it shows no sign of a measuring of its own, so that its value may be rough."""
    value, clues = finding.value, finding.quote.clues
    if clues.is_report or clues.is_news or clues.is_just_done:
        return False
    if finding.note == study.best.note:
        return not finding.is_dated and value.text.startswith("~")
    is_recent = study.dated_by.is_dated and 0 <= finding.note.moment - study.moment <= _FRESH_FOR
    if is_recent and not finding.is_dated and clues.timing is Timing.UNMARKED and value.label == "QUANT":
        return True
    if finding.is_dated:
        return value.label == "QUANT" and study.dated_by.is_dated
    return (
        clues.timing is Timing.UNMARKED
        and not value.method
        and (value.label == "QUAL" or finding.quote.tense == Tense.BACKGROUND)
    )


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
