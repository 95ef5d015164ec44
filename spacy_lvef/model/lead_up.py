"""What the status weights see of the text that leads up to a value, which may start before its window."""

import re
import string
import zlib
from functools import lru_cache
from typing import NamedTuple

from ..rules.rulebook import Rulebook
from ..text.structure import Place
from .structure_features import hash_of

PARAGRAPH_WORDS, PERSON_FEATURES = 30, 10
_REACH = 700  # characters
_TIME_REACH = 80  # words
_CLOSE = 4  # words that other features see
_KEPT = dict(zip(string.ascii_letters + string.digits, 2 * string.ascii_lowercase + 10 * "9", strict=True))
_AS_WORDS = bytes(ord(_KEPT.get(chr(byte), " ")) for byte in range(256))
_PRONOUNS = {b"he": "male", b"his": "male", b"him": "male", b"she": "female", b"her": "female"}
_MAN_OR_WOMAN = re.compile(r"\b(?:(he|his|him|mr|man|male|\d\d? ?m)|she|her|mrs|ms|woman|female|\d\d? ?f)\b")


class LeadUp(NamedTuple):
    """Hashes, with 0 for none."""

    time_word: int
    paragraph: list[int]
    person: list[int]


class _Words(NamedTuple):
    times: dict[bytes, int]
    people: dict[bytes, str]  # with the kind of person
    returns: frozenset[bytes]
    illnesses: frozenset[bytes]


def lead_up(text: str, start: int, place: Place, answer: int, book: Rulebook) -> LeadUp:
    """`answer` is the status that the rules give the value at `start`."""
    listed, first = _words(book), max(start - _REACH, 0)
    before = text[first:start].encode("ascii", "replace").translate(_AS_WORDS)
    block = max(place.block[0] - first, 0)
    in_block = before[block:].split()
    words = before[:block].split() + in_block
    time_word = next(filter(None, map(listed.times.get, words[:-_TIME_REACH:-1])), 0)
    paragraph = list(map(zlib.crc32, in_block[-_CLOSE - PARAGRAPH_WORDS : -_CLOSE]))
    person = [0] * PERSON_FEATURES
    if not listed.people.keys().isdisjoint(words):
        name = next(word for word in reversed(words) if word in listed.people)
        at = (b" %b " % before).rfind(b" %b " % name)
        nearness = (first + at >= place.block[0]) + (first + at >= place.line[0])
        between = text[first + at : start]
        sentences = min(between.count(". ") + between.count("\n"), 6).bit_length()
        clues = _person(text, before[:at].split()[-1:], before[at:].split(), listed)
        person = [hash_of(f"{clue} {nearness > 0}") for clue in clues]
        person += [hash_of(f"{listed.people[name]} {nearness} {sentences}"), hash_of(f"{nearness} {answer}")]
    return LeadUp(time_word, paragraph + [0] * (PARAGRAPH_WORDS - len(paragraph)), person)


def _person(text: str, before: list[bytes], since: list[bytes], listed: _Words) -> list[str]:
    """Clues to whether the text is still about the person whose name `since` starts with."""
    kind = listed.people[since[0]]
    sexes = [_PRONOUNS[word] for word in since if word in _PRONOUNS]
    agrees = (kind == sexes[-1], set(sexes) == {kind}) if sexes and kind in ("male", "female") else None
    first = _MAN_OR_WOMAN.search(text[:_REACH].lower())
    is_like_patient = first and kind == ("male" if first[1] else "female")
    has_returned, is_ill = not listed.returns.isdisjoint(since), not listed.illnesses.isdisjoint(since[:14])
    who = "relative" if kind in ("male", "female") else kind
    return [
        f"{who} returned {has_returned}",
        f"{who} pronouns {agrees} {has_returned}",
        f"pronouns {agrees} {is_like_patient} {has_returned}",
        f"{who} ill {is_ill} {has_returned}",
        f"{who} ill {is_ill} {has_returned} {agrees}",
        f"after {before}",
        f"before {since[1:2]}",
        f"before {since[1:3]}",
    ]


@lru_cache(maxsize=8)
def _words(book: Rulebook) -> _Words:
    lists = book.lexicon["lead_up"]
    return _Words(
        {word.encode(): hash_of(word) for word in lists["times"].split()},
        {word.encode(): kind for kind, words in lists["people"].items() for word in words.split()},
        frozenset(lists["returns"].encode().split()),
        frozenset(lists["illnesses"].encode().split()),
    )
