"""The page of `timeline`: each patient's LVEF over time, with the quotes behind each point."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, cast

from ...clinical.bands import PRESERVED_FROM, REDUCED_UP_TO, band_of, midpoint
from ...clinical.findings import Finding
from ...clinical.records import Measurement, Result
from ...clinical.summary import Criteria, answer
from ...patients.chart import Chart
from ...patients.cohort import largest_fall
from ...patients.timeline import Point, points_of
from ..charts import Batch, Charts
from ..notes import Notes
from ..snippets import as_shown, one_line, snippet, snippet_pieces
from ..writers.coding import modality, open_side
from .page import Page, encode

_PAGE = Page(__package__, "timeline", "LVEF timeline", ("plot",))


class _Snippet(str):
    """The words that every format has, so that the studies are the same, and their pieces for the page."""

    pieces: list[tuple[str, str]]


def _show(text: str, value: Measurement) -> tuple[Measurement, str]:
    words = _Snippet(snippet(text, value))
    words.pieces = snippet_pieces(text, value, ellipses=True)
    return as_shown(text, value), words


@dataclass(frozen=True)
class TimelinePage:
    charts: Charts
    threshold: float

    def render(self, notes: Notes, results: Sequence[Result]) -> Batch:
        return replace(self.charts, show=_show).read(notes, results)

    def write(self, parts: Iterable[Batch], stream: IO[bytes]) -> None:
        about = {
            "as_of": self.charts.as_of,
            "threshold": self.threshold,
            "reduced_up_to": REDUCED_UP_TO,
            "preserved_from": PRESERVED_FROM,
        }
        _PAGE.write(stream, about, (encode([self._patient(chart)]) for chart in self.charts.gather(parts)))

    def _patient(self, chart: Chart) -> dict[str, Any]:
        """The answers are those of `cohort`. They name studies by their place in `studies`."""
        studies = chart.studies
        record = {
            "id": one_line(chart.patient),
            "notes": chart.notes,
            "studies": [_study(point) for point in points_of(studies)],
        }
        _, lowest, (improved, earlier), (is_met, _) = answer(studies, Criteria(self.threshold))
        if lowest:
            record |= {"lowest": studies.index(lowest), "quality_measure": is_met}
        if earlier:
            record |= {"improved": improved, "earlier": studies.index(earlier)}
        if (fall := largest_fall(studies)) and fall.points:
            ends = {"baseline": studies.index(fall.baseline), "nadir": studies.index(fall.nadir)}
            record["fall"] = {**ends, "points": fall.points, "is_cardiotoxic": fall.is_cardiotoxic}
        return record


def _study(point: Point) -> dict[str, Any]:
    value, quotes = point.value, point.quotes
    record = {
        **point.dates._asdict(),
        "band": band_of(value),
        "method": modality(point.study),
        "confidence": point.confidence,
        "review": point.review,
        "quotes": [_quote(finding) for finding in quotes],
        "best_quote": quotes.index(point.study.best),
    }
    if value.label != "QUANT":
        return record | {"word": value.grade or one_line(value.text)}
    return record | {
        "number": midpoint(value),
        "low": value.low,
        "high": value.high,
        "sign": open_side(value),
    }


def _quote(finding: Finding) -> dict[str, Any]:
    return {
        "note": one_line(finding.note.id),
        "day": finding.note.written and finding.note.day,
        "pieces": cast(_Snippet, finding.snippet).pieces,
    }
