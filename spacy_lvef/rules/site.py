"""A site's own rules: words, in one small TOML file that docs/rules.md describes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import LvefError
from .meanings import GRADES, STATUSES
from .rule import Rule
from .rulebook import read_toml

TERM_LABELS = ("LVEF", "LVSF", "QUAL")
_SIDES = ("before", "after", "headings")
_KEYS = (
    "other_measures",
    "ignore",
    *(f"terms.{label}" for label in TERM_LABELS),
    *(f"grades.{grade}" for grade in GRADES),
    *(f"status.{status}.{side}" for status in STATUSES for side in _SIDES),
)
_PRIORITY = 1000  # above all of ours


@dataclass(frozen=True)
class SiteRules:
    """Lists of phrases, by dotted key."""

    lists: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def read(cls, path: str | Path) -> "SiteRules":
        return cls.from_json(read_toml(Path(path)), str(path))

    @classmethod
    def from_json(cls, record: Mapping[str, Any], source: str = "The site's rules") -> "SiteRules":
        """Keys may be nested or dotted. A phrase may come from a note, so no error quotes one."""
        lists = {}
        for key, phrases in _flatten(record):
            if key not in _KEYS:
                starts = (key.rpartition(".")[0] + ".", key.partition(".")[0] + ".")
                family = next(filter(None, ([k for k in _KEYS if k.startswith(s)] for s in starts)), None)
                known = family or ["other_measures", "ignore", "terms.…", "grades.…", "status.…"]
                raise LvefError(f"{source}, rule {key}: unknown. Use one of: {', '.join(known)}.")
            phrases = [phrases] if isinstance(phrases, str) else phrases
            if not isinstance(phrases, list | tuple) or not all(isinstance(p, str) for p in phrases):
                raise LvefError(f"{source}, rule {key}: give a list of phrases, each in quotes.")
            for number, phrase in enumerate(phrases, 1):
                if key in ("terms.LVEF", "terms.LVSF") and not re.search(r"[A-Za-z]\S?[A-Za-z]", phrase):
                    raise LvefError(
                        f"{source}, rule {key}: phrase {number} needs a word with two letters from A to Z."
                    )
                if not phrase.strip():
                    raise LvefError(f"{source}, rule {key}: phrase {number} is empty.")
            lists[key] = tuple(dict.fromkeys(phrases))
        return cls(tuple((key, lists[key]) for key in _KEYS if lists.get(key)))

    def to_json(self) -> dict[str, list[str]]:
        return {key: list(phrases) for key, phrases in self.lists}

    def __bool__(self) -> bool:
        return bool(self.lists)

    def __or__(self, other: "SiteRules") -> "SiteRules":
        return SiteRules.from_json({key: self[key] + other[key] for key in _KEYS})

    def __getitem__(self, key: str) -> tuple[str, ...]:
        return dict(self.lists).get(key, ())

    @property
    def grades(self) -> dict[str, str]:
        return {phrase: grade for grade in GRADES for phrase in self[f"grades.{grade}"]}

    def terms(self, label: str) -> tuple[str, ...]:
        return self[f"terms.{label}"] + (tuple(self.grades) if label == "QUAL" else ())

    def records(self) -> Iterator[Rule]:
        """The measures and status cues, in the form of our own rules."""

        def rule(key: str, stage: str, **fields: Any) -> Rule:
            return Rule(f"site:{key}", stage, "The site's rules say so.", priority=_PRIORITY, **fields)

        if names := self["other_measures"]:
            yield rule(
                "other_measures", "links", words_before=names, pattern="OTHER_NUMBER", label="OTHER_VALUE"
            )
        for status in STATUSES:
            before, after, headings = (self[f"status.{status}.{side}"] for side in _SIDES)
            if before or after:
                yield rule(
                    f"status.{status}", "scopes", words_before=before, words_after=after, status=status
                )
            if headings:
                within = ("column", "row", "line", "parent", "block")
                regex = any_phrase(tuple(heading.strip(" :").lower() for heading in headings))
                yield rule(f"status.{status}.headings", "layout", heading=regex, within=within, status=status)

    def without_boilerplate(self, text: str) -> str:
        """Ignored text becomes spaces, so that no offset moves."""
        return self._ignored.sub(lambda found: re.sub(".", " ", found[0]), text) if self._ignored else text

    @cached_property
    def _ignored(self) -> re.Pattern[str] | None:
        return re.compile(any_phrase(self["ignore"]), re.IGNORECASE) if self["ignore"] else None


def any_phrase(phrases: tuple[str, ...]) -> str:
    """A regular expression for these phrases as whole words, however they are spaced or wrapped."""
    choices = (
        r"(?<![^\W\d])" * phrase[0].isalpha()
        + r"\s+".join(map(re.escape, phrase.split()))
        + r"(?![^\W\d])" * phrase[-1].isalpha()
        for phrase in sorted(map(str.strip, phrases), key=len, reverse=True)
    )
    return "|".join(choices)


def _flatten(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
