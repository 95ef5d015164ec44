"""What the weights see of a note's structure around an item. Each function gives hashes, with 0 for none."""

import re
import zlib
from collections.abc import Set
from datetime import date
from functools import lru_cache

from ..rules.layout import Layout
from ..rules.passages import Passages
from ..text.dates import possible_days
from ..text.structure import Heading, Place, Reach

MOST_HEADING_RULES, MOST_HEADING_WORDS = 8, 24
_WORD = re.compile(r"[a-z]{2,}|\d+")
_WORDS_OF_A_HEADING = 5
_FULL_DATE = re.compile(
    r"\b(?:\d\d?[/.-]\d\d?[/.-]\d{2,4}|\d{4}-\d\d-\d\d|(?:\d\d?[ -])?[A-Za-z]{3,9}[ -](?:\d\d?, )?\d{4})\b"
)
_ANY_DATE = re.compile(rf"{_FULL_DATE.pattern}|\b(?:\d\d?/)?(?:19|20)\d\d\b|\b\d\d?/\d\d?\b")
_DIGIT = re.compile(r"\d")
_ARRIVALS = (" presented", " presents", " admitted", " referred", " admission")
_STORY = 3000  # characters
_HEADER = 400  # characters in which a note's own date stands
_AGES = (0, 3, 14, 45, 120, 330)  # days


@lru_cache(maxsize=8192)
def hash_of(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace")) + 1


def heading_rules(place: Place, layout: Layout, known: Set[str]) -> list[int]:
    """Each kind of heading above it, with its reach and whether another of a known kind is nearer."""
    hashes: list[int] = []
    for heading in place.headings:
        is_nearest = not hashes
        for rule in layout.named_by(heading.text, heading.reach):
            if rule.name in known and heading.reach in rule.reaches:
                hashes.append(hash_of(rule.name) + (heading.reach << 33) + (is_nearest << 32))
    return padded(hashes, MOST_HEADING_RULES)


def heading_words(place: Place) -> list[int]:
    """The first words of the nearest heading of each reach."""
    hashes: list[int] = []
    last = None
    for heading in place.headings:
        if heading.reach is not last and heading.reach not in (Reach.SIBLING, Reach.EARLIER):
            hashes += _words(heading.text, heading.reach)
        last = heading.reach
    return padded(hashes, MOST_HEADING_WORDS)


def position(place: Place) -> int:
    """Whether it is in a list, an option or a table, and in the table's last row or column."""
    code = 1 + place.is_item + 2 * (0 if place.is_ticked is None else 1 + place.is_ticked)
    if row := place.row:
        rows = row.table.rows
        code += 8 + 16 * bool(row.table.headers) + 32 * (place.column == len(row.cells) - 1)
        code += 64 * (bool(rows) and row is rows[-1]) + 128 * min(place.column, 3)
    return code


def date_of(passages: Passages, item: int, nearest: int | None) -> str | None:
    """The date that heads an item's cell, or else the item `nearest`, or else one in a close heading."""
    headings = passages.place(item).headings
    in_table = (_date_in(heading) for heading in headings[:3] if heading.reach <= Reach.ROW)
    above = (_date_in(heading) for heading in headings[:4] if Reach.LINE <= heading.reach <= Reach.BLOCK)
    own = None if nearest is None else passages.text_of(nearest)
    return next(filter(None, in_table), None) or own or next(filter(None, above), None)


def presentation_at(text: str) -> int:
    """Where a story first has the patient arrive, or -1."""
    return min((at for word in _ARRIVALS if (at := text.find(word, 0, _STORY)) >= 0), default=-1)


def header_day(text: str) -> date | None:
    """The latest date at the top of a note."""
    return max(filter(None, map(last_day, _FULL_DATE.findall(text, 0, _HEADER))), default=None)


@lru_cache(maxsize=4096)
def last_day(written: str | None) -> date | None:
    days = possible_days(written, None, None)
    return days[1] if days else None


def age_code(day: date | None, latest: date | None) -> int:
    if day is None or latest is None:
        return 0
    return 1 + sum((latest - day).days > age for age in _AGES)


def _date_in(heading: Heading) -> str | None:
    found = _DIGIT.search(heading.text) and _ANY_DATE.search(heading.text)
    return found and found[0]


@lru_cache(maxsize=4096)
def _words(heading: str, reach: Reach) -> list[int]:
    words: dict[str, int] = {}
    for found in _WORD.finditer(heading.lower()):
        word = "9" * len(found[0]) if found[0].isdigit() else found[0]
        words[word] = hash_of(word) + (reach << 32)
        if len(words) == _WORDS_OF_A_HEADING:
            break
    return list(words.values())


def padded(hashes: list[int], length: int) -> list[int]:
    return hashes[:length] + [0] * (length - len(hashes))
