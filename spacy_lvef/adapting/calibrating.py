"""Fit a model's confidence to how often it is right."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..clinical.measurements import Reading, read_spans
from ..clinical.records import Measurement
from ..learning.calibration import fit_coefficients
from ..model.bundle import Model
from ..model.notes import LabelledNote


def fit_calibration(held_back: Iterable[tuple[Model, Sequence[LabelledNote]]]) -> tuple[float, ...] | None:
    """From models and notes that they weren't trained on. A value is right if its span and status are."""
    evidence, right = [], []
    for model, notes in held_back:
        passages, reading = model.reader([note.text for note in notes]), Reading()
        tagged, values = read_spans(passages, model, reading)
        if not values:
            continue
        numbers, starts, _ = passages.locate_stored(tagged.firsts[values.spans], tagged.stops[values.spans])
        clues = dict(zip(zip(numbers.tolist(), starts.tolist(), strict=True), values.evidence, strict=True))
        for i, spans in reading.spans.items():
            gold = {(s["start"], s["end"], s["label"]): s.get("status") for s in notes[i].spans}
            for span in spans:
                if isinstance(span, Measurement):
                    evidence.append(clues[i, span.start])
                    right.append(gold.get((span.start, span.end, span.label), "") in (span.status, None))
    return tuple(fit_coefficients(np.array(evidence), np.array(right)).tolist()) if right else None
