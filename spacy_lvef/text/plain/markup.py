"""HTML and XML: fields and form controls become text, then tags become layout, then entities signs."""

import re
from html import unescape
from html.entities import html5

from .forms import show_controls
from .html import Page, drop_hidden
from .memo import remembered
from .spacing import end_lines
from .tags import TAG, is_layout
from .view import PlainView
from .xml import show_fields

_ENTITY = re.compile(r"(&(?:nbsp;(?:&nbsp;)*+|(?:amp;){0,3}#?\w{1,24}+;|nbsp))")
_CDATA = re.compile(r"(<!\[CDATA\[|\]\]>)")
_ESCAPED_TAG = re.compile(r"&lt;(?:/[A-Za-z]|br ?/?&gt;)")


def has_fields(stored: str) -> bool:
    """Judged by the last tag. The names of fields run words together, but CDA's are all its own."""
    last = TAG.match(stored, stored.rfind("<"))
    return bool(last and not is_layout(last["name"]) and not last["name"].endswith("ClinicalDocument"))


def read_markup(view: PlainView) -> None:
    for _ in range(2):  # HTML may be stored, escaped, as the text of an XML element
        if "<" in view.text:
            _read_tags(view)
        if "&" not in view.text:
            return
        holds_page = _ESCAPED_TAG.search(view.text)
        view.replace(_ENTITY, _sign)
        end_lines(view)
        if not holds_page:
            return


def _read_tags(view: PlainView) -> None:
    page = Page(view.text)
    if not page.traits:
        return
    if "cdata" in page.traits:
        view.replace(_CDATA, lambda _: "")
        page = Page(view.text)
    for trait, step in (("hidden", drop_hidden), ("field", show_fields), ("control", show_controls)):
        if trait in page.traits:
            step(view)
            page = Page(view.text)
    page.lay_out(view)


@remembered
def _sign(entity: str) -> str:
    if entity.startswith("&nbsp"):
        return " " * entity.count("&")
    name = entity[1:].replace("amp;", "") or "amp;"
    return unescape("&" + name) if name[0] == "#" else html5.get(name, entity)
