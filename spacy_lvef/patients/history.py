"""A patient's answers, from the findings of all their notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from ..clinical.records import Measurement, Result
from ..clinical.summary import band_of, bounds, lowest_of, summarize
from ..rules.meanings import FINDING_STATUSES, INDETERMINATE
from ..text.dates import possible_days

_UNKNOWN = datetime.min
_NEW = re.compile(
    r"\b(?:today|now|new(?:ly)?|repeat|again|this (?:morning|admission)|(?:down|up|back) to|fell|fallen|"
    r"(?:dropp|declin|decreas|worsen|improv|recover)ed)\b",
    re.IGNORECASE,
)
_PHRASE_END = re.compile(r"(?<!today)[,()]|[.;\n]", re.IGNORECASE)


class Finding(NamedTuple):
    """A value, and where it stands in its patient's history."""

    value: Measurement
    since: datetime  # it was taken between these two times; both are the note's if it has no date
    until: datetime
    when: datetime  # the one of them that it is sorted by
    may_be_latest: bool
    is_earlier: bool  # told as coming before its note's latest value
    is_measured: bool  # it has a method or a date, or is told as new
    note: tuple[str, str | None] = ("", None)  # id and date
    snippet: str = ""


Answer = tuple[bool | None, Finding | None]


class Answers(NamedTuple):
    latest: Finding | None = None
    lowest: Finding | None = None
    band_evidence: Finding | None = None
    improved: Answer = (None, None)
    quality_measure: Answer = (None, None)


def findings_of(text: str, result: Result, written: datetime | None, order: str | None) -> list[Finding]:
    """What a note's summary rests on, and its other dated numbers."""
    summary = result.summary
    if (last := summary.band_evidence) is None:
        return []
    day = written and written.date()
    told = written or _UNKNOWN
    told = told.astimezone(UTC).replace(tzinfo=None) if told.tzinfo else told

    def place(value: Measurement) -> Finding:
        since = until = told
        if days := possible_days(value.date, day, order):
            until = told if days[1] == day else datetime.combine(days[1], time.max)
            since = min(until, datetime.combine(days[0], time.min))
        is_current = value is last and value.status == "current"
        return Finding(
            value,
            since,
            until,
            when=until if is_current else since,
            may_be_latest=is_current or bool(days),
            is_earlier=value.status == "historical" or value == summary.improved_evidence,
            is_measured=bool(days or value.method) or _is_told_as_new(text, value),
        )

    dated = (m for m in result.measurements if m.date and m.label == "QUANT" and m.status in FINDING_STATUSES)
    rests_on = (last, summary.lowest, summary.improved_evidence, summary.quality_measure_evidence)
    latest, *others = map(place, dict.fromkeys(filter(None, (*rests_on, *dated))))
    # Within the note, its summary has decided.
    return [
        latest,
        *(
            f._replace(may_be_latest=f.may_be_latest and f.value.date != last.date and f.when < latest.when)
            for f in others
        ),
    ]


def _is_told_as_new(text: str, value: Measurement) -> bool:
    opening = min(value.start, value.mention.start) if value.mention else value.start
    opening = max(opening, value.start - 120)
    before = _PHRASE_END.split(text[max(0, opening - 25) : opening])[-1]
    after = _PHRASE_END.split(text[value.end : value.end + 18])[0]
    return bool(_NEW.search(f"{before}{text[opening : value.end]}{after}"))


@dataclass(slots=True)
class History:
    notes: int = 0
    notes_with_ef: int = 0
    findings: list[Finding] = field(default_factory=list)

    def add(self, other: "History") -> None:
        self.notes += other.notes
        self.notes_with_ef += other.notes_with_ef
        self.findings += other.findings
        if other.findings and len(self.findings) > 8:
            # Notes copy a value forward for years. Only its first and last tellings can be an answer.
            first: dict[Any, Finding] = {}
            last: dict[Any, Finding] = {}
            for f in sorted(self.findings, key=_in_time):
                key = (_level(f), f.may_be_latest, f.is_earlier, f.is_measured, f.when == _UNKNOWN)
                first.setdefault(key, f)
                last[key] = f
            self.findings = list({id(f): f for f in (*first.values(), *last.values())}.values())

    def answers(self, threshold: float) -> Answers:
        if not (findings := sorted(self.findings, key=_in_time)):
            return Answers()
        latest, lowest = _latest(list(_without_quotes(findings))), _lowest(findings)
        return Answers(
            latest,
            lowest,
            latest or _latest(findings),
            _improved(findings, latest) if latest else (None, None),
            _strongest([(summarize([f.value], threshold).quality_measure, f) for f in (lowest, *findings)]),
        )


def _level(finding: Finding) -> tuple[Any, ...]:
    return bounds(finding.value), finding.value.grade


def _in_time(finding: Finding) -> tuple[Any, ...]:
    """Of two findings at one time the lower comes last, so that the order of the rows changes nothing."""
    low, high = bounds(finding.value)
    worse = ("preserved", INDETERMINATE, "mildly_reduced", "reduced").index(band_of(finding.value))
    return finding.when, not finding.is_earlier, worse, -high, -low, finding.note[0]


def _without_quotes(findings: list[Finding]) -> Iterator[Finding]:
    """Those that may be the latest, less the ones that only tell an old value again."""
    seen: set[Any] = set()
    superseded: set[Any] = set()
    taken: dict[Any, datetime] = {}
    standing = None
    for finding in findings:
        level = _level(finding)
        seen.add(level)
        if not finding.may_be_latest or (level in superseded and not finding.is_measured):
            continue
        if finding.value.date and level != standing and level in taken and taken[level] >= finding.since:
            continue  # a study that is already known
        if finding.is_measured and finding.value.label == "QUANT":
            superseded = seen - {level}
        standing, taken[level] = level, finding.when
        yield finding


def _latest(findings: list[Finding]) -> Finding | None:
    latest = None
    for finding in findings:
        if latest is None or finding.value.label == "QUANT" or _word_replaces(finding, latest):
            latest = finding
    return latest


def _word_replaces(word: Finding, standing: Finding) -> bool:
    if word.value.grade in (None, INDETERMINATE):
        return False
    if standing.value.label != "QUANT":
        return True
    said, measured = band_of(word.value), band_of(standing.value)
    # "Reduced" has no band of its own, and disagrees only with a preserved number.
    disagrees = measured == "preserved" if said == INDETERMINATE else said != measured
    return disagrees and word.when > standing.when


def _lowest(findings: list[Finding]) -> Finding:
    # Of equal values, the note that measured it comes before those that quote it.
    findings = sorted(findings, key=lambda f: (f.value.status != "current", f.note[1] or "~"))
    value = lowest_of([f.value for f in findings])
    return next(f for f in findings if f.value is value)


def _improved(findings: list[Finding], latest: Finding) -> Answer:
    def came_before(f: Finding) -> bool:
        if f is latest:
            return False
        if f.is_earlier and not latest.is_earlier and f.note == latest.note:
            return True
        return f.until != _UNKNOWN and (f.until < latest.since or (f.is_earlier and f.until == latest.since))

    if not (before := list(filter(came_before, findings))):
        return None, None
    now = replace(latest.value, status="current", date=None)
    pairs = ((f, [replace(f.value, status="historical"), now]) for f in (_lowest(before), *before))
    return _strongest([(summarize(pair).improved, f) for f, pair in pairs])


def _strongest(answers: list[tuple[bool | None, Finding]]) -> Answer:
    """The first yes. Failing that, the answer of the first finding, which is the lowest."""
    answer, finding = next((pair for pair in answers if pair[0]), answers[0])
    return answer, None if answer is None else finding
