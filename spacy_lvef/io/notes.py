"""A batch of notes with the cells that travel beside them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES, MAX_NOTE_LENGTH
from ..text.batches import batches
from .cells import any_missing, fault_of, is_missing
from .column_names import is_mrn
from .dates import has_own_day
from .layout import Layout

# What is left out, and why.
IN_ERROR = ("note", "marked as entered in error or withdrawn")


class BadRow(NamedTuple):
    number: int
    message: str


class Part(NamedTuple):
    """Where a row belongs, in a table that may have several rows for a note."""

    version: Any
    line: Any
    in_error: bool
    scope: str = ""  # within which its id is unique
    is_replaced: bool = False  # this row only says that another note has taken its place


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
    patient_column: str = ""  # its name
    arrow_types: list[Any] | None = None  # of the id and the kept columns, when the file has types
    bad: list[BadRow] = field(default_factory=list)
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    places: list[str] | None = None  # in full, by number, for a batch drawn from several files
    parts: list[Part] | None = None  # for rows that are yet to be joined into notes

    @property
    def patients_are_mrns(self) -> bool:
        return is_mrn(self.patient_column)

    def where(self, index: int) -> str:
        number = self.numbers[index]
        return self.places[number] if self.places else f"{self.place}{number}"

    def reject(self, index: int, reason: str) -> None:
        self.bad.append(BadRow(self.numbers[index], f"{self.where(index)}: {reason}"))

    def drop_unreadable(self) -> None:
        if set(map(type, self.texts)) <= {str} and max(map(len, self.texts), default=0) <= MAX_NOTE_LENGTH:
            return
        faults = [fault_of(text) for text in self.texts]
        for index, fault in enumerate(faults):
            if fault:
                self.reject(index, fault)
        self.drop(faults)

    def drop(self, marks: Sequence[Any]) -> None:
        self.numbers = list(self.numbers)
        columns: list[Any] = [self.numbers, self.ids, self.texts, self.patients, self.dates, self.parts]
        for column in columns + self.kept:
            if column is not None:
                column[:] = [cell for cell, marked in zip(column, marks, strict=True) if not marked]


# Work that a reader hands out. It can be pickled, so that a worker does the parsing.
Chunk = Callable[[], Iterable[Notes]]


class Parsed(list[Notes]):
    """A chunk that the reader had to parse itself."""

    def __call__(self) -> "Parsed":
        return self


def gather(
    layout: Layout,
    column: Callable[[int], list[Any]],
    file: str,
    place: str,
    numbers: Sequence[int],
    bad: Iterable[BadRow] = (),
    arrow_types: list[Any] | None = None,
    parts: list[Part] | None = None,
) -> Notes:
    """Make a batch from `column`, which gives a new list of the cells at a position.

    `parts` are for a reader that knows more of its rows' versions than the columns say.
    """

    def cells(position: int | None) -> list[Any]:
        return [None] * len(numbers) if position is None else column(position)

    ids, texts = cells(layout.id), [""] * len(numbers) if layout.text is None else layout.texts(column)
    patients = None if layout.patient is None else column(layout.patient)
    layout.refuse_damage(file, texts, ids, patients or ())
    if layout.id is None or (arrow_types is None and any_missing(ids)):
        ids = [f"{file}:{n}" if is_missing(cell) else cell for n, cell in zip(numbers, ids, strict=True)]
    kept = [list(texts) if position == layout.text else column(position) for position in layout.kept]
    notes = Notes(place, numbers, ids, texts, kept, patients, arrow_types=arrow_types, bad=list(bad))
    notes.patient_column = layout.name(layout.patient)
    if layout.date is not None:
        notes.dates = column(layout.date)
    if layout.time is not None and notes.dates:
        pairs = zip(notes.dates, column(layout.time), strict=True)
        notes.dates = [time if has_own_day(time) else day for day, time in pairs]
    in_error = layout.in_error(column) or [False] * len(numbers)
    if layout.is_split:
        notes.parts = parts or list(map(Part, cells(layout.version), cells(layout.line), in_error))
    elif any(in_error):
        notes.left_out[IN_ERROR] = sum(in_error)
        notes.drop(in_error)
    return notes


def in_batches(items: Iterable[Any], length: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Group items into batches of the size at which the engine is fastest."""
    return batches(items, length, BATCH_CHARACTERS, BATCH_NOTES)
