"""Output formats. A command lists its own in one table, which gives its `--format` and extensions."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import typer

from ..errors import LvefError
from ..io.readers.formats import extension
from ..io.writers.sheets import CsvSheet, JsonlSheet, ParquetSheet, TerminalSheet
from ..io.writers.xlsx import XlsxSheet
from .options import one_of


class OutputFormat(NamedTuple):
    extensions: tuple[str, ...]
    make: Callable[..., Any]


# The ways to store flat rows. `make` takes the columns that a terminal shows, and gives a Sheet.
SHEETS = {
    "table": OutputFormat((".txt",), TerminalSheet),
    "csv": OutputFormat((".csv",), lambda shown: CsvSheet(",")),
    "tsv": OutputFormat((".tsv",), lambda shown: CsvSheet("\t")),
    "jsonl": OutputFormat((".jsonl",), lambda shown: JsonlSheet()),
    "parquet": OutputFormat((".parquet",), lambda shown: ParquetSheet()),
    "xlsx": OutputFormat((".xlsx",), lambda shown: XlsxSheet()),
}


def format_option(formats: Mapping[str, OutputFormat]) -> typer.models.OptionInfo:
    return one_of(formats, "The output's format, whatever its extension.")


def destination(
    output: Path | None, chosen: str | None, formats: Mapping[str, OutputFormat]
) -> tuple[Path | None, str]:
    """The output file, or None for standard output, and its format: there, the first unless one is chosen."""
    if output is None or str(output) == "-":
        if chosen in ("parquet", "xlsx") and sys.stdout.isatty():
            raise LvefError(f"{chosen.capitalize()} can't be shown on a terminal. Name a file with -o.")
        return None, chosen or next(iter(formats))
    if output.is_dir():
        raise LvefError(f"{output} is a folder. Give -o the name of a file.")
    extensions = {ending: name for name, kind in formats.items() for ending in kind.extensions}
    if not (chosen := chosen or extensions.get(extension(output))):
        raise LvefError(f"{output}: end the name in one of {', '.join(extensions)}, or give --format.")
    return output, chosen
