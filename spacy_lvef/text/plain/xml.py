"""XML whose tags are the names of fields."""

import re

from .html import KNOWN_TAGS
from .view import PlainView

_CLOSING = re.compile(r"</([A-Za-z][\w:.-]*+)>")
_TAG = re.compile(r"(</?)([A-Za-z][\w:.-]*+)((?:\s[^<>]*+)?/?>)")


def read_xml(view: PlainView) -> None:
    if "<" not in view.text:
        return
    fields = {name for name in set(_CLOSING.findall(view.text)) if name.lower() not in KNOWN_TAGS}
    if not fields:
        return
    old = _TAG.split(view.text)
    new = old.copy()
    for i in range(1, len(old), 4):
        if old[i + 1] in fields:
            new[i : i + 3] = ("", old[i + 1], " ") if old[i] == "<" else ("", "", "\n")
    view.rewrite(old, new)
