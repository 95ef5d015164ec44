"""What extraction returns, and its plain JSON form."""

from dataclasses import dataclass, field, fields
from enum import IntEnum
from operator import attrgetter
from typing import Any, NamedTuple

from ..rules.meanings import Timing


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of a note: `note[start:end] == text`."""

    start: int
    end: int
    text: str
    label: str

    def to_json(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "text": self.text, "label": self.label}


@dataclass(frozen=True, slots=True)
class Measurement(Span):
    """A number (QUANT) or word (QUAL) for the LVEF or the left ventricle's systolic function.

    `low` and `high` are percentages, None on an open side and for words. `date` and `relative_date` are
    as written. JSON, rows and DataFrames take their fields from this list.
    """

    of: str = "LVEF"
    mention: Span | None = None
    low: float | None = None
    high: float | None = None
    comparator: str | None = None
    grade: str | None = None
    status: str = "current"
    method: str | None = None
    date: str | None = None
    date_iso: str | None = None
    confidence: float | None = None
    technique: str | None = None
    relative_date: str | None = None
    date_source: str | None = None

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Measurement, _measurement_parts(self)  # several times faster than a dataclass's own way

    def to_json(self) -> dict[str, Any]:
        record = dict(zip(_MEASUREMENT_FIELDS, _measurement_parts(self), strict=True))
        record["mention"] = self.mention and self.mention.to_json()
        return record


class Rank(IntEnum):
    """The part of a report that a value stands in, from the least authority to the most."""

    UNDER_STRESS = 0  # the resting value is the patient's LVEF
    PRELIMINARY = 1
    TABLE = 2
    TEXT = 3
    CONCLUSION = 4
    CORRECTION = 5


class Change(IntEnum):
    FALL = -1
    NONE = 0
    RISE = 1


class Clues(NamedTuple):
    """What the words around a value say of its study, besides the fields of its measurement."""

    timing: Timing = Timing.UNMARKED
    study: object = None  # equal for the values that the note gives to one study
    kind: str | None = None  # of echo: "transthoracic", "transesophageal" or "bedside"
    rank: Rank = Rank.TEXT
    is_in_table: bool = False  # of a first or a corrected read, whose rank doesn't say so
    is_report: bool = False  # it stands in the study's own report, and is not quoted from one
    is_background: bool = False  # it is part of the patient's description: "CHF (EF 25%)"
    is_news: bool = False  # "EF is now 25%"
    change: Change = Change.NONE  # that it is told as the end of: "dropped to 25%", "normalized"
    is_result: bool = False  # an undated study's, and no part of a diagnosis: "TTE: EF 25%"
    is_presenting: bool = False  # "echo shows", or found in the illness that the note is about
    is_workup: bool = False  # a baseline, pre-op or outside study, which may be recent or years old
    has_recovered: bool = False  # the note says so, with no later value: "EF 30%, since normalized"
    is_in_stay: bool = False  # a named study in the story of a hospital stay
    is_just_done: bool = False  # "bedside echo shows"
    counted_from: tuple[str, ...] = ()  # the dates that lead up to its own: "a year later", "in June"
    has_doubtful_date: bool = False  # its date stands far off, and may be of something else
    written_on: str | None = None  # the date of the visit or the entry that tells of it
    date_order: str | None = None  # that of its note's other dates, where its own needs one
    names_diagnosis: bool = False  # "heart failure with reduced ejection fraction" tells of no study


class Quote(NamedTuple):
    """A note's telling of one study: the value that has most authority, its clues, and the other values."""

    value: Measurement
    clues: Clues
    others: tuple[Measurement, ...]
    tense: int


@dataclass(frozen=True, slots=True)
class Summary:
    """A note's answer. Each part is None without evidence, and has the measurement it rests on."""

    current: Measurement | None = None
    lowest: Measurement | None = None
    band: str | None = None
    band_evidence: Measurement | None = None
    improved: bool | None = None
    improved_evidence: Measurement | None = None  # the earlier value that `band_evidence` was compared with
    quality_measure: bool | None = None
    quality_measure_evidence: Measurement | None = None

    def to_json(self) -> dict[str, Any]:
        parts = ((name, getattr(self, name)) for name in _SUMMARY_FIELDS)
        return {name: part.to_json() if isinstance(part, Span) else part for name, part in parts}


@dataclass(frozen=True, slots=True)
class Result:
    """All that was read from one note. `spans` has the mentions and the measurements, in text order."""

    spans: tuple[Span, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    summary: Summary = Summary()
    quotes: tuple[Quote, ...] = field(default=(), compare=False, repr=False)  # for timelines; not saved

    def to_json(self) -> dict[str, Any]:
        return {"spans": [span.to_json() for span in self.spans], "summary": self.summary.to_json()}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Result":
        spans = tuple(map(_span_from_json, record["spans"]))
        summary: dict[str, Any] = {
            name: _span_from_json(part) if isinstance(part, dict) else part
            for name, part in record["summary"].items()
        }
        return cls(spans, tuple(s for s in spans if isinstance(s, Measurement)), Summary(**summary))


NOTHING = Result()  # shared by every note with no span
_MEASUREMENT_FIELDS = tuple(part.name for part in fields(Measurement))
_measurement_parts = attrgetter(*_MEASUREMENT_FIELDS)
_SUMMARY_FIELDS = tuple(part.name for part in fields(Summary))


def _span_from_json(record: dict[str, Any]) -> Span:
    if "status" not in record:
        return Span(**record)
    return Measurement(**{**record, "mention": record["mention"] and Span(**record["mention"])})
