"""Other figures for a site's own term for the EF.

The base weights doubt a number that stands beside no known term, and doubt some sizes more than others. A few
notes seldom have the lowest EFs, so those would stay unread.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from ..model.notes import LabelledNote
from ..rules.meanings import MENTION_LABELS
from ..rules.reader import Reader
from .coverage import spans_outside

_ONE_FIGURE = re.compile(r"\D*(\d\d)\D*")
# The lowest come often, as they are doubted most and matter most.
_FIGURES = (*range(10, 20), *range(10, 30), *range(30, 80, 3))


def with_other_figures(notes: Sequence[LabelledNote], reader: Reader) -> Iterator[tuple[int, LabelledNote]]:
    """Copies of notes with a mention outside the reader's windows, each with its note's position."""
    places = []
    for position, note in enumerate(notes):
        outside = spans_outside(note, reader)
        if any(span["label"] in MENTION_LABELS for span in outside):
            numbers = (span for span in outside if span["label"] == "QUANT")
            figures = (_ONE_FIGURE.fullmatch(note.text, span["start"], span["end"]) for span in numbers)
            places += [(position, figure.start(1)) for figure in figures if figure]
    for (position, at), figure in zip(cycle(places), _FIGURES, strict=False):
        note = notes[position]
        yield position, replace(note, text=f"{note.text[:at]}{figure}{note.text[at + 2 :]}")
