"""Match many patterns on one string, each only at the few places where its outline fits.

A regular expression's own search takes a pass over the string, and there are well over a hundred.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..text.tokens import Indices
from .grammar import Pattern, Symbols
from .syntax import BEHIND, PLACES


class Sieve:
    """Patterns go by their place in the list. `string` is always `symbols` as a string."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._match = [pattern.regex.match for pattern in patterns]
        self._words = -(-len(patterns) // 64)
        fits = np.zeros((patterns[0].fits.size, 64 * self._words), bool)
        fits[:, : len(patterns)] = np.array([pattern.fits.ravel() for pattern in patterns]).T
        # By place in the outline and symbol, a bit for each pattern that allows it there.
        self._fits = np.packbits(fits, axis=1, bitorder="little").view(np.uint64)
        self._rows = np.arange(PLACES)[:, None] * (len(fits) // PLACES)

    def each(
        self, symbols: Symbols, string: str, places: Indices | None = None
    ) -> dict[int, list[re.Match[str]]]:
        """What `finditer` gives, for the patterns that have any match. `places` limits the starts."""
        found: dict[int, list[re.Match[str]]] = {}
        match, free = self._match, [0] * len(self._match)
        for at, number in self._candidates(symbols, places):
            if at >= free[number] and (one := match[number](string, at)):
                found.setdefault(number, []).append(one)
                free[number] = one.end()
        return found

    def first(self, symbols: Symbols, string: str) -> list[int]:
        """The start, end and pattern of each match, end to end, as if the patterns were alternatives."""
        found: list[int] = []
        match, free = self._match, 0
        for at, number in self._candidates(symbols):
            if at >= free and (one := match[number](string, at)):
                free = one.end()
                found += at, free, number
        return found

    def _candidates(self, symbols: Symbols, places: Indices | None = None) -> Iterator[tuple[int, int]]:
        """Each start with a pattern that may match there, in order."""
        padded = np.zeros(len(symbols) + PLACES, np.intp)
        padded[BEHIND : BEHIND + len(symbols)] = symbols
        around = np.ndarray((PLACES, len(symbols)), np.intp, padded, 0, 2 * padded.strides)
        around = around if places is None else around.take(places, axis=1)
        fitting = np.bitwise_and.reduce(self._fits.take(around + self._rows, axis=0))
        found = np.unpackbits(fitting.view(np.uint8), bitorder="little").view(bool).nonzero()[0]
        starts, numbers = np.divmod(found, 64 * self._words)
        starts = starts if places is None else places.take(starts)
        return zip(starts.tolist(), numbers.tolist(), strict=True)
