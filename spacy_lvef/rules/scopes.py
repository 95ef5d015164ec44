"""Which scopes of patterns.toml hold each value: a denial, a condition, a past history and so on."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..text.tokens import Indices
from .grammar import Grammar, data
from .phrases import Items

SCOPES = tuple(data("patterns")["scopes"])


def find_scopes(items: Items, values: Indices) -> NDArray[np.bool_]:
    """[scope, value], for items in text order."""
    found = [
        n
        for scope, group, find in _finders(items.grammar)
        for match in find(items.string)
        for n in (scope, *match.span(group))
    ]
    scopes, starts, ends = np.array(found, np.intp).reshape(-1, 3).T
    depth = np.zeros((len(SCOPES), len(values) + 1), np.int8)
    np.add.at(depth, (scopes, values.searchsorted(starts)), 1)
    np.subtract.at(depth, (scopes, values.searchsorted(ends)), 1)
    return depth[:, :-1].cumsum(1) > 0


@lru_cache(maxsize=8)
def _finders(grammar: Grammar) -> list[tuple[int, int, Callable[[str], Iterator[re.Match[str]]]]]:
    return [
        (scope, choice.groups, choice.finditer)
        for scope, name in enumerate(SCOPES)
        for choice in grammar.choices(name)
    ]
