"""The syntax of patterns: regular expressions whose units are words, classes and sets."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

_UNIT = re.compile(r"\(\?P<\w+>|\(\?<?[=!>]|\{[\d,]+\}|\[[^\]]*\]|\w+|\S")
_LITERAL = re.compile(r"(?<![<\w])[a-z]+\b")
_QUANTIFIERS = ("?", "*", "+", "{")

_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}

# An outline covers so many symbols before a match's start, and so many from there on.
BEHIND, AHEAD = 1, 3
PLACES = BEHIND + AHEAD
# For each length of a match, with AHEAD for any more, the symbols that can't stand at each of those places.
# Bit `PLACES * symbol + place` says so. An outline may allow too much, but never too little.
Outline = dict[int, int]
_EMPTY: Outline = {0: 0}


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


class Outliner:
    """Works out the outlines of patterns over `count` symbols. `of_unit` gives that of a name or a set."""

    def __init__(self, count: int, of_unit: Callable[[str], Outline]) -> None:
        self._of_unit, self._count = of_unit, count
        self._everywhere = (1 << PLACES * count) - 1
        self._first_place = self._everywhere // ((1 << PLACES) - 1)

    def of_symbols(self, symbols: frozenset[int]) -> Outline:
        return {1: (self._first_place - sum(1 << PLACES * symbol for symbol in symbols)) << BEHIND}

    def of_units(self, units: list[str]) -> Outline:
        choices: list[tuple[int, int]] = []
        for choice in alternatives(units):
            outline = _EMPTY
            for atom, least, most in _atoms(choice):
                if min(outline) < AHEAD:
                    outline = self._then(outline, self._repeated(self._of_atom(atom), least, most))
            choices += outline.items()
        return _any_of(choices)

    def fits(self, outline: Outline) -> NDArray[np.bool_]:
        """[place, symbol]: whether a match may have it there."""
        size = PLACES * self._count
        barred = np.frombuffer(reduce(and_, outline.values()).to_bytes(size // 8 + 1, "little"), np.uint8)
        return np.unpackbits(barred, count=size, bitorder="little").reshape(-1, PLACES).T == 0

    def _of_atom(self, atom: list[str]) -> Outline:
        if atom[0] in ("(?!", "(?<!", "^", "$"):
            return _EMPTY
        if atom[0][0] != "(":
            return self._of_unit(atom[0])
        inner = self.of_units(atom[1:-1])
        if atom[0] == "(?=":
            return {0: reduce(and_, inner.values())}
        if atom[0] == "(?<=":
            ((width, barred),) = inner.items()
            return {0: self._moved(barred, -width)} if width < AHEAD else _EMPTY
        return inner

    def _repeated(self, once: Outline, least: int, most: int | None) -> Outline:
        if least == most == 1:
            return once
        outline, choices = _EMPTY, list[tuple[int, int]]()
        for count in range(min(AHEAD + 1, AHEAD + 1 if most is None else most) + 1):
            outline = self._then(outline, once) if count else outline
            if count >= min(least, AHEAD):
                choices += outline.items()
        return _any_of(choices)

    def _then(self, first: Outline, second: Outline) -> Outline:
        return _any_of(
            (
                min(length + more, AHEAD),
                barred | self._moved(next_barred, length) if length < AHEAD else barred,
            )
            for length, barred in first.items()
            for more, next_barred in second.items()
        )

    def _moved(self, barred: int, by: int) -> int:
        """So many places later. What leaves the outline is dropped."""
        staying = self._first_place * ((1 << PLACES - abs(by)) - 1)
        return (barred & staying) << by if by >= 0 else barred >> -by & staying


def _any_of(choices: Iterable[tuple[int, int]]) -> Outline:
    outline: Outline = {}
    for length, barred in choices:
        outline[length] = outline.get(length, barred) & barred
    return outline


def _atoms(units: list[str]) -> Iterator[tuple[list[str], int, int | None]]:
    """Each unit or bracketed group, with the least and the most times that it may come."""
    at = 0
    while at < len(units):
        first, depth = at, 0
        while at == first or (depth and at < len(units)):
            depth += (units[at][0] == "(") - (units[at] == ")")
            at += 1
        atom, after = units[first:at], "".join(units[at : at + 1])
        while at < len(units) and units[at].startswith(_QUANTIFIERS):
            at += 1
        if after.startswith("{"):
            least, comma, most = after[1:-1].partition(",")
            yield atom, int(least or 0), int(most) if most else None if comma else int(least)
        else:
            yield atom, *_COUNTS.get(after, (1, 1))
