"""A patient's chart: what their notes tell, and the studies that it comes to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from hashlib import blake2b
from typing import NamedTuple

from ..clinical.findings import Finding, Note, is_known, place
from ..clinical.records import Measurement, Result
from ..clinical.studies import Study, find_studies


class Entry(NamedTuple):
    """All that a chart keeps of one note. It can be pickled, and holds no more of the text than snippets."""

    note: Note
    findings: tuple[Finding, ...] = ()


def entry_of(
    note: Note,
    text: str,
    result: Result,
    date_order: str | None,
    show: Callable[[str, Measurement], tuple[Measurement, str]],
) -> Entry:
    """`show` gives a value without its markup, and its snippet."""
    findings = []
    whole = None
    for finding in place(result.quotes, note, date_order):
        value, words = show(text, finding.value)
        # Two reports may differ only far from their values. A quote is copied with just the words around it.
        if finding.quote.clues.is_report:
            whole = whole or _digest(" ".join(text.split()))
        around = whole if finding.quote.clues.is_report else words
        wording = _digest(ascii((around, value.text, value.date, value.relative_date)))
        quote = finding.quote._replace(value=value)
        findings.append(finding._replace(quote=quote, snippet=words, wording=wording))
    return Entry(note, tuple(findings))


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()


@dataclass(slots=True)
class Chart:
    """One patient's studies, oldest first."""

    patient: str
    notes: int = 0
    notes_with_ef: int = 0
    studies: list[Study] = field(default_factory=list)

    @classmethod
    def of(cls, patient: str, entries: Iterable[Entry], as_of: date | None = None) -> "Chart":
        """From their notes' entries, in any order. With `as_of`, as the chart stood on that day."""
        known = [entry for entry in entries if as_of is None or entry.note.day <= as_of]
        findings = [finding for entry in known for finding in entry.findings]
        if any(finding.note.written for finding in findings):
            findings = [finding if finding.note.written else _unplaced(finding) for finding in findings]
        studies = find_studies(findings)
        if any(finding.note.written for finding in findings):
            # A study that only an undated note tells of can't be shown to be the latest.
            studies.sort(key=lambda study: is_known(int(study.moment)))
        return cls(patient, len(known), sum(bool(entry.findings) for entry in known), studies)


def _unplaced(finding: Finding) -> Finding:
    """Without its note's date, "yesterday" says nothing of its place among other notes."""
    periods = tuple(period for period in finding.periods if is_known(period.last))
    return finding._replace(periods=periods, date_source=finding.date_source if periods else None)
