"""How a regular expression's matches can begin, so that it is tried only at the words that begin so."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from re import _parser as parser  # type: ignore[attr-defined]  # the standard library has no public one
from typing import Any

DIGIT = "0"  # stands for every digit
_REPEATS = (parser.MAX_REPEAT, parser.MIN_REPEAT, parser.POSSESSIVE_REPEAT)
_ZERO_WIDTH = (parser.AT, parser.ASSERT, parser.ASSERT_NOT)
_LONGEST = 6
WORD_END = " "


def openings_of(source: str) -> set[str]:
    """Every match starts with one of these. One that ends in WORD_END is a whole word, or a sign."""
    return _openings(list(parser.parse(source)), "")


def opening_of(word: str) -> str:
    return re.sub(r"\d", DIGIT, word) + WORD_END


def _openings(rest: Sequence[Any], begun: str) -> set[str]:
    if not rest or len(begun) >= _LONGEST or begun == DIGIT:
        return {begun}
    (operator, operand), *rest = rest
    if begun and (operator, operand) == (parser.AT, parser.AT_BOUNDARY):
        return {begun + WORD_END}
    if operator in _ZERO_WIDTH:
        return _openings(rest, begun)
    if operator is parser.SUBPATTERN:
        return _openings([*operand[-1], *rest], begun)
    if operator is parser.BRANCH:
        return {opening for choice in operand[1] for opening in _openings([*choice, *rest], begun)}
    if operator in _REPEATS:
        least, most, body = operand
        once = _openings([*body, *(rest if most == 1 else [(operator, (0, most - 1, body)), *rest])], begun)
        return once if least else once | _openings(rest, begun)
    if characters := _characters(operator, operand):
        ends = {(begun or sign) + WORD_END for sign in characters if not sign.isalnum()}
        return ends.union(*(_openings(rest, begun + letter) for letter in characters if letter.isalnum()))
    return {begun}


def _characters(operator: Any, operand: Any) -> set[str]:
    """Those that one step can match, or none if there are too many to list."""
    if operator is parser.LITERAL:
        return {opening_of(chr(operand))[0]}
    if operator is parser.CATEGORY:
        return {parser.CATEGORY_DIGIT: {DIGIT}, parser.CATEGORY_SPACE: {" "}}.get(operand, set())
    if operator is parser.RANGE:
        return {DIGIT} if chr(operand[0]).isdigit() and chr(operand[1]).isdigit() else set()
    members = [_characters(*member) for member in operand] if operator is parser.IN else []
    return set().union(*members) if all(members) else set()


def any_opening(openings: Iterable[str]) -> str:
    """A pattern for the longest of them, with a choice of letters at each step."""
    choices = []
    for first, group in groupby(sorted(openings, reverse=True), lambda opening: opening[:1]):
        step = {DIGIT: r"\d", WORD_END: r"(?![^\W_])"}.get(first, re.escape(first))
        choices.append(first and step + any_opening(opening[1:] for opening in group))
    return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"


def places_of(words: Iterable[str], text: str, start: int, end: int) -> list[int]:
    """Where any of a few words starts, in order. `find` is many times faster than `re`."""
    places = []
    for word in words:
        at = start - 1
        while (at := text.find(word, at + 1, end)) >= 0:
            places.append(at)
    return sorted(places)


def stems_of(source: str) -> list[str]:
    """The fewest openings, for a pattern that opens with letters."""
    stems = {opening.rstrip(WORD_END) for opening in openings_of(source)}
    return [stem for stem in stems if not any(stem[:length] in stems for length in range(len(stem)))]
