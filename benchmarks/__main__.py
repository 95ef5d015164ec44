"""The benchmark command."""

import compileall
import os
import platform
import re
import sys
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated, Any

import srsly
import typer

from spacy_lvef.errors import LvefError

from . import corpus as corpora
from . import report
from .bench import Bench, Timing
from .corpus import ROOT
from .sections import SECTIONS

_JOINED = ROOT / "output/real"


def main(
    sections: Annotated[
        list[str] | None, typer.Argument(help=f"Any of: {', '.join(SECTIONS)}. The default is all.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny inputs, to see that everything runs.")] = False,
    corpus: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="The folder that join-real wrote. The default is output/real, or without it assets/corpus.",
        ),
    ] = None,
    leave_out: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Skip the rows with this word in their name.")
    ] = None,
    output: Annotated[Path, typer.Option(help="For the timings, and medspaCy's environment.")] = ROOT
    / "output/speed",
    page: Annotated[
        Path | None, typer.Option(help="Rewrite the tables of this page, and images/speed.png beside it.")
    ] = None,
) -> None:
    """Time spacy-lvef beside its peers, and print the tables."""
    if unknown := set(sections or ()) - set(SECTIONS):
        raise typer.BadParameter(f"{min(unknown)!r} is not one of {', '.join(SECTIONS)}.")
    notes = corpora.real(corpus or _JOINED) if corpus or _JOINED.is_dir() else corpora.model_written()
    setting = f"{'A quick run' if quick else 'Measured'} on {notes.name}, with {_machine()}."
    print(setting, file=sys.stderr)
    compileall.compile_dir(ROOT / "spacy_lvef", quiet=1)  # as pip does, or cold runs may time the compiler
    output.mkdir(parents=True, exist_ok=True)
    # Sections that are not run now keep their last timings, if those were made in the same setting.
    file = output / ("quick.json" if quick else "timings.json")
    saved: Any = srsly.read_json(file) if file.exists() else {}
    timings = saved["sections"] if saved.get("setting") == setting else {}
    with TemporaryDirectory() as scratch:
        bench = Bench(notes, Path(scratch), output.resolve(), quick, leave_out or ())
        for name in sections or SECTIONS:
            start, rows = perf_counter(), SECTIONS[name](bench)
            print(f"The section {name!r} took {perf_counter() - start:.0f} s.", file=sys.stderr)
            timings[name] = {row: {key: asdict(t) for key, t in cells.items()} for row, cells in rows.items()}
            srsly.write_json(file, {"setting": setting, "sections": timings})

    results = {
        name: {row: {key: Timing(**t) for key, t in cells.items()} for row, cells in rows.items()}
        for name, rows in timings.items()
    }
    blocks = {"setting": setting, **report.tables(results)}
    print(*blocks.values(), sep="\n\n")
    if page:
        page.write_text(report.fill(page.read_text("utf-8"), blocks), "utf-8")
        if "peers" in blocks:
            report.plot(results, page.parent / "images/speed.png")


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text() if details.exists() else "")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.processor()} ({platform.machine()}), "
        f"{memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}, "
        f"numpy {version('numpy')} and spaCy {version('spacy')}"
    )


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(main)
    try:
        app()
    except (LvefError, OSError) as error:
        sys.exit(f"Error: {error}")
