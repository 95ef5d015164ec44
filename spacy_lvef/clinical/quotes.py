"""Each time that a note tells of a study, with one value or with several."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from ..rules.meanings import FINDING_STATUSES, Timing
from ..text.relative_dates import is_recent
from .agreement import Agreement, agreement
from .origins.told import Told
from .records import Clues, Measurement, Quote, Rank

# Among the figures of one report. Linear methods misjudge a ventricle that doesn't contract evenly.
_EXPLAINED = (Rank.UNDER_STRESS, Rank.PRELIMINARY, Rank.CORRECTION)
_TECHNIQUE_RANKS = {"teichholz": -2, "visual": -1, "biplane": 1, "3d": 2}


class Tense(IntEnum):
    """How recent the wording makes a quote, beside the others of its note."""

    EARLIER = 0  # "previously 25%", "down from 55%"
    BACKGROUND = 1  # "PMH: CHF (EF 25%)"
    DATED = 2
    PRESENT = 3
    LATEST = 4  # "now 55%"


def quotes_of(values: Sequence[Measurement], clues: Sequence[Clues]) -> tuple[Quote, ...]:
    """The patient's own values, gathered by the study that the note gives them to."""
    groups: dict[object, list[tuple[Measurement, Clues]]] = {}
    retracted = []
    restarts: Counter[object] = Counter()
    for value, clue in zip(values, clues, strict=True):
        if value.status == "negated" and value.label == "QUANT":
            retracted.append(value)
        if value.status not in FINDING_STATUSES or clue.names_diagnosis:
            continue
        if clue.rank is Rank.UNDER_STRESS and not isinstance(clue.study, Told) and groups:
            next(reversed(groups.values())).append((value, clue))  # with the resting value before it
            continue
        if (group := groups.get((clue.study, restarts[clue.study]))) and _is_another(value, clue, group):
            restarts[clue.study] += 1
        groups.setdefault((clue.study, restarts[clue.study]), []).append((value, clue))
    _attach_words(groups)
    quotes: list[Quote] = []
    tense = Tense.BACKGROUND
    for group in groups.values():
        (value, clue), *others = sorted(group, key=_authority, reverse=True)
        tense = _tense(value, clue, tense)
        # A number that an addendum took back may still be quoted, and is then no study of its own.
        wrong = retracted if clue.is_report or clue.rank is Rank.CORRECTION else ()
        quotes.append(
            Quote(value, clue._replace(study=None), (*(other for other, _ in others), *wrong), tense)
        )
    return tuple(quotes)


def _is_another(value: Measurement, clue: Clues, group: list[tuple[Measurement, Clues]]) -> bool:
    """Outside a report, a study has two LVEFs only if the note says how they differ."""
    other, its_clue = next((told for told in reversed(group) if told[0].label == value.label), group[-1])
    if clue.is_report or clue.rank in _EXPLAINED or its_clue.rank in _EXPLAINED:
        return False
    if clue.rank != its_clue.rank and Rank.CONCLUSION in (clue.rank, its_clue.rank):
        return False
    agrees = agreement(value, other)
    if value.label != other.label:
        return not agrees and clue.timing != its_clue.timing
    if value.technique != other.technique and value.label == "QUANT":
        return False
    is_a_change = clue.timing != its_clue.timing or clue.timing is Timing.LATER
    return agrees < (Agreement.EXACT if is_a_change else Agreement.LOOSE if value.method else Agreement.CLOSE)


def _attach_words(groups: dict[object, list[tuple[Measurement, Clues]]]) -> None:
    """A word with no study of its own describes a number of the same tense, and is no later finding."""
    numbers = {v.status: group for group in groups.values() for v, _ in group if v.label == "QUANT"}
    for study, group in list(groups.items()):
        value, clue = group[0]
        has_own = value.date or value.relative_date or clue.timing is not Timing.UNMARKED
        is_words = all(told.label == "QUAL" for told, _ in group)
        if is_words and not has_own and value.status == "current" and "current" in numbers:
            numbers["current"].extend(groups.pop(study))


def _authority(told: tuple[Measurement, Clues]) -> tuple[int, ...]:
    """Of equals the first told: a report gives its answer, or the resting value, before the rest."""
    value, clue = told
    is_bounded = None not in (value.low, value.high)
    technique = _TECHNIQUE_RANKS.get(value.technique or "", 0)
    if clue.rank is Rank.CONCLUSION:
        technique = min(technique, 0) if value.technique == "teichholz" else 0
    place = value.start if clue.rank in (Rank.PRELIMINARY, Rank.CORRECTION) else -value.start
    return value.label == "QUANT", clue.rank, is_bounded, technique, place


def _tense(value: Measurement, clue: Clues, told_before: Tense) -> Tense:
    if value.relative_date and is_recent(value.relative_date):
        return Tense.LATEST
    if value.date or value.relative_date:
        return Tense.DATED
    if clue.timing is Timing.LATEST:
        return Tense.LATEST
    if clue.is_report:
        return Tense.PRESENT
    if clue.timing is Timing.EARLIER or clue.rank is Rank.UNDER_STRESS:
        return Tense.EARLIER
    tense = Tense.BACKGROUND if value.status == "historical" or clue.is_background else Tense.PRESENT
    return max(tense, min(told_before, Tense.PRESENT)) if clue.timing is Timing.LATER else tense
