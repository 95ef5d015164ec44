"""`spacy-lvef timeline`."""

from datetime import date, datetime
from functools import partial
from typing import Annotated, NamedTuple

import typer

from ..clinical.settings import Settings
from ..errors import LvefError
from ..io.charts import Charts
from ..io.patient_rows import QUOTES, TIMELINE, quote_rows, timeline_rows
from ..io.writers.base import Writer
from ..io.writers.patients import PatientWriter
from . import options
from .outputs import SHEETS, OutputFormat, destination, format_option
from .running import Run, reads_notes

_SHOWN = ("date", "value", "method", "is_latest", "quotes", "confidence", "review", "note_id")
_QUOTES_SHOWN = ("study", "value", "date_earliest", "date_latest", "date_source", "note_id", "snippet")

AsOf = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Use only the notes written up to this day."),
]


class _Asked(NamedTuple):
    """The options that shape the output."""

    as_of: date | None
    per_quote: bool


def _flat(sheet: OutputFormat, asked: _Asked, settings: Settings) -> Writer:
    charts = Charts(settings.date_order, asked.as_of)
    if asked.per_quote:
        return PatientWriter(charts, sheet.make(_QUOTES_SHOWN), QUOTES, quote_rows)
    return PatientWriter(charts, sheet.make(_SHOWN), TIMELINE, timeline_rows)


# Each `make` takes what was asked and the engine's settings, and gives a Writer.
FORMATS = {name: sheet._replace(make=partial(_flat, sheet)) for name, sheet in SHEETS.items()}


@reads_notes
def timeline(
    run: Run,
    output: options.Output = None,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    as_of: AsOf = None,
    per_quote: Annotated[
        bool, typer.Option("--per-quote", help="One row for each quote, with its own dates and its study.")
    ] = False,
) -> None:
    """List each patient's LVEF studies.

    One row for each distinct study, however often the chart quotes it: its date, its value and the note that
    gives it. Prints a table, or with -o writes .csv, .tsv, .parquet or .jsonl.
    """
    output, kind = destination(output, format, FORMATS)
    if per_quote and kind not in SHEETS:
        raise LvefError(f"{kind.upper()} output has one entry for each study. Leave out --per-quote.")
    asked = _Asked(as_of and as_of.date(), per_quote)
    run.write(partial(FORMATS[kind].make, asked), output, patient_and_date="required")
