"""`spacy-lvef extract`."""

from functools import partial
from typing import Annotated, NamedTuple

import typer

from ..clinical.settings import Settings
from ..errors import LvefError
from ..io.charts import Charts
from ..io.counts import ChartCounts
from ..io.layout import Need
from ..io.pages.values import ValuesPage
from ..io.writers.base import Writer
from ..io.writers.fhir import FhirWriter
from ..io.writers.flat import FlatWriter
from ..io.writers.jsonl import JsonlWriter
from ..io.writers.omop import LVEF_CONCEPT, Ids, NoteNlpWriter
from . import exchange, options
from .outputs import SHEETS, OutputFormat, destination, format_option
from .run_options import Run, reads_notes
from .running import write_results

_MEASUREMENTS_SHOWN = ("value", "of", "status", "method", "confidence", "snippet")
_NOTES_SHOWN = ("current_value", "lowest_value", "band", "improved", "quality_measure")


class _Asked(NamedTuple):
    """The options that shape the output."""

    keep: tuple[str, ...]
    per_note: bool
    fhir_status: str
    omop_ids: Ids
    counts: ChartCounts


def _flat(sheet: OutputFormat, asked: _Asked, _: Settings) -> Writer:
    shown = _NOTES_SHOWN if asked.per_note else _MEASUREMENTS_SHOWN
    return FlatWriter(sheet.make(shown), asked.keep, asked.per_note)


def _fhir(asked: _Asked, settings: Settings) -> Writer:
    return FhirWriter(
        Charts(settings.date_order, counts=asked.counts), asked.fhir_status, needs_patients=False
    )


# Each `make` takes what was asked and the engine's settings, and gives a Writer.
FORMATS = {
    **{name: sheet._replace(make=partial(_flat, sheet)) for name, sheet in SHEETS.items()},
    "jsonl": SHEETS["jsonl"]._replace(make=lambda asked, _: JsonlWriter(asked.keep)),
    "fhir": OutputFormat((".ndjson",), _fhir),
    "omop": OutputFormat((), lambda asked, settings: NoteNlpWriter(asked.omop_ids, settings.date_order)),
    "html": OutputFormat((".html", ".htm"), lambda asked, settings: ValuesPage(asked.keep, settings)),
}


@reads_notes
def extract(
    run: Run,
    output: options.Output = None,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    per_note: Annotated[
        bool, typer.Option("--per-note", help="One row for each note, not for each measurement.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Columns to carry into the output, with commas between them."),
    ] = None,
    fhir_status: exchange.FhirStatus = "preliminary",
    omop_concept_id: exchange.OmopConceptId = LVEF_CONCEPT,
    omop_first_id: exchange.OmopFirstId = 1,
) -> None:
    """Find each LVEF in notes.

    Prints a table, or with -o writes .jsonl, .csv, .tsv, .xlsx, .parquet, .ndjson (FHIR) or .html (a review
    page).
    """
    output, kind = destination(output, format, FORMATS)
    kept = tuple(
        name for name in options.names_in(keep) if name != "id" or run.id_column
    )  # id is always there
    if kept and kind in ("fhir", "omop"):
        raise LvefError(f"{kind.upper()} has no place for the columns of --keep.")
    if per_note and kind in ("fhir", "omop", "html"):
        raise LvefError(f"{kind.upper()} output has no entry for a whole note. Leave out --per-note.")
    asked = _Asked(kept, per_note, fhir_status, Ids(omop_concept_id, omop_first_id), ChartCounts())
    need: Need = "optional" if kind == "fhir" else "unused"
    writer_for = partial(FORMATS[kind].make, asked)
    write_results(run, writer_for, output, keep=kept, patient_and_date=need, remarks=asked.counts.remarks)
