"""Counter-examples for a site's own term for the EF.

Labelled notes nearly all have an EF. From them alone, a tagger that reads whole notes learns that a
percentage needs no mention, and then finds values in notes that have none.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..model.notes import LabelledNote
from ..rules.meanings import MENTION_LABELS
from ..rules.reader import Reader
from .coverage import spans_outside

_WORD = re.compile(r"[^\W\d_]+")


def make_decoys(notes: Sequence[LabelledNote], reader: Reader, seed: int = 0) -> dict[int, LabelledNote]:
    """By position, a copy of each note with a mention outside the reader's windows.

    In the copy, other words of the same length stand for those mentions, and only the windows are labelled.
    """
    mentions = (note.text[a:b] for note in notes for a, b, label in note.offsets if label in MENTION_LABELS)
    taken = set(_WORD.findall(" ".join(mentions).lower()))
    by_length = defaultdict(list)
    for word in (word for note in notes for word in _WORD.findall(note.text) if word.lower() not in taken):
        by_length[len(word)].append(word)
    choose = random.Random(seed).choice

    def another(word: re.Match[str]) -> str:
        return choose(by_length[len(word[0])] or ["x" * len(word[0])])

    decoys = {}
    for i, note in enumerate(notes):
        text, outside = note.text, spans_outside(note, reader)
        for start, end in ((s["start"], s["end"]) for s in outside if s["label"] in MENTION_LABELS):
            text = text[:start] + _WORD.sub(another, text[start:end]) + text[end:]
        if text != note.text:
            decoys[i] = replace(note, text=text, spans=[span for span in note.spans if span not in outside])
    return decoys
