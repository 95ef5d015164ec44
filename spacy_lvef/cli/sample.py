"""`spacy-lvef sample`."""

from pathlib import Path
from typing import Annotated

import typer

from ..adapting.teaching import Teaching
from ..clinical.settings import Settings
from ..errors import LvefError
from ..labelled.files import BadLabels, read_labelled
from ..labelled.pages.editor import save_editor
from ..labelled.sample import Exclusion, SampleWriter, Selection, save_jsonl
from ..labelled.strata import STRATA, Stratified
from .messages import say
from .outputs import OutputFormat, destination, format_option
from .run_options import Run, reads_notes
from .running import write_results
from .scoring import read_notes

FORMATS = {
    "html": OutputFormat((".html", ".htm"), save_editor),
    "jsonl": OutputFormat((".jsonl",), save_jsonl),
}


@reads_notes
def sample(
    run: Run,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="A page to review them on (.html), or .jsonl for other tools."),
    ],
    size: Annotated[int, typer.Option("--size", "-n", min=len(STRATA), help="How many notes to draw.")] = 200,
    seed: Annotated[int, typer.Option(min=0, help="The same seed draws the same notes.")] = 0,
    for_training: Annotated[
        bool, typer.Option("--for-training", help="Pick the notes that would teach most, for adapt.")
    ] = False,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(metavar="LABELLED", help="Leave out the notes of a labelled file, and their patients."),
    ] = None,
    format: Annotated[str | None, format_option(FORMATS)] = None,
) -> None:
    """Draw whole notes to review and correct.

    The draw is random within four groups, so that misses are found as well as wrong values. The page saves a
    labelled file for evaluate and adapt.
    """
    path, kind = destination(output, format, FORMATS)
    if path and kind == "jsonl" and _holds_labels(path):
        raise LvefError(f"{path} holds labelled notes, which would be lost. Write the sample elsewhere.")
    excluded = Exclusion.of([note for labelled in exclude or () for note in read_notes(labelled)])
    told: list[str] = []

    def writer(settings: Settings) -> SampleWriter:
        selection: Selection = Teaching(size, seed, settings) if for_training else Stratified(size, seed)
        return SampleWriter(selection, settings, FORMATS[kind].make, told.append, excluded)

    write_results(run, writer, path, patient_and_date="shown")
    for line in told:
        say(line)


def _holds_labels(path: Path) -> bool:
    try:
        return path.is_file() and bool(read_labelled(path))
    except LvefError as error:
        return isinstance(error, BadLabels)
