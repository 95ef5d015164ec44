"""What a tag of HTML or XML looks like, and which names are HTML's."""

import re

NAME = r"[A-Za-z][\w:.-]*+"
# `<normal and RVEF >` is no tag: attributes have values, but for a few.
_ATTRIBUTES = (
    r"""\s[^<>=]{1,80}+=(?:[^<>"']++|"[^"]*+"|'[^']*+'){0,99}+|\s++(?i:nowrap|selected|noshade|hidden|open)"""
)
AFTER_NAME = rf"(?:>|(?:{_ATTRIBUTES})?\s*+/?>)"
TAG = re.compile(rf"<(?P<slash>/?)(?P<name>{NAME}){AFTER_NAME}")
ATTRIBUTE = re.compile(r"""(?<=\s)([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s<>"']++))""")


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# With HTML's own names stand those of CDA's narrative and of Word's XML.
BREAKS = _names("br w:br w:cr")
CELLS = _names("td th w:tc")
ROWS = _names("tr w:tr")
PARAGRAPHS = _names("p paragraph")
HEADINGS = _names("h1 h2 h3 h4 h5 h6 hr")
LINES = _names(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form header html legend li list main nav ol pre section table title ul w:p"""
)
_INLINE = _names(
    """a abbr b base big button cite col colgroup content del em font head i img input ins kbd link linkhtml
    mark meta nobr option s samp script select small span strike strong style sub sup tbody textarea tfoot
    thead tt u wbr xml"""
)
_HTML = BREAKS | CELLS | ROWS | PARAGRAPHS | HEADINGS | LINES | _INLINE
_OFFICE = ("o:", "w:", "v:", "m:", "st1:")


def is_layout(name: str) -> bool:
    """Any other name is that of a field."""
    name = name.lower()
    return name in _HTML or name.startswith(_OFFICE)


def value_bounds(attribute: re.Match[str]) -> tuple[int, int]:
    return attribute.span(attribute.lastindex or 0)
