"""The numbers behind a QUANT."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..text.characters import plain

_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENS = ("ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty")
_WORDS = {word: n for n, word in enumerate(_UNITS, 1)} | {"fifteen": 15, "fourty": 40}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS, 1)}
_NUMBER_WORD = re.compile(rf"\b({'|'.join(_WORDS)})\b(?:(?<=ty)[ -]*({'|'.join(_UNITS)})\b)?")
_FIGURE = re.compile(r"(?P<figure>\d*[.,]?\d+)(?P<decade> ?'? ?s\b)?")
_TOLERANCE = re.compile(r"(±|\+ ?/? ?-).*")
_THIRDS = {"low": (0, 3), "mid": (4, 6), "high": (7, 9), "upper": (7, 9)}
_THIRD = re.compile("|".join(_THIRDS))
_BELOW, _ABOVE = "less|lower|below|under|worse", "greater|more|higher|above|over|better|exce"
_INCLUSIVE = "not? ({1})|(or|and) ({0})|({0}).*equal"
_COMPARATORS = {
    "<=": re.compile(r"≤|<[ /or]*=|= ?<(?! )|at most|up to|" + _INCLUSIVE.format(_BELOW, _ABOVE)),
    ">=": re.compile(r"≥|>[ /or]*=|= ?>(?! )|at least|\+|plus|and up|" + _INCLUSIVE.format(_ABOVE, _BELOW)),
    "<": re.compile(f"<|{_BELOW}"),
    ">": re.compile(f">|{_ABOVE}"),
}


class Number(NamedTuple):
    low: float | None
    high: float | None
    comparator: str | None = None


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Number | None:
    """In percent. None when the text has no number, or one that no heart can have."""
    text = _TOLERANCE.sub("", plain(text)).replace("teens", "10s").replace("ties", "ty s")
    text = _NUMBER_WORD.sub(lambda words: str(_WORDS[words[1]] + _WORDS.get(words[2], 0)), text)
    figures = list(_FIGURE.finditer(text))
    if not 1 <= len(figures) <= 2:
        return None
    in_percent = "%" in text or "cent" in text
    ends: list[float] = []
    for figure, start in zip(figures, (0, figures[0].end()), strict=False):
        value = float(figure["figure"].replace(",", "."))
        if figure["decade"]:
            thirds = _THIRD.findall(text, start, figure.start())
            ends += [value + end for third in thirds for end in _THIRDS[third]] or [value, value + 9]
        else:
            ends.append(round(100 * value, 6) if value < 1 and not in_percent else value)
    low, high = min(ends), max(ends)
    if low <= 1 or high > 100:
        return None
    if figures[0]["decade"]:
        text = text.replace("lower", "")
    comparator = next((name for name, pattern in _COMPARATORS.items() if pattern.search(text)), None)
    if comparator is None:
        return Number(low, high)
    return Number(None, high, comparator) if comparator[0] == "<" else Number(low, None, comparator)


def is_within(bounds: tuple[int, ...], text: str) -> bool:
    """Whether a rule's `figures`, if it has any, allow a value. One that is no number is not ruled out."""
    number = parse_number(text) if bounds else None
    return number is None or bounds[0] <= (number.high or number.low or 0) <= bounds[1]
