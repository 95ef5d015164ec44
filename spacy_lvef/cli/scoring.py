"""What `sample`, `adapt` and `evaluate` share: the labelled notes, and tables of scores."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..errors import LvefError
from ..io.counts import counted
from ..labelled.files import BadLabels, read_labelled
from ..labelled.formats import FORMAT_NAMES
from ..labelled.metrics import LABELS
from ..model.bundle import Model
from ..model.notes import LabelledNote
from .messages import say

Labelled = Annotated[Path, typer.Argument(metavar="LABELLED", help=f"Labelled notes: {FORMAT_NAMES}.")]


def read_notes(path: Path, *models: Model, passed_over: Counter[str] | None = None) -> list[LabelledNote]:
    """With our labels or a model's. Every fault gets its line, so one round of corrections is enough."""
    own = [label for model in models if model.tagger for label in model.tagger.labels]
    passed_over = Counter() if passed_over is None else passed_over
    try:
        notes = read_labelled(path, dict.fromkeys([*LABELS, *own]), passed_over)
    except BadLabels as error:
        for fault in error.faults[:-1]:
            say(f"Error: {fault}")
        raise LvefError(error.faults[-1]) from None
    say(f"Read {counted(len(notes), 'note')} with {counted(sum(len(n.spans) for n in notes), 'span')}.")
    if passed_over:
        say(f"Passed over {', '.join(counted(number, noun) for noun, number in passed_over.items())}.")
    return notes


def print_table(rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        print("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip())
