"""Whether two values can be tellings of one study."""

from enum import IntEnum

from ..rules.meanings import INDETERMINATE
from .bands import bounds
from .records import Measurement

# The LVEFs for which writers use each word. Laboratories differ, so neighbours overlap.
_USED_FOR = {
    "hyperdynamic": (62, 100),
    "normal": (50, 100),
    "low_normal": (47, 57),
    "reduced": (0, 52),
    "mild": (40, 54),
    "mild_to_moderate": (35, 49),
    "moderate": (30, 45),
    "moderate_to_severe": (20, 40),
    "severe": (0, 35),
    INDETERMINATE: (0, 100),
}
_ROUNDED_TO = 5


class Agreement(IntEnum):
    NONE = 0
    LOOSE = 1  # 38% and "about 40%"; 28% and <30%; 35% and "moderate"
    CLOSE = 2  # 35-40% and 35%; 56.2% and 56%
    EXACT = 3


def level(value: Measurement) -> tuple[float | None, float | None, str | None]:
    return value.low, value.high, value.grade


def agreement(one: Measurement, other: Measurement) -> Agreement:
    if one.low == other.low and one.high == other.high and one.grade == other.grade:
        return Agreement.EXACT
    (low, high), (other_low, other_high) = _reach(one), _reach(other)
    gap = max(low, other_low) - min(high, other_high)
    if one.label == other.label == "QUAL":  # "mild" is not "normal", though both are used for 52%
        return Agreement.LOOSE if gap <= -_ROUNDED_TO else Agreement.NONE
    if None in (one.low, one.high, other.low, other.high):
        return Agreement.LOOSE if gap <= 0 else Agreement.NONE
    if low < high and other_low < other_high:  # 35-40% is not 40-45%
        return Agreement.LOOSE if gap < 0 else Agreement.NONE
    if gap < 1:
        return Agreement.CLOSE
    is_rounded = any(end % _ROUNDED_TO == 0 for end in (max(low, other_low), min(high, other_high)))
    return Agreement.LOOSE if is_rounded and gap <= _ROUNDED_TO / 2 else Agreement.NONE


def is_exact(value: Measurement) -> bool:
    """Whether it is one number that was not rounded."""
    return value.low is not None and value.low == value.high and value.low % _ROUNDED_TO > 0


def is_roughly(quoted: Measurement, known: Measurement) -> bool:
    """Whether a careless writer might tell a known number so: 25% for 28%, "preserved" for 46%."""
    if known.low is None or known.high is None:
        return False
    low, high = _reach(quoted)
    gap = max(low, known.low) - min(high, known.high)
    if quoted.label == "QUAL":
        return gap <= _ROUNDED_TO
    return gap < _ROUNDED_TO and low % _ROUNDED_TO == high % _ROUNDED_TO == 0 and known.low % _ROUNDED_TO > 0


def _reach(value: Measurement) -> tuple[float, float]:
    if value.label != "QUANT":
        return _USED_FOR[value.grade or INDETERMINATE]
    low, high = bounds(value)
    return value.low or low, value.high or high
