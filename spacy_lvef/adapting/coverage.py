"""Find the labelled spans that a model can't return as they stand, and a reader that reaches them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..model.notes import LabelledNote
from ..rules.meanings import MENTION_LABELS
from ..rules.numbers import parse_number
from ..rules.reader import Reader
from ..text.windows import Cues

_WIDENINGS = (1, 2, 4)

Placed = tuple[str, dict[str, Any]]  # a document's id, and its span


@dataclass(frozen=True)
class Coverage:
    outside: list[Placed] = field(default_factory=list)  # of every cue window
    inside_a_word: list[Placed] = field(default_factory=list)  # starts or ends there
    impossible: list[Placed] = field(default_factory=list)  # a QUANT that is no possible LVEF
    masked: list[Placed] = field(default_factory=list)  # has a word that is too rare to be learnt


def spans_outside(note: LabelledNote, reader: Reader) -> list[dict[str, Any]]:
    windows = reader.windows([note.text])
    return [s for s in note.spans if not any(w.start <= s["start"] and s["end"] <= w.end for w in windows)]


def covering_reader(notes: Sequence[LabelledNote], reader: Reader) -> Reader:
    """Wider windows reach a far value. An unknown term for the EF can be anywhere, and takes whole notes:
    a cue for it would put a word of the notes in the model."""
    if not any(span["label"] in MENTION_LABELS for note in notes for span in spans_outside(note, reader)):
        for times in _WIDENINGS:
            cues = replace(reader.cues, before=times * reader.cues.before, after=times * reader.cues.after)
            wider = Reader(reader.site, cues)
            if not any(spans_outside(note, wider) for note in notes):
                return wider
    return Reader(reader.site, Cues())


def check_coverage(notes: Sequence[LabelledNote], reader: Reader) -> Coverage:
    coverage, whole = Coverage(), Reader(reader.site, Cues())
    for note in notes:
        if not note.spans:
            continue
        coverage.outside.extend((note.id, span) for span in spans_outside(note, reader))
        passages = whole([note.text])
        starts, ends = np.array([(start, end) for start, end, _ in note.offsets]).T
        _, word_starts, word_ends = passages.locate_stored(
            *passages.cover(np.zeros_like(starts), starts, ends)
        )
        for span, is_cut in zip(note.spans, (word_starts != starts) | (word_ends != ends), strict=True):
            if is_cut:
                coverage.inside_a_word.append((note.id, span))
            if span["label"] == "QUANT" and parse_number(note.text[span["start"] : span["end"]]) is None:
                coverage.impossible.append((note.id, span))
    return coverage
