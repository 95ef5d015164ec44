"""Labelled notes written with inline marks."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import LvefError
from ...model.notes import LabelledNote
from ...rules.numbers import parse_number
from .draft import Draft, NotLabelled, read_text

_LABELS = {
    "E": ("LVEF", None),
    "F": ("LVSF", None),
    "N": ("QUANT", "LVEF"),
    "Q": ("QUAL", "LVEF"),
    "S": ("QUAL", "LVSF"),
}
_STATUSES = {"": "current", "h": "historical", "y": "hypothetical", "n": "negated", "o": "other_person"}
_MARK = re.compile(r"\{([EF]|[NQS][hyno]?)\|(?=\S)([^{}]*[^{}\s])\}")
_HEADER = re.compile(r"^@@ (\S+) (\S+) *\n", re.MULTILINE)


def from_marks(marked: str, id: str = "", meta: dict[str, Any] | None = None) -> LabelledNote:
    """Read text such as `{E|EF} rose from {Nh|20%} to {N|45%}`."""
    text, *rest = _MARK.split(marked)
    spans = []
    for mark, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        label, of = _LABELS[mark[0]]
        span: dict[str, Any] = {"start": len(text), "end": len(text) + len(inside), "label": label}
        if of:
            span |= {"of": of, "status": _STATUSES[mark[1:]]}
        if label == "QUANT":
            if (number := parse_number(inside)) is None:
                raise LvefError(f"Document {id}: the QUANT at {len(text)} is not a possible LVEF.")
            span |= {"low": number.low, "high": number.high}
        spans.append(span)
        text += inside + after
    if broken := re.search("[{}]", text):
        raise LvefError(f"Document {id}: the mark at {broken.start()} is malformed.")
    return LabelledNote(id, text, spans, meta or {})


def read_marked(path: Path) -> list[LabelledNote]:
    """The documents of a file, or of a folder's .txt files. A line `@@ id note_type` opens each."""
    notes = []
    for file in sorted(path.glob("*.txt")) if path.is_dir() else [path]:
        preamble, *parts = _HEADER.split(file.read_text("utf-8-sig"))
        if preamble.strip():
            raise LvefError(f"{file}: the first line must be '@@ id note_type'.")
        for id, note_type, marked in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            notes.append(from_marks(marked.rstrip("\n"), id, {"note_type": note_type}))
    return notes


def read(path: Path) -> Iterator[Draft]:
    if not read_text(path).lstrip().startswith("@@"):
        raise NotLabelled(path)
    try:
        notes = read_marked(path)
    except UnicodeError:
        raise LvefError(f"{path}: marked text must be saved as UTF-8.") from None
    return (Draft(f"{path}, document {n.id}", n.id, n.text, n.spans, n.meta) for n in notes)
