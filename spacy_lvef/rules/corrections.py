"""Carry an addendum's correction back to the values that it corrects."""

import re

import numpy as np
from numpy.typing import NDArray

from ..text.tokens import Indices
from .passages import Passages

_FIGURES = re.compile(r"\d+")
_LOOK_BACK = 40  # values


def find_retracted(
    passages: Passages, values: Indices, retracted: NDArray[np.bool_], corrections: NDArray[np.bool_]
) -> list[int]:
    """The places in `values` of each earlier telling of a retracted number.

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
        found += [k for k in earlier if figures[k] == wrong and not corrections[k]]
    return found
