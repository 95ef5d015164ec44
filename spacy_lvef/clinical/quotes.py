"""Each time that a note tells of a study, with one value or with several."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from ..rules.meanings import FINDING_STATUSES, Timing
from ..text.relative_dates import is_recent, is_vague
from .agreement import Agreement, agreement
from .records import Clues, Measurement, Quote, Rank

Group = list[tuple[Measurement, Clues]]

_EXPLAINED = (Rank.UNDER_STRESS, Rank.PRELIMINARY, Rank.CORRECTION)  # why a study has a second figure
# Linear methods misjudge a ventricle that doesn't contract evenly.
_TECHNIQUE_RANKS = {"teichholz": -2, "visual": -1, "biplane": 1, "3d": 2}
_MOST_RETRACTED = 8
_MOST_SEARCHED = 8  # of a study's values, which keeps a long note linear
_BESIDE = 32  # characters


class Tense(IntEnum):
    """How recent the wording makes a quote, beside the others of its note."""

    EARLIER = 0  # "previously 25%", "down from 55%"
    BACKGROUND = 1  # "PMH: CHF (EF 25%)"
    DATED = 2
    PRESENT = 3
    LATEST = 4  # "now 55%"


def quotes_of(values: Sequence[Measurement], clues: Sequence[Clues]) -> tuple[Quote, ...]:
    """The patient's own values, gathered by the study that the note gives them to."""
    groups = _groups(values, clues)
    # A number that an addendum took back may still be quoted, and is then no study of its own.
    retracted = [v for v in values if v.status == "negated" and v.label == "QUANT"][:_MOST_RETRACTED]
    quotes = []
    tense = Tense.BACKGROUND
    for group in _merge_lesser_groups(groups) if len(groups) > 1 else groups:
        (value, clue), *lesser = sorted(group, key=_authority, reverse=True) if len(group) > 1 else group
        others = [other for other, _ in lesser] + retracted * (clue.is_report or clue.rank is Rank.CORRECTION)
        tense = _tense(value, clue, tense)
        if clue.rank is Rank.UNDER_STRESS and tense == Tense.PRESENT and len(groups) > 1:
            tense = Tense.BACKGROUND  # any resting value is the better answer
        quotes.append(Quote(value, clue._replace(study=None), tuple(others), tense))
    for at, (quote, after) in enumerate(pairwise(quotes)):
        if _ends_a_change(quote, after):
            quotes[at] = quote._replace(tense=Tense.PRESENT)
    return tuple(quotes)


def _ends_a_change(quote: Quote, after: Quote) -> bool:
    """In "fell to 30% from 55% in 2019" the first is the later, though it has no date and may be past."""
    is_beside = 0 < after.value.start - quote.value.end < _BESIDE
    is_undated = quote.tense == Tense.BACKGROUND and quote.clues.timing is Timing.LATER
    return is_undated and is_beside and after.tense == Tense.DATED and after.clues.timing is Timing.EARLIER


def _groups(values: Sequence[Measurement], clues: Sequence[Clues]) -> list[Group]:
    groups: list[Group] = []
    by_study: dict[object, Group] = {}
    for value, clue in zip(values, clues, strict=True):
        if value.status in FINDING_STATUSES and not clue.names_diagnosis:
            if not (group := by_study.get(clue.study)) or _is_another(value, clue, group):
                group = by_study[clue.study] = []
                groups.append(group)
            group.append((value, clue))
    return groups


def _is_another(value: Measurement, clue: Clues, group: Group) -> bool:
    """Outside a report, a study has two LVEFs only if the note says how they differ."""
    if clue.is_report or clue.rank in _EXPLAINED:
        return False
    alike = (member for member in reversed(group[-_MOST_SEARCHED:]) if member[0].label == value.label)
    other, its_clue = next(alike, group[-1])
    if its_clue.rank in _EXPLAINED or (clue.rank is Rank.CONCLUSION) != (its_clue.rank is Rank.CONCLUSION):
        return False
    agrees = agreement(value, other)
    if value.label != other.label:
        return not agrees and clue.timing != its_clue.timing
    if value.technique != other.technique and value.label == "QUANT":
        return False
    if clue.timing != its_clue.timing or clue.timing is Timing.LATER:
        return agrees < Agreement.EXACT
    return agrees < (Agreement.LOOSE if value.method else Agreement.CLOSE)


def _merge_lesser_groups(groups: list[Group]) -> list[Group]:
    """A stress value goes with the resting number, and a bare word or floor with the present one."""
    numbers = [_resting_number(group) for group in groups]
    present = [
        group
        for group, number in zip(groups, numbers, strict=True)
        if number and number.high and number.status == "current"
    ]
    kept = []
    for at, group in enumerate(groups):
        value, clue = group[0]
        host = None
        if numbers[at] is None and any(its_clue.rank is Rank.UNDER_STRESS for _, its_clue in group):
            beside = (near for near in (at - 1, at - 2, at - 3, at + 1, at + 2) if 0 <= near < len(groups))
            host = next((groups[near] for near in beside if _may_be_one(value, clue, numbers[near])), None)
        elif present and all(other.high is None for other, _ in group):  # words, or ">55%"
            is_bare = (
                not (value.date or value.relative_date or (value.low and value.method))
                and clue.timing is Timing.UNMARKED
            )
            host = present[-1] if is_bare and value.status == "current" else None
        if host is None:
            kept.append(group)
        else:
            host.extend(group)
    return kept


def _resting_number(group: Group) -> Measurement | None:
    return next((v for v, clue in group if v.label == "QUANT" and clue.rank is not Rank.UNDER_STRESS), None)


def _may_be_one(value: Measurement, clue: Clues, other: Measurement | None) -> bool:
    if other is None or (clue.timing is Timing.EARLIER and other.status == "current"):
        return False
    return (value.method in (None, other.method) or not other.method) and value.date in (None, other.date)


def _authority(member: tuple[Measurement, Clues]) -> tuple[int, ...]:
    """Of equals the first told, as a report gives its answer before the rest; but the last of two reads."""
    value, clue = member
    technique = _TECHNIQUE_RANKS.get(value.technique or "", 0)
    if clue.rank is Rank.CONCLUSION and value.technique != "teichholz":
        technique = 0
    place = value.start if clue.rank in (Rank.PRELIMINARY, Rank.CORRECTION) else -value.start
    is_closed = None not in (value.low, value.high)
    return value.label == "QUANT", clue.rank, not clue.is_in_table, is_closed, technique, place


def _tense(value: Measurement, clue: Clues, told_before: Tense) -> Tense:
    if value.relative_date and is_vague(value.relative_date) and clue.timing is Timing.EARLIER:
        return Tense.EARLIER
    if value.relative_date and is_recent(value.relative_date):
        return Tense.LATEST
    if value.date or value.relative_date:
        return Tense.DATED
    if clue.timing is Timing.LATEST:
        return Tense.LATEST
    if clue.is_report:
        return Tense.PRESENT
    if clue.timing is Timing.EARLIER:
        return Tense.EARLIER
    tense = Tense.BACKGROUND if value.status == "historical" or clue.is_background else Tense.PRESENT
    return max(tense, min(told_before, Tense.PRESENT)) if clue.timing is Timing.LATER else tense
