"""From a command's notes to its output: in one pass, or in two if the dates change their form."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from ..clinical.settings import DateOrder, Settings
from ..errors import LvefError
from ..io.access import Access
from ..io.columns import Columns
from ..io.date_order import Chunks, DateEvidence, looking_ahead
from ..io.layout import Need
from ..io.output import open_output
from ..io.readers import Inputs
from ..io.readers.source import ReadOptions
from ..io.run import Job, Outcome
from ..io.run import run as run_job
from ..io.writers.base import Writer
from .messages import say
from .output_checks import can_start_again, checked_access, until_pipe_closes
from .progress import with_progress
from .run_options import Run
from .tally import Tally


class _DatesChanged(Exception):
    """A date has shown that the order which the run began with is not the export's."""


def write_results(
    run: Run,
    writer_for: Callable[[Settings], Writer],
    output: Path | None,
    *,
    keep: tuple[str, ...] = (),
    patient_and_date: Need = "unused",
    index: Path | None = None,
    patient_as_in: str | None = None,
    remarks: Callable[[], Iterable[str]] = tuple,
) -> None:
    """The writer is made last, as the notes may settle a setting. `remarks` are asked for at the end."""
    named = (run.text_column, run.id_column, run.patient_column, run.date_column)
    columns = Columns(*named, keep, patient_and_date, line=run.line_column, patient_as_in=patient_as_in)
    if not run.inputs and sys.stdin.isatty():
        raise LvefError("no input. Name files, folders or a database, or pipe notes in.")
    options = ReadOptions(columns, run.input_format, run.encoding, run.sheet, run.query)
    inputs = Inputs(run.inputs or ["-"], options)
    size = inputs.size()
    attempt = partial(_one_pass, run, writer_for, inputs, size, output, checked_access(output, inputs, index))
    with until_pipe_closes(output):
        try:
            tally = attempt(every_date_first=False)
        except _DatesChanged:
            if inputs.has_pipe or not can_start_again(output):
                raise LvefError(
                    "later dates are in another form than the first. Give --date-order mdy or dmy."
                ) from None
            say("Later dates are in another form than the first, so the notes are read again.")
            tally = attempt(every_date_first=True)
        tally.report(inputs, remarks())


def _one_pass(
    run: Run,
    writer_for: Callable[[Settings], Writer],
    inputs: Inputs,
    size: int,
    output: Path | None,
    access: Access,
    every_date_first: bool,
) -> Tally:
    needs_dates, tally = inputs.options.columns.patient_and_date not in ("unused", "shown"), Tally()
    with open_output(output, access) as stream, ExitStack() as stack:
        chunks: Chunks = stack.enter_context(closing(inputs.chunks()))
        dates = DateEvidence()
        if not run.date_order:
            dates, chunks = stack.enter_context(looking_ahead(chunks, every_date_first))
        settings = Settings(run.model, run.rules, run.threshold, dates.settle(run.date_order, needs_dates))
        writer = writer_for(settings)
        placed = stack.enter_context(closing(run_job(Job(writer, settings), chunks, run.workers)))
        outcomes = stack.enter_context(closing(with_progress(placed, size, output is not None)))
        checked = _in_one_order(outcomes, dates, run.date_order, needs_dates)
        writer.write(_parts(checked, tally, run.skip_bad), stream)
    return tally


def _in_one_order(
    outcomes: Iterable[Outcome], dates: DateEvidence, given: DateOrder | None, needed: bool
) -> Iterator[Outcome]:
    order = dates.order
    for outcome in outcomes:
        dates.add(outcome.dates)
        if not given and (dates.order != order or (needed and dates.is_open)):
            raise _DatesChanged
        dates.settle(given, needed)
        yield outcome


def _parts(outcomes: Iterable[Outcome], tally: Tally, skip_bad: bool) -> Iterator[Any]:
    for outcome in outcomes:
        tally.add(outcome, skip_bad)
        yield outcome.part
    if tally.failures and not tally.notes:
        raise LvefError("every row was bad.")
