"""What the commands that read notes share: their options, the checks before a run, its progress and count."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

from ..clinical.settings import QUALITY_THRESHOLD, Settings
from ..errors import LvefError
from ..io.columns import Columns, Need
from ..io.output import open_output
from ..io.readers import Inputs
from ..io.readers.source import STANDARD_INPUT, ReadOptions
from ..io.run import Job, run
from ..io.writers.base import Writer
from . import options
from .messages import counted, say


@dataclass(frozen=True)
class Run:
    """The options for which notes to read, and how. A field here is an option of every such command."""

    inputs: options.Paths = None
    text_column: options.TextColumn = None
    id_column: options.IdColumn = None
    patient_column: options.PatientColumn = None
    date_column: options.DateColumn = None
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
    ) -> None:
        """Read the notes and write the output. The writer is made last, as the notes may settle a setting."""
        named = (self.text_column, self.id_column, self.patient_column, self.date_column)
        reading = ReadOptions(
            Columns(*named, keep, patient_and_date), self.input_format, self.encoding, self.sheet
        )
        settings = Settings(self.model, self.rules, self.threshold, self.date_order)
        _run_job(
            Job(writer_for(settings), settings), self.inputs, reading, output, self.workers, self.skip_bad
        )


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


def _run_job(
    job: Job,
    paths: Sequence[Path] | None,
    options: ReadOptions,
    output: Path | None,
    workers: int,
    skip_bad: bool,
) -> None:
    if not paths and sys.stdin.isatty():
        raise LvefError("no input. Name files or folders, or pipe notes in.")
    inputs = Inputs(paths or [STANDARD_INPUT], options)
    size = inputs.size()
    if inputs.includes(output or Path("/dev/stdout")):
        raise LvefError(f"{output or 'standard output'} is one of the inputs. Write the output elsewhere.")
    notes = with_ef = failures = 0

    def parts(stack: ExitStack) -> Iterator[Any]:
        nonlocal notes, with_ef, failures
        bar = (
            _progress_bar(size, stack)
            if sys.stderr.isatty() and (output or not sys.stdout.isatty())
            else None
        )
        for outcome, position in stack.enter_context(closing(run(job, inputs.chunks(), workers))):
            if outcome.failures and not skip_bad:
                raise LvefError(f"{outcome.failures[0]}. To go on past bad rows, give --skip-bad.")
            if outcome.failures and bar is not None:
                bar.clear()
            for failure in outcome.failures:
                say(f"Skipped {failure}.")
            notes, with_ef = notes + outcome.notes, with_ef + outcome.with_ef
            failures += len(outcome.failures)
            if bar is not None:
                bar.set_postfix_str(counted(notes, "note"), refresh=False)
                bar.update(max(0, position - bar.n) if size else outcome.notes)
            yield outcome.part
        if failures and not notes:
            raise LvefError("every row was bad.")

    try:
        with open_output(output) as stream, ExitStack() as stack:
            job.writer.write(parts(stack), stream)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    if passed := inputs.passed_over:
        kinds = ", ".join(sorted(passed)[:10])
        say(f"Left out {counted(sum(passed.values()), 'file')} of other types ({kinds}). See --input-format.")
    say(f"{counted(notes, 'note')} read, {with_ef:,} with an EF, {failures:,} failed.")


def _progress_bar(size: int, stack: ExitStack) -> Any:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, because workers may be forked
    return stack.enter_context(
        tqdm(total=size or None, unit="B" if size else "", unit_scale=True, leave=False)
    )
