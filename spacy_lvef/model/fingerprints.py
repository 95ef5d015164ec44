"""How a model knows its training notes again, without keeping anything that tells whose they were.

A hash of a note would let a guessed name be confirmed. So only a note's outline is hashed: its commonest
words and its small numbers, in order. Names, numeric dates and long ids are no part of it.
"""

import re
import zlib
from collections.abc import Collection, Iterable, Sequence

# Saved models depend on these two as they are. Words that are common names ("may", "he") are left out.
_COMMON_WORDS = """
    about after and are at be been before but by for from had has have her his if in is it no not now of on or
    she that there the this was were which with without
    cardiac clinic daily dose echo ef ejection exam failure follow fraction function heart history left lv
    lvef mg mild mildly moderate normal pain patient plan previous prior pt reduced right severe shows stable
    study systolic today up valve ventricle ventricular
"""
_WORD_OR_SMALL_NUMBER = re.compile(r"[^\W\d_]+|(?<![\d/])(?<!\d[-.:])\d\d?(?:[-.]\d\d?)?(?![\d/]|[-.:]\d)")
_KEPT = frozenset(_COMMON_WORDS.split())
_DISTINCTIVE = 12  # an outline shorter than this is shared by unrelated notes, such as "The LVEF is 35%."


def fingerprints(texts: Iterable[str], shortest: int = 1) -> frozenset[int]:
    """`shortest` leaves out notes whose outlines have fewer parts."""
    return frozenset(_fingerprint(outline) for outline in map(_outline, texts) if len(outline) >= shortest)


def count_seen(texts: Sequence[str], trained_on: Collection[int]) -> int:
    """How many of the notes a model was trained on. Short ones count only if most of them are known."""
    outlines = list(filter(None, map(_outline, texts)))
    seen = [outline for outline in outlines if _fingerprint(outline) in trained_on]
    distinctive = sum(len(outline) >= _DISTINCTIVE for outline in seen)
    short = sum(len(outline) < _DISTINCTIVE for outline in outlines)
    return len(seen) if len(seen) - distinctive > max(short / 2, 2) else distinctive


def _outline(text: str) -> list[str]:
    return [
        part for part in _WORD_OR_SMALL_NUMBER.findall(text.lower()) if part in _KEPT or part[0].isdigit()
    ]


def _fingerprint(outline: list[str]) -> int:
    return zlib.crc32(" ".join(outline).encode())
