"""A batch of notes with the cells that travel beside them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import orjson

from ..clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES, MAX_NOTE_LENGTH
from ..errors import LvefError
from .columns import Layout, plain

_ID = re.compile(r"\w|(?=.*\d)[\w.:/\\#{}-]{1,200}")


class BadRow(NamedTuple):
    number: int
    message: str


@dataclass
class Notes:
    """Parallel columns. `place`, such as "notes.csv, line ", and one of `numbers` say where a note is."""

    place: str
    numbers: Sequence[int]
    ids: list[Any]
    texts: list[str]
    kept: list[list[Any]]
    patients: list[Any] | None = None
    dates: list[Any] | None = None
    patients_are_mrns: bool = False
    arrow_types: list[Any] | None = None  # of the id and the kept columns, when the file has types
    bad: list[BadRow] = field(default_factory=list)

    def reject(self, index: int, reason: str) -> None:
        number, note = self.numbers[index], as_text(self.ids[index])
        named = f" (note {note})" if looks_like_id(note) else ""
        where = f"{self.place}{number}{named}" if self.place else note
        self.bad.append(BadRow(number, f"{where}: {reason}"))

    def drop_unreadable(self) -> None:
        if set(map(type, self.texts)) <= {str} and max(map(len, self.texts), default=0) <= MAX_NOTE_LENGTH:
            return
        good = []
        for index, text in enumerate(self.texts):
            if fault := fault_of(text):
                self.reject(index, fault)
            else:
                good.append(index)
        self.numbers = [self.numbers[index] for index in good]
        for column in (self.ids, self.texts, self.patients, self.dates, *self.kept):
            if column is not None:
                column[:] = [column[index] for index in good]


# Work that a reader hands out. It can be pickled, so that a worker does the parsing.
Chunk = Callable[[], Iterable[Notes]]


class Parsed(list[Notes]):
    """A chunk that the reader had to parse itself."""

    def __call__(self) -> "Parsed":
        return self


TOO_LONG = f"the note is longer than the limit of {MAX_NOTE_LENGTH:,} characters"


def looks_like_id(cell: str) -> bool:
    """False for what may be a piece of a note, which no message may quote."""
    return bool(_ID.fullmatch(cell))


def fault_of(text: object) -> str | None:
    if not isinstance(text, str):
        return f"the note is of type {type(text).__name__}, not text"
    return TOO_LONG if len(text) > MAX_NOTE_LENGTH else None


def gather(
    layout: Layout,
    column: Callable[[int], list[Any]],
    file: str,
    place: str,
    numbers: Sequence[int],
    bad: Iterable[BadRow] = (),
    arrow_types: list[Any] | None = None,
) -> Notes:
    """Make a batch from `column`, which gives a new list of the cells at a position."""
    if layout.line is not None:
        for number, cell in zip(numbers, column(layout.line), strict=True):
            if (line := as_identifier(cell)).isdecimal() and line.lstrip("0") not in ("", "1"):
                raise LvefError(
                    f"{place}{number}: notes are split over rows by {layout.names[layout.line]}, which can"
                    " cut a value off. Join each note's rows, or rename that column if they are whole notes."
                )
    ids = [None] * len(numbers) if layout.id is None else column(layout.id)
    if layout.id is None or (arrow_types is None and (None in ids or "" in ids)):
        ids = [f"{file}:{n}" if cell in (None, "") else cell for n, cell in zip(numbers, ids, strict=True)]
    texts = ["" if text is None else text for text in column(layout.text)]
    kept = [list(texts) if position == layout.text else column(position) for position in layout.kept]
    notes = Notes(place, numbers, ids, texts, kept, arrow_types=arrow_types, bad=list(bad))
    if layout.patient is not None:
        notes.patients = column(layout.patient)
        notes.patients_are_mrns = "mrn" in plain(layout.names[layout.patient])
    if layout.date is not None:
        notes.dates = column(layout.date)
    if layout.time is not None and notes.dates:
        pairs = zip(notes.dates, column(layout.time), strict=True)
        notes.dates = [day if is_missing(time) else time for day, time in pairs]
    return notes


def in_batches(items: Iterable[Any], length: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Group items into batches of the size at which the engine is fastest."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += length(item)
        if size >= BATCH_CHARACTERS or len(batch) >= BATCH_NOTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def as_text(cell: Any) -> str:
    """A cell of any type, as a text format shows it."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, bool | list | dict):
        return orjson.dumps(cell, default=str).decode()
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def as_identifier(cell: Any) -> str:
    """An id without the padding of a CHAR column, or the ".0" that pandas adds to a column with gaps."""
    text = as_text(cell).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def is_missing(cell: Any) -> bool:
    """True for an empty cell, and for the ways in which databases spell one."""
    return as_text(cell).strip().lower() in ("", "null", "nan", "nat", "none", "na", "n/a", "#n/a", "\\n")
