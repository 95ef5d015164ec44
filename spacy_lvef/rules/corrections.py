"""Carry an addendum's correction back to the values that it corrects."""

import re

import numpy as np
from numpy.typing import NDArray

from ..text.tokens import Indices
from .passages import Passages

_FIGURES = re.compile(r"\d+")
_LOOK_BACK = 40  # values
_OPENING = 1000  # characters


def find_retracted(
    passages: Passages, values: Indices, retracted: NDArray[np.bool_], corrections: NDArray[np.bool_]
) -> list[int]:
    """The places in `values` of each other telling of a retracted number.

    A correction that names no wrong number retracts the last other figure in an earlier block or sentence.
    """
    notes = passages.item_offsets[0][values].tolist()
    figures = [_FIGURES.findall(passages.text_of(value)) for value in values.tolist()]
    named = {notes[i] for i in retracted.nonzero()[0]}
    found = []
    for i in (retracted | corrections).nonzero()[0].tolist():
        earlier = [k for k in range(max(i - _LOOK_BACK, 0), i) if notes[k] == notes[i] and figures[k]]
        if retracted[i]:
            wrong = figures[i]
        elif notes[i] in named or not figures[i] or figures[i] in [figures[k] for k in earlier[-2:]]:
            continue
        else:
            others = [k for k in earlier if figures[k] != figures[i] and not corrections[k]]
            plain = [k for k in others if not passages.items.is_a("LIMIT", values[k])]
            wrong = figures[plain[-1]] if plain else []
        told = [k for k in earlier if figures[k] == wrong]
        if not told and retracted[i] and _is_in_opening_addendum(passages, values[i]):
            later = range(i + 1, min(i + _LOOK_BACK, len(values)))
            told = [k for k in later if notes[k] == notes[i] and figures[k] == wrong != []]
        found += [k for k in told if not corrections[k]]
    return found + _words_told_with(passages, values, figures, set(found))


def _words_told_with(
    passages: Passages, values: Indices, figures: list[list[str]], wrong: set[int]
) -> list[int]:
    """The level words of each sentence whose numbers are all retracted: "Severely reduced, EF 24%"."""
    sentences, words = passages.sentences[values], []
    for sentence in {sentences[i] for i in wrong if figures[i]}:
        own = range(*sentences.searchsorted((sentence, sentence + 1)))
        is_told_wrong = all(i in wrong for i in own if figures[i])
        words += [i for i in own if is_told_wrong and not figures[i]]
    return words


def _is_in_opening_addendum(passages: Passages, value: int) -> bool:
    """Radiology systems put an addendum above the report that it corrects."""
    note, start, _ = passages.where(value)
    return start < _OPENING and "addend" in passages.texts[note][:start].lower()
