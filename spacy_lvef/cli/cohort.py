"""`spacy-lvef cohort`."""

from typing import Annotated, Literal

import typer

from ..clinical.summary import QUALITY_THRESHOLD
from . import options

_SHOWN = ("notes", "latest_value", "latest_note_date", "lowest_value", "band", "improved", "quality_measure")


def cohort(
    inputs: options.Paths = None,
    output: options.Output = None,
    format: Annotated[
        Literal["table", "jsonl", "csv", "tsv", "parquet"] | None,
        typer.Option(case_sensitive=False, help="The output's format, whatever its extension."),
    ] = None,
    patient_column: options.PatientColumn = None,
    date_column: options.DateColumn = None,
    date_order: options.DateOrder = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    sheet: options.SheetName = None,
    model: options.Model = None,
    threshold: options.Threshold = QUALITY_THRESHOLD,
    workers: options.Workers = 1,
    skip_bad: options.SkipBad = False,
) -> None:
    """Sum up each patient's LVEF over their notes.

    One row for each patient: the latest and lowest LVEF, the band, whether it improved, the quality measure,
    and the note and snippet behind each. Prints a table, or with -o writes .csv, .tsv, .parquet or .jsonl.
    """
    from ..io.columns import Columns
    from ..io.readers.source import ReadOptions
    from ..io.run import Job
    from ..io.writers.cohort import CohortWriter
    from ..io.writers.sheets import JsonlSheet
    from .running import SHEET_EXTENSIONS, destination, run_job, sheet_for

    output, kind = destination(output, format, SHEET_EXTENSIONS)
    writer = CohortWriter(JsonlSheet() if kind == "jsonl" else sheet_for(kind, _SHOWN), threshold, date_order)
    columns = Columns(text_column, id_column, patient_column, date_column, patient_and_date="required")
    reading = ReadOptions(columns, input_format, encoding, sheet)
    run_job(Job(writer, model, threshold), inputs, reading, output, workers, skip_bad)
