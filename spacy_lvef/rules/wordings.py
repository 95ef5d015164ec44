"""The rules of studies.toml, compiled. They read text, not tokens: a report's header is in no window."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

from ..text.dates import is_date
from ..text.search import Openings
from .openings import openings_of
from .rule import Rule
from .rulebook import Rulebook

# Of the marks that start at one place, the first rule's is taken. Cues may overlap them and each other.
_MARKS = ["relative", "date", "method", "technique", "study", "stop"]
_CUES = """addendum at_rest background baseline compared_with contrast correction diagnosis_name introduction
just_done leaves_date moves_on new_subject news not_its_own preliminary read_pending replaced set_apart
doubted with_stress rise fall presenting shows workup former"""
_CUES_OF_HEADINGS = "conclusion measurements reports_part reports_section stay"
_AROUND_ENDING = 40  # characters
_PART = re.compile(r"(?<!\(\?)<([A-Z_]+)>")
_CACHED = 4096

Offsets = tuple[int, int]


@dataclass(slots=True)
class Mark:
    """A study's name, its date or the like. `means` is one of _MARKS, or "value"."""

    start: int
    end: int
    means: str
    method: str | None = None
    technique: str | None = None
    kind: str | None = None


class CuePlaces(dict[str, list[Offsets]]):
    """Where each cue stands in a passage, in order."""

    def last(self, means: str, start: int, end: int) -> Offsets | None:
        """The last that starts between two offsets."""
        if (
            (found := self.get(means))
            and (count := bisect_left(found, (end,)))
            and found[count - 1][0] >= start
        ):
            return found[count - 1]
        return None


class _Compiled(NamedTuple):
    regex: re.Pattern[str]
    is_mark: bool
    meaning: tuple[str, str | None, str | None, str | None]
    ending: re.Pattern[str] | None


class Wordings(dict[str, re.Pattern[str]]):
    """Regular expressions by what they mean, for text in lower case. Get one with `wordings_of`."""

    def __init__(self, book: Rulebook) -> None:
        self._parts = book.parts
        self._rules = [
            (rule, self._source(f"(?:{rule.wording}) {rule.ending}" if rule.ending else rule.wording))
            for rule in book.of("studies")
        ]
        self._in_passages = self._scanner(_MARKS + _CUES.split())
        self._in_headings = self._scanner(_CUES.split() + _CUES_OF_HEADINGS.split())
        self._dated = [
            (rule, _compile(rule, source)) for rule, source in self._rules if rule.means == "dated"
        ]
        self["dated"] = re.compile(rf"\b(?:{self['dated'].pattern})\b")
        self._openings_of = cache(lambda means: Openings(list(openings_of(self[means].pattern))))
        self.of_heading = lru_cache(_CACHED)(self._of_heading)

    def __missing__(self, means: str) -> re.Pattern[str]:
        sources = [_compile(rule, source).pattern for rule, source in self._rules if rule.means == means]
        self[means] = re.compile("|".join(sources))
        return self[means]

    def _scanner(self, meanings: list[str]) -> tuple[Openings, list[_Compiled]]:
        """The openings of the rules with these meanings, and each opening's rule."""
        openings: list[str] = []
        rules: list[_Compiled] = []
        for rule, source in self._rules:
            if rule.means in meanings:
                meaning = rule.means, rule.method or None, rule.technique or None, rule.kind or None
                ending = _compile(rule, self._source(rule.ending)) if rule.ending else None
                regex = _compile(rule, rf"(?<![a-z0-9]){source}" if ending else source)
                if "" in (own := openings_of((ending or regex).pattern)):
                    raise rule.fault("its wording must open with letters, a digit or a sign that it names")
                openings += own
                rules += [_Compiled(regex, rule.means in _MARKS, meaning, ending)] * len(own)
        return Openings(openings), rules

    def scan(self, text: str, start: int, end: int, cues: CuePlaces | None = None) -> list[Mark]:
        """The marks between two offsets. The cues there are added to `cues`."""
        marks: list[Mark] = []
        free, (openings, rules) = start, self._in_passages
        for at, number in openings.find(text[start:end]):
            at += start
            regex, is_mark, meaning, ending = rules[number]
            if not is_mark:
                if cues is not None and (found := regex.match(text, at, end)):
                    cues.setdefault(meaning[0], []).append(found.span())
            elif at >= free and (found := (ending or regex).match(text, at, end)):
                if ending:
                    near = regex.finditer(
                        text, max(at - _AROUND_ENDING, start), min(at + _AROUND_ENDING, end)
                    )
                    if not (whole := next((whole for whole in near if whole.end() == found.end()), None)):
                        continue
                    at = whole.start()
                    del marks[
                        bisect_left(marks, at, key=attrgetter("start")) :
                    ]  # "6/12 ago" begins as a date does
                free = found.end()
                if meaning[0] == "stop" or self._holds(meaning[0], text, at, free):
                    marks.append(Mark(at, free, *meaning))
        return marks

    def find(self, means: str, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
        """As `finditer`, from the starts of words. It is quicker over more than a sentence."""
        regex, free = self[means], start
        for at, _ in self._openings_of(means).find(text[start:end]):
            if start + at >= free and (found := regex.match(text, start + at, end)):
                free = found.end()
                yield found

    def date_labels(self, text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], int]]:
        """Each label that a study's date may follow, with its priority."""
        for label in self.find("dated", text, start, end):
            yield (
                label,
                next(rule.priority for rule, regex in self._dated if regex.match(text, label.start())),
            )

    def _holds(self, means: str, text: str, start: int, end: int) -> bool:
        """False for no date or one of birth, and for a study that is planned, denied or of another organ."""
        if means == "method" or means == "study":
            is_not_done = self["not_done_after"].match(text, end) or self["not_done_before"].search(
                text, max(start - 36, 0), start
            )
            return not is_not_done or bool(self["done_after_all"].match(text, end))
        if means == "date":
            return is_date(text[start:end]) and not self["birth"].search(text, max(start - 16, 0), start)
        return True

    def _of_heading(self, heading: str) -> frozenset[str]:
        """What a heading means."""
        text, (openings, rules) = heading.lower(), self._in_headings
        return frozenset(
            rules[number].meaning[0]
            for at, number in openings.find(text)
            if rules[number].regex.match(text, at)
        )

    def _source(self, source: str) -> str:
        while _PART.search(source):
            source = _PART.sub(lambda part: self._parts[f"study:{part[1]}"][1], source)
        return re.sub(r"\n\s*", "", source).replace(" ?", r"\s?").replace(" ", r"(?:\s{1,12}+)")


def _compile(rule: Rule, source: str) -> re.Pattern[str]:
    try:
        return re.compile(source)
    except re.error as error:
        raise rule.fault(f"its wording is malformed ({error.msg})") from None


@lru_cache(maxsize=8)
def wordings_of(book: Rulebook) -> Wordings:
    return Wordings(book)
