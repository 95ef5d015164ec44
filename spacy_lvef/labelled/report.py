"""A validation in words and tables, which the terminal and the page both show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..io.snippets import one_line
from .intervals import Estimate
from .metrics import Score
from .strata import NO_CUE, STRATA
from .validation import SENSITIVITY_WITH_A_CUE, Validation

_RATE_NAMES = {
    "sensitivity": "Sensitivity",
    SENSITIVITY_WITH_A_CUE: "Sensitivity in notes with a cue",
    "ppv": "PPV",
    "specificity": "Specificity",
    "npv": "NPV",
}


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header, and each starts with its name
    remarks: Sequence[str] = ()


def tables(validation: Validation) -> list[Table]:
    found = [_sample(validation)] if validation.weighting.strata else []
    found.append(_comparison(validation) if validation.gains else _scores(validation))
    return found + ([_question(validation)] if validation.models[0].rates else [])


def cautions(validation: Validation) -> Iterator[str]:
    """Whatever keeps the figures from describing the notes that the sample came from."""
    for model in validation.models:
        if model.training_notes:
            yield (
                f"{model.training_notes:,} of these {len(validation.notes):,} notes were training notes of "
                f"{one_line(model.name)}, or are near copies of them, so its scores are too high. "
                "Draw new notes with sample --exclude."
            )
    if not validation.weighting.is_fair:
        yield "These notes were picked for training, not at random, so the scores don't describe the others."
    for name in validation.weighting.unreviewed_strata:
        yield (
            f"No note with {STRATA[name].description} is reviewed. The scores leave such notes out, "
            "and the rates that rest on them are not given."
        )


def score_cells(score: Score) -> list[str]:
    """A dash stands for a rate with nothing to measure."""
    return [f"{rate:.1f}" if score.gold or score.predicted else "-" for rate in score[:3]]


def _sample(validation: Validation) -> Table:
    rows = [["Notes with", "in all", "reviewed", "weight"]]
    for name, (size, reviewed) in validation.weighting.strata.items():
        weight = f"{size / reviewed:,.1f}" if reviewed else "-"
        rows.append([STRATA[name].description, f"{size:,}", f"{reviewed:,}", weight])
    return Table("The sample", rows)


def _scores(validation: Validation) -> Table:
    rows = [[name, *score_cells(s), f"{s.gold:,}"] for name, s in validation.models[0].scores.items()]
    return Table("Spans and values", [["", "precision", "recall", "F1", "labelled"], *rows])


def _comparison(validation: Validation) -> Table:
    assert validation.gains
    rows = [["F1, with 95% intervals", *_compared(validation), "labelled"]]
    for name, gain in validation.gains.f1.items():
        scores = [model.scores[name] for model in validation.models]
        rows.append([name, *(score_cells(s)[2] for s in scores), _cell(gain, "+"), f"{scores[0].gold:,}"])
    return Table("Spans and values", rows)


def _question(validation: Validation) -> Table:
    models, gains = validation.models, validation.gains
    header = _compared(validation) if gains else [one_line(models[0].name)]
    rows = [["40 or less, with 95% intervals", *header]]
    for cell in models[0].cells:
        counts = [f"{model.cells[cell]:,}" for model in models]
        rows.append([cell.replace("_", " ").capitalize(), *counts, *([""] if gains else [])])
    for rate, title in _RATE_NAMES.items():
        if rate in models[0].rates:
            gain = [_cell(gains.rates[rate], "+")] if gains else []
            rows.append([title, *(_cell(model.rates[rate]) for model in models), *gain])
    size, reviewed = validation.weighting.strata.get(NO_CUE, (0, 0))
    remarks = []
    if len(set(validation.weighting.weights)) > 1:
        remarks.append("Counts are of reviewed notes. Percentages are weighted to all the notes.")
    if size > reviewed > 0:
        remarks.append(
            f"Sensitivity's interval allows for misses in {size - reviewed:,} unread notes with no cue."
        )
    return Table("Notes with an LVEF of 40 or less", rows, remarks)


def _compared(validation: Validation) -> list[str]:
    first, second = (one_line(model.name) for model in validation.models)
    return [first, second, f"{second} - {first}"]


def _cell(figure: Estimate | None, sign: str = "") -> str:
    if figure is None:
        return "-"
    point, low, high = (f"{round(number, 1) + 0.0:{sign}.1f}" for number in figure)  # adding 0 mends -0.0
    return f"{point} ({low} to {high})"
