"""A pipe's `terms` and `cues` settings."""

from dataclasses import dataclass, fields, replace
from typing import Any

from ..errors import LvefError
from ..text.reader import Reader, default_cues
from ..text.windows import Cues

_DISTANCES = ("before", "after")


@dataclass(frozen=True)
class ReaderSettings:
    """`terms` are added to a model's. `cues` replace those parts of its cues; None reads whole notes."""

    terms: dict[str, list[str]]
    cues: dict[str, Any] | None

    def __post_init__(self) -> None:
        for label, words in self.terms.items():
            _check_words(f"terms.{label}", words)
        if not isinstance(self.cues, dict | None):
            raise LvefError('The setting cues is a table such as {"words": ["ef"]}, or null for whole notes.')
        known = [field.name for field in fields(Cues)]
        for key, value in (self.cues or {}).items():
            if key not in known:
                raise LvefError(f"Unknown setting cues.{key}. The settings are: {', '.join(known)}.")
            if key not in _DISTANCES:
                _check_words(f"cues.{key}", value)
            elif not isinstance(value, int) or value < 0:
                raise LvefError(f"The setting cues.{key} is a number of characters, not {value!r}.")

    def reader(self, *inherited: Reader) -> Reader:
        """With the terms of all the inherited readers, and the cues of the first."""
        terms: dict[str, list[str]] = {}
        for listed in (*(reader.terms for reader in inherited), self.terms):
            for label, words in listed.items():
                terms[label] = list(dict.fromkeys([*terms.get(label, ()), *words]))
        if self.cues is None:
            return Reader(terms, Cues())
        changes: dict[str, Any] = {k: v if k in _DISTANCES else tuple(v) for k, v in self.cues.items()}
        return Reader(terms, replace(inherited[0].cues if inherited else default_cues(), **changes))


def _check_words(setting: str, words: object) -> None:
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise LvefError(f'The setting {setting} is a list of words, such as ["FEVI"].')
