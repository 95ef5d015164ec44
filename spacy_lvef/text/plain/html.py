"""HTML."""

import html
import re
from functools import lru_cache

from .view import PlainView

_BLOCKS = {
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "table",
    "tr",
    "pre",
    "title",
    "body",
    "section",
    "paragraph",
    "item",
}
_INLINE = {
    "a",
    "b",
    "i",
    "u",
    "em",
    "strong",
    "span",
    "font",
    "sub",
    "sup",
    "html",
    "head",
    "meta",
    "tbody",
    "thead",
    "input",
    "label",
    "o:p",
}
KNOWN_TAGS = _BLOCKS | _INLINE | {"td", "th", "br", "style", "script"}
_TAG = rf"</?(?i:{'|'.join(sorted(KNOWN_TAGS))})(?:\s[^<>]*+)?/?>"
_TAGS = re.compile(rf"({_TAG}(?:\s*+{_TAG})*+\n?)")
_NAME = re.compile(r"<(/?[\w:]+)")
_ENTITY = re.compile(r"(&#?\w{1,8};)")


def read_html(view: PlainView) -> None:
    if "<" in view.text:
        view.replace(_TAGS, _shown)
    if "&" in view.text:
        view.replace(_ENTITY, lambda entity: html.unescape(entity).replace("\xa0", " ").replace("\r", ""))


@lru_cache(4096)
def _shown(tags: str) -> str:
    names = _NAME.findall(tags.lower())
    if ("td" in names or "th" in names) and "tr" not in names:
        return "\t"
    ends = max(names.count("br"), any(name.strip("/") in _BLOCKS for name in names), tags.endswith("\n"))
    return "\n" * ends or " " * ("> " in tags)
