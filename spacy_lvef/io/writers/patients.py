"""Flat rows made from each patient's chart: a timeline, or a cohort."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from ...clinical.extractor import BATCH_NOTES
from ...clinical.records import Result
from ...patients.chart import Chart
from ..charts import Batch, Charts
from ..notes import Notes
from ..rows import Row, Schema
from .sheets import Sheet


@dataclass(frozen=True)
class PatientWriter:
    charts: Charts
    sheet: Sheet
    schema: Schema
    rows_of: Callable[[Chart], list[Row]]
    expected: Sequence[str] = ()  # patients who have rows even if they have no note

    def render(self, notes: Notes, results: Sequence[Result]) -> Batch:
        return self.charts.read(notes, results)

    def write(self, parts: Iterable[Batch], stream: IO[bytes]) -> None:
        def encoded() -> Iterator[Any]:
            rows = chain.from_iterable(map(self.rows_of, self.charts.gather(parts, self.expected)))
            while batch := list(islice(rows, BATCH_NOTES)):
                yield self.sheet.encode(self.schema, batch)

        self.sheet.write(self.schema, encoded(), stream)
