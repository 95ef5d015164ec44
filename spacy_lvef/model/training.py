"""Train the parts of a model on labelled notes."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..rules.meanings import STATUSES
from ..rules.reader import Reader
from ..rules.rulebook import our_rules
from ..text.tokens import Indices
from .notes import LabelledNote
from .status import Statuses, StatusWeights, train_status


def labels_of(notes: Iterable[LabelledNote]) -> list[str]:
    return sorted({span["label"] for note in notes for span in note.spans})


def fit_status(notes: Sequence[LabelledNote], reader: Reader, seed: int = 0) -> StatusWeights:
    (values, _, statuses), known = labelled_values(notes, reader), our_rules().names
    return StatusWeights(train_status(values.features(known), statuses, seed), known)


def labelled_values(notes: Sequence[LabelledNote], reader: Reader) -> tuple[Statuses, Indices, Indices]:
    """The evidence on the values that have a status, and each one's note and status."""
    passages = reader([note.text for note in notes])
    table = [
        (i, span["start"], span["end"], STATUSES.index(span["status"]))
        for i, note in enumerate(notes)
        for span in note.spans
        if "status" in span
    ]
    numbers, starts, ends, statuses = np.array(sorted(table), np.intp).reshape(-1, 4).T
    firsts, stops = passages.cover(numbers, starts, ends)
    covered = firsts < stops
    return Statuses(passages, passages.items.of_token[firsts[covered]]), numbers[covered], statuses[covered]
