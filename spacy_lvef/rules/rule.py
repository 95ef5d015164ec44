"""A rule: one checked record of where it holds, what it means there, why, and its examples."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ..errors import LvefError
from ..text.structure import Reach
from .meanings import METHODS, ROUTES, RULE_LABELS, STATUSES, TECHNIQUES, Timing

Example = str | Mapping[str, Any]

_CHOICES = {
    "label": RULE_LABELS,
    "status": STATUSES,
    "rules_out": STATUSES,
    "timing": tuple(timing.name.lower() for timing in Timing),
    "route": ROUTES,
    "method": METHODS,
    "technique": TECHNIQUES,
    "box": ("ticked", "unticked"),
    "within": tuple(reach.name.lower() for reach in Reach),
}
_PROSE = ("why", "matches", "never")


@dataclass(frozen=True, eq=False)
class Rule:
    """docs/rules.md describes the fields. `stage` is the name of the rule's file."""

    name: str
    stage: str
    why: str = ""
    matches: tuple[Example, ...] = ()
    never: tuple[Example, ...] = ()
    priority: int = 0

    # Where it holds, by the words around
    pattern: str = ""
    after: str = ""
    checks: str = ""
    figures: tuple[int, ...] = ()
    words_before: tuple[str, ...] = ()
    words_after: tuple[str, ...] = ()
    # ... or by the note's structure
    heading: str = ""
    within: tuple[str, ...] = ()
    box: str = ""
    anywhere: tuple[str, ...] = ()
    defines: str = ""
    on: str = ""
    unless: str = ""
    # ... or, for a value's study, by a regular expression over the text
    wording: str = ""
    ending: str = ""

    # What it means
    kind: str = ""
    label: str = ""
    status: str = ""
    rules_out: str = ""
    timing: str = ""
    binding: bool = False
    means: str = ""
    method: str = ""
    technique: str = ""
    ends_sections: bool = False
    outlasts_labels: bool = False

    # How a link goes on
    route: str = "first"
    then: str = ""
    value_first: bool = False
    exclusive: bool = False

    @classmethod
    def from_toml(cls, name: str, stage: str, record: Mapping[str, Any]) -> "Rule":
        blank = cls(name, stage)
        defaults = {field.name: getattr(blank, field.name) for field in fields(cls)[2:]}
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in record.items()
        }
        for key, value in values.items():
            if key not in defaults:
                raise blank.fault(f"unknown field {key!r}. The fields are: {', '.join(defaults)}")
            if type(value) is not (kind := type(defaults[key])):
                raise blank.fault(f"{key} must be of type {'list' if kind is tuple else kind.__name__}")
            for chosen in value if isinstance(value, tuple) else [value]:
                if key in _CHOICES and chosen not in _CHOICES[key]:
                    raise blank.fault(f"{key} is {chosen!r}, and not one of {', '.join(_CHOICES[key])}")
        if not values.get("why") or not values.get("matches"):
            raise blank.fault("it needs a line on `why`, and an example in `matches`")
        return cls(name, stage, **values)

    def fault(self, cause: str) -> LvefError:
        return LvefError(f"{self.stage}.toml, rule {self.name}: {cause}.")

    @cached_property
    def is_sites(self) -> bool:
        return self.name.startswith("site:")

    @cached_property
    def heading_regex(self) -> re.Pattern[str]:
        return self._regex(self.heading)

    @cached_property
    def defines_regex(self) -> re.Pattern[str]:
        return self._regex(self.defines)

    @cached_property
    def unless_regex(self) -> re.Pattern[str]:
        return self._regex(self.unless or "(?!)")

    @cached_property
    def reaches(self) -> frozenset[Reach]:
        return frozenset(Reach[name.upper()] for name in self.within)

    def behaviour(self) -> dict[str, Any]:
        """The fields that it sets and that can change a result."""
        pairs = ((field, getattr(self, field.name)) for field in fields(self) if field.name not in _PROSE)
        return {field.name: value for field, value in pairs if value != field.default}

    def _regex(self, text: str) -> re.Pattern[str]:
        try:
            return re.compile(re.sub(r"\n\s*", "", text))
        except re.error as error:
            raise self.fault(f"its regular expression is malformed ({error.msg})") from None
