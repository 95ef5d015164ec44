"""Line ends and spaces in their usual form."""

import re

from .view import PlainView

ITEM = re.compile(r"\s*(?:[-*•#] |\(?\d\d?[.)] |\[.?\]|\(.?\) |[☐☒☑□])")
LONGEST_WRAP = 135  # characters; printers had 132 columns

_RETURN = re.compile(r"(\r\r?\n)")
_RARE_IN_ASCII = (("\r", "\n"), ("\v", "\n"), ("\f", "\n"))
_RARE = (*_RARE_IN_ASCII, *((end, "\n") for end in "\x85\u2028\u2029¶"), ("\xa0", " "))
_DOUBLE_END = re.compile(r"(\n[ \t]*+\n)")
_DOUBLE_SPACED = re.compile(r"\n*+(?:[^\n]*+\n[ \t]*+\n)++[^\n]*+\n?")


def end_lines(view: PlainView) -> None:
    if "\r" in view.text:
        view.replace(_RETURN, lambda _: "\n")
        view.swap("\r", "\n")


def even_spaces(view: PlainView) -> None:
    """Comes after misread signs are mended, since these characters may be parts of them."""
    for rare, usual in _RARE_IN_ASCII if view.text.isascii() else _RARE:
        view.swap(rare, usual)


def undo_double_spacing(view: PlainView) -> None:
    """A blank line after every line may only part paragraphs. Then those after a sentence stay."""
    if not _DOUBLE_SPACED.fullmatch(view.text):
        return
    old = _DOUBLE_END.split(view.text)
    lines = [line.strip() for line in old[::2]]
    is_finished = [line.endswith((".", '."', ".)")) for line in lines[:-1]]
    is_sure = "" in lines[1:-1] or (
        max(map(len, lines)) <= LONGEST_WRAP and 3 * sum(is_finished) <= 2 * len(is_finished)
    )
    new = old.copy()
    new[1::2] = (
        end if finished and not is_sure and not ITEM.match(line) else "\n"
        for end, finished, line in zip(old[1::2], is_finished, lines[1:], strict=True)
    )
    view.rewrite(old, new)
