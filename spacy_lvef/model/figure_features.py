"""What the status weights see of a number beside the others of its note."""

from collections.abc import Sequence
from typing import NamedTuple

from ..rules.numbers import Number
from ..text.structure import Place
from .structure_features import hash_of

BAND_FEATURES, ORDER_FEATURES = 8, 6
_MOST_OTHERS = 8  # on each side
_NARROW = 5  # points; an echo reports "35-40%", and a key has "30-40%"
_ONE_KEY = 250  # characters


class Figure(NamedTuple):
    number: Number | None  # None for a level word
    start: int
    place: Place
    answer: int  # the status that the rules give it
    is_plain: bool  # a finding by the rules, and a point or a narrow range


def is_narrow(number: Number | None) -> bool:
    return bool(number and number.low and number.high and number.high - number.low <= _NARROW)


def figure_features(figures: Sequence[Figure]) -> list[list[int]]:
    """Hashes for each of a note's values, with 0 for none."""
    rows = []
    last = next((figure for figure in reversed(figures) if figure.is_plain), None)
    for at, figure in enumerate(figures):
        others = [*figures[max(at - _MOST_OTHERS, 0) : at], *figures[at + 1 : at + 1 + _MOST_OTHERS]]
        if number := figure.number:
            band = _as_band(number, figure, others) if number.low != number.high else []
            rows.append([*(map(hash_of, band) if band else [0] * BAND_FEATURES)])
            rows[-1] += map(hash_of, _in_order(figure, others, last))
        else:
            rows.append([0] * (BAND_FEATURES + ORDER_FEATURES))
    return rows


def _as_band(band: Number, figure: Figure, others: list[Figure]) -> list[str]:
    """A band that meets another is mostly a key's, and one that the findings lie outside is a criterion."""
    low, high = band.low or 0, band.high or 100
    shape = band.comparator[0] if band.comparator else is_narrow(band)
    holds, meets = set(), 0
    for other in others:
        if number := other.number:
            its_low, its_high = number.low or 0, number.high or 100
            if other.is_plain:
                holds.add(its_low <= high and low <= its_high)
            is_near = its_low != its_high and abs(other.start - figure.start) < _ONE_KEY
            meets += is_near and min(abs(its_low - high), abs(its_high - low)) <= 1
    return [
        f"shape {shape}",
        f"holds {shape} {sorted(holds)}",
        f"findings {shape} {bool(holds)}",
        f"findings {shape} {bool(holds)} {figure.answer}",
        f"meets {shape} {min(meets, 2)}",
        f"meets any {shape} {meets > 0}",
        f"width {min(high - low, 20)} {low % 5} {high % 5}",
        f"ends {shape} {low} {high}",
    ]


def _in_order(figure: Figure, others: list[Figure], last: Figure | None) -> list[str]:
    """Where the findings that differ from it stand. The last of a series is mostly the present one."""
    place, answer = figure.place, figure.answer
    differing = [other for other in others if other.is_plain and other.number != figure.number]
    in_line = {other.start > figure.start for other in differing if other.place.line == place.line}
    in_block = {
        other.start > figure.start
        for other in differing
        if other.place.block == place.block and other.place.line != place.line
    }
    is_as_last, is_row = last is not None and last.number == figure.number, bool(place.row)
    return [
        f"line {sorted(in_line)} {is_row}",
        f"line {sorted(in_line)} {is_row} {answer}",
        f"block {sorted(in_block)} {is_row}",
        f"others {min(len(differing), 2)} {answer}",
        f"as the last {is_as_last} {bool(differing)}",
        f"last {is_as_last} {last is figure} {answer}",
    ]
