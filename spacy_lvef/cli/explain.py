"""`spacy-lvef explain`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import LvefError
from . import options

if TYPE_CHECKING:
    from ..clinical.explanation import Verdict
    from ..rules.rule import Rule

_NOT_SHOWN = ("LEFT_CHAMBER", "RIGHT_CHAMBER", "BOTH_SIDES", "TICKED", "UNTICKED")
_PASSED_OVER = {
    "OTHER_MENTION": "not the left ventricle's",
    "OTHER_VALUE": "it measures something else",
    "UNTICKED": "an unticked option",
    "CHANGE": "a change, not a level",
    "DATE": "a date",
    "AMOUNT": "an amount with a unit",
    "CODE": "part of a code, a name, a clock time or a signed number",
    "HF_TYPE": "a diagnosis, not a mention",
}


def explain(
    text: Annotated[
        str | None,
        typer.Argument(metavar="TEXT", help="A note's text or its file. Without it, standard input."),
    ] = None,
    model: options.Model = None,
    rules: options.Rules = None,
    ruler: Annotated[bool, typer.Option("--ruler", help="Use the rules alone, with no weights.")] = False,
) -> None:
    """Show what each number and level word of a text was read as, and by which rule or weights."""
    from ..clinical.explanation import explain as find_verdicts
    from ..clinical.extractor import Extractor
    from ..clinical.settings import Settings
    from ..io.columns import Columns
    from ..io.output import open_output
    from ..io.readers.source import ReadOptions, open_source
    from ..io.snippets import one_line
    from ..model.bundle import Model

    if text is None:
        if sys.stdin.isatty():
            raise LvefError("no text. Give a note's text or its file, or pipe it in.")
        text = "-"
    chosen = Extractor.load(Settings(model, rules)).model
    if text == "-" or os.path.isfile(text):
        with open_source(Path(text), ReadOptions(Columns())) as source:
            text = source.text().read()
    lines = []
    for verdict in find_verdicts(text, Model(chosen.reader) if ruler else chosen):
        if verdict.span or verdict.kind not in _NOT_SHOWN:
            lines.append(one_line(f'"{verdict.text}" at {verdict.start}: {_outcome(verdict)}'))
            lines += [f"  {reason}" for reason in _reasons(verdict)]
    with open_output(None) as stream:
        stream.write("\n".join([*(lines or ["The text has no mention, number or level word."]), ""]).encode())


def _outcome(verdict: "Verdict") -> str:
    from ..clinical.records import Measurement

    span = verdict.span
    if isinstance(span, Measurement):
        bounds = dict.fromkeys(f"{bound:g}" for bound in (span.low, span.high) if bound is not None)
        parts = [
            span.grade or f"{span.comparator or ''}{'-'.join(bounds)}%",
            span.status,
            span.method,
            span.date,
        ]
        confidence = "" if span.confidence is None else f" (confidence {span.confidence:.2f})"
        return f"{span.label} {', '.join(filter(None, parts))}{confidence}"
    return span.label if span else f"passed over: {_why_not(verdict)}"


def _why_not(verdict: "Verdict") -> str:
    if not verdict.is_read:
        return "far from any word for the EF"
    if verdict.is_tagged:
        return (
            "no possible LVEF" if verdict.label else "no mention accounts for it, or it is no possible LVEF"
        )
    if cause := _PASSED_OVER.get(verdict.label or verdict.kind):
        return cause
    if verdict.label:
        return f"the tagger's weights overruled the rules' {verdict.label}"
    return "no rule ties it to a mention" + ("" if verdict.is_label_by_rule else ", and the tagger agrees")


def _reasons(verdict: "Verdict") -> Iterator[str]:
    if rule := verdict.label_rule or next(reversed(verdict.phrase_rules), None):
        if verdict.span and not verdict.is_label_by_rule:
            agrees = verdict.label == verdict.span.label
            yield f"span: the tagger's weights, {'with' if agrees else 'beyond'} {_cite(rule)}"
        elif verdict.label or verdict.kind in _PASSED_OVER:
            yield f"span: {_cite(rule)}"
    elif verdict.span:
        yield "span: the tagger's weights alone"
    if status := getattr(verdict.span, "status", None):
        deciding = verdict.status_rule
        if verdict.is_status_by_rule:
            yield f"status: {_cite(deciding) if deciding else 'no rule marks it as anything else'}"
        elif deciding:
            side = "with" if deciding.status == status else "against"
            yield f"status: the weights, {side} {_cite(deciding)}"
        else:
            yield "status: the weights"
        if others := [rule.name for rule in verdict.scope_rules if rule is not deciding]:
            yield f"also holding: {', '.join(others)}"


def _cite(rule: "Rule") -> str:
    return f"rule {rule.name}. {rule.why}"
