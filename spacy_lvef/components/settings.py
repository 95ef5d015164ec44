"""Each kind of pipe's settings. The fields are those of its block in a config."""

from dataclasses import dataclass, field
from typing import Any

from ..clinical.settings import QUALITY_THRESHOLD
from ..learning.settings import MIN_PATIENTS, MiraSettings

FILE_SETTINGS = ("model", "rules")


@dataclass(frozen=True, kw_only=True)
class PipeSettings:
    rules: str | None = None
    terms: dict[str, list[str]] = field(default_factory=dict)
    cues: dict[str, Any] | None = field(default_factory=dict)
    threshold: float = QUALITY_THRESHOLD
    date_order: str | None = None
    set_ents: bool = False

    @property
    def files(self) -> dict[str, str]:
        """The settings that name a file, if they are set."""
        return {name: path for name in FILE_SETTINGS if (path := getattr(self, name, None)) is not None}


@dataclass(frozen=True, kw_only=True)
class ModelSettings(PipeSettings):
    model: str | None = None  # None is the shipped model


@dataclass(frozen=True, kw_only=True)
class TaggerSettings(MiraSettings, PipeSettings):
    groups: list[str] | None = None  # None is the shipped model's
    domain_weights: dict[str, float] = field(default_factory=dict)
    min_patients: int = MIN_PATIENTS  # 1 masks nothing, as in the paper


@dataclass(frozen=True, kw_only=True)
class LinIntSettings(TaggerSettings):
    alpha: float = 0.5
