"""Fit a model to one site's labelled notes, by the method that cross-validation finds best."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..errors import LvefError
from ..labelled.metrics import Score, Spans, count, predict, score, score_all, values_have
from ..model.bundle import Model
from ..model.fingerprints import fingerprints
from ..model.notes import LabelledNote
from ..model.tagger import Tagger
from ..model.trainer import Settings
from .calibrating import fit_calibration
from .coverage import Coverage, check_coverage, covering_reader
from .decoys import make_decoys
from .methods import METHODS, Methods

FOLDS = 5
_FEWEST_FOLDS = 3  # one to score on, and two to choose the method by
_FEWEST_TO_CALIBRATE = 10  # right values, and wrong ones


class Candidate(NamedTuple):
    method: str
    alpha: float = 0.5

    def __str__(self) -> str:
        return METHODS[self.method] + (f", alpha {self.alpha}" if self.method == "linint" else "")


UNCHANGED = Candidate("src_only")
# A tie goes to the first, so those that keep most of the base model lead. Union and Augment need its notes.
_CANDIDATES = (
    UNCHANGED,
    Candidate("prior"),
    *(Candidate("linint", alpha) for alpha in (0.75, 0.5, 0.25)),
    Candidate("pred"),
    Candidate("tgt_only"),
)


@dataclass(frozen=True)
class Adapted:
    """If nothing beats the base model, `chosen` is `UNCHANGED` and `model` is the base model.

    `tried` has each candidate's span score. The best of several is flattered by luck, so `after` is not
    that: it scores each fold by the candidate that did best on the other folds.
    """

    model: Model
    chosen: Candidate
    tried: dict[Candidate, Score]
    before: dict[str, Score]
    after: dict[str, Score]
    folds: int
    coverage: Coverage
    recalibrated: bool = False


def adapt(
    notes: Sequence[LabelledNote],
    base: Model | None = None,
    seed: int = 0,
    progress: Callable[[list[Any]], Iterable[Any]] = iter,
) -> Adapted:
    """`base` is the shipped model unless given. `progress` wraps the loop over the folds."""
    base = base or Model.load()
    if base.tagger is None:
        raise LvefError("Adaptation starts from a trained model, and this one has only rules.")
    folds, coverage = split_into_folds(notes, seed), check_coverage(notes, base.reader)
    reader, decoys = covering_reader(notes, base.reader), make_decoys(notes, base.reader, seed)
    methods = Methods((), [*notes, *decoys.values()], Settings(seed=seed), replace(base, reader=reader))
    origins = [*range(len(notes)), *decoys]  # a decoy is held out with its note
    candidates = [c for c in _CANDIDATES if c.method != "prior" or isinstance(base.tagger, Tagger)]

    held_out = [[notes[i] for i in fold] for fold in folds]
    learners = [methods.on(np.flatnonzero(~np.isin(origins, fold)).tolist()) for fold in folds]
    predicted: dict[Candidate, list[list[Spans]]] = {candidate: [] for candidate in candidates}
    for learner, unseen in progress(list(zip(learners, held_out, strict=True))):
        for candidate in candidates:
            model = base if candidate == UNCHANGED else learner.model(*candidate)
            predicted[candidate].append(predict(model, unseen))
    totals = {  # [fold, (right, gold, predicted)]
        candidate: np.array([count(*pair).sum(0) for pair in zip(held_out, by_fold, strict=True)])
        for candidate, by_fold in predicted.items()
    }

    def best(without: Sequence[int] = ()) -> Candidate:
        return max(candidates, key=lambda c: score(np.delete(totals[c], list(without), axis=0)).f1)

    in_order = _joined(held_out)
    before = score_all(in_order, _joined(predicted[UNCHANGED]))
    after = score_all(in_order, _joined(predicted[best([k])][k] for k in range(len(folds))))
    tried, chosen = {candidate: score(totals[candidate]) for candidate in candidates}, best()
    if chosen == UNCHANGED or after["spans"].f1 <= before["spans"].f1:
        return Adapted(base, UNCHANGED, tried, before, before, len(folds), coverage)
    model, recalibrated = methods.model(*chosen), _can_calibrate(in_order, _joined(predicted[chosen]))
    if recalibrated:
        calibration = fit_calibration(zip([each.model(*chosen) for each in learners], held_out, strict=True))
        model = replace(model, calibration=calibration)
    model = replace(model, trained_on=base.trained_on | fingerprints(note.text for note in notes))
    return Adapted(model, chosen, tried, before, after, len(folds), coverage, recalibrated)


def split_into_folds(notes: Sequence[LabelledNote], seed: int = 0) -> list[list[int]]:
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
    n_folds = min(FOLDS, with_spans)
    return [sorted(_joined(groups[k::n_folds])) for k in range(n_folds)]


def _related(notes: Sequence[LabelledNote]) -> list[list[int]]:
    """Groups of notes that are joined by a text or a patient."""
    leaders = list(range(len(notes)))
    first_with: dict[tuple[str, str], int] = {}

    def leader(i: int) -> int:
        while leaders[i] != i:
            leaders[i] = i = leaders[leaders[i]]
        return i

    for i, note in enumerate(notes):
        ties = {"text": " ".join(note.text.lower().split()), "patient": note.meta.get("patient_id")}
        for kind, value in ties.items():
            if value not in (None, ""):
                leaders[leader(i)] = leader(first_with.setdefault((kind, str(value)), i))
    groups: dict[int, list[int]] = {}
    for i in range(len(notes)):
        groups.setdefault(leader(i), []).append(i)
    return list(groups.values())


def _can_calibrate(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> bool:
    """Confidence covers status too. Fitted without statuses, or on few errors, it would be too high."""

    def values(spans: Spans) -> set[tuple[Any, ...]]:
        return {(s["start"], s["end"], s["label"], s["status"]) for s in spans if "status" in s}

    right, _, found = count(notes, predicted, values).sum(0)
    return values_have("status", notes) and bool(min(right, found - right) >= _FEWEST_TO_CALIBRATE)


def _joined(lists: Iterable[Iterable[Any]]) -> list[Any]:
    return [item for items in lists for item in items]
