"""Line ends as they were before the note was saved."""

import re

from .view import PlainView

_RETURN = re.compile(r"(\r\r?\n)")
_GAP = re.compile(r"(  +)")
_SINGLE_END = re.compile(r"\n(?<=[^\n]\n)(?![ \t]*+(?:\n|\Z))(?<![ \t]\n)")
_DOUBLE_END = re.compile(r"(\n[ \t]*+\n)")


def end_lines(view: PlainView) -> None:
    if "\r" in view.text:
        view.replace(_RETURN, lambda _: "\n")
        view.swap("\r", "\n")


def restore_lines(view: PlainView) -> None:
    """Some warehouses save each line end as two spaces."""
    if "\n" in view.text or view.text.count("  ") < 2:
        return
    old = _GAP.split(view.text)
    new = old.copy()
    for i in range(1, len(old), 2):
        if not old[i + 1][:1].isdigit() or old[i - 1].endswith("."):
            new[i] = "\n\n" if len(old[i]) == 4 else "\n" if len(old[i]) < 4 else old[i]
    view.rewrite(old, new)


def undo_double_spacing(view: PlainView) -> None:
    if _SINGLE_END.search(view.text) or "\n" not in view.text:
        return
    lines = _DOUBLE_END.split(view.text.strip())[::2]
    if any("\n" in line for line in lines):
        return
    finished = sum(line.rstrip().endswith(".") for line in lines[:-1])
    if "" in lines or 2 * finished < len(lines) - 1:
        view.replace(_DOUBLE_END, lambda _: "\n")
