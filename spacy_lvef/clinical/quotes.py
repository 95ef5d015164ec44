"""Each time that a note tells of a study, with one value or with several."""

from collections.abc import Sequence
from enum import IntEnum

from ..rules.meanings import FINDING_STATUSES, Timing
from .records import Clues, Measurement, Quote, Rank

# Among the figures of one report. Linear methods misjudge a ventricle that doesn't contract evenly.
_TECHNIQUE_RANKS = {"teichholz": -2, "m_mode": -2, "visual": -1, "biplane": 1, "3d": 2}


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
    for value, clue in zip(values, clues, strict=True):
        if value.status in FINDING_STATUSES and not clue.names_diagnosis:
            groups.setdefault(value.start if clue.study is None else clue.study, []).append((value, clue))
    _attach_words(groups)
    quotes: list[Quote] = []
    tense = Tense.BACKGROUND
    for group in groups.values():
        (value, clue), *others = sorted(group, key=_authority, reverse=True)
        tense = _tense(value, clue, tense)
        quotes.append(Quote(value, clue, tuple(other for other, _ in others), tense))
    return tuple(quotes)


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
    value, clue = told
    is_at_rest = clue.timing is not Timing.UNDER_STRESS
    # A conclusion gives its answer first. Elsewhere a later value refines or corrects an earlier one.
    place = -value.start if clue.rank is Rank.CONCLUSION else value.start
    return (
        value.label == "QUANT",
        is_at_rest,
        clue.rank,
        _TECHNIQUE_RANKS.get(value.technique or "", 0),
        place,
    )


def _tense(value: Measurement, clue: Clues, told_before: Tense) -> Tense:
    if clue.timing is Timing.LATEST:
        return Tense.LATEST
    if value.date or value.relative_date:
        return Tense.PRESENT if clue.is_report and value.status == "current" else Tense.DATED
    if clue.timing <= Timing.EARLIER:
        return Tense.EARLIER
    tense = Tense.BACKGROUND if value.status == "historical" or clue.is_background else Tense.PRESENT
    return max(tense, min(told_before, Tense.PRESENT)) if clue.timing is Timing.LATER else tense


def clues_of(values: Sequence[Measurement], timings: dict[int, Timing]) -> list[Clues]:
    """Neighbours with one method, date and status are from one study, unless the wording moves on."""
    clues: list[Clues] = []
    for at, value in enumerate(values):
        timing, other = timings.get(value.start, Timing.UNMARKED), values[at - 1]
        is_alike = at and (value.method, value.date, value.status) == (other.method, other.date, other.status)
        is_near = is_alike and value.start - other.end < 60 and (value.method or value.label != other.label)
        goes_on = is_near and timing is Timing.UNMARKED is clues[-1].timing
        clues.append(
            Clues(timing, clues[-1].study if goes_on or (timing is Timing.UNDER_STRESS and at) else at)
        )
    return clues
