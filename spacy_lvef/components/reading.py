"""A pipe's `terms` and `cues` settings."""

from dataclasses import dataclass, fields, replace
from functools import reduce
from operator import or_
from typing import Any

from ..errors import LvefError
from ..rules.reader import Reader, default_cues
from ..rules.site import SiteRules
from ..text.windows import Cues

_DISTANCES = ("before", "after")


@dataclass(frozen=True)
class ReaderSettings:
    """`terms` are added to a model's. `cues` replace those parts of its cues; None reads whole notes."""

    terms: dict[str, list[str]]
    cues: dict[str, Any] | None

    def __post_init__(self) -> None:
        known = [field.name for field in fields(Cues)]
        for key, value in (self.cues or {}).items():
            if key not in known:
                raise LvefError(f"Unknown setting cues.{key}. The settings are: {', '.join(known)}.")
            if key in _DISTANCES:
                if not isinstance(value, int) or value < 0:
                    raise LvefError(f"The setting cues.{key} is a number of characters, not {value!r}.")
            elif not isinstance(value, list | tuple) or not all(isinstance(word, str) for word in value):
                raise LvefError(f'The setting cues.{key} is a list of words, such as ["ef"], not {value!r}.')

    def reader(self, *inherited: Reader) -> Reader:
        """With the site rules of all the inherited readers, and the cues of the first."""
        site = reduce(or_, (reader.site for reader in inherited), SiteRules())
        site |= SiteRules.from_json({"terms": self.terms}, "The pipe's settings")
        if self.cues is None:
            return Reader(site, Cues())
        changes: dict[str, Any] = {k: v if k in _DISTANCES else tuple(v) for k, v in self.cues.items()}
        return Reader(site, replace(inherited[0].cues if inherited else default_cues(), **changes))
