"""A patient's chart: what their notes tell, and the studies that it comes to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from ..clinical.findings import Finding, Note, is_known, place
from ..clinical.grouping import find_studies
from ..clinical.records import Measurement, Result
from ..clinical.studies import Study
from ..text.dates import needs_order, order_shown

_SHORTEST_COPY = 100  # characters in a note


class Entry(NamedTuple):
    """All that a chart keeps of one note. It can be pickled, and holds no more of the text than snippets."""

    note: Note
    findings: tuple[Finding, ...] = ()
    date_order: str | None = None  # the one that its text shows, where none was given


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
        clues = finding.quote.clues
        # Two reports may differ only far from their values. A quote is copied with just the words around it.
        if clues.is_report:
            whole = whole or _digest(" ".join(text.split()))
        around = whole if clues.is_report else words
        # A bare result is written again word for word, for another study.
        is_bare = (
            len(text) < _SHORTEST_COPY
            and not value.date
            and (whole or value.relative_date or clues.is_result)
        )
        wording = _digest(
            ascii((around, value.text, value.date, value.relative_date, note.day if is_bare else None))
        )
        quote = finding.quote._replace(value=value)
        findings.append(finding._replace(quote=quote, snippet=words, wording=wording))
    return Entry(note, tuple(findings), None if date_order or not findings else order_shown(text))


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()


@dataclass(slots=True)
class Chart:
    """One patient's studies, oldest first."""

    patient: str
    notes: int = 0
    notes_with_ef: int = 0
    studies: list[Study] = field(default_factory=list)
    # Left out of a chart as it stood on some day, and so not among its `notes`.
    notes_later: int = 0
    notes_undated: int = 0

    @classmethod
    def of(cls, patient: str, entries: Iterable[Entry]) -> "Chart":
        """From their notes' entries, in any order."""
        known = list(entries)
        orders = {entry.date_order for entry in known} - {None}
        order = orders.pop() if len(orders) == 1 else None
        findings = [finding for entry in known for finding in _in_order(entry, order)]
        if any(finding.note.written for finding in findings):
            findings = [finding if finding.note.written else _unplaced(finding) for finding in findings]
        studies = find_studies(findings)
        if any(finding.note.written for finding in findings):
            # A study that only an undated note tells of can't be shown to be the latest.
            studies.sort(key=lambda study: is_known(int(study.moment)))
        return cls(patient, len(known), sum(bool(entry.findings) for entry in known), studies)


def _in_order(entry: Entry, order: str | None) -> Sequence[Finding]:
    """A patient's other notes settle 03/04/2021, if they all put the day and the month one way."""
    if (
        not order
        or entry.date_order
        or not any(f.value.date and needs_order(f.value.date) for f in entry.findings)
    ):
        return entry.findings
    return _placed_again(entry, entry.note, order)


def without_date(entry: Entry, order: str | None) -> Entry:
    """As if its note had no date."""
    note = Note(entry.note.id)
    return entry._replace(note=note, findings=tuple(_placed_again(entry, note, order)))


def _placed_again(entry: Entry, note: Note, order: str | None) -> list[Finding]:
    placed = place([finding.quote for finding in entry.findings], note, order)
    return [
        new._replace(snippet=old.snippet, wording=old.wording)
        for old, new in zip(entry.findings, placed, strict=True)
    ]


def _unplaced(finding: Finding) -> Finding:
    """Without its note's date, "yesterday" says nothing of its place among other notes."""
    periods = tuple(period for period in finding.periods if is_known(period.last))
    return finding._replace(periods=periods, date_source=finding.date_source if periods else None)
