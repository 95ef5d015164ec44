"""A patient's chart as flat rows: the one definition behind `timeline` and `cohort` in every interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from ..clinical.bands import band_of
from ..clinical.findings import Finding
from ..clinical.studies import Study
from ..clinical.summary import Criteria, answer
from ..patients.chart import Chart
from ..patients.cohort import DayRange, closest, largest_fall, share_within
from ..patients.timeline import Dates, Point, dates_of, own_dates, point_of, points_of
from .index_dates import IndexRow
from .rows import VALUE, Row, Schema, carried_names, prefixed, value_cells

_SOURCE: Schema = {"note_id": str, "note_date": str, "snippet": str}
_DATES: Schema = {"date": str, "date_earliest": str, "date_latest": str, "date_source": str}
_STUDY: Schema = {"date": str, "method": str, "confidence": float, "review": str}
TIMELINE: Schema = {
    **{"patient": object, **_DATES, **VALUE, "band": str, "method": str, "technique": str},
    **{"is_latest": bool, "quotes": int, "confidence": float, "review": str, **_SOURCE},
}
QUOTES: Schema = {
    **{"patient": object, "study": int, "is_best": bool, **_DATES, **VALUE},
    **{"method": str, "technique": str, "confidence": float, "start": int, "end": int, **_SOURCE},
}
COHORT: Schema = {
    **{"patient": object, "notes": int, "notes_with_ef": int},
    **prefixed("latest", VALUE),
    **prefixed("lowest", VALUE),
    **{"band": str, "improved": bool, "quality_measure": bool},
    **{
        name: kind
        for part in ("latest", "lowest", "band", "improved", "quality_measure")
        for name, kind in prefixed(part, _SOURCE).items()
    },
    **{"studies": int, **prefixed("latest", _STUDY), "lowest_date": str},
    **{"baseline_value": str, "baseline_date": str, "fall": float, "fall_value": str, "fall_date": str},
    "cardiotoxic_fall": bool,
}
_LEFT_OUT: Schema = {"notes_later": int, "notes_undated": int}
_CLOSEST: Schema = {**VALUE, "band": str, "days": int, **_STUDY, **_SOURCE}
AROUND_INDEX: Schema = {"index_date": str, **prefixed("closest", _CLOSEST)}


def timeline_rows(chart: Chart) -> list[Row]:
    """A row for each study, oldest first."""
    return [
        (
            *(chart.patient, *_date_cells(point.dates), *value_cells(point.value)),
            *(band_of(point.value), point.study.method, point.study.technique, point.is_latest),
            *(len(point.study.findings), point.confidence, _review(point), *_source(point.study)),
        )
        for point in points_of(chart.studies)
    ]


def quote_rows(chart: Chart) -> list[Row]:
    """A row for each quote, with the dates that its own words give. `study` counts the patient's studies."""
    return [
        (
            *(chart.patient, number, quote is point.study.best, *_date_cells(own_dates(quote))),
            *(*value_cells(value := quote.value), value.method, value.technique, value.confidence),
            *(value.start, value.end, *_where(quote)),
        )
        for number, point in enumerate(points_of(chart.studies), 1)
        for quote in point.quotes
    ]


@dataclass(frozen=True)
class Cohort:
    """What a cohort asks. `index` has each patient's own dates, and gives a row for each of them."""

    criteria: Criteria = field(default_factory=Criteria)
    index: Mapping[str, Sequence[IndexRow]] | None = None
    window: DayRange = field(default_factory=DayRange)
    keep: tuple[str, ...] = ()  # columns of the index
    is_as_of: bool = False

    @property
    def schema(self) -> Schema:
        own = COHORT | (_LEFT_OUT if self.is_as_of else {}) | ({} if self.index is None else AROUND_INDEX)
        return own | dict.fromkeys(carried_names(self.keep, own, first=()), object)

    def rows(self, chart: Chart) -> list[Row]:
        if self.index is None:
            return [self._answers(chart)]
        return [self.row_around(chart, row) for row in self.index.get(chart.patient, ())]

    def row_around(self, chart: Chart, row: IndexRow) -> Row:
        """The study closest to the index date is the baseline of the fall."""
        index, kept = row
        if not (found := closest(chart.studies, index, self.window)):
            return (*self._answers(chart, has_baseline=False), _iso(index), *[None] * len(_CLOSEST), *kept)
        study, days = found
        doubts = ("may_be_outside_window",) * (share_within(study, index, self.window) < 1)
        return (
            *self._answers(chart, study),
            *(_iso(index), *value_cells(study.value), band_of(study.value), days),
            *(*_study(study, chart, doubts), *_source(study), *kept),
        )

    def _answers(self, chart: Chart, baseline: Study | None = None, has_baseline: bool = True) -> Row:
        latest, lowest, (improved, earlier), (met, evidence) = answer(chart.studies, self.criteria)
        fall = largest_fall(chart.studies, baseline) if has_baseline else None
        return (
            *(chart.patient, chart.notes, chart.notes_with_ef),
            *value_cells(latest.value if latest else None),
            *value_cells(lowest.value if lowest else None),
            *(latest and band_of(latest.value), improved, met),
            *(cell for study in (latest, lowest, latest, earlier, evidence) for cell in _source(study)),
            *(len(chart.studies), *_study(latest, chart), _value_and_date(lowest)[1]),
            *(*_value_and_date(fall and fall.baseline), fall and fall.points),
            *(*_value_and_date(fall.nadir if fall and fall.points else None), fall and fall.is_cardiotoxic),
            *((chart.notes_later, chart.notes_undated) if self.is_as_of else ()),
        )


def _iso(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _date_cells(dates: Dates) -> Row:
    return *map(_iso, dates[:3]), dates.source


def _review(point: Point, doubts: tuple[str, ...] = ()) -> str | None:
    return " ".join(point.review + doubts) or None


def _value_and_date(study: Study | None) -> Row:
    return (value_cells(study.value)[0], _iso(dates_of(study).best)) if study else (None, None)


def _study(study: Study | None, chart: Chart, doubts: tuple[str, ...] = ()) -> Row:
    if study is None:
        return (None,) * len(_STUDY)
    point = point_of(study, chart.studies)
    return _iso(point.dates.best), study.method, point.confidence, _review(point, doubts)


def _source(study: Study | None) -> Row:
    return _where(study.best) if study else (None,) * len(_SOURCE)


def _where(finding: Finding) -> Row:
    note = finding.note
    return note.id, _iso(note.written and note.written.date()), finding.snippet
