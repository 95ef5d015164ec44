"""`spacy-lvef extract`."""

from typing import Annotated, Literal

import typer

from ..clinical.summary import QUALITY_THRESHOLD
from ..errors import LvefError
from . import options

Format = Literal["table", "jsonl", "csv", "tsv", "parquet", "fhir", "omop", "html"]

_MEASUREMENTS_SHOWN = ("value", "of", "status", "method", "confidence", "snippet")
_NOTES_SHOWN = ("current_value", "lowest_value", "band", "improved", "quality_measure")


def extract(
    inputs: options.Paths = None,
    output: options.Output = None,
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="The output's format, whatever its extension.")
    ] = None,
    per_note: Annotated[
        bool, typer.Option("--per-note", help="One row for each note, not for each measurement.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Columns to carry into the output, with commas between them."),
    ] = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    patient_column: options.PatientColumn = None,
    date_column: options.DateColumn = None,
    date_order: options.DateOrder = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    sheet: options.SheetName = None,
    model: options.Model = None,
    threshold: options.Threshold = QUALITY_THRESHOLD,
    workers: options.Workers = 1,
    skip_bad: options.SkipBad = False,
    omop_concept_id: Annotated[int, typer.Option(min=0, help="OMOP's concept for an LVEF.")] = 3027172,
    omop_first_id: Annotated[int, typer.Option(min=0, help="The first note_nlp_id.")] = 1,
) -> None:
    """Find each LVEF in notes.

    Prints a table, or with -o writes .jsonl, .csv, .tsv, .parquet, .ndjson (FHIR) or .html (a review page).
    """
    from ..io.columns import Columns
    from ..io.readers.source import ReadOptions
    from ..io.run import Job
    from ..io.writers.base import Writer
    from .running import SHEET_EXTENSIONS, destination, run_job, sheet_for

    extensions = {**SHEET_EXTENSIONS, ".ndjson": "fhir", ".html": "html", ".htm": "html"}
    output, kind = destination(output, format, extensions)
    names = (name.strip() for names in keep or () for name in names.split(","))
    kept = tuple(
        dict.fromkeys(name for name in names if name and (name != "id" or id_column))
    )  # id is always there
    if kept and kind in ("fhir", "omop"):
        raise LvefError(f"{kind.upper()} has no place for the columns of --keep.")
    if per_note and kind in ("fhir", "omop", "html"):
        raise LvefError(f"{kind.upper()} output has one entry for each measurement. Leave out --per-note.")
    if (patient_column or date_column) and kind != "fhir":
        raise LvefError("--patient-column and --date-column are for FHIR. Carry columns with --keep.")

    writer: Writer
    if kind == "jsonl":
        from ..io.writers.jsonl import JsonlWriter

        writer = JsonlWriter(kept)
    elif kind == "fhir":
        from ..io.writers.fhir import FhirWriter

        writer = FhirWriter(date_order)
    elif kind == "omop":
        from ..io.writers.omop import OmopWriter

        writer = OmopWriter(omop_concept_id, omop_first_id)
    elif kind == "html":
        from ..io.writers.review import ReviewWriter

        writer = ReviewWriter(kept)
    else:
        from ..io.writers.flat import FlatWriter

        writer = FlatWriter(
            sheet_for(kind, _NOTES_SHOWN if per_note else _MEASUREMENTS_SHOWN), kept, per_note
        )

    columns = Columns(
        text_column, id_column, patient_column, date_column, kept, "optional" if kind == "fhir" else "unused"
    )
    reading = ReadOptions(columns, input_format, encoding, sheet)
    run_job(Job(writer, model, threshold), inputs, reading, output, workers, skip_bad)
