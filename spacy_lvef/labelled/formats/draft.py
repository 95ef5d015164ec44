"""A document as its file has it, before its labels are checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...io.columns import Columns
from ...io.readers.source import ReadOptions, open_source


@dataclass
class Draft:
    """`place` names it in messages. `passed_over` has a noun for each thing in it that is no label.

    Without `text` there is no note, only faults or things passed over.
    """

    place: str
    id: str = ""
    text: str | None = None
    spans: list[Any] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    is_reviewed: bool = True  # if not, its spans are only a model's suggestions


class NotLabelled(Exception):
    """The file that it is given holds no labels at all."""


def read_text(path: Path) -> str:
    """Decoded as `extract` decodes it, with line ends as stored."""
    with open_source(path, ReadOptions(Columns())) as source:
        return source.text().read()
