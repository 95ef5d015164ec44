"""The syntax of patterns: regular expressions whose units are words, classes and sets."""

import re
from collections.abc import Callable, Iterator

_UNIT = re.compile(r"\(\?P<\w+>|\(\?<?[=!>]|\{[\d,]+\}|\[[^\]]*\]|\w+|\S")
_LITERAL = re.compile(r"(?<![<\w])[a-z]+\b")
_QUANTIFIERS = ("?", "*", "+", "{")

# The symbols that a match can start with, and whether it can be empty.
Opening = tuple[frozenset[int], bool]


def units_of(pattern: str) -> list[str]:
    return _UNIT.findall(pattern)


def literals_of(pattern: str) -> list[str]:
    return _LITERAL.findall(pattern)


def alternatives(units: list[str]) -> list[list[str]]:
    """Split at each `|` outside brackets."""
    choices: list[list[str]] = [[]]
    depth = 0
    for unit in units:
        depth += (unit[0] == "(") - (unit == ")")
        if unit == "|" and not depth:
            choices.append([])
        else:
            choices[-1].append(unit)
    return choices


def opening_of(units: list[str], of_unit: Callable[[str], Opening]) -> Opening:
    """Lookarounds are passed over, so it may name too many symbols, but never too few."""
    symbols: frozenset[int] = frozenset()
    can_be_empty = False
    for choice in alternatives(units):
        for atom, is_optional in _atoms(choice):
            if atom[0] in ("(?=", "(?!", "(?<=", "(?<!", "$"):
                continue
            own, is_empty = opening_of(atom[1:-1], of_unit) if atom[0][0] == "(" else of_unit(atom[0])
            symbols |= own
            if not (is_empty or is_optional):
                break
        else:
            can_be_empty = True
    return symbols, can_be_empty


def _atoms(units: list[str]) -> Iterator[tuple[list[str], bool]]:
    """Each unit or bracketed group, and whether its quantifier allows none of it."""
    at = 0
    while at < len(units):
        first, depth = at, 0
        while at == first or (depth and at < len(units)):
            depth += (units[at][0] == "(") - (units[at] == ")")
            at += 1
        atom, after = units[first:at], "".join(units[at : at + 1])
        while at < len(units) and units[at].startswith(_QUANTIFIERS):
            at += 1
        yield atom, after.startswith(("?", "*", "{0"))
