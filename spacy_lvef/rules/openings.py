"""How a regular expression's matches can begin, so that it is tried only at the words that begin so."""

from collections.abc import Sequence
from re import _parser as parser  # type: ignore[attr-defined]  # the standard library has no public one
from typing import Any

from ..text.search import DIGIT, WORD_END

REPEATS = (parser.MAX_REPEAT, parser.MIN_REPEAT, parser.POSSESSIVE_REPEAT)
_ZERO_WIDTH = (parser.AT, parser.ASSERT, parser.ASSERT_NOT)
_LONGEST_WORD, _LONGEST_PHRASE, _LONGEST_FIGURE = 8, 6, 4  # steps; more are slow to compile


def openings_of(source: str) -> set[str]:
    """Every match starts with just one of these: a sign, or the first letters and figures of a phrase."""
    found = _openings(list(parser.parse(source)), "")
    return {opening for opening in found if not any(opening[:end] in found for end in range(len(opening)))}


def _openings(rest: Sequence[Any], begun: str) -> set[str]:
    longest = _LONGEST_FIGURE if DIGIT in begun else _LONGEST_PHRASE if WORD_END in begun else _LONGEST_WORD
    if not rest or len(begun) >= longest or begun.endswith(2 * WORD_END):
        return {begun}
    (operator, operand), *rest = rest
    if begun[-1:].isalnum() and (operator, operand) == (parser.AT, parser.AT_BOUNDARY):
        return {begun + WORD_END}
    if operator in _ZERO_WIDTH:
        return _openings(rest, begun)
    if operator is parser.SUBPATTERN:
        return _openings([*operand[-1], *rest], begun)
    if operator is parser.BRANCH:
        return {opening for choice in operand[1] for opening in _openings([*choice, *rest], begun)}
    if operator in REPEATS:
        least, most, body = operand
        once = _openings([*body, *(rest if most == 1 else [(operator, (0, most - 1, body)), *rest])], begun)
        return once if least else once | _openings(rest, begun)
    if characters := _characters(operator, operand):
        signs = {sign for sign in characters if not sign.isalnum()}
        steps = (characters - signs) | ({WORD_END} if begun and signs else set())
        return (set() if begun else signs).union(*(_openings(rest, begun + step) for step in steps))
    return {begun}


def _characters(operator: Any, operand: Any) -> set[str]:
    """Those that one step can match, or none if there are too many to list."""
    if operator is parser.LITERAL:
        return {DIGIT if chr(operand).isdigit() else chr(operand)}
    if operator is parser.CATEGORY:
        return {parser.CATEGORY_DIGIT: {DIGIT}, parser.CATEGORY_SPACE: {" "}}.get(operand, set())
    if operator is parser.RANGE:
        return {DIGIT} if chr(operand[0]).isdigit() and chr(operand[1]).isdigit() else set()
    members = [_characters(*member) for member in operand] if operator is parser.IN else []
    return set().union(*members) if all(members) else set()
