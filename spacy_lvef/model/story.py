"""Where a value stands in a case's story: the past comes first, then the arrival and the examination."""

import re
from bisect import bisect_left
from functools import cache

from ..rules.openings import openings_of
from ..text.search import Openings
from .structure_features import hash_of

_OPENING = 3000  # characters; what comes later is the episode itself
_AHEAD = 1200
_PAST = {
    "ago": (
        *(f"{unit}s? (?:ago|before|prior|earlier|previously)" for unit in ("year", "month", "week")),
        *(rf"{word} (?:\w+ ){{0,2}}(?:admission|presentation)" for word in ("prior to", "before")),
    ),
    "age": ("at (?:the )?age ",),
    "history": (
        "history(?<!no.{8})(?<!day.{8})(?<!week.{8})(?<!month.{8})(?<!family.{8})(?! of present|, curr)",
        *("pmh", "background", "comorbidities"),
    ),
    "year": tuple(rf"{word} (?:[a-z]+ )?(?:19|20)\d\d" for word in ("in", "since")),
}
_PRESENT = {
    "illness": ("current (?:illness|disease|episode)", "present (?:illness|disease|episode)"),
    "arrival": (
        *("present(?:ed|s|ing)", "admitted", "referred", "attended", "transferred", "consulted"),
        *("came to", "comes to", "brought", "went to"),
    ),
    "examination": (
        "examination",
        "on a(?:dmission|rrival)",
        "at presentation",
        "vital signs",
        "blood pressure",
    ),
    "tests": ("complementary", "laboratory", "ecg", "electrocardiogram"),
    "later": ("later ", "follow-up", "discharge", "postoperative", "evolution"),
}
_WORDINGS = [(stage, wording) for stage, wordings in (_PAST | _PRESENT).items() for wording in wordings]
_ANCHOR = re.compile(" (?:" + "|".join(f"{wording}()" for _, wording in _WORDINGS) + ")")
_IN_EPISODE, _OPENS_EPISODE = {"illness", "examination", "tests", "later"}, {"illness", "examination"}
STORY_FEATURES = 11


def story_features(text: str, offsets: list[int], answers: list[int]) -> list[list[int]]:
    """Hashes for each of a note's values, given the rules' statuses. They are 0 past the opening."""
    told = [offset for offset in offsets if offset < _OPENING]
    rows = [[0] * STORY_FEATURES] * (len(offsets) - len(told))
    if not told:
        return rows
    opening = text[: min(told[-1] + _AHEAD, _OPENING)].lower()
    anchors = _anchors(opening.replace("\n", " "))
    ends, stages = [m.end() for m in anchors], [_WORDINGS[(m.lastindex or 1) - 1][0] for m in anchors]
    for offset, answer in reversed(list(zip(told, answers, strict=False))):
        at = bisect_left(ends, offset + 1)
        since = opening[ends[at - 1] : offset] if at else ""
        sentences = min(since.count(". ") + since.count("\n"), 3)
        rows.append(
            _features(stages[:at], stages[at : bisect_left(ends, offset + _AHEAD)], sentences, answer)
        )
    return rows[::-1]


def _anchors(text: str) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    for at, _ in _openings().find(text):
        if at > (found[-1].end() if found else 0) and (anchor := _ANCHOR.match(text, at - 1)):
            found.append(anchor)
    return found


@cache
def _openings() -> Openings:
    return Openings(list(openings_of("|".join(wording for _, wording in _WORDINGS))))


def _features(before: list[str], after: list[str], sentences: int, answer: int) -> list[int]:
    last, following = before[-1] if before else "", after[0] if after else ""
    is_past = last in _PAST
    episode = f"{_IN_EPISODE.isdisjoint(before)} {_OPENS_EPISODE.isdisjoint(after)}"
    return [
        hash_of(feature)
        for feature in (
            f"last {last}",
            f"last {last} {sentences}",
            f"past {is_past} {sentences}",
            f"past {is_past} {sentences > 0} {answer}",
            f"next {following}",
            f"next {following} {is_past}",
            f"examination {is_past} {'examination' in before} {'examination' in after}",
            f"arrival {is_past} {'arrival' in before} {'arrival' in after}",
            f"illness {'illness' in before} {'illness' in after}",
            f"episode {episode}",
            f"episode {episode} {is_past} {answer}",
        )
    ]
