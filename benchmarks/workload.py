"""An endless supply of notes that never repeat. It needs only numpy, so that peers can use it too."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

# The first number of a range is left alone, or half of all ranges would run backwards.
_LAST_DIGIT = re.compile(rb"(?<=\d)\d(?!\d|%? ?(?:-|\xe2\x80\x93|to\b))")
_WORD = re.compile(rb"[A-Za-z]{5,}")


class Workload:
    """Copy 0 is the notes as given. Each later copy redraws last digits and respells the words seen once.

    The share of words seen once estimates the share of new words in further text (Good and Turing), so caches
    miss as they would on real notes. Offsets don't move, so labels still fit.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._size, self._joined = len(texts), "\0".join(texts).encode()
        self._digits = [match.start() for match in _LAST_DIGIT.finditer(self._joined)]
        seen = Counter(_WORD.findall(self._joined))
        rare = (word for word in _WORD.finditer(self._joined) if seen[word[0]] == 1)
        self._letters = [word.start() + i for word in rare for i in (1, 2, 3)]
        self._copies = 0

    def __len__(self) -> int:
        return self._size

    def take(self, notes: int) -> Iterator[str]:
        """This many notes, from copies that have not been used."""
        for first in range(0, notes, self._size):
            self._copies += 1
            yield from map(bytes.decode, self._copy(self._copies - 1)[: notes - first])

    def _copy(self, number: int) -> list[bytes]:
        content, random = np.frombuffer(self._joined, np.uint8).copy(), np.random.default_rng(number)
        if number:
            content[self._digits] = random.integers(ord("0"), ord("9") + 1, len(self._digits))
            content[self._letters] = random.integers(ord("a"), ord("z") + 1, len(self._letters))
        return content.tobytes().split(b"\0")
