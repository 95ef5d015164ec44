"""`spacy-lvef adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..adapting.bundled import MAX_LOSS
from ..labelled.report import score_cells
from ..learning.settings import MIN_PATIENTS
from . import options
from .messages import say
from .scoring import Labelled, print_table, read_notes

if TYPE_CHECKING:
    from ..adapting.adaptation import Adapted
    from ..adapting.contest import Outcome
    from ..adapting.coverage import Coverage


def adapt(
    labelled: Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write the pipeline to.")],
    model: options.Model = None,
    rules: options.Rules = None,
    term: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help="Your site's own term for the LVEF, to be stored in the model."),
    ] = None,
    max_loss: Annotated[
        float,
        typer.Option(min=0, metavar="POINTS", help="How much F1 the model may lose on the bundled notes."),
    ] = MAX_LOSS,
    seed: Annotated[int, typer.Option(min=0, help="Sets the folds and the order of training.")] = 0,
) -> None:
    """Fit the model's spans and statuses to your own labelled notes.

    Picks the methods by cross-validation, prints scores before and after, and writes a pipeline. Your rules
    are stored in it, and no word that only a few patients' notes have is learnt.
    """
    from tqdm import tqdm

    from ..adapting import adaptation
    from ..adapting.model_folder import check_destination, save_pipeline
    from ..model.bundle import Model
    from ..rules.site import SiteRules

    base, base_name = Model.load(model), "the starting model" if model else "the shipped model"
    own = SiteRules.read(rules) if rules else SiteRules()
    if own := own | SiteRules.from_json({"terms.LVEF": term or []}, "--term"):
        base, base_name = base.with_rules(own), f"{base_name} with your {'rules' if rules else 'terms'}"
    notes = read_notes(labelled, base)
    check_destination(output)
    with tqdm(unit=" methods", disable=None, leave=False) as bar:
        adapted = adaptation.adapt(notes, base, seed, max_loss, bar.update)
    save_pipeline(adapted.model, output, _meta(adapted, len(notes), seed))
    _name_spans(adapted.coverage)
    _print_candidates(["Spans, in cross-validation", "precision", "recall", "F1"], adapted.spans, base_name)
    if adapted.status:
        _print_candidates(["Statuses, in cross-validation", "right"], adapted.status, base_name)
    _print_scores(adapted)
    if adapted.is_changed:
        _print_change(adapted)
        say(f"Wrote the adapted model to {output}.")
    else:
        print(f"Nothing beats {base_name} on held-out notes{_and_keeps(adapted)}.", flush=True)
        say(f"Wrote {base_name}, with no further training, to {output}.")


def _name_spans(coverage: "Coverage") -> None:
    from ..labelled.files import describe

    for spans, remark in (
        (
            [placed for placed in coverage.outside if placed not in coverage.masked],
            "is far from every known word for the EF, so training read further to learn it",
        ),
        (coverage.inside_a_word, "starts or ends inside a word, and was learnt as whole words"),
        (coverage.impossible, "can't be read as an LVEF, so no model will return it"),
        (
            coverage.masked,
            f"has a word of too few patients (under {MIN_PATIENTS}) to be learnt. Name it in --rules",
        ),
    ):
        for id, span in spans:
            say(f"Document {id}: {describe(span)} {remark}.")


def _print_candidates(header: list[str], outcome: "Outcome", base_name: str) -> None:
    from ..adapting.contest import UNCHANGED

    rows, width = [[*header, ""]], len(header) - 1
    for candidate in outcome.tried | outcome.forgetful:
        name = f"{candidate} ({base_name})" if candidate == UNCHANGED else str(candidate)
        cells = score_cells(outcome.tried[candidate]) if candidate in outcome.tried else [""] * width
        lost = outcome.forgetful.get(candidate)
        verdict = f"forgets {lost:.1f} points" if lost else "chosen" * (candidate == outcome.chosen)
        rows.append([name, *cells[-width:], verdict])
    print_table(rows)
    print()


def _print_scores(adapted: "Adapted") -> None:
    for title, before, after in (
        ("F1 on your held-out notes", adapted.before, adapted.after),
        ("F1 on the bundled notes", adapted.knew, adapted.knows),
    ):
        rows = [
            [name, score_cells(before[name])[2], score_cells(after[name])[2], f"{after[name].gold:,}"]
            for name in after
            if name in before
        ]
        print_table([[title, "before", "after", "labelled"], *rows])
        print()


def _and_keeps(adapted: "Adapted") -> str:
    is_held_back = any(part and part.forgetful for part in (adapted.spans, adapted.status))
    return " and forgets no more than --max-loss allows" if is_held_back else ""


def _print_change(adapted: "Adapted") -> None:
    from ..adapting.contest import UNCHANGED
    from ..labelled.metrics import LABELS

    before, status = adapted.before, adapted.status.chosen if adapted.status else UNCHANGED
    print(f"Chose {adapted.spans.chosen} for spans and {status} for statuses, and trained on all the notes.")
    unused = [label for label in LABELS if before[label].predicted and not before[label].gold]
    if unused and adapted.spans.chosen != UNCHANGED:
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
            "method": str(adapted.spans.chosen),
            "status_method": adapted.status and str(adapted.status.chosen),
            "notes": n_notes,
            "folds": len(adapted.spans.by_fold),
            "seed": seed,
            "before": {name: score._asdict() for name, score in adapted.before.items()},
            "after": {name: score._asdict() for name, score in adapted.after.items()},
            "bundled_before": {name: score._asdict() for name, score in adapted.knew.items()},
            "bundled_after": {name: score._asdict() for name, score in adapted.knows.items()},
        },
    }
