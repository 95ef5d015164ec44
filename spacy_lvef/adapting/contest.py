"""Choose among the ways to adapt one part of a model, by cross-validation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..labelled.metrics import Counts, Score, Spans, score
from ..model.bundle import Model
from ..model.notes import LabelledNote
from .exam import Exam
from .methods import METHODS

_LEAST_GAIN = 4  # missed and extra answers, or two wrong ones: less is luck


class Candidate(NamedTuple):
    """Here Union starts from the base model's weights, and its source notes are the bundled ones."""

    method: str
    alpha: float = 0.5

    def __str__(self) -> str:
        return METHODS[self.method] + (f", alpha {self.alpha}" if self.method == "linint" else "")


UNCHANGED, PRIOR, UNION = Candidate("src_only"), Candidate("prior"), Candidate("union")


@dataclass(frozen=True)
class Outcome:
    """The best of several scores is flattered by luck. So each of the `unflattered` models, by fold, is that
    of the candidate which did best on the other folds."""

    chosen: Candidate
    tried: dict[Candidate, Score]
    forgetful: dict[Candidate, float]  # with the points that each lost on the bundled notes
    model: Model
    by_fold: list[Model] = field(repr=False)  # the chosen candidate's
    unflattered: list[Model] = field(repr=False)


@dataclass(frozen=True)
class Contest:
    """`forgets` gives the points that a model has lost on the bundled notes, or 0 if that is allowed."""

    held_out: Sequence[Exam]
    forgets: Callable[[Model], float]
    progress: Callable[[], object]

    def run(
        self,
        candidates: Iterable[Candidate],
        train: Callable[[Candidate, int | None], Model],
        measure: Callable[[Sequence[LabelledNote], Sequence[Spans]], Counts],
    ) -> Outcome:
        """`train` leaves out a fold, or None. A tie goes to the first candidate, which is `UNCHANGED`.

        Union is the slowest, so unless it is a candidate, it is tried only if Prior forgets.
        """
        waiting, folds = [UNCHANGED, *candidates], range(len(self.held_out))
        models: dict[Candidate, list[Model]] = {}
        totals: dict[Candidate, Counts] = {}  # [fold, (right, gold, predicted)]
        forgetful: dict[Candidate, float] = {}

        def keeps_knowledge(candidate: Candidate, model: Model) -> bool:
            if candidate != UNCHANGED and (lost := self.forgets(model)):
                forgetful[candidate] = lost
                if candidate == PRIOR and UNION not in (*waiting, *totals, *forgetful):
                    waiting.insert(0, UNION)
            return candidate not in forgetful

        def best(without: Sequence[int] = ()) -> Candidate:
            running = (candidate for candidate in totals if candidate not in forgetful)
            return max(running, key=lambda c: score(np.delete(totals[c], list(without), axis=0)).f1)

        while True:
            while waiting:
                candidate = waiting.pop(0)
                self.progress()
                if not keeps_knowledge(candidate, first := train(candidate, 0)):
                    continue
                models[candidate] = [first, *(train(candidate, fold) for fold in folds[1:])]
                pairs = zip(models[candidate], self.held_out, strict=True)
                totals[candidate] = np.array([measure(e.notes, e.answers(m)).sum(0) for m, e in pairs])
                if candidate == UNCHANGED and _misses(totals[candidate]) < _LEAST_GAIN:
                    waiting.clear()
            chosen = best()
            fair = [best([fold]) for fold in folds]
            if (
                _misses(totals[UNCHANGED]) - _misses(np.array([totals[fair[k]][k] for k in folds]))
                < _LEAST_GAIN
            ):
                chosen = UNCHANGED
            if keeps_knowledge(chosen, model := train(chosen, None)):
                break
        tried = {candidate: score(counts) for candidate, counts in totals.items()}
        unflattered = [models[UNCHANGED if chosen == UNCHANGED else fair[k]][k] for k in folds]
        return Outcome(chosen, tried, forgetful, model, models[chosen], unflattered)


def _misses(counts: Counts) -> int:
    right, gold, found = counts.sum(0)
    return int(gold + found - 2 * right)
