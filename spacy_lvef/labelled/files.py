"""Read labelled notes from any of their formats, and check every label."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ..clinical.numbers import parse_number
from ..errors import LvefError
from ..io.columns import plain
from ..io.readers.formats import extension
from ..model.notes import LabelledNote
from ..rules.meanings import MENTION_LABELS, STATUSES, VALUE_LABELS
from .formats import brat, docbin, jsonl
from .formats.draft import Draft, read_text
from .formats.marks import read_marked

_FORMATS = "JSONL, a DocBin (.spacy), a brat folder (.ann beside .txt) or marked text (.txt)"
_TEXTS = (".ann", ".txt")
_CHOICES = {"status": STATUSES, "of": MENTION_LABELS}


class BadLabels(LvefError):
    """`faults` has a line for each, naming its document. The message is the first."""

    def __init__(self, faults: list[str]) -> None:
        super().__init__(faults[0] + (f" There are {len(faults):,} faults in all." if faults[1:] else ""))
        self.faults = faults

    def __reduce__(self) -> tuple[Any, ...]:
        return BadLabels, (self.faults,)


def read_labelled(
    path: str | Path, labels: Collection[str] | None = None, passed_over: Counter[str] | None = None
) -> list[LabelledNote]:
    """The notes of a file or folder, each with its spans in order. Any label goes unless `labels` is given.

    `passed_over` gets a count of what the files hold that is no label, such as Prodigy's rejected notes.
    """
    notes, faults = [], []
    for draft in _drafts(Path(path)):
        if draft.text is not None:
            notes.append(LabelledNote(draft.id, draft.text, _checked_spans(draft, labels), draft.meta))
        faults += [f"{draft.place}: {fault}." for fault in draft.faults]
        if passed_over is not None:
            passed_over.update(draft.passed_over)
    if faults:
        raise BadLabels(faults)
    if not notes:
        raise LvefError(f"{path} holds no labelled note. Expected {_FORMATS}.")
    return notes


def _drafts(path: Path) -> Iterator[Draft]:
    if not path.exists():
        raise LvefError(f"{path}: no such file or folder.")
    folder = path if path.is_dir() else path.parent
    files = _files_in(path) if path.is_dir() else [path]
    texts = [file for file in files if file.suffix in _TEXTS]
    is_brat = any(file.with_suffix(".ann").exists() for file in texts)
    if is_brat:
        yield from brat.read(texts, folder)
    for file in files:
        kind = extension(file)
        if kind == ".spacy":
            yield from docbin.read(file)
        elif file.suffix in _TEXTS:
            yield from () if is_brat else _marked(file)
        elif kind in (".jsonl", ".ndjson", ".json") or file == path:
            yield from jsonl.read(file)


def _files_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return sorted(f for f in files if not any(part[0] == "." for part in f.relative_to(folder).parts))


def _marked(path: Path) -> Iterator[Draft]:
    if not read_text(path).lstrip().startswith("@@"):
        raise LvefError(f"{path} has no labels. Expected {_FORMATS}.")
    try:
        notes = read_marked(path)
    except UnicodeError:
        raise LvefError(f"{path}: marked text must be saved as UTF-8.") from None
    return (Draft(f"{path}, document {n.id}", n.id, n.text, n.spans, n.meta) for n in notes)


def _checked_spans(draft: Draft, labels: Collection[str] | None) -> list[dict[str, Any]]:
    """The good spans. What is wrong with the others joins the draft's faults."""
    spans = []
    for number, given in enumerate(draft.spans, 1):
        try:
            spans.append(_checked(given, number, draft.text or "", labels))
        except LvefError as fault:
            draft.faults.append(str(fault))
    kept: list[dict[str, Any]] = []
    furthest = None
    for span in sorted(spans, key=lambda span: (span["start"], span["end"])):
        if kept and span == kept[-1]:
            draft.passed_over.append("repeated span")
            continue
        if furthest and span["start"] < furthest["end"]:
            draft.faults.append(f"{describe(furthest)} overlaps {describe(span)}")
        if not furthest or span["end"] > furthest["end"]:
            furthest = span
        kept.append(span)
    return kept


def describe(span: dict[str, Any]) -> str:
    """A span for a message, without its text."""
    return f"the {span['label']} span at {span['start']}-{span['end']}"


def _checked(given: Any, number: int, text: str, labels: Collection[str] | None) -> dict[str, Any]:
    if not isinstance(given, dict) or not (isinstance(label := given.get("label"), str) and label):
        raise LvefError(f"span {number} is not an object with a start, an end and a label")
    first, last = _number(given.get("start")), _number(given.get("end"))
    if first is None or last is None or first % 1 or last % 1:
        raise LvefError(f"span {number} needs whole numbers for its start and end")
    start, end = int(first), int(last)
    if labels is not None and label not in labels:
        raise LvefError(f"the span at {start}-{end} has the unknown label {label!r}, not {', '.join(labels)}")
    name = describe(given)
    if not (0 <= start <= len(text) and 0 <= end <= len(text)):
        raise LvefError(f"{name} is out of range: the text has {len(text):,} characters")
    if not (inside := text[start:end]).strip():
        raise LvefError(f"{name} holds no text")
    if str(given.get("text") or inside).split() != inside.split():
        raise LvefError(f"{name} has a 'text' that is not what the note has at those offsets")
    start += len(inside) - len(inside.lstrip())  # a selection by mouse often takes a space with it
    span = {"start": start, "end": start + len(inside.strip()), "label": label}
    return span | _value_fields(given, inside, name) if label in VALUE_LABELS else span


def _value_fields(given: dict[str, Any], text: str, name: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, choices in _CHOICES.items():
        if given.get(key) not in (None, ""):
            fields[key] = next(
                (choice for choice in choices if plain(choice) == plain(str(given[key]))), None
            )
            if fields[key] is None or not isinstance(given[key], str):
                raise LvefError(f"the {key!r} of {name} is not one of {', '.join(choices)}")
    if given["label"] != "QUANT":
        return fields
    bounds = {key: _number(given.get(key)) for key in ("low", "high")}
    if any(bound is None and given.get(key) not in (None, "") for key, bound in bounds.items()):
        raise LvefError(f"the 'low' or 'high' of {name} is not a number")
    if set(bounds.values()) == {None} and (parsed := parse_number(text)):
        bounds = {"low": parsed.low, "high": parsed.high}
    return fields | bounds


def _number(value: Any) -> float | None:
    """In quotes or not, as a trip through a spreadsheet may leave it."""
    return float(value) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", str(value).strip()) else None
