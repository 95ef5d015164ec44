"""What a user can set on the engine, as one record that every interface passes on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ..errors import LvefError

QUALITY_THRESHOLD = 40.0
DateOrder = Literal["mdy", "dmy"]


@dataclass(frozen=True)
class Settings:
    model: str | Path | None = None  # a pipeline's folder or name, or a weights file; else the shipped model
    rules: str | Path | None = None  # a site's own rules, in TOML
    threshold: float = QUALITY_THRESHOLD  # the highest LVEF that meets the quality measures' criterion
    date_order: DateOrder | None = None  # how to read 03/04/2021

    def __post_init__(self) -> None:
        if not 1 < self.threshold <= 100:
            raise LvefError(f"The threshold is an LVEF in percent, such as 40, not {self.threshold}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise LvefError(f"The date order is 'mdy' or 'dmy', not {self.date_order!r}.")


DEFAULTS = Settings()
