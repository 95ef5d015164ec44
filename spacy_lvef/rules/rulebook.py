"""The lexicon and the rules, as read from data/."""

import hashlib
import json
import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..errors import LvefError
from .rule import Rule

DATA = Path(__file__).with_name("data")
# The weights read these stages' output, and `studies` comes after them.
WEIGHED_STAGES = ("phrases", "owners", "links", "layout", "scopes")
STAGES = (*WEIGHED_STAGES, "studies")


@dataclass(frozen=True, eq=False)
class Rulebook:
    """`parts` are named pieces of patterns, each with the stage that defines it."""

    lexicon: dict[str, Any]
    parts: dict[str, tuple[str, str]]
    rules: tuple[Rule, ...]

    @classmethod
    def read(cls, folder: Path) -> "Rulebook":
        parts: dict[str, tuple[str, str]] = {}
        rules: list[Rule] = []
        lexicon = read_toml(folder / "lexicon.toml")
        taken = {*lexicon["classes"], *lexicon["made"].split()}
        for stage in ("sets", *STAGES):
            file = read_toml(folder / f"{stage}.toml")
            own_parts = file.pop("parts", {})
            if stage == "studies":  # no pattern can name these, so they have names of their own
                own_parts, file = (
                    {f"study:{name}": it for name, it in named.items()} for named in (own_parts, file)
                )
            for name in (*own_parts, *file):
                if name in taken:
                    raise LvefError(f"{stage}.toml: the name {name} is taken.")
                taken.add(name)
            parts |= {name: (stage, pattern) for name, pattern in own_parts.items()}
            rules += [Rule.from_toml(name, stage, record) for name, record in file.items()]
        for rule in rules:
            if rule.then and rule.then not in taken:
                raise rule.fault(f"`then` names {rule.then}, which is no rule")
        return cls(lexicon, parts, tuple(rules))

    def of(self, *stages: str) -> list[Rule]:
        """The highest priority first, and then as they are written."""
        return sorted((rule for rule in self.rules if rule.stage in stages), key=lambda rule: -rule.priority)

    def without(self, name: str) -> "Rulebook":
        """With one rule switched off."""
        off = {
            "pattern": "NEVER",
            "heading": "",
            "box": "",
            "anywhere": (),
            "defines": "",
            "wording": "never_written",
        }
        rules: list[Any] = [replace(rule, **off) if rule.name == name else rule for rule in self.rules]  # type: ignore[arg-type]
        return replace(self, rules=tuple(rules))

    @cached_property
    def names(self) -> frozenset[str]:
        """Of the rules that weights can have seen."""
        return frozenset(rule.name for rule in self.of(*WEIGHED_STAGES))

    def fingerprint(self) -> str:
        """Changes when anything that the weights read does."""
        parts = {name: text.split() for name, (stage, text) in self.parts.items() if stage != "studies"}
        content = [self.lexicon, parts, [rule.behaviour() for rule in self.of(*WEIGHED_STAGES)]]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


@cache
def our_rules() -> Rulebook:
    return Rulebook.read(DATA)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise LvefError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise LvefError(f"{path}: save it as UTF-8, which TOML requires.") from None
    except tomllib.TOMLDecodeError as error:
        raise LvefError(f"{path}: not valid TOML: {error}.") from None
