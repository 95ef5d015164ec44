"""`spacy-lvef evaluate`."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from ..clinical.extractor import Extractor
from ..clinical.settings import Settings
from ..errors import LvefError
from ..io.access import access_to
from ..io.output import open_output
from ..io.snippets import one_line
from ..labelled.files import UNREVIEWED
from ..labelled.intervals import Estimate
from ..labelled.metrics import MEASURES
from ..labelled.mistakes import Mistake, find_mistakes
from ..labelled.pages.editor import is_editor
from ..labelled.pages.report import save_report
from ..labelled.report import cautions, tables
from ..labelled.validation import QUESTION, Figures, Validation, validate
from ..model.bundle import SHIPPED as SHIPPED_WEIGHTS
from ..model.bundle import Model, find_weights
from . import options
from .messages import say
from .scoring import Labelled, print_table, read_notes

SHIPPED = "shipped"


def evaluate(
    labelled: Labelled,
    model: options.Model = None,
    compare: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help=f"A second model, or '{SHIPPED}': how much better is it than the first?"
        ),
    ] = None,
    rules: options.Rules = None,
    ruler: Annotated[bool, typer.Option("--ruler", help="Score the rules alone, with no tagger.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a report to file, as .html.")
    ] = None,
    errors: Annotated[
        bool | None,
        typer.Option(
            help="List each error with the note's words around it: by default, unless there is a report.",
            show_default=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the scores, as JSON.")] = False,
) -> None:
    """Score a model on labelled notes, or compare two.

    Gives sensitivity, PPV, specificity and NPV for an LVEF of 40 or less, with 95% intervals.
    """
    if ruler and model:
        raise LvefError("Give --ruler or --model, not both.")
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise LvefError(f"{output}: the report is a page, so end its name in .html.")
    if output and output.is_file() and is_editor(output):
        raise LvefError(f"{output} is a review page, which would be lost. Write the report elsewhere.")
    extractors = [_rules_alone(rules) if ruler else _load(model, rules)]
    extractors += [_load(compare, rules)] if compare else []
    passed_over: Counter[str] = Counter()
    notes = read_notes(labelled, *(extractor.model for _, extractor in extractors), passed_over=passed_over)
    validation = validate(notes, extractors, passed_over[UNREVIEWED])
    if unscored := [name for name in MEASURES if name not in validation.models[0].scores]:
        say(f"Not scored, as some labelled values have no 'status' or 'of': {', '.join(unscored)}.")

    lists_errors = not output if errors is None else errors
    mistakes = list(find_mistakes(notes, validation.models[-1].predicted)) if lists_errors else []
    if output:
        holding_text = [labelled, *(labelled.rglob("*") if labelled.is_dir() else ())] if mistakes else []
        with open_output(output, access_to(holding_text, output)) as stream:
            save_report(validation, _sources(labelled, extractors, rules), mistakes, stream)
    if as_json:
        print(json.dumps(_as_json(validation), indent=2))
        for caution in cautions(validation):
            say(caution)
    else:
        _print(validation, mistakes)
    if output:
        say(f"Wrote {output}.")


def _load(source: str | None, rules: Path | None) -> tuple[str, Extractor]:
    if source == SHIPPED and not Path(source).exists():
        source = None
    return source or SHIPPED, Extractor.load(Settings(source, rules))


def _rules_alone(rules: Path | None) -> tuple[str, Extractor]:
    _, shipped = _load(None, rules)
    return "rules", Extractor(Model(shipped.model.reader), shipped.settings)


def _sources(labelled: Path, extractors: list[tuple[str, Extractor]], rules: Path | None) -> dict[str, str]:
    """With checksums, so that a filed report can be matched to its files."""

    def described(name: Path | str, file: Path) -> str:
        checksum = (
            f" (SHA-256 {hashlib.sha256(file.read_bytes()).hexdigest()[:16]}…)" if file.is_file() else ""
        )
        return one_line(f"{name}{checksum}")

    sources = {"Labels": described(labelled.name, labelled)}
    for title, (name, extractor) in zip(("Model", "Compared with"), extractors, strict=False):
        source = extractor.settings.model
        weights = find_weights(source) if source else SHIPPED_WEIGHTS
        sources[title] = described(name, weights) if extractor.model.tagger else one_line(name)
    return sources | ({"Site rules": described(rules.name, rules)} if rules else {})


def _print(validation: Validation, mistakes: list[Mistake]) -> None:
    if mistakes:
        heading = [f"Errors of {one_line(validation.models[-1].name)}:\n"] if validation.gains else []
        with open_output(None) as stream:
            stream.write("".join([*heading, *map(_line, mistakes), "\n"]).encode())
    for number, table in enumerate(tables(validation)):
        print(end="\n" if number else "")
        print_table(table.rows)
        for remark in table.remarks:
            print(remark)
    for caution in cautions(validation):
        print(f"\n{caution}")
    print(end="", flush=True)


def _line(mistake: Mistake) -> str:
    note, start, end, label, fault = mistake
    return "  ".join(
        [one_line(note.id), f"{start}-{end}", label, f"{fault}:", "{}[{}]{}\n".format(*mistake.context())]
    )


def _as_json(validation: Validation) -> dict[str, Any]:
    """An entry for each measure. A second model's figures stand inside it."""

    def intervals(rates: dict[str, Estimate | None]) -> dict[str, Any]:
        return {name: rate and rate._asdict() for name, rate in rates.items()}

    def entry(model: Figures, measure: str) -> dict[str, Any]:
        question = model.cells | intervals(model.rates) if measure == QUESTION else {}
        return model.scores[measure]._asdict() | question | {"training_notes": model.training_notes}

    entries = {measure: entry(validation.models[0], measure) for measure in validation.models[0].scores}
    if gains := validation.gains:
        for measure, first in entries.items():
            difference = {"f1": gains.f1[measure], **(gains.rates if measure == QUESTION else {})}
            first |= {"compared": entry(validation.models[1], measure), "difference": intervals(difference)}
    return entries
