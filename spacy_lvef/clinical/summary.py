"""A note's answer, from its measurements. Bands are those of AHA/ACC/HFSA 2022."""

from collections.abc import Mapping, Sequence

from ..rules.meanings import GRADES, INDETERMINATE, Timing
from .ordering import Ordering
from .records import Measurement, Summary
from .settings import QUALITY_THRESHOLD

REDUCED_UP_TO = 40.0
PRESERVED_FROM = 50.0

_GRADE_BANDS = {
    "hyperdynamic": "preserved",
    "normal": "preserved",
    "low_normal": "preserved",
    "mild": "mildly_reduced",
    "moderate": "reduced",
    "moderate_to_severe": "reduced",
    "severe": "reduced",
}


def summarize(
    measurements: Sequence[Measurement],
    threshold: float = QUALITY_THRESHOLD,
    timings: Mapping[int, Timing] | None = None,
) -> Summary:
    """Sum up measurements that stand in the order in which they were told. `timings` is by `start`."""
    now, past = _findings(measurements, "current"), _findings(measurements, "historical")
    if not now and not past:
        return Summary()
    ordering = Ordering(timings or {})
    latest = ordering.latest(now, past)
    before = ordering.before(latest, now, past)
    earlier = lowest_of(before) if before else None
    improved = _improved(earlier, latest) if earlier else None
    lowest = lowest_of(past + now)
    return Summary(
        latest if now else None,
        lowest,
        band_of(latest),
        latest,
        improved,
        None if improved is None else earlier,
        *_quality_measure(past + now, lowest, threshold),
    )


def bounds(number: Measurement) -> tuple[float, float]:
    """The least and the greatest LVEF that a number allows, to a tenth of a percent."""
    low = 0.0 if number.low is None else number.low
    high = 100.0 if number.high is None else number.high
    if number.comparator == ">":
        return round(low + 0.1, 1), high
    if number.comparator == "<":
        return low, round(high - 0.1, 1)
    return low, high


def band_of(value: Measurement) -> str:
    """One of reduced, mildly_reduced, preserved and indeterminate."""
    if value.label != "QUANT":
        return _GRADE_BANDS.get(value.grade or "", INDETERMINATE)
    low, high = bounds(value)
    if high <= REDUCED_UP_TO:
        return "reduced"
    if low >= PRESERVED_FROM:
        return "preserved"
    return "mildly_reduced" if low > REDUCED_UP_TO and high < PRESERVED_FROM else INDETERMINATE


def lowest_of(findings: Sequence[Measurement]) -> Measurement:
    """The lowest number, or the worst word if there is no number."""
    if len(findings) == 1:
        return findings[0]
    if numbers := [m for m in findings if m.label == "QUANT"]:
        return min(numbers, key=_height)
    return max(findings, key=lambda m: GRADES.index(m.grade) if m.grade in GRADES else -1)


def _height(number: Measurement) -> tuple[float, float]:
    low, high = bounds(number)
    return (low if number.high is None else high), low


def _findings(measurements: Sequence[Measurement], status: str) -> list[Measurement]:
    """The numbers of this status, or its words if it has no number."""
    found = [m for m in measurements if m.status == status]
    return [m for m in found if m.label == "QUANT"] or found


def _is_reduced(value: Measurement) -> bool | None:
    band = band_of(value)
    if band != INDETERMINATE:
        return band == "reduced"
    return False if value.label == "QUANT" and bounds(value)[0] > REDUCED_UP_TO else None


def _improved(earlier: Measurement, current: Measurement) -> bool | None:
    was, still = _is_reduced(earlier), _is_reduced(current)
    if was is False or still:
        return False
    return True if was and still is False else None


def _quality_measure(
    findings: list[Measurement], lowest: Measurement, threshold: float
) -> tuple[bool | None, Measurement | None]:
    for value in (lowest, *findings):
        if bounds(value)[1] <= threshold if value.label == "QUANT" else band_of(value) == "reduced":
            return True, value
    if lowest.label != "QUANT" and band_of(lowest) == INDETERMINATE:
        return None, None
    return False, lowest
