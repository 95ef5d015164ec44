"""Train the parts of a model on labelled notes."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..learning.calibration import fit_coefficients
from ..learning.weights import Weights
from ..text.reader import Reader
from .labelled import LabelledNote
from .measurements import Reading, read_spans
from .model import Model
from .records import STATUSES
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


def fit_calibration(held_back: Iterable[tuple[Model, Sequence[LabelledNote]]]) -> tuple[float, ...] | None:
    """From models and notes that they weren't trained on. A value is right if its span and status are."""
    evidence, right = [], []
    for model, notes in held_back:
        reading = Reading()
        read_spans(model.reader([note.text for note in notes]), model, reading)
        for i, spans in reading.spans.items():
            gold = {(s["start"], s["end"], s["label"]): s.get("status") for s in notes[i].spans}
            for span in spans:
                if status := getattr(span, "status", None):
                    evidence.append(reading.evidence[i, span.start])
                    right.append(gold.get((span.start, span.end, span.label), "") in (status, None))
    return tuple(fit_coefficients(np.array(evidence), np.array(right)).tolist()) if right else None
