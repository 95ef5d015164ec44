"""`spacy-lvef cohort`."""

from typing import Annotated

from . import options
from .outputs import SHEETS, destination, format_option
from .running import Run, reads_notes

_SHOWN = ("notes", "latest_value", "latest_note_date", "lowest_value", "band", "improved", "quality_measure")


@reads_notes
def cohort(
    run: Run,
    output: options.Output = None,
    format: Annotated[str | None, format_option(SHEETS)] = None,
) -> None:
    """Sum up each patient's LVEF over their notes.

    One row for each patient: the latest and lowest LVEF, the band, whether it improved, the quality measure,
    and the note and snippet behind each. Prints a table, or with -o writes .csv, .tsv, .parquet or .jsonl.
    """
    from ..io.writers.cohort import CohortWriter

    output, kind = destination(output, format, SHEETS)
    sheet = SHEETS[kind].make(_SHOWN)
    run.write(
        lambda settings: CohortWriter(sheet, settings.threshold, settings.date_order),
        output,
        patient_and_date="required",
    )
