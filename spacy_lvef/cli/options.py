"""Options that several commands take."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from ..clinical import settings
from ..io.readers.formats import FORMATS


def one_of(names: Collection[str], help: str) -> typer.models.OptionInfo:
    def known(name: str | None) -> str | None:
        if name is not None and name.lower() not in names:
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(names)}.")
        return name and name.lower()

    return typer.Option(metavar=f"[{'|'.join(names)}]", callback=known, help=help)


def _known_encoding(name: str | None) -> str | None:
    try:
        return name and io.TextIOWrapper(io.BytesIO(), name).encoding
    except LookupError:
        raise typer.BadParameter(f"{name!r} is not a known encoding.") from None


def _percentage(number: float) -> float:
    if not 1 < number <= 100:
        raise typer.BadParameter("give a percentage, such as 40.")
    return number


def names_in(given: list[str] | None) -> tuple[str, ...]:
    """Those of an option that may be repeated, and may have commas between its names."""
    return tuple(
        dict.fromkeys(filter(None, (name.strip() for names in given or () for name in names.split(","))))
    )


def _column(holding: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="NAME", help=f"The column with {holding}, if it has no usual name.")


Paths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="INPUT",
        help="Files, gzipped or not (see --input-format); folders; a database's URL; - for standard input.",
    ),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="The file to write. Its extension sets the format.")
]
TextColumn = Annotated[str | None, _column("the note's text")]
IdColumn = Annotated[str | None, _column("the note's id")]
PatientColumn = Annotated[str | None, _column("the patient's id")]
DateColumn = Annotated[str | None, _column("the note's date")]
LineColumn = Annotated[str | None, _column("the line number of a note that is split over rows")]
Query = Annotated[
    str | None, typer.Option(metavar="SQL", help="A database's SELECT statement, or a .sql file.")
]
DateOrder = Annotated[
    settings.DateOrder | None, typer.Option(case_sensitive=False, help="How to read 01/02/2024.")
]
InputFormat = Annotated[str | None, one_of(FORMATS, "The inputs' format, whatever their extension.")]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", callback=_known_encoding, help="For text that is not UTF-8, UTF-16 or Windows-1252."
    ),
]
SheetName = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet with the notes.")]
Model = Annotated[
    str | None,
    typer.Option(
        metavar="PATH",
        help="A pipeline's folder or installed name, or a weights file, in place of the shipped model.",
    ),
]
Rules = Annotated[Path | None, typer.Option(metavar="FILE", help="Your site's own rules, in TOML.")]
Threshold = Annotated[
    float, typer.Option(callback=_percentage, help="quality_measure is true at this LVEF or less.")
]
AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="Use only the notes dated up to this day, as 2024-03-31.")
]
Workers = Annotated[int, typer.Option(min=1, help="Processes to use. The output is the same.")]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="List bad rows and go on, instead of stopping.")]
