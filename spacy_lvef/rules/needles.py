"""Search a text with many regular expressions, trying only those whose own letters it has."""

import re
from collections.abc import Sequence
from re import _parser as parser  # type: ignore[attr-defined]  # the standard library has no public one
from typing import Any

from ..text.search import Finder
from .openings import REPEATS

_ANYTHING = frozenset({""})
_MOST_SPELLINGS = 4  # of a run with sets in it, such as `t[te]e`


class Needles:
    """Patterns go by their place in the list."""

    def __init__(self, patterns: Sequence[re.Pattern[str]]) -> None:
        owners: dict[str, set[int]] = {}
        for number, pattern in enumerate(patterns):
            for needle in needles_of(pattern):
                owners.setdefault(needle, set()).add(number)
        self._always = owners.pop("", set())
        self._owners = list(owners.values())
        steps = ([rf"\x{byte:02x}" for byte in needle.encode("ascii", "replace")] for needle in owners)
        self._finder = Finder(dict(enumerate(steps)))

    def candidates(self, text: str) -> set[int]:
        """The patterns that may have a match."""
        found = self._finder.scan(text.encode("ascii", "replace"))
        return self._always.union(*[self._owners[number] for _, number in found])


def needles_of(pattern: re.Pattern[str]) -> frozenset[str]:
    """Every match has one of these strings in it. It is the empty one where no more can be said."""
    return _ANYTHING if pattern.flags & re.IGNORECASE else _needles(parser.parse(pattern.pattern))


def _needles(steps: Sequence[Any], run: frozenset[str] = _ANYTHING) -> frozenset[str]:
    """Those of the step, or the run of letters, whose shortest is the longest. `run` comes just before."""
    choices = [run]
    for operator, operand in steps:
        members = operand if operator is parser.IN else [(operator, operand)]
        if all(kind is parser.LITERAL for kind, _ in members) and len(run) * len(members) <= _MOST_SPELLINGS:
            choices.append(run := frozenset(begun + chr(code) for begun in run for _, code in members))
            continue
        if operator is parser.BRANCH:
            choices.append(frozenset().union(*(_needles(choice, run) for choice in operand[1])))
        elif (operator is parser.SUBPATTERN and not operand[1]) or (operator in REPEATS and operand[0]):
            choices.append(_needles(operand[-1], run))  # a group that sets no flag, or is there at least once
        run = _ANYTHING
    return max(choices, key=lambda needles: min(map(len, needles)))
