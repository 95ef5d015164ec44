"""What `extract` and `cohort` share: the checks before a run, its progress and its closing count."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from ..errors import LvefError
from ..io.output import open_output
from ..io.readers import Inputs, extension
from ..io.readers.source import STANDARD_INPUT, ReadOptions
from ..io.run import Job, run
from ..io.writers.sheets import CsvSheet, ParquetSheet, Sheet, TerminalSheet
from .messages import counted, say

SHEET_EXTENSIONS = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".jsonl": "jsonl", ".txt": "table"}


def destination(
    output: Path | None, chosen: str | None, extensions: Mapping[str, str]
) -> tuple[Path | None, str]:
    """The output file, or None for standard output, and its format."""
    if output is None or str(output) == "-":
        if chosen == "parquet" and sys.stdout.isatty():
            raise LvefError("Parquet can't be shown on a terminal. Name a file with -o.")
        return None, chosen or "table"
    if output.is_dir():
        raise LvefError(f"{output} is a folder. Give -o the name of a file.")
    if not (chosen := chosen or extensions.get(extension(output))):
        raise LvefError(f"{output}: end the name in one of {', '.join(extensions)}, or give --format.")
    return output, chosen


def sheet_for(name: str, shown: tuple[str, ...]) -> Sheet:
    if name == "table":
        return TerminalSheet(shown)
    return ParquetSheet() if name == "parquet" else CsvSheet("\t" if name == "tsv" else ",")


def run_job(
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
