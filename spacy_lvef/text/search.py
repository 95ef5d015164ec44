"""Find any of many short patterns in one pass, with Hyperscan."""

import threading
from collections.abc import Mapping, Sequence

import hyperscan

DIGIT, WORD_END = "0", " "  # in an opening: any digit, and anything but a letter or a digit
_AS_IN_OPENINGS = bytes(
    ord(DIGIT if sign.isdigit() else sign.lower() if sign.isalpha() else WORD_END)
    for sign in bytes(range(256)).decode("ascii", "replace")
)


class Finder(threading.local):
    """A pattern is a series of steps that match one byte each. The first is for the byte before the match.

    Each thread compiles its own, since a scan needs memory to itself.
    """

    def __init__(self, patterns: Mapping[int, Sequence[str]]) -> None:
        """In the text, anything beyond ASCII reads as `?`."""
        database = hyperscan.Database()
        database.compile(["".join(steps).encode() for steps in patterns.values()], ids=list(patterns))
        self._compiled = database.scan, {number: len(steps) for number, steps in patterns.items()}

    def find(self, *texts: str) -> list[tuple[int, int]]:
        """The start and pattern number of each match, in the texts joined by spaces. Matches may overlap."""
        found = self.scan(b" ".join([b"", *[text.encode("ascii", "replace") for text in texts], b""]))
        found.sort()
        return found

    def scan(self, padded: bytes) -> list[tuple[int, int]]:
        """The matches in no order. Offsets count from the second byte."""
        scan, lengths = self._compiled
        found: list[tuple[int, int]] = []
        scan(
            padded,
            lambda number, _start, end, _flags, _context: found.append((end - lengths[number], number)),
        )
        return found


class Openings:
    """Finds signs, and the starts of words in any case. Plain strings compile far faster than classes."""

    def __init__(self, openings: Sequence[str]) -> None:
        self._signs = [(opening, n) for n, opening in enumerate(openings) if not opening[0].isalnum()]
        words = {n: WORD_END + opening for n, opening in enumerate(openings) if opening[0].isalnum()}
        self._words = Finder(words)

    def find(self, text: str) -> list[tuple[int, int]]:
        """As `Finder.find`."""
        found = self._words.scan(f" {text} ".encode("ascii", "replace").translate(_AS_IN_OPENINGS))
        for sign, number in self._signs:
            at = -1
            while (at := text.find(sign, at + 1)) >= 0:
                found.append((at, number))
        found.sort()
        return found
