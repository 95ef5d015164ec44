"""Train the parts of a model on labelled notes."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..learning.weights import Weights
from ..rules.meanings import STATUSES
from ..rules.reader import Reader
from .notes import LabelledNote
from .status import Statuses, train_status


def labels_of(notes: Iterable[LabelledNote]) -> list[str]:
    return sorted({span["label"] for note in notes for span in note.spans})


def fit_status(notes: Sequence[LabelledNote], reader: Reader, seed: int = 0) -> Weights:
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
    features = Statuses(passages, passages.items.of_token[firsts[covered]]).features()
    return train_status(features, statuses[covered], seed)
