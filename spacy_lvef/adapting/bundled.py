"""Notes that come with the package: some to train on beside a site's, and others to check a model against.

They are every fourth model-written note of the shipped model's training folders, so they show what it knew.
"""

from functools import cache
from typing import Any, NamedTuple

from ..labelled.formats.marks import read_marked
from ..labelled.metrics import MEASURES, Score, Spans, count, score
from ..model.bundle import SHIPPED, Model
from ..model.notes import LabelledNote
from .exam import Exam

MAX_LOSS = 1.0  # points of F1


class Bundled(NamedTuple):
    to_train_on: list[LabelledNote]
    to_check: list[LabelledNote]


@cache
def bundled_notes() -> Bundled:
    notes = read_marked(SHIPPED.with_name("notes.txt"))
    return Bundled(notes[::2], notes[1::2])


def _statuses(spans: Spans) -> set[tuple[Any, ...]]:
    return {(span["low"], span["high"], span["status"]) for span in spans if span["label"] == "QUANT"}


def knowledge(model: Model, exam: Exam) -> dict[str, Score]:
    """Only numbers are scored, wherever their spans end: a site may mark mentions and words its own way."""
    notes, predicted = exam.notes, exam.answers(model)
    measures = {"readings": MEASURES["readings"], "numbers with their status": _statuses}
    return {name: score(count(notes, predicted, measure)) for name, measure in measures.items()}


def loss(before: dict[str, Score], after: dict[str, Score]) -> float:
    return max(before[name].f1 - after[name].f1 for name in before)
