"""An undated value that matches a replaced study: an old quote, or the same value again.

After 30% and then 55%, "EF 30%" may be copied from an old note or be a relapse.
"""

from collections.abc import Sequence
from enum import Enum, auto

from ..rules.meanings import Timing
from .agreement import agreement, is_exact
from .bands import band_of, change_between
from .findings import Finding
from .intervals import LONGEST_STAY, ONE_EPISODE, USUAL_STAY
from .quotes import Tense
from .records import Change, Rank
from .studies import Study

_RETOLD_FOR = 270  # days after a newer study in which notes still give the one before, with no date


class Recurrence(Enum):
    QUOTE = auto()
    LIKELY_QUOTE = auto()
    LIKELY_NEW = auto()
    NEW = auto()


def recurrence(
    finding: Finding, in_note: Sequence[Finding], match: Study, before_match: Study | None, newest: Study
) -> Recurrence:
    """`in_note` are the last findings of its note, and `newest` is the study that replaced its `match`."""
    value, clues = finding.value, finding.quote.clues
    numbers = (other for other in finding.quote.others if other.label == "QUANT")
    if not _is_told_as_present(finding) or any(agreement(one, newest.value) for one in (value, *numbers)):
        return Recurrence.QUOTE
    differing = [other for other in in_note if not agreement(other.value, value)]
    if any(other.step > finding.step for other in differing):
        return Recurrence.QUOTE
    if of_newest := [other for other in differing if agreement(other.value, newest.value)]:
        is_set_against = all(other.quote.tense == Tense.EARLIER for other in of_newest)  # "30% (was 55%)"
        if not is_set_against or finding.quote.tense < Tense.PRESENT:
            return Recurrence.QUOTE
        # The same change may have been told before, when the match was new.
        is_retold = before_match and agreement(before_match.value, newest.value)
        return Recurrence.LIKELY_NEW if is_retold else Recurrence.NEW
    if finding.note in (match.dated_by.note, newest.dated_by.note):
        return Recurrence.QUOTE
    age = finding.note.moment - newest.moment
    if _is_another_change(finding, match, before_match, newest, age) or _is_a_result(
        finding, match, newest, age
    ):
        return Recurrence.LIKELY_NEW
    is_stated = finding.quote.tense >= Tense.PRESENT and not is_exact(value)
    is_stated |= clues.change is change_between(newest.value, value)
    if is_stated and age > USUAL_STAY and band_of(value) != band_of(newest.value):
        return Recurrence.LIKELY_QUOTE
    return Recurrence.QUOTE


def _is_told_as_present(finding: Finding) -> bool:
    value, clues = finding.value, finding.quote.clues
    if finding.is_dated or value.date or clues.counted_from or clues.timing <= Timing.EARLIER:
        return False
    is_present = value.status == "current" or clues.timing is Timing.LATEST or clues.change is Change.RISE
    return is_present and clues.rank not in (Rank.PRELIMINARY, Rank.CORRECTION)


def _is_another_change(
    finding: Finding, match: Study, before_match: Study | None, newest: Study, age: float
) -> bool:
    """Whether "dropped to" or "recovered" fits the step from the newest study, not that to its match."""
    change = finding.quote.clues.change
    if change is not change_between(newest.value, finding.value):
        return False
    if before_match and change is change_between(before_match.value, match.value):
        return False
    if any(other.quote.clues.change is change for other in match.first_findings):
        return False
    if change is Change.FALL:  # a low first study was a fall too, and its story is retold for a while
        return bool(before_match) or age > _RETOLD_FOR
    # "Recovered EF" stays in a problem list for a while after a relapse.
    return age > (ONE_EPISODE if finding.periods else LONGEST_STAY)


def _is_a_result(finding: Finding, match: Study, newest: Study, age: float) -> bool:
    """Whether it is told as a test's result, late enough for the test to have been repeated."""
    clues = finding.quote.clues
    if clues.is_presenting and finding.value.status == "current" and not clues.is_background:
        # An illness is a reason to expect a fall, and no reason to expect a rise.
        return age > USUAL_STAY and (
            clues.is_result or change_between(newest.value, finding.value) is Change.FALL
        )
    if not clues.is_result or finding.value.status != "current" or age <= _RETOLD_FOR:
        return False
    # Two studies seldom give the same unrounded number, and one that is quoted already is quoted again.
    last = match.findings[-1]
    is_still_quoted = last.quote.clues.is_result and finding.note.moment - last.note.moment < age
    return not (is_exact(finding.value) or is_still_quoted)
