"""XML whose tags name its fields, rewritten as HTML that shows them.

`<LVEF>25</LVEF>` and `<Item name="LVEF" value="25"/>` each become a line, and `<RightVentricle>` a heading.
"""

import re
from collections.abc import Iterator

from .tags import ATTRIBUTE, TAG, is_layout, value_bounds
from .view import Edit, PlainView

_LINE, _BLANK_LINE = "<div>", "<hr>"
_INNER_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{3})|[_.]|-(?=[A-Za-z])")
_SPACE = re.compile(r"\s*+(?=<|\Z)|(?:[ \t]*+\n)*+")  # but not the indentation of text


def _any_of(names: str) -> re.Pattern[str]:
    return re.compile("|".join(names.split()), re.IGNORECASE)


# Names that say what part their content plays, and are not shown.
_LABEL = _any_of(r"(?:\w*[a-z_])?name label key desc(?:ription)? display param(?:eter)? code")
_PART = _any_of(
    r"(?:\w*[a-z_])?value val units?(?:ofmeasure)? uom method qualifier operator comparator flag low high"
)
_WRAPPER = _any_of(
    r"""(?:row|item|entry|field|record|result|measure|measurement|observation|line|component|element)s?
    root data text content document clinicaldocument structuredbody nonxmlbody organizer entryrelationship
    observationrange note notetext report reporttext para string obx(?:\.\d+)?"""
)
# Names whose content is for machines.
_PLUMBING = _any_of(
    r"""id uid guid \w+(?-i:Id|ID) \w+_id xmlns.* xsi:.* xml:.* root extension class style \w+code
    codesystem\w* system version type mediatype representation nullflavor inclusive \w*time reference href
    src lang for index seq(?:uence)? order"""
)


def show_fields(view: PlainView) -> None:
    view.edit(_edits(view.text))


def _edits(text: str) -> Iterator[Edit]:
    tags = list(TAG.finditer(text))
    closed = {tag["name"] for tag in tags if tag["slash"]}
    last_name = ""
    for before, tag, after in zip([None, *tags], tags, [*tags[1:], None], strict=False):
        if is_layout(tag["name"]):
            continue
        name = tag["name"].rpartition(":")[2]
        is_empty = tag[0].endswith("/>")
        end = _SPACE.match(text, tag.end()).end()  # type: ignore[union-attr]
        if not is_empty and tag["name"] not in closed:  # `<DATE>` is text
            yield tag.start(), tag.start() + 1, "&lt;"
        elif tag["slash"]:
            is_leaf = before is not None and before["name"] == tag["name"] and not before["slash"]
            yield tag.start(), end, _closing(name, is_leaf)
        else:
            is_leaf = is_empty or after is None or end < after.start() or after["name"] == tag["name"]
            yield from _opening(tag, name, end, is_leaf, last_name)
            last_name = name


def _is_named(name: str) -> bool:
    return not any(kind.fullmatch(name) for kind in (_LABEL, _PART, _WRAPPER, _PLUMBING))


def _closing(name: str, is_leaf: bool) -> str:
    if _LABEL.fullmatch(name) or _PART.fullmatch(name):
        return " "
    return _BLANK_LINE if _is_named(name) and not is_leaf else _LINE


def _opening(tag: re.Match[str], name: str, end: int, is_leaf: bool, last_name: str) -> Iterator[Edit]:
    """All of the tag goes but for the words to show, each with what stands before it."""
    shown: list[tuple[int, int, str]] = []
    if _is_named(name):
        shown += _words(tag.string, tag.end("name") - len(name), tag.end("name"), "")
    gap = ": " if shown else ""
    if not _PLUMBING.fullmatch(name):
        for attribute in ATTRIBUTE.finditer(tag.string, tag.end("name"), tag.end()):
            if _PLUMBING.fullmatch(attribute[1]) or attribute[1].lower() == "code":
                continue
            if _is_named(attribute[1]):
                shown += _words(tag.string, *attribute.span(1), _LINE)
                gap = ": "
            shown.append((*value_bounds(attribute), gap))
            gap = " "
    if _PLUMBING.fullmatch(name) and tag[0].endswith("/>"):
        opening = ""
    elif _PART.fullmatch(name):
        opening = "- " if (last_name.lower(), name.lower()) == ("low", "high") else ""
    else:
        opening = _LINE
    done = tag.start()
    for start, stop, before in shown:
        yield done, start, opening + before
        done, opening = stop, ""
    yield done, end, opening + (":" + _LINE if gap == ": " and not is_leaf else gap)


def _words(text: str, start: int, end: int, before: str) -> Iterator[tuple[int, int, str]]:
    """`LV_EjectionFraction` has three."""
    done = start
    for joint in _INNER_WORD.finditer(text[start:end]):
        yield done, start + joint.start(), before
        done, before = start + joint.end(), " "
    yield done, end, before
