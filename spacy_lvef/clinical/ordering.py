"""Put studies in order of time. Dates decide; one with none stands where its note's wording puts it."""

from bisect import bisect
from collections.abc import Sequence
from operator import attrgetter

from ..rules.meanings import Timing
from ..text.dates import Period
from .bands import change_between, lowness
from .findings import Finding, Note, is_known
from .quotes import Tense
from .records import Change
from .studies import Study

_MOMENT = 1e-7  # of a day: less than a second
_RECENT = 180  # days
_ONE_TREATMENT = 550  # days: chemotherapy, and then a year of trastuzumab
_when = attrgetter("moment")


def in_order(studies: list[Study], filed: Sequence[tuple[Finding, Study]]) -> list[Study]:
    """`studies` stand by the moments of their first findings, and `filed` as the chart tells them."""
    by_note: dict[Note, list[tuple[Finding, Study]]] = {}
    for pair in filed:
        by_note.setdefault(pair[0].note, []).append(pair)
    placed = [study for study in studies if study.dated_by.periods]
    moments = list(map(_when, placed))
    for study in studies:
        dated_by = study.dated_by
        if dated_by.is_dated and study.periods[0].best != dated_by.periods[0].best:
            study.moment = study.periods[0].best
        is_last_told = dated_by is by_note[dated_by.note][-1][0]
        if not dated_by.periods and is_last_told:
            count = bisect(moments, study.moment)
            if count and _is_older(dated_by, placed[count - 1]):
                study.moment = moments[count - 1] - _MOMENT
            elif count or dated_by.quote.clues.is_workup:  # it has the day on which it was first told
                study.periods = (Period(1, *[dated_by.note.day.toordinal()] * 2),)
    for pairs in reversed(by_note.values()):
        ceiling = float("inf")
        for finding, study in reversed(pairs):
            is_placed = finding.periods and finding.quote.tense > Tense.EARLIER
            earliest = study.periods[0].first if is_placed and study.periods else 1
            if study.dated_by is finding and earliest <= ceiling <= study.moment:
                study.moment = ceiling - _MOMENT
            ceiling = min(ceiling, study.moment)
    # Of two at one time the lower comes last, which is the safer answer.
    by_value = sorted(studies, key=lambda study: (lowness(study.value), study.best.note.id), reverse=True)
    return sorted(by_value, key=_when)


def _is_older(undated: Finding, newest: Study) -> bool:
    """Whether a value that matches no study is from before the latest one known when it was told."""
    value, clues = undated.value, undated.quote.clues
    age, change = undated.note.moment - newest.moment, change_between(newest.value, value)
    if clues.is_workup and value.method and newest.dated_by.note != undated.note:
        # A baseline is quoted for as long as its treatment lasts, and is mostly the higher.
        return age < (_RECENT if change is Change.FALL else _ONE_TREATMENT)
    if undated.quote.tense == Tense.EARLIER:  # "previous EF 25%"
        return True
    if clues.timing >= Timing.LATER or clues.change is change or newest.dated_by.note == undated.note:
        return False
    # A problem list lags. But a lower number there may be all that the chart shows of a fall.
    if value.label != "QUANT":
        return value.status == "historical" and newest.value.label == "QUANT"
    return lowness(value) > lowness(newest.value) and age < _RECENT


def came_before(study: Study, later: Study) -> bool:
    """Whether dates or wording show it. Two values with nothing between them may be from one study."""
    first, second = study.dated_by, later.dated_by
    if study.latest < later.earliest:
        return True
    if first.note != second.note:
        if second.periods and min(study.latest + 1, first.note.moment) <= later.moment > study.moment:
            return second.note.written is not None or is_known(later.latest)
        pairs = ((a, b) for a in study.first_findings for b in later.first_findings if a.note == b.note)
        first, second = next(pairs, (first, first))
    if first.is_dated and second.is_dated and first.periods[0].last < second.periods[0].first:
        return True
    if first.is_dated and first.periods == second.periods:
        return False
    is_set_back = first.quote.tense < min(second.quote.tense, Tense.PRESENT)
    return first.step < second.step and (is_set_back or second.quote.clues.timing >= Timing.LATER)
