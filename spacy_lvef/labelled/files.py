"""Read labelled notes from any of their formats, and check every label."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ..errors import LvefError
from ..io.column_names import name_key
from ..io.readers.formats import extension
from ..model.notes import LabelledNote
from ..rules.meanings import MENTION_LABELS, STATUSES, VALUE_LABELS
from ..rules.numbers import parse_number
from ..text.plain import PlainView, plain_view
from .formats import FORMAT_NAMES, FORMATS
from .formats.draft import Draft, NotLabelled

SAMPLE = "sample"  # the key in a note's `meta` that tells how it was drawn
UNREVIEWED = "unreviewed note"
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
    drafts = list(_drafts(Path(path)))
    for draft in drafts:
        draft.spans = _checked_spans(draft, labels) if draft.is_reviewed else []
    _drop_copies(drafts)
    notes, faults = [], []
    passed_over = Counter() if passed_over is None else passed_over
    for draft in drafts:
        if draft.text is not None and draft.is_reviewed:
            notes.append(LabelledNote(draft.id, draft.text, draft.spans, draft.meta))
        elif draft.text is not None:
            draft.passed_over.append(UNREVIEWED)
        faults += [f"{draft.place}: {fault}." for fault in draft.faults]
        passed_over.update(draft.passed_over)
    if faults:
        raise BadLabels(faults)
    if not notes and passed_over[UNREVIEWED]:
        raise LvefError(
            f"{path} holds no reviewed note. Accept each note on the review page, and save again."
        )
    if not notes:
        raise LvefError(f"{path} holds no labelled note. Expected {FORMAT_NAMES}.")
    return notes


def _drafts(path: Path) -> Iterator[Draft]:
    if not path.exists():
        raise LvefError(f"{path}: no such file or folder.")
    folder, files = (path, _files_in(path)) if path.is_dir() else (path.parent, [path])
    try:
        for kind in FORMATS:
            own = [file for file in files if extension(file) in kind.extensions]
            if any(map(kind.claims, own)):
                yield from kind.read(own, folder)
                files = [file for file in files if extension(file) not in kind.extensions]
        if files == [path]:
            yield from FORMATS[0].read(files, folder)
    except NotLabelled as error:
        raise LvefError(f"{error} has no labels. Expected {FORMAT_NAMES}.") from None


def _drop_copies(drafts: list[Draft]) -> None:
    """Every file saved from a page has all its notes, and a folder may hold several such files."""
    first_copies: dict[tuple[str, str], Draft] = {}
    for draft in sorted(drafts, key=lambda draft: not draft.is_reviewed):
        if SAMPLE not in draft.meta or draft.text is None:
            continue
        if (first := first_copies.setdefault((draft.id, draft.text), draft)) is not draft:
            if draft.is_reviewed and draft.spans != first.spans:
                draft.faults.append(f"it is labelled differently in {first.place}")
            draft.text = None


def _files_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return sorted(f for f in files if not any(part[0] == "." for part in f.relative_to(folder).parts))


def _checked_spans(draft: Draft, labels: Collection[str] | None) -> list[dict[str, Any]]:
    """The good spans. What is wrong with the others joins the draft's faults."""
    spans, view = [], plain_view(draft.text or "")
    for number, given in enumerate(draft.spans, 1):
        try:
            spans.append(_checked(given, number, view, labels))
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


def _checked(given: Any, number: int, view: PlainView, labels: Collection[str] | None) -> dict[str, Any]:
    if not isinstance(given, dict) or not (isinstance(label := given.get("label"), str) and label):
        raise LvefError(f"span {number} is not an object with a start, an end and a label")
    first, last = _number(given.get("start")), _number(given.get("end"))
    if first is None or last is None or first % 1 or last % 1:
        raise LvefError(f"span {number} needs whole numbers for its start and end")
    start, end = int(first), int(last)
    if labels is not None and label not in labels:
        raise LvefError(f"the span at {start}-{end} has the unknown label {label!r}, not {', '.join(labels)}")
    name, text = describe(given), view.stored
    if not (0 <= start <= len(text) and 0 <= end <= len(text)):
        raise LvefError(f"{name} is out of range: the text has {len(text):,} characters")
    if not (inside := text[start:end]).strip():
        raise LvefError(f"{name} holds no text")
    if str(given.get("text") or inside).split() != inside.split():
        raise LvefError(f"{name} has a 'text' that is not what the note has at those offsets")
    start += len(inside) - len(inside.lstrip())  # a selection by mouse often takes a space with it
    end = start + len(inside.strip())
    span = {"start": start, "end": end, "label": label}
    if label not in VALUE_LABELS:
        return span
    as_shown = view.text[slice(*view.to_plain(start, end))]  # "&lt;35%" is "<35%"
    return span | _value_fields(given, as_shown, name)


def _value_fields(given: dict[str, Any], text: str, name: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, choices in _CHOICES.items():
        if given.get(key) not in (None, ""):
            fields[key] = next(
                (choice for choice in choices if name_key(choice) == name_key(str(given[key]))), None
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
