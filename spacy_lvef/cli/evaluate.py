"""`spacy-lvef evaluate`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import LvefError
from . import options
from .messages import say
from .scoring import Labelled, print_table, read_notes, score_cells

if TYPE_CHECKING:
    from ..labelled.mistakes import Mistake

_CONTEXT = 40  # characters on each side


def evaluate(
    labelled: Labelled,
    model: options.Model = None,
    ruler: Annotated[bool, typer.Option("--ruler", help="Score the rules alone, with no tagger.")] = False,
    errors: Annotated[bool, typer.Option(help="List each error with the note's words around it.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the scores, as JSON.")] = False,
) -> None:
    """Score a model on labelled notes, and list its errors."""
    from ..io.output import open_output
    from ..labelled.metrics import MEASURES, predict, score_all
    from ..labelled.mistakes import find_mistakes
    from ..model.bundle import Model

    if ruler and model:
        raise LvefError("Give --ruler or --model, not both.")
    scored = Model() if ruler else Model.load(model)
    notes = read_notes(labelled, scored)
    predicted = predict(scored, notes)
    scores = score_all(notes, predicted)
    if unscored := [name for name in MEASURES if name not in scores]:
        say(f"Not scored, as some labelled values have no 'status' or 'of': {', '.join(unscored)}.")
    if as_json:
        print(json.dumps({name: score._asdict() for name, score in scores.items()}, indent=2))
        return
    if errors and (mistakes := list(find_mistakes(notes, predicted))):
        with open_output(None) as stream:
            stream.write("".join([*map(_line, mistakes), "\n"]).encode())
    rows = [[name, *score_cells(score), f"{score.gold:,}"] for name, score in scores.items()]
    print_table([["", "precision", "recall", "F1", "labelled"], *rows])


def _line(mistake: "Mistake") -> str:
    from ..io.snippets import one_line

    note, start, end, label, fault = mistake
    before, after = note.text[max(start - _CONTEXT, 0) : start], note.text[end : end + _CONTEXT]
    context = f"{before}[{note.text[start:end]}]{after}".strip()
    return "  ".join(map(one_line, [note.id, f"{start}-{end}", label, f"{fault}:", context])) + "\n"
