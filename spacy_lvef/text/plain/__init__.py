"""A stored note as its reader saw it, with exact offsets back into what was stored.

Libraries that read these formats give no offsets, so each step is a regular expression and a table.
"""

import re

from .damage import mend_signs
from .deidentified import blank_marks
from .escapes import has_glued_escape, undo_escapes
from .lost_lines import restore_lines
from .markup import has_fields, read_markup
from .rtf import read_rtf
from .spacing import end_lines, even_spaces, undo_double_spacing
from .view import PlainView
from .wraps import undo_wraps

__all__ = ["PlainView", "has_markup", "may_hide_words", "plain_view"]

_MARKUP = re.compile(r"<[A-Za-z!?]|\{\\")
# From the outermost wrapping in: an interface escapes a document, whose text was damaged before.
_STEPS = (
    undo_escapes,
    end_lines,
    read_rtf,
    read_markup,
    mend_signs,
    even_spaces,
    blank_marks,
    restore_lines,
    undo_double_spacing,
    undo_wraps,
)


def plain_view(stored: str) -> PlainView:
    view = PlainView(stored)
    for step in _STEPS:
        step(view)
    return view


def has_markup(stored: str) -> bool:
    """Whether it has HTML, XML or RTF near its start, so that words may be further apart than they show."""
    return ("<" in stored or "{" in stored) and _MARKUP.search(stored, 0, 500) is not None


def may_hide_words(stored: str) -> bool:
    """Whether a scan of the stored text for whole words could miss one that the plain view has."""
    return ("\\" in stored and has_glued_escape(stored)) or ("<" in stored and has_fields(stored))
