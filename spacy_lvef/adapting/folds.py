"""Part a site's notes for cross-validation."""

import random
from collections.abc import Sequence

from ..errors import LvefError
from ..model.notes import LabelledNote

_FOLDS = 5
_FEWEST_FOLDS = 3  # one to score on, and two to choose the method by
MANY_NOTES = 400  # from here on, two thirds of the notes are enough to choose and to score by


def folds_to_score(notes: Sequence[LabelledNote], seed: int = 0) -> list[list[int]]:
    if len(notes) >= MANY_NOTES:
        return split_into_folds(notes, seed, _FEWEST_FOLDS)[:2]
    return split_into_folds(notes, seed)


def split_into_folds(notes: Sequence[LabelledNote], seed: int = 0, most: int = _FOLDS) -> list[list[int]]:
    """Positions of notes. Copies of a text share a fold, as do a patient's notes, which repeat each other."""
    groups = _related(notes)
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: not any(notes[i].spans for i in group))  # every fold gets some spans
    with_spans = sum(any(notes[i].spans for i in group) for group in groups)
    if with_spans < _FEWEST_FOLDS:
        raise LvefError(
            f"Cross-validation needs labelled spans in at least {_FEWEST_FOLDS} notes with different texts "
            f"and patients; found {with_spans}. About 50 notes is a good start."
        )
    n_folds = min(most, with_spans)
    return [sorted(i for group in groups[k::n_folds] for i in group) for k in range(n_folds)]


def _related(notes: Sequence[LabelledNote]) -> list[list[int]]:
    """Groups of notes that are joined by a text or a patient."""
    leaders = list(range(len(notes)))
    first_with: dict[tuple[str, str], int] = {}

    def leader(i: int) -> int:
        while leaders[i] != i:
            leaders[i] = i = leaders[leaders[i]]
        return i

    for i, note in enumerate(notes):
        ties = {"text": " ".join(note.text.lower().split()), "patient": note.patient}
        for kind, value in ties.items():
            if value:
                leaders[leader(i)] = leader(first_with.setdefault((kind, value), i))
    groups: dict[int, list[int]] = {}
    for i in range(len(notes)):
        groups.setdefault(leader(i), []).append(i)
    return list(groups.values())
