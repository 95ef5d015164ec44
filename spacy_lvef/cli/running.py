"""What the commands that read notes share: their options, the checks before a run, its progress and count."""

import errno
import inspect
import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from itertools import chain
from pathlib import Path
from typing import Any

from ..clinical.settings import QUALITY_THRESHOLD, Settings
from ..errors import LvefError
from ..io.access import PRIVATE, Access, access_to
from ..io.columns import Columns
from ..io.date_order import Chunks, DateEvidence, looking_ahead
from ..io.layout import Need
from ..io.output import open_output
from ..io.readers import Inputs
from ..io.readers.formats import NOT_READ
from ..io.readers.source import ReadOptions
from ..io.run import Job, Outcome, run
from ..io.writers.base import Writer
from . import options
from .messages import counted, say


@dataclass(frozen=True)
class Run:
    """The options for which notes to read, and how. A field here is an option of every such command."""

    inputs: options.Paths = None
    query: options.Query = None
    text_column: options.TextColumn = None
    id_column: options.IdColumn = None
    patient_column: options.PatientColumn = None
    date_column: options.DateColumn = None
    line_column: options.LineColumn = None
    date_order: options.DateOrder = None
    input_format: options.InputFormat = None
    encoding: options.Encoding = None
    sheet: options.SheetName = None
    model: options.Model = None
    rules: options.Rules = None
    threshold: options.Threshold = QUALITY_THRESHOLD
    workers: options.Workers = 1
    skip_bad: options.SkipBad = False

    def write(
        self,
        writer_for: Callable[[Settings], Writer],
        output: Path | None,
        *,
        keep: tuple[str, ...] = (),
        patient_and_date: Need = "unused",
        index: Path | None = None,
        patient_as_in: str | None = None,
    ) -> None:
        """Read the notes and write the output. The writer is made last, as the notes may settle a setting."""
        named = (self.text_column, self.id_column, self.patient_column, self.date_column)
        columns = Columns(*named, keep, patient_and_date, line=self.line_column, patient_as_in=patient_as_in)
        if not self.inputs and sys.stdin.isatty():
            raise LvefError("no input. Name files, folders or a database, or pipe notes in.")
        inputs = Inputs(
            self.inputs or ["-"],
            ReadOptions(columns, self.input_format, self.encoding, self.sheet, self.query),
        )
        size = inputs.size()
        if (found := _file_at(output)) and inputs.includes(found):
            raise LvefError(
                f"{output or 'standard output'} is one of the inputs. Write the output elsewhere."
            )
        is_private = inputs.has_pipe or inputs.urls or output is None
        access = PRIVATE if is_private else access_to(chain(inputs.files(), [index] if index else []), output)
        attempt = partial(self._write, writer_for, inputs, size, output, access)
        try:
            attempt(every_date_first=False)
        except _DatesChanged:
            if inputs.has_pipe or output is None or (output.exists() and not found):
                raise LvefError(
                    "later dates are in another form than the first. Give --date-order mdy or dmy."
                ) from None
            say("Later dates are in another form than the first, so the notes are read again.")
            attempt(every_date_first=True)

    def _write(
        self,
        writer_for: Callable[[Settings], Writer],
        inputs: Inputs,
        size: int,
        output: Path | None,
        access: Access,
        every_date_first: bool,
    ) -> None:
        needs_dates, tally = inputs.options.columns.patient_and_date not in ("unused", "shown"), _Tally()

        def parts(outcomes: Iterator[tuple[Outcome, int]], bar: Any) -> Iterator[Any]:
            for outcome, position in outcomes:
                dates.add(outcome.dates)
                if not self.date_order and (dates.order != order or (needs_dates and dates.is_open)):
                    raise _DatesChanged
                dates.settle(self.date_order, needs_dates)
                if outcome.failures and not self.skip_bad:
                    raise LvefError(f"{outcome.failures[0]}. To go on past bad rows, give --skip-bad.")
                if outcome.failures and bar is not None:
                    bar.clear()
                tally.add(outcome)
                if bar is not None:
                    bar.set_postfix_str(counted(tally.notes, "note"), refresh=False)
                    bar.update(max(0, position - bar.n) if size else outcome.notes)
                yield outcome.part
            if tally.failures and not tally.notes:
                raise LvefError("every row was bad.")

        try:
            with open_output(output, access) as stream, ExitStack() as stack:
                chunks: Chunks = stack.enter_context(closing(inputs.chunks()))
                dates = DateEvidence()
                if not self.date_order:
                    dates, chunks = stack.enter_context(looking_ahead(chunks, every_date_first))
                order = dates.settle(self.date_order, needs_dates)
                settings = Settings(self.model, self.rules, self.threshold, order)
                writer = writer_for(settings)
                outcomes = stack.enter_context(closing(run(Job(writer, settings), chunks, self.workers)))
                shows_bar = sys.stderr.isatty() and (output or not sys.stdout.isatty())
                writer.write(parts(outcomes, _progress_bar(size, stack) if shows_bar else None), stream)
        except OSError as error:
            if not _is_closed_pipe(error, output):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return
        tally.report(inputs.passed_over)


class _DatesChanged(Exception):
    """A date has shown that the order which the run began with is not the export's."""


def reads_notes(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Run`, after its own. It gets them as its first argument."""
    shared = inspect.signature(Run).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def with_shared_options(**given: Any) -> None:
        command(Run(**{name: given.pop(name) for name in shared}), **given)

    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *shared.values())]
    with_shared_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_shared_options.__annotations__ = {one.name: one.annotation for one in parameters}
    return with_shared_options


@dataclass
class _Tally:
    notes: int = 0
    with_ef: int = 0
    failures: int = 0
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, outcome: Outcome) -> None:
        for failure in outcome.failures:
            say(f"Skipped {failure}.")
        self.notes += outcome.notes
        self.with_ef += outcome.with_ef
        self.failures += len(outcome.failures)
        self.left_out += outcome.left_out

    def report(self, passed_over: Counter[str]) -> None:
        if passed_over:
            kinds, files = sorted(passed_over)[:10], counted(passed_over.total(), "file")
            advice = [f" {kind}: {NOT_READ[kind]}." for kind in kinds if kind in NOT_READ]
            advice += [" See --input-format."] * (len(advice) < len(kinds))
            say(f"Left out {files} of other types ({', '.join(kinds)}).{''.join(advice)}")
        for (noun, why), count in sorted(self.left_out.items()):
            say(f"Left out {counted(count, noun)} {why}.")
        say(f"{counted(self.notes, 'note')} read, {self.with_ef:,} with an EF, {self.failures:,} failed.")


def _is_closed_pipe(error: OSError, output: Path | None) -> bool:
    """As after `| head`. Windows calls a closed pipe an invalid argument."""
    is_invalid = os.name == "nt" and error.errno == errno.EINVAL and not (output or error.filename)
    return isinstance(error, BrokenPipeError) or is_invalid


def _file_at(output: Path | None) -> os.stat_result | None:
    """The regular file that the output, or standard output, now is."""
    with suppress(OSError):
        found = output.stat() if output else os.fstat(1)
        return found if stat.S_ISREG(found.st_mode) else None
    return None


def _progress_bar(size: int, stack: ExitStack) -> Any:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, because workers may be forked
    return stack.enter_context(
        tqdm(total=size or None, unit="B" if size else "", unit_scale=True, leave=False)
    )
