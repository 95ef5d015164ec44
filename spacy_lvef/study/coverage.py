"""Find the labelled spans that a model can't return as they stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..clinical.labelled import LabelledNote
from ..clinical.numbers import parse_number
from ..text.reader import Reader
from ..text.windows import Cues

Placed = tuple[str, dict[str, Any]]  # a document's id, and its span


@dataclass(frozen=True)
class Coverage:
    outside: list[Placed] = field(default_factory=list)  # of every cue window
    inside_a_word: list[Placed] = field(default_factory=list)  # starts or ends there
    impossible: list[Placed] = field(default_factory=list)  # a QUANT that is no possible LVEF


def check_coverage(notes: Sequence[LabelledNote], reader: Reader) -> Coverage:
    coverage, whole = Coverage(), Reader(reader.terms, Cues())
    for note in notes:
        if not note.spans:
            continue
        windows, passages = reader.windows([note.text]), whole([note.text])
        starts, ends = np.array([(start, end) for start, end, _ in note.offsets]).T
        _, word_starts, word_ends = passages.locate(*passages.cover(np.zeros_like(starts), starts, ends))
        for span, is_cut in zip(note.spans, (word_starts != starts) | (word_ends != ends), strict=True):
            if not any(window.start <= span["start"] and span["end"] <= window.end for window in windows):
                coverage.outside.append((note.id, span))
            if is_cut:
                coverage.inside_a_word.append((note.id, span))
            if span["label"] == "QUANT" and parse_number(note.text[span["start"] : span["end"]]) is None:
                coverage.impossible.append((note.id, span))
    return coverage
