"""`spacy-lvef cohort`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ..clinical.settings import Settings
from ..clinical.summary import Criteria
from ..errors import LvefError
from ..io.charts import Charts
from ..io.counts import ChartCounts, counted
from ..io.dates import last_day
from ..io.index_dates import IndexColumns, IndexRow, index_of, read_index
from ..io.patient_rows import Cohort
from ..io.writers.base import Writer
from ..io.writers.patients import PatientWriter
from ..patients.cohort import DayRange
from . import options
from .messages import say
from .outputs import SHEETS, destination, format_option
from .run_options import Run, reads_notes
from .running import write_results
from .tally import stop_or_skip

_SHOWN = (
    *("notes", "latest_value", "latest_date", "latest_note_date"),
    *("lowest_value", "band", "improved", "quality_measure"),
)
_SHOWN_AROUND_INDEX = (
    *("notes", "index_date", "closest_value", "closest_date", "closest_days"),
    *("fall", "cardiotoxic_fall"),
)


@reads_notes
def cohort(
    run: Run,
    output: options.Output = None,
    format: Annotated[str | None, format_option(SHEETS)] = None,
    as_of: options.AsOf = None,
    index: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of patients and dates. Adds the study closest to each."),
    ] = None,
    window: Annotated[
        str | None,
        typer.Option(metavar="FROM:TO", help="Days around each date of --index.  [default: -180:7]"),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Columns of --index to carry along, with commas between them."),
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
    .csv, .tsv, .xlsx, .parquet or .jsonl.
    """
    output, kind = destination(output, format, SHEETS)
    if window is not None and index is None:
        raise LvefError("--window counts days from each patient's own date. Give those with --index.")
    if (kept := options.names_in(keep)) and index is None:
        raise LvefError("--keep names columns of the index. Give that with --index.")
    days = DayRange() if window is None else _window(window)
    day, counts = last_day(as_of, run.date_order, "--as-of"), ChartCounts()
    dates, index_name = _index(index, run, kept) if index else (None, None)

    def writer_for(settings: Settings) -> Writer:
        asked = Cohort(Criteria(settings.threshold, least_rise, least_interval), dates, days, kept, bool(day))
        charts = Charts(settings.date_order, day, counts)
        sheet = SHEETS[kind].make(_SHOWN if index is None else _SHOWN_AROUND_INDEX)
        return PatientWriter(charts, sheet, asked.schema, asked.rows, list(dates or ()))

    write_results(
        run,
        writer_for,
        output,
        patient_and_date="required",
        index=index,
        patient_as_in=index_name,
        remarks=counts.remarks,
    )


def _index(path: Path, run: Run, keep: tuple[str, ...]) -> tuple[dict[str, list[IndexRow]], str]:
    """Each patient's rows, and the name of the patient's column."""
    table = read_index(path, IndexColumns(patient=run.patient_column, keep=keep))
    rows, failures = index_of(table, run.date_order)
    stop_or_skip(failures, run.skip_bad)
    if failures:
        say(f"Left out {counted(len(failures), 'row')} of the index.")
    if not rows:
        raise LvefError(f"{path} has no patient with an index date.")
    return rows, next(name for batch in table if (name := batch.patient_column))


def _window(text: str) -> DayRange:
    ends = re.fullmatch(r"\s*([+-]?\d+)\s*:\s*([+-]?\d+)\s*", text)
    if not ends or int(ends[1]) > int(ends[2]):
        raise LvefError("--window is the first and the last day from the index date, as in --window=-180:7.")
    return DayRange(int(ends[1]), int(ends[2]))
