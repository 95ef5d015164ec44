"""What the status weights see of the text that leads up to a value, which may start before its window."""

import re
import string
import zlib
from functools import lru_cache
from typing import NamedTuple

from ..rules.rulebook import Rulebook
from ..text.search import Finder
from ..text.structure import Place
from .structure_features import hash_of, padded

PARAGRAPH_WORDS, PERSON_FEATURES = 30, 44
_REACH = 700  # characters
_TIME_REACH = 80  # words
_NAMING = 60  # characters before a person's name that are read
_STOP = re.compile(r"\. |\n")
_CLOSE = 4  # words that other features see
_KEPT = dict(zip(string.ascii_letters + string.digits, 2 * string.ascii_lowercase + 10 * "9", strict=True))
_AS_WORDS = bytes(ord(_KEPT.get(chr(byte), " ")) for byte in range(256))
_PRONOUNS = {b"he": "male", b"his": "male", b"him": "male", b"she": "female", b"her": "female"}
_MAN_OR_WOMAN = re.compile(r"\b(?:(he|his|him|mr|man|male|boy|m)|she|her|mrs|ms|woman|female|girl|f)\b")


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
    finder: Finder  # of the times, and then the people


def lead_up(text: str, start: int, place: Place, answer: int, book: Rulebook) -> LeadUp:
    """`answer` is the status that the rules give the value at `start`."""
    listed, first = _words(book), max(start - _REACH, 0)
    before = text[first:start].encode("ascii", "replace").translate(_AS_WORDS)
    time, named = -1, -1  # where the last time word starts, and the last person
    for at, number in sorted(listed.finder.scan(b" %b " % before)):
        if number < len(listed.times):
            time = at
        else:
            named = at
    since = before[time:].split(None, _TIME_REACH) if time >= 0 else []
    time_word = listed.times[since[0]] if 0 < len(since) < _TIME_REACH else 0
    in_block = before[max(place.block[0] - first, 0) :].rsplit(None, _CLOSE + PARAGRAPH_WORDS)
    paragraph = list(map(zlib.crc32, in_block[-_CLOSE - PARAGRAPH_WORDS : -_CLOSE]))
    person: list[int] = []
    if named >= 0:
        at = first + named
        clues = _topic(text, at, start, place, listed)
        person = [*map(hash_of, clues), hash_of(f"{at >= place.block[0]} {answer}")]
        if at >= place.block[0]:
            person += map(zlib.crc32, dict.fromkeys(before[at - first :].split()))
    return LeadUp(time_word, padded(paragraph, PARAGRAPH_WORDS), padded(person, PERSON_FEATURES))


def _topic(text: str, at: int, start: int, place: Place, listed: _Words) -> list[str]:
    """Clues to whether the value at `start` is still of the person who is named at `at`."""
    earlier, between = text[max(at - _NAMING, 0) : at], text[at:start]
    opening, since = _words_of(_STOP.split(earlier)[-1]), _words_of(between)
    kind, patient = listed.people[since[0]], _sex_of_patient(text[: min(at, _REACH)])
    who = "relative" if kind in ("male", "female", "other") else kind
    nearness = (at >= place.block[0]) + (at >= place.line[0])
    sentences = min(len(_STOP.findall(between)), 6).bit_length()
    has_returned, is_ill = not listed.returns.isdisjoint(since), not listed.illnesses.isdisjoint(since[:14])
    if not nearness:
        return [f"far {who} {sentences}", f"far {who} {has_returned}"]
    sexes = [_PRONOUNS[word] for word in since if word in _PRONOUNS]
    # Whom the last pronoun can mean: that person, and the patient.
    fits = (kind in (sexes[-1], "other"), patient and patient == sexes[-1]) if sexes else None
    is_subject = len(opening) <= 2
    return [
        f"{who} {nearness} {sentences}",
        f"{who} returned {has_returned}",
        f"{who} pronoun {fits}",
        f"{who} pronoun {fits} {has_returned}",
        f"{who} pronouns {fits} {len(set(sexes))} {is_subject}",
        f"{who} subject {is_subject} {has_returned}",
        f"{who} ill {is_ill} {has_returned}",
        f"{who} ill {is_ill} {fits}",
        f"name {since[0]!r}",
        f"after {opening[-1:]}",
        f"after {opening[-2:]}",
        f"before {since[1:2]}",
        f"before {since[1:3]}",
    ]


def _sex_of_patient(opening: str) -> str | None:
    found = _MAN_OR_WOMAN.search(opening.lower())
    return found and ("male" if found[1] else "female")


def _words_of(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_AS_WORDS).split()


@lru_cache(maxsize=8)
def _words(book: Rulebook) -> _Words:
    lists = book.lexicon["lead_up"]
    times = {word.encode(): hash_of(word) for word in lists["times"].split()}
    people = {word.encode(): kind for kind, words in lists["people"].items() for word in words.split()}
    return _Words(
        times,
        people,
        frozenset(lists["returns"].encode().split()),
        frozenset(lists["illnesses"].encode().split()),
        Finder({n: [*map(re.escape, f" {word.decode()} ")] for n, word in enumerate([*times, *people])}),
    )
