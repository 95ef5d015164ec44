"""The notes to review: a selection picks them as they stream past, and they are written with suggestions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import IO, Any, NamedTuple, Protocol

from ..clinical.extractor import Extractor
from ..clinical.records import Result
from ..clinical.settings import Settings
from ..errors import LvefError
from ..io.cells import as_identifier, as_text, is_missing
from ..io.notes import Notes
from ..io.writers.base import json_line
from ..model.notes import LabelledNote
from .files import SAMPLE

Record = dict[str, Any]  # a line of a labelled file
_SPAN_FIELDS = ("start", "end", "label", "of", "status", "low", "high")


class Candidate(NamedTuple):
    """A note with what the model made of it. `patient` and `date` are empty if unknown."""

    id: str
    text: str
    patient: str
    date: str
    result: Result
    has_cue: bool


class Drawn(NamedTuple):
    note: Candidate
    how: dict[str, Any]  # becomes `meta["sample"]`. Without a "weight", `evaluate` knows it is no fair draw.


class Selection(Protocol):
    def shortlist(self, candidates: list[Candidate]) -> Any:
        """What is worth keeping of one batch. Runs in a worker, so it keeps no state."""

    def choose(self, shortlists: Iterable[Any]) -> list[Drawn]:
        """The notes, in the order in which to review them."""

    def describe(self, drawn: Sequence[Drawn]) -> str:
        """A line for the user."""


@dataclass(frozen=True)
class Exclusion:
    """Notes that are already labelled. Their patients go too, as a patient's notes copy each other."""

    patients: frozenset[str] = frozenset()
    texts: frozenset[bytes] = frozenset()

    @classmethod
    def of(cls, notes: Sequence[LabelledNote]) -> "Exclusion":
        return cls(frozenset(filter(None, map(patient_of, notes))), frozenset(_digest(n.text) for n in notes))

    def covers(self, note: Candidate) -> bool:
        return note.patient in self.patients or (bool(self.texts) and _digest(note.text) in self.texts)


@dataclass(frozen=True)
class SampleWriter:
    selection: Selection
    settings: Settings
    save: Callable[[list[Record], IO[bytes]], None]
    tell: Callable[[str], None]
    excluded: Exclusion

    def render(self, notes: Notes, results: Sequence[Result]) -> Any:
        with_cue = notes_with_a_cue(extractor_for(self.settings), notes.texts)
        unknown = [None] * len(results)
        rows = zip(
            notes.ids, notes.texts, notes.patients or unknown, notes.dates or unknown, results, strict=True
        )
        candidates = (
            Candidate(as_text(id), text, _cell(patient), _cell(date), result, index in with_cue)
            for index, (id, text, patient, date, result) in enumerate(rows)
        )
        return self.selection.shortlist([note for note in candidates if not self.excluded.covers(note)])

    def write(self, parts: Iterable[Any], stream: IO[bytes]) -> None:
        drawn = self.selection.choose(parts)
        if not drawn:
            raise LvefError(
                f"there is no note to draw{' but those of --exclude' if self.excluded.texts else ''}."
            )
        self.save([_record(*each) for each in drawn], stream)
        self.tell(self.selection.describe(drawn))


def notes_with_a_cue(extractor: Extractor, texts: Sequence[str]) -> set[int]:
    """The positions of the notes in which the model reads anything."""
    return {window.note for window in extractor.model.reader.windows(texts)}


def patient_of(note: LabelledNote) -> str:
    return _cell(note.meta.get("patient_id"))


def save_jsonl(records: list[Record], stream: IO[bytes]) -> None:
    stream.write(b"".join(map(json_line, records)))


def _record(note: Candidate, how: dict[str, Any]) -> Record:
    spans = (span.to_json() for span in note.result.spans)
    meta = {"patient_id": note.patient, "date": note.date}
    return {
        "id": note.id,
        "reviewed": False,
        "text": note.text,
        "spans": [{name: span[name] for name in _SPAN_FIELDS if name in span} for span in spans],
        "meta": {name: value for name, value in meta.items() if value} | {SAMPLE: how},
    }


def _cell(cell: Any) -> str:
    return "" if cell is None or is_missing(cell) else as_identifier(cell)


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()


extractor_for = lru_cache(maxsize=1)(Extractor.load)
