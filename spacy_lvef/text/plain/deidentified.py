"""What a de-identifier put in place of a name, a date or a number."""

import re

from .view import PlainView

_MARK = re.compile(r"(\[\*\*[^\[\]]{0,100}?\*\*\])")
_WHOLE_DATE = re.compile(r"\d{4}-\d\d?-\d\d?")


def blank_marks(view: PlainView) -> None:
    if "[" in view.text:
        view.replace(_MARK, lambda mark: mark[3:-3] if _WHOLE_DATE.fullmatch(mark[3:-3]) else "___")
