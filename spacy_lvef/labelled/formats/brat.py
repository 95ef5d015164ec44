"""brat's standoff format: NAME.ann beside NAME.txt."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ...rules.meanings import STATUSES, VALUE_LABELS
from .draft import Draft, read_text

_ENTITY = re.compile(r"(T\S*)\s+(\S+)\s(\d{1,12}\s\d{1,12}(?:;\s?\d{1,12}\s\d{1,12})*)(?:\s(.*))?")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s(\S+)(?:\s(.+))?")
_OTHER = re.compile(r"([REN#*])\d*\s")
_OTHER_KINDS = {"R": "relation", "*": "relation", "E": "event", "N": "normalization", "#": "comment"}
_FLAGS = {**{status: status for status in STATUSES}, "negation": "negated"}


class _Entity(NamedTuple):
    label: str
    fragments: list[tuple[int, int]]
    quote: str
    fields: dict[str, str]


def is_annotated(file: Path) -> bool:
    return file.with_suffix(".ann").exists()


def read(files: Sequence[Path], folder: Path) -> Iterator[Draft]:
    """`files` are the .ann and .txt files, of which either stands for its pair."""
    drafts = [_draft(path, folder) for path in sorted({file.with_suffix(".ann") for file in files})]
    values = [span for draft in drafts for span in draft.spans if span["label"] in VALUE_LABELS]
    if any("status" in span for span in values):  # brat writes no attribute for the usual case
        for span in values:
            span.setdefault("status", "current")
    yield from drafts


def _draft(path: Path, folder: Path) -> Draft:
    draft, note = (
        Draft(str(path), path.relative_to(folder).with_suffix("").as_posix()),
        path.with_suffix(".txt"),
    )
    if not note.is_file():
        draft.faults.append(f"there is no {note.name} beside it")
    elif not path.is_file():
        draft.faults.append(f"it is missing, so {note.name} is not labelled (an empty one means no spans)")
    else:
        entities = _entities(read_text(path), draft)
        draft.text, shift = _as_counted(read_text(note), list(entities.values()))
        for name, entity in entities.items():
            fragments = sorted((start - shift, end - shift) for start, end in entity.fragments)
            if not _is_quoted(entity, draft.text, shift):
                draft.faults.append(f"the text of {name} is not what {note.name} has at its offsets")
            elif any(draft.text[end:start].strip() for (_, end), (start, _) in pairwise(fragments)):
                draft.faults.append(f"{name} is discontinuous, and a span can't leave out words")
            else:  # brat cuts a span in pieces at line breaks
                span: dict[str, Any] = {"start": fragments[0][0], "end": max(end for _, end in fragments)}
                draft.spans.append({**span, "label": entity.label, **entity.fields})
    return draft


def _entities(content: str, draft: Draft) -> dict[str, _Entity]:
    entities: dict[str, _Entity] = {}
    attributes: list[tuple[int, tuple[str, ...]]] = []
    for number, line in enumerate(map(str.strip, re.split(r"\r*\n|\r", content)), 1):
        if found := _ENTITY.fullmatch(line):
            name, label, offsets, quote = found.groups("")
            if name in entities:
                draft.faults.append(f"line {number} uses the id {name} again")
            fragments = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
            entities[name] = _Entity(label, fragments, quote, {})
        elif found := _ATTRIBUTE.fullmatch(line):
            attributes.append((number, found.groups("")))
        elif found := _OTHER.match(line):
            draft.passed_over.append(f"brat {_OTHER_KINDS[found[1]]}")
        elif line:
            draft.faults.append(f"line {number} is not a brat annotation")
    for number, (name, target, value) in attributes:
        key = name.lower()
        if key in _FLAGS and value.lower() in ("", "true", "yes"):
            key, value = "status", _FLAGS[key]
        if key not in ("status", "of") or target.startswith("E"):
            draft.passed_over.append(f"brat {name} attribute")
        elif target not in entities:
            draft.faults.append(f"line {number} is about a span that is not in the file")
        elif entities[target].fields.setdefault(key, value.lower()) != value.lower():
            draft.faults.append(f"line {number} gives {target} a second {key}")
    return entities


def _as_counted(text: str, entities: list[_Entity]) -> tuple[str, int]:
    """The text that the offsets count, and 1 if they count a byte-order mark before it too.

    Tools differ on CRLF, and a copy to or from Windows changes line ends. The quotes settle it.
    """
    unix = text.replace("\r\n", "\n")
    ways = [(counted, shift) for shift in (0, 1) for counted in (text, unix, unix.replace("\n", "\r\n"))]
    return max(ways, key=lambda way: sum(_is_quoted(entity, *way) for entity in entities))


def _is_quoted(entity: _Entity, text: str, shift: int) -> bool:
    found = " ".join(text[start - shift : end - shift] for start, end in entity.fragments)
    return not entity.quote or found.split() == entity.quote.split()
