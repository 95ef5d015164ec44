"""The page on which a reviewer corrects the model's spans, and saves them as a labelled file."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ...io.pages.page import Page, encode
from ...io.snippets import defused
from ...rules.meanings import FINDING_STATUSES, MENTION_LABELS, STATUSES
from ...text.plain import PlainView, plain_view
from ..sample import Record

_PAGE = Page(__package__, "editor", "Review notes", libraries=("editor_text", "editor_work"))


def save_editor(records: list[Record], stream: IO[bytes]) -> None:
    # The browser keeps work under this name, so the same notes find it again, and no others do.
    name = hashlib.sha256(encode([record["id"], record["text"]] for record in records)).hexdigest()[:16]
    about = {"name": name, "statuses": STATUSES, "findings": FINDING_STATUSES, "mentions": MENTION_LABELS}
    _PAGE.write(stream, about, (encode([_note(record)]) for record in records))


def is_editor(path: Path) -> bool:
    with path.open("rb") as file:
        return f"<title>{_PAGE.title}</title>".encode() in file.read(1000)


def _note(record: Record) -> Record:
    view = plain_view(record["text"])
    shown = defused(view.text)
    return {"record": record, "shown": None if shown == view.stored else shown, "pieces": _pieces(view)}


def _pieces(view: PlainView) -> list[list[int]]:
    """Where all but white space came from: a start and end as shown, and as stored.

    A piece is one character as shown, or is the same on both sides.
    """
    if view.is_stored:
        return [[0, len(view.text)] * 2]
    pieces: list[list[int]] = []
    for start, end in _unbroken(view):
        first, last = view.to_stored(start, end)
        if pieces and _continues(view, pieces[-1], start, end, first, last):
            pieces[-1][1::2] = end, last
        else:
            pieces.append([start, end, first, last])
    return pieces


def _unbroken(view: PlainView) -> Iterator[tuple[int, int]]:
    """Each word that is stored as it is shown, and each character of the others."""
    for word in re.finditer(r"\S+", view.text):
        if view.stored[slice(*view.to_stored(*word.span()))] == word[0]:
            yield word.span()
        else:
            yield from ((at, at + 1) for at in range(*word.span()))


def _continues(view: PlainView, piece: list[int], start: int, end: int, first: int, last: int) -> bool:
    is_even = piece[1] - piece[0] == piece[3] - piece[2] and start - piece[1] == first - piece[3]
    return is_even and view.text[piece[1] : end] == view.stored[piece[3] : last]
