"""Lay HTML out in lines, as a browser would. Runs of spaces stay: in a note they are its columns."""

import re
from collections.abc import Iterator
from functools import partial

from ..characters import raised
from .memo import remembered
from .tables import CELL, ROW, WIDER, settle_tables
from .tags import AFTER_NAME, BREAKS, CELLS, HEADINGS, LINES, NAME, PARAGRAPHS, ROWS, TAG, is_layout
from .view import Edit, PlainView

_END = "\r"  # a line end that a tag made, until the source's own are settled
_UNSHOWN = "|".join(rf"{name}\b[^<>]*+>.*?(?:</{name}\s*>|\Z)" for name in ("style", "script"))
_MARKUP = (
    rf"<(?:/{NAME}\s*+>|(?=[sS][tTcCuU])(?i:{_UNSHOWN}|sup>[0-9]{{1,2}}</sup>)|{NAME}{AFTER_NAME}"
    r"|!--.*?(?:-->|\Z)|!\[CDATA\[|(?:![A-Za-z\[]|\?[A-Za-z])[^<>]*+>)"
)
_ONE = re.compile(rf"{_MARKUP}|\s+", re.DOTALL)
_RUN = re.compile(rf"({_MARKUP}(?:\s*+{_MARKUP})*+(?:\n\s*+)?)", re.DOTALL)
_SOURCE_END = re.compile(rf"(\n[ \t\n]*+[{_END}{ROW}{CELL}]?)")
_BLANK_PARAGRAPH = re.compile(r">(?:&nbsp;|&#160;|\xa0)(?:</(?:span|font|o:p)>)*</[pP]>")
_COLUMNS = re.compile(r"""colspan=["']?(\d\d?)""", re.IGNORECASE)
_HIDDEN_STYLE = re.compile(r"display:\s*none|line-through|stylecode=.delete|revised=.delete", re.IGNORECASE)
_STRUCK = ("s", "strike", "del", "w:del")
_TRAITS = {"br": "break", "pre": "preformatted", "input": "control", "select": "control", "o:p": "word"}
_MOST_WRAPS = 4  # for each line end that a tag made; with more, the source's line ends are the real ones


class Page:
    """A text cut at its runs of tags."""

    def __init__(self, text: str) -> None:
        self.pieces = _RUN.split(text)
        self.traits: set[str] = set().union(*map(_traits, set(self.pieces[1::2])))

    def lay_out(self, view: PlainView) -> None:
        # Editors write a paragraph for each line, and an empty one for a blank line.
        by_lines = not self.traits.isdisjoint(("word", "blank paragraph")) or (
            "paragraph" in self.traits and bool(_BLANK_PARAGRAPH.search(view.text))
        )
        new = self.pieces.copy()
        new[1::2] = map(_shown_close if by_lines else _shown_apart, self.pieces[1::2])
        view.rewrite(self.pieces, new)
        if "\n" in view.text:
            flows = "word" in self.traits or (
                (by_lines or "break" in self.traits)
                and "preformatted" not in self.traits
                and view.text.count("\n") <= _MOST_WRAPS * view.text.count(_END)
            )
            view.replace(_SOURCE_END, partial(_source_end, flows))
        view.swap(_END, "\n")
        settle_tables(view)


def _source_end(flows: bool, space: str) -> str:
    return space[-1] if space[-1] in (_END, ROW, CELL) else " " if flows else space


@remembered
def _traits(run: str) -> frozenset[str]:
    traits, last = {"markup"}, ""
    for markup in _ONE.findall(run):
        if markup == "<![CDATA[":
            traits.add("cdata")
        if not (tag := TAG.fullmatch(markup)):
            continue
        name = tag["name"].lower()
        traits.add(_TRAITS.get(name, "paragraph" if name in PARAGRAPHS else "markup"))
        if not is_layout(name):
            traits.add("field")
        if _hides(tag):
            traits.add("hidden")
        if re.search(r"white-space:\s*pre", markup):
            traits.add("preformatted")
        if name in PARAGRAPHS and tag["slash"] and last == name:
            traits.add("blank paragraph")
        if name in PARAGRAPHS or name in CELLS:
            last = tag["slash"] + name
    return frozenset(traits)


def _shown(paragraph_gap: int, run: str) -> str:
    """The line ends and cell borders that a run of tags makes. One that makes none keeps its white space."""
    inline = signs = wider = ""
    ends = cells = 0
    is_row = is_empty = is_apart = False
    for markup in _ONE.findall(run):
        if not (tag := TAG.match(markup)):
            inline += markup if markup.isspace() else ""
            continue
        name, opens = tag["name"].lower(), not tag["slash"]
        if name == "sup":
            signs += raised(markup[tag.end() : -len("</sup>")])
        elif name == "w:tab" and "=" not in markup:
            inline += "\t"
        elif name in BREAKS:
            ends, is_empty = ends + 1, False
        elif name in ROWS:
            is_row, cells, wider, ends = True, -1, "", 0
        elif name == "table" and opens:
            is_apart = ends > 1
        elif name in CELLS and opens:
            cells += 1 + len(wider)
            wider = WIDER * (int(columns[1]) - 1) if (columns := _COLUMNS.search(markup)) else ""
        elif name in PARAGRAPHS or name == "w:p":
            is_blank = is_empty and not opens
            ends = max(ends + is_blank, paragraph_gap if name != "w:p" and not opens else 1)
            is_empty = opens
        elif name in HEADINGS:
            ends = max(ends, 1 + opens)
        elif name in LINES:
            ends = max(ends, 1)
    if cells > 0 or (is_row and cells == 0):
        return signs + ROW * (is_row + is_apart) + CELL * cells + wider
    if is_row:
        return signs + ROW * (1 + (ends > 1))
    if ends:
        return signs + _END * ends + (_indentation(run) if name in (*BREAKS, "pre") else "")
    return signs + inline


def _indentation(run: str) -> str:
    return run[run.rindex(">") + 1 :].rpartition("\n")[2]


_shown_close, _shown_apart = remembered(partial(_shown, 1)), remembered(partial(_shown, 2))


def _hides(tag: re.Match[str]) -> bool:
    return not tag["slash"] and (tag["name"].lower() in _STRUCK or bool(_HIDDEN_STYLE.search(tag[0])))


def drop_hidden(view: PlainView) -> None:
    """Hidden and struck-out text was withdrawn. An element that is never closed hides nothing."""
    view.edit(_outermost(sorted(_hidden_elements(view.text))))


def _hidden_elements(text: str) -> Iterator[tuple[int, int]]:
    opened: dict[str, list[re.Match[str]]] = {}
    for tag in TAG.finditer(text):
        alike = opened.setdefault(tag["name"].lower(), [])
        if not tag["slash"]:
            alike += [] if tag[0].endswith("/>") else [tag]
        elif alike and _hides(first := alike.pop()):
            yield first.end(), tag.start()


def _outermost(stretches: list[tuple[int, int]]) -> Iterator[Edit]:
    done = 0
    for start, end in stretches:
        if start >= done:
            yield start, end, ""
            done = end
