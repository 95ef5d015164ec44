"""`spacy-lvef adapt`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..labelled.report import score_cells
from . import options
from .messages import say
from .scoring import Labelled, print_table, read_notes

if TYPE_CHECKING:
    from ..adapting.adaptation import Adapted
    from ..adapting.coverage import Coverage


def adapt(
    labelled: Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write the pipeline to.")],
    model: options.Model = None,
    term: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help="Your site's own term for the LVEF, to be stored in the model."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Sets the folds and the order of training.")] = 0,
) -> None:
    """Fit the model to your own labelled notes.

    Picks the method by cross-validation, prints held-out scores before and after, and writes a pipeline.
    """
    from tqdm import tqdm

    from ..adapting import adaptation
    from ..adapting.model_folder import check_destination, save_pipeline
    from ..components.reading import ReaderSettings
    from ..model.bundle import Model

    base, base_name = Model.load(model), "the starting model" if model else "the shipped model"
    if term:
        base, base_name = (
            replace(base, reader=ReaderSettings({"LVEF": term}, {}).reader(base.reader)),
            f"{base_name} with your terms",
        )
    notes = read_notes(labelled, base)
    check_destination(output)
    adapted = adaptation.adapt(notes, base, seed, partial(tqdm, unit="fold", disable=None, leave=False))
    save_pipeline(adapted.model, output, _meta(adapted, len(notes), seed))
    _name_spans(adapted.coverage)
    _print_candidates(adapted, base_name)
    if adapted.chosen == adaptation.UNCHANGED:
        rows = [[name, *score_cells(score), f"{score.gold:,}"] for name, score in adapted.before.items()]
        print_table([["Before and after", "precision", "recall", "F1", "labelled"], *rows])
        print(f"\nNothing beats {base_name} on held-out notes.", flush=True)
        say(f"Wrote {base_name}, with no further training, to {output}.")
    else:
        _print_change(adapted)
        say(f"Wrote the adapted model to {output}.")


def _name_spans(coverage: "Coverage") -> None:
    from ..labelled.files import describe

    for spans, remark in (
        (coverage.outside, "is far from every known word for the EF, so training read further to learn it"),
        (coverage.inside_a_word, "starts or ends inside a word, and was learnt as whole words"),
        (coverage.impossible, "can't be read as an LVEF, so no model will return it"),
    ):
        for id, span in spans:
            say(f"Document {id}: {describe(span)} {remark}.")


def _print_candidates(adapted: "Adapted", base_name: str) -> None:
    from ..adapting.adaptation import UNCHANGED

    rows = [[f"Spans, in {adapted.folds}-fold cross-validation", "precision", "recall", "F1", ""]]
    for candidate, score in adapted.tried.items():
        name = f"{candidate} ({base_name})" if candidate == UNCHANGED else str(candidate)
        rows.append([name, *score_cells(score), "chosen" if candidate == adapted.chosen else ""])
    print_table(rows)
    print()


def _print_change(adapted: "Adapted") -> None:
    from ..labelled.metrics import LABELS

    before, after = adapted.before, adapted.after
    rows = [[n, score_cells(before[n])[2], score_cells(after[n])[2], f"{after[n].gold:,}"] for n in after]
    print_table([["F1 on held-out notes", "before", "after", "labelled"], *rows])
    print(f"\nChose {adapted.chosen}, and trained it on all the notes.")
    if unused := [label for label in LABELS if before[label].predicted and not before[label].gold]:
        print(f"The notes label no {' or '.join(unused)}, so the model has learnt to mark fewer, or none.")
    if not adapted.model.reader.cues:
        print("The model reads whole notes, so it is slower and can mistake other percentages for an EF.")
        print("If your site has its own term for the EF, naming it with --term avoids both.")
    print(f"Confidence {'was refitted on the folds' if adapted.recalibrated else 'keeps its calibration'}.")


def _meta(adapted: "Adapted", n_notes: int, seed: int) -> dict[str, Any]:
    from ..components.annotations import SPANS_KEY

    rates = zip("prf", adapted.after["spans"], strict=False)
    return {
        "version": "1.0.0",
        "description": "Reads left ventricular ejection fraction. Made by spacy-lvef adapt.",
        "performance": {f"spans_{SPANS_KEY}_{name}": rate / 100 for name, rate in rates},
        "adaptation": {
            "method": str(adapted.chosen),
            "notes": n_notes,
            "folds": adapted.folds,
            "seed": seed,
            "before": {name: score._asdict() for name, score in adapted.before.items()},
            "after": {name: score._asdict() for name, score in adapted.after.items()},
        },
    }
