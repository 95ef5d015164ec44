"""What a de-identifier put in place of a name, a date or a number. The digits in a mark are no value."""

import re
from collections.abc import Iterator

from .view import Edit, PlainView

BLANK = "___"
_KIND = (
    r"(?:REDACTED|REMOVED|PHI|NAME|PATIENT|PERSON|DOCTOR|PROVIDER|HOSPITAL|INSTITUTION|LOCATION|PLACE|ADDRESS"
    r"|DATE|AGE|ID|MRN|PHONE|NUMBER)(?:[_-][A-Z]++)*+(?:[ _:#-]?\d++)?+"
)
# By the character that opens them. The first is MIMIC's, and the last is De-ID's.
_MARKS = {
    "[": re.compile(rf"\[(?:\*\*(?:(\d{{4}}-\d\d?-\d\d?)|[^\[\]]{{0,100}}?)\*\*\]|{_KIND}\]|\[{_KIND}\]\])"),
    "<": re.compile(rf"<(?:{_KIND}>|<{_KIND}>>)"),
    "{": re.compile(rf"\{{(?:{_KIND}\}}|\{{{_KIND}\}}\}})"),
    "*": re.compile(rf"\*\*{_KIND}(?:\[[^\[\]]{{0,100}}+\]|<[^<>]{{0,100}}+>)"),
}


def blank_marks(view: PlainView) -> None:
    for opening, marks in _MARKS.items():
        if opening in view.text:
            view.edit(_edits(view.text, marks))


def _edits(text: str, marks: re.Pattern[str]) -> Iterator[Edit]:
    for mark in marks.finditer(text):
        if (
            mark.lastindex
        ):  # a whole date is shifted alike in all of a patient's notes, so it still orders them
            yield mark.start(), mark.start(1), ""
            yield mark.end(1), mark.end(), ""
        else:
            yield *mark.span(), BLANK
