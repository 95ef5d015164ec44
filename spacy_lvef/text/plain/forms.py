"""What was ticked, typed or chosen in an HTML form."""

import re
from collections.abc import Iterator

from .tags import ATTRIBUTE, TAG, value_bounds
from .view import Edit, PlainView

_IS_SET = re.compile(r"""\s(?:checked|selected)\b(?!=["']?false)""", re.IGNORECASE)


def show_controls(view: PlainView) -> None:
    view.edit(_edits(view.text))


def _edits(text: str) -> Iterator[Edit]:
    for tag in TAG.finditer(text):
        name = tag["slash"] + tag["name"].lower()
        if name == "input":
            yield from _input(tag)
        elif name == "option" and not _IS_SET.search(tag[0]):
            end = text.find("<", tag.end())
            yield tag.end(), max(end, tag.end()), ""


def _input(tag: re.Match[str]) -> Iterator[Edit]:
    values = {found[1].lower(): value_bounds(found) for found in ATTRIBUTE.finditer(tag.string, *tag.span())}
    kind = tag.string[slice(*values["type"])].lower() if "type" in values else "text"
    if kind in ("checkbox", "radio"):
        yield *tag.span(), "[x] " if _IS_SET.search(tag[0]) else "[ ] "
    elif kind in ("text", "number", "date") and "value" in values:
        start, end = values["value"]
        yield tag.start(), start, " "
        yield end, tag.end(), " " if start < end else "___ "
