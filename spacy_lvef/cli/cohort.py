"""`spacy-lvef cohort`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ..clinical.settings import Settings
from ..clinical.summary import Criteria
from ..errors import LvefError
from ..io.charts import Charts
from ..io.index_dates import read_index
from ..io.patient_rows import Cohort
from ..io.writers.base import Writer
from ..io.writers.patients import PatientWriter
from ..patients.cohort import DayRange
from . import options
from .outputs import SHEETS, destination, format_option
from .run_options import Run, reads_notes
from .running import write_results
from .timeline import AsOf

_SHOWN = (
    *("notes", "latest_value", "latest_date", "latest_note_date"),
    *("lowest_value", "band", "improved", "quality_measure"),
)
_SHOWN_AROUND_INDEX = (
    "index_date",
    "closest_value",
    "closest_date",
    "closest_days",
    "fall",
    "cardiotoxic_fall",
)


@reads_notes
def cohort(
    run: Run,
    output: options.Output = None,
    format: Annotated[str | None, format_option(SHEETS)] = None,
    as_of: AsOf = None,
    index: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of patients and dates. Adds the study closest to each."),
    ] = None,
    window: Annotated[
        str | None,
        typer.Option(metavar="FROM:TO", help="Days around each date of --index.  [default: -180:7]"),
    ] = None,
    least_rise: Annotated[
        float, typer.Option(min=0, max=100, metavar="POINTS", help="The least rise that counts as improved.")
    ] = 0,
    least_interval: Annotated[
        int, typer.Option(min=0, metavar="DAYS", help="The least time over which a rise counts as improved.")
    ] = 0,
) -> None:
    """Sum up each patient's LVEF studies.

    One row for each patient: the latest and lowest LVEF, the band, whether it improved or fell, the LVEF
    criterion of the quality measures, and the note and snippet behind each. Prints a table, or with -o writes
    .csv, .tsv, .parquet or .jsonl.
    """
    output, kind = destination(output, format, SHEETS)
    if window is not None and index is None:
        raise LvefError("--window counts days from each patient's own date. Give those with --index.")
    days = DayRange() if window is None else _window(window)
    dates, index_name = read_index(index, run.date_order, run.patient_column) if index else (None, None)

    def writer_for(settings: Settings) -> Writer:
        asked = Cohort(Criteria(settings.threshold, least_rise, least_interval), dates, days)
        charts = Charts(settings.date_order, as_of and as_of.date())
        sheet = SHEETS[kind].make(_SHOWN if index is None else _SHOWN_AROUND_INDEX)
        return PatientWriter(charts, sheet, asked.schema, asked.rows, list(dates or ()))

    write_results(run, writer_for, output, patient_and_date="required", index=index, patient_as_in=index_name)


def _window(text: str) -> DayRange:
    ends = re.fullmatch(r"\s*([+-]?\d+)\s*:\s*([+-]?\d+)\s*", text)
    if not ends or int(ends[1]) > int(ends[2]):
        raise LvefError("--window is the first and the last day from the index date, as in --window=-180:7.")
    return DayRange(int(ends[1]), int(ends[2]))
