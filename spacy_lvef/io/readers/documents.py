"""What FHIR and HL7 share: documents that a later message may correct, replace or withdraw."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from ..notes import BadRow, Chunk, Parsed, Part, gather, in_batches
from .source import Source

NO_TEXT = ("report", "with no text")
NOT_TEXT = "the note is a PDF or other file, not text. Export it as text, HTML or RTF"


class Document(NamedTuple):
    number: int
    id: str
    patient: str | None
    date: str | None
    type: str | None
    text: str | None  # None only says that the document of this id was replaced
    rank: tuple[Any, ...]  # among its versions
    withdrawn: bool
    scope: str  # within which its id is unique


class LeftOut(NamedTuple):
    noun: str
    why: str


def document_chunks(
    found: Iterable[Document | BadRow | LeftOut], source: Source, place: str, patient_column: str
) -> Iterator[Chunk]:
    names = ["number", "note_id", patient_column, "note_date", "note_type", "text", "version"]
    layout = source.layout = source.options.columns.unnamed().find(names, source.name)
    for batch in in_batches(found, lambda item: len(item.text or "") if isinstance(item, Document) else 0):
        documents = [item for item in batch if isinstance(item, Document)]
        columns = list(zip(*documents, strict=True)) or [()] * len(names)
        bad = [item for item in batch if isinstance(item, BadRow)]
        parts = [Part(one.rank, None, one.withdrawn, one.scope, one.text is None) for one in documents]
        notes = gather(layout, partial(_cells, columns), source.name, place, columns[0], bad, parts=parts)
        notes.left_out = Counter(item for item in batch if isinstance(item, LeftOut))
        yield Parsed([notes])


def _cells(columns: list[tuple[Any, ...]], position: int) -> list[Any]:
    return list(columns[position])
