"""The answers that studies give: for one note, or for a patient."""

from collections.abc import Sequence
from typing import NamedTuple

from ..rules.meanings import INDETERMINATE
from .bands import band_of, bounds, is_reduced, lowness, midpoint
from .findings import Note, place
from .grouping import find_studies
from .ordering import came_before
from .records import Measurement, Quote, Summary
from .settings import QUALITY_THRESHOLD
from .studies import Study

Answer = tuple[bool | None, Study | None]  # None without evidence; and the study that it rests on


class Criteria(NamedTuple):
    threshold: float = (
        QUALITY_THRESHOLD  # the highest LVEF that meets the LVEF criterion of CMS135 and CMS144
    )
    least_rise: float = 0  # points, for `improved`
    least_interval: int = 0  # days, for `improved`


class Answers(NamedTuple):
    latest: Study | None = None
    lowest: Study | None = None
    improved: Answer = (None, None)  # with the earlier study
    quality_measure: Answer = (None, None)


def summarize(
    quotes: Sequence[Quote], threshold: float = QUALITY_THRESHOLD, order: str | None = None
) -> Summary:
    """A note's answers are those of a chart that holds only this note."""
    studies = find_studies(place(quotes, Note(), order))
    latest, lowest, (improved, earlier), (met, evidence) = answer(studies, Criteria(threshold))
    if latest is None or lowest is None:
        return Summary()
    is_current = any(value.status == "current" for quote in quotes for value in (quote.value, *quote.others))
    return Summary(
        *(latest.value if is_current else None, lowest.value, band_of(latest.value), latest.value),
        *(improved, earlier.value if earlier else None, met, evidence.value if evidence else None),
    )


def answer(studies: Sequence[Study], criteria: Criteria) -> Answers:
    """`studies` stand oldest first."""
    if not studies:
        return Answers()
    *others, latest = studies
    from_lowest = sorted(studies, key=lambda study: lowness(study.value)) if others else studies
    before = [study for study in from_lowest if study is not latest and came_before(study, latest)]
    return Answers(
        latest,
        from_lowest[0],
        _first_yes([(_improved(study, latest, criteria), study) for study in before]),
        _first_yes([(_meets(study.value, criteria.threshold), study) for study in from_lowest]),
    )


def _improved(earlier: Study, latest: Study, criteria: Criteria) -> bool | None:
    was, still = is_reduced(earlier.value), is_reduced(latest.value)
    if was is False or still:
        return False
    if was is None or still is None:
        return None
    if criteria.least_rise:
        if "QUAL" in (earlier.value.label, latest.value.label):
            return None
        if midpoint(latest.value) - midpoint(earlier.value) < criteria.least_rise:
            return False
    if (
        criteria.least_interval
        and latest.moment - min(earlier.moment, earlier.latest) < criteria.least_interval
    ):
        return False if earlier.periods and latest.periods else None
    return True


def _meets(value: Measurement, threshold: float) -> bool | None:
    if value.label == "QUANT":
        return bounds(value)[1] <= threshold
    band = band_of(value)
    return None if band == INDETERMINATE else band == "reduced"


def _first_yes(answers: list[tuple[bool | None, Study]]) -> Answer:
    """Failing a yes, the answer of the first study, which is the lowest."""
    said, study = next((pair for pair in answers if pair[0]), answers[0] if answers else (None, None))
    return said, None if said is None else study
