"""A stored note as its reader saw it, with exact offsets back into what was stored."""

from .damage import mend_signs
from .deidentified import blank_marks
from .escapes import may_hide_words, undo_escapes
from .html import read_html
from .rtf import read_rtf
from .spacing import end_lines, restore_lines, undo_double_spacing
from .view import PlainView
from .xml import read_xml

__all__ = ["PlainView", "may_hide_words", "plain_view"]

# From the outermost wrapping in: an interface escapes a document, whose text was damaged before.
_STEPS = (
    undo_escapes,
    end_lines,
    read_rtf,
    read_xml,
    read_html,
    mend_signs,
    blank_marks,
    restore_lines,
    undo_double_spacing,
)


def plain_view(stored: str) -> PlainView:
    view = PlainView(stored)
    for step in _STEPS:
        step(view)
    return view
