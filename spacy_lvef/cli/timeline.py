"""`spacy-lvef timeline`."""

from datetime import date
from functools import partial
from typing import Annotated, NamedTuple

import typer

from ..clinical.settings import Settings
from ..errors import LvefError
from ..io.charts import Charts
from ..io.counts import ChartCounts
from ..io.dates import last_day
from ..io.pages.timeline import TimelinePage
from ..io.patient_rows import QUOTES, TIMELINE, quote_rows, timeline_rows
from ..io.writers.base import Writer
from ..io.writers.fhir import FhirWriter
from ..io.writers.omop import LVEF_CONCEPT, Ids, MeasurementWriter
from ..io.writers.patients import PatientWriter
from . import exchange, options
from .outputs import SHEETS, OutputFormat, destination, format_option
from .run_options import Run, reads_notes
from .running import write_results

_SHOWN = ("date", "date_source", "value", "method", "is_latest", "quotes", "review", "note_id")
_QUOTES_SHOWN = ("study", "value", "date_earliest", "date_latest", "date_source", "note_id", "snippet")


class _Asked(NamedTuple):
    """The options that shape the output."""

    as_of: date | None
    per_quote: bool
    fhir_status: str
    omop_ids: Ids
    counts: ChartCounts

    def charts(self, settings: Settings) -> Charts:
        return Charts(settings.date_order, self.as_of, self.counts)


def _flat(sheet: OutputFormat, asked: _Asked, settings: Settings) -> Writer:
    if asked.per_quote:
        return PatientWriter(asked.charts(settings), sheet.make(_QUOTES_SHOWN), QUOTES, quote_rows)
    return PatientWriter(asked.charts(settings), sheet.make(_SHOWN), TIMELINE, timeline_rows)


def _page(asked: _Asked, settings: Settings) -> Writer:
    return TimelinePage(asked.charts(settings), settings.threshold)


def _fhir(asked: _Asked, settings: Settings) -> Writer:
    return FhirWriter(asked.charts(settings), asked.fhir_status, needs_patients=True)


def _omop(asked: _Asked, settings: Settings) -> Writer:
    return MeasurementWriter(asked.charts(settings), asked.omop_ids, exchange.say_undated)


# Each `make` takes what was asked and the engine's settings, and gives a Writer.
FORMATS = {
    **{name: sheet._replace(make=partial(_flat, sheet)) for name, sheet in SHEETS.items()},
    "html": OutputFormat((".html", ".htm"), _page),
    "fhir": OutputFormat((".ndjson",), _fhir),
    "omop": OutputFormat((), _omop),
}


@reads_notes
def timeline(
    run: Run,
    output: options.Output = None,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    as_of: options.AsOf = None,
    per_quote: Annotated[
        bool, typer.Option("--per-quote", help="One row for each quote, with its own dates and its study.")
    ] = False,
    fhir_status: exchange.FhirStatus = "preliminary",
    omop_concept_id: exchange.OmopConceptId = LVEF_CONCEPT,
    omop_first_id: exchange.OmopFirstId = 1,
) -> None:
    """List each patient's LVEF studies.

    One row for each distinct study, however often the chart quotes it: its date, its value and the note that
    gives it. Prints a table, or with -o writes .csv, .tsv, .xlsx, .parquet, .jsonl, .ndjson (FHIR) or
    .html.
    """
    output, kind = destination(output, format, FORMATS)
    if per_quote and kind not in SHEETS:
        raise LvefError(f"{kind.upper()} output has one entry for each study. Leave out --per-quote.")
    day, counts = last_day(as_of, run.date_order, "--as-of"), ChartCounts()
    asked = _Asked(day, per_quote, fhir_status, Ids(omop_concept_id, omop_first_id), counts)
    write_results(
        run, partial(FORMATS[kind].make, asked), output, patient_and_date="required", remarks=counts.remarks
    )
