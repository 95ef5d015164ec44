"""One row for each patient, from the summaries of their notes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from ...clinical.extractor import BATCH_NOTES
from ...clinical.records import Result
from ...clinical.summary import band_of
from ...errors import LvefError
from ...patients.history import Finding, History, findings_of
from ..dates import parse_date
from ..notes import Notes, as_identifier, as_text, is_missing
from ..rows import VALUE, Row, Schema, prefixed, value_cells
from ..snippets import snippet
from .sheets import Sheet

_SOURCE: Schema = {"note_id": str, "note_date": str, "snippet": str}
PATIENT: Schema = {
    **{"patient": object, "notes": int, "notes_with_ef": int},
    **prefixed("latest", VALUE),
    **prefixed("lowest", VALUE),
    **{"band": str, "improved": bool, "quality_measure": bool},
    **{
        name: kind
        for answer in ("latest", "lowest", "band", "improved", "quality_measure")
        for name, kind in prefixed(answer, _SOURCE).items()
    },
}


@dataclass(frozen=True)
class CohortWriter:
    sheet: Sheet
    threshold: float
    date_order: str | None

    def render(self, notes: Notes, results: Sequence[Result]) -> dict[str, History]:
        histories: dict[str, History] = {}
        for index, (cell, result) in enumerate(zip(notes.patients or (), results, strict=True)):
            if is_missing(cell):
                notes.reject(index, "the patient's id is missing")
                continue
            try:
                found = self._findings(notes, index, result) if result.summary.lowest else []
            except LvefError as error:
                notes.reject(index, str(error))
                continue
            histories.setdefault(as_identifier(cell), History()).add(History(1, bool(found), found))
        return histories

    def write(self, parts: Iterable[dict[str, History]], stream: IO[bytes]) -> None:
        def encoded() -> Iterator[Any]:
            histories: dict[str, History] = {}
            for part in parts:
                for patient, history in part.items():
                    histories.setdefault(patient, History()).add(history)
            rows = (self._row(*item) for item in histories.items())
            while batch := list(islice(rows, BATCH_NOTES)):
                yield self.sheet.encode(PATIENT, batch)

        self.sheet.write(PATIENT, encoded(), stream)

    def _findings(self, notes: Notes, index: int, result: Result) -> list[Finding]:
        assert notes.dates is not None
        text, written = notes.texts[index], parse_date(notes.dates[index], self.date_order)
        note = as_text(notes.ids[index]), written.date().isoformat() if written else None
        return [
            finding._replace(note=note, snippet=snippet(text, finding.value))
            for finding in findings_of(text, result, written, self.date_order)
        ]

    def _row(self, patient: str, history: History) -> Row:
        latest, lowest, stated, (improved, earlier), (met, evidence) = history.answers(self.threshold)
        return (
            *(patient, history.notes, history.notes_with_ef),
            *value_cells(latest and latest.value),
            *value_cells(lowest and lowest.value),
            *(stated and band_of(stated.value), improved, met),
            *(cell for f in (latest, lowest, stated, earlier, evidence) for cell in _source(f)),
        )


def _source(finding: Finding | None) -> Row:
    return (*finding.note, finding.snippet) if finding else (None, None, None)
