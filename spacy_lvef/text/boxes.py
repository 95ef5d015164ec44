"""Tick boxes, and the option that each one belongs to."""

import re

_TICKED = (
    *(r"\[[ _]{0,2}[xX*+✓✔√•][ _]{0,2}\]", r"\( ?[xX*✓•] ?\)", "__{0,2}[xX]_{1,3}", r"\|[xX]\|"),
    *"☒☑✓✔✗✘■⊠◉●",
)
# `(___)` is a hidden name or date.
_EMPTY = (r"\[[ _]{0,3}\]", r"\((?!___)[ _]{0,3}\)", r"\|_\|", *"☐□▢◻○❏◯")
# Every choice opens with a plain character, so `re` leaps from one such character to the next.
_BOX, _TICKED_BOX = re.compile("|".join(_TICKED + _EMPTY)), re.compile("|".join(_TICKED))
_ROUND_BOX = re.compile("|".join(box for box in _TICKED + _EMPTY if box.startswith(r"\(")))
_EMPTY_BUTTON = re.compile(r"○|\n *o ")
_ANSWER = re.compile(r"\s*(?:yes|no|y|n|n/a|unknown)\b(?![ -][a-z])", re.IGNORECASE)
_LAST_WORD_ANSWERS = re.compile(r"\b(?:yes|no|y|n)\W*$", re.IGNORECASE)
_REACH = 200  # characters


def has_box(text: str) -> bool:
    """One opening character is found several times faster than any of many."""
    is_prose = text.isascii() and "[" not in text and "_" not in text and "|" not in text
    return (_ROUND_BOX if is_prose else _BOX).search(text) is not None


def is_ticked(text: str, start: int, end: int, offset: int) -> bool | None:
    """Whether the option at `offset`, in the line from `start` to `end`, is ticked. None without a box."""
    start, end = max(start, offset - _REACH), min(end, offset + _REACH)
    around = text[max(start - _REACH, 0) : end + _REACH]
    if not has_box(text[start:end]):
        # Only beside a ticked one is `___` no hidden name, and `o` no bullet.
        opening = text[start:offset].lstrip()
        is_empty = (
            "_x_" in around.lower()
            if opening.startswith("___ ")
            else opening.startswith("o ") and "●" in around
        )
        return False if is_empty else None
    boxes = list(_BOX.finditer(text, start, end))
    if boxes[0][0] == "●" and not _EMPTY_BUTTON.search(around):
        return None  # a bullet, where it is no radio button
    opening = text[start : boxes[0].start()].rstrip(" \t-.")
    if opening and not opening.endswith((":", "?")) and not text[boxes[-1].end() : end].strip():
        after = next((box for box in boxes if box.start() > offset), None)
        is_answer = after and _LAST_WORD_ANSWERS.search(text, offset, after.start())
        return None if is_answer or not after else bool(_TICKED_BOX.match(after[0]))
    before = next((box for box in reversed(boxes) if box.end() <= offset), None)
    return None if not before or _ANSWER.match(text, before.end()) else bool(_TICKED_BOX.match(before[0]))
