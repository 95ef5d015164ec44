"""Fit a model to one site's labelled notes: first its spans, then its statuses.

All that reaches the model is learnt and chosen on the masked notes. The scores are of the notes as they are.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..errors import LvefError
from ..labelled.metrics import Counts, Score, Spans, count, score, score_all, values_have
from ..model.bundle import Model
from ..model.fingerprints import fingerprints
from ..model.masking import Masked, mask_notes
from ..model.notes import LabelledNote
from ..model.tagger import Tagger
from ..model.trainer import TrainerSettings
from .bundled import MAX_LOSS, bundled_notes, knowledge, loss
from .calibrating import fit_calibration
from .contest import PRIOR, UNCHANGED, UNION, Candidate, Contest, Outcome
from .coverage import Coverage, check_coverage, covering_reader
from .decoys import make_decoys
from .exam import Exam
from .figures import with_other_figures
from .folds import MANY_NOTES, folds_to_score
from .methods import Methods
from .statuses import StatusLearner

_FEWEST_TO_CALIBRATE = 10  # right values, and wrong ones
_PASSES_ON_MANY = 5  # enough to rank the methods on many notes. The chosen one is trained in full.
# A tie goes to the first, so those that keep most of the base model lead.
_FOR_SPANS = (
    PRIOR,
    *(Candidate("linint", alpha) for alpha in (0.75, 0.5, 0.25)),
    Candidate("pred"),
    Candidate("tgt_only"),
)
_FOR_STATUS = (UNION, PRIOR)


@dataclass(frozen=True)
class Adapted:
    """If nothing beats the base model, `model` is that. `status` is None if no value has one.

    `before` and `after` are the scores on held-out notes, and `knew` and `knows` those on the bundled ones.
    """

    model: Model
    spans: Outcome
    status: Outcome | None
    before: dict[str, Score]
    after: dict[str, Score]
    knew: dict[str, Score]
    knows: dict[str, Score]
    coverage: Coverage
    recalibrated: bool = False

    @property
    def is_changed(self) -> bool:
        return any(part and part.chosen != UNCHANGED for part in (self.spans, self.status))


def adapt(
    notes: Sequence[LabelledNote],
    base: Model | None = None,
    seed: int = 0,
    max_loss: float = MAX_LOSS,
    progress: Callable[[], object] = lambda: None,
) -> Adapted:
    """`base` is the shipped model unless given. `progress` is called as each method is tried."""
    base = base or Model.load()
    if base.tagger is None:
        raise LvefError("Adaptation starts from a trained model, and this one has only rules.")
    masked, coverage = mask_notes(notes, base.reader), check_coverage(notes, base.reader)
    coverage.masked.extend((each.note.id, span) for each in masked for span in each.hidden)
    nameless, bundled = [each.note for each in masked], Exam(bundled_notes().to_check)
    folds, knew = folds_to_score(nameless, seed), knowledge(base, bundled)

    def forgets(model: Model) -> float:
        return lost if (lost := loss(knew, knowledge(model, bundled))) > max_loss else 0

    contest = Contest([Exam([nameless[i] for i in fold]) for fold in folds], forgets, progress)
    spans, status = _adapt_spans(contest, masked, folds, base, seed), None
    if base.status and any("status" in span for note in notes for span in note.spans):
        status = _adapt_status(contest, nameless, folds, spans, seed)
    last = status or spans

    held_out = [Exam([notes[i] for i in fold]) for fold in folds]
    in_order = _joined(exam.notes for exam in held_out)
    fair = [
        replace(model, status=with_status.status)
        for model, with_status in zip(spans.unflattered, last.unflattered, strict=True)
    ]
    first, then = (_joined(map(Exam.answers, held_out, models)) for models in ([base] * len(fair), fair))
    before = _scores(in_order, first)
    if count_errors(in_order, then) >= count_errors(in_order, first):
        spans, status = replace(spans, chosen=UNCHANGED), status and replace(status, chosen=UNCHANGED)
        return Adapted(base, spans, status, before, before, knew, knew, coverage)

    model = replace(last.model, trained_on=base.trained_on | fingerprints(note.text for note in notes))
    predicted = _joined(map(Exam.answers, contest.held_out, last.by_fold))
    by_fold = [exam.notes for exam in contest.held_out]
    if recalibrated := _can_calibrate(_joined(by_fold), predicted):
        model = replace(model, calibration=fit_calibration(zip(last.by_fold, by_fold, strict=True)))
    after, knows = _scores(in_order, then), knowledge(model, bundled)
    return Adapted(model, spans, status, before, after, knew, knows, coverage, recalibrated)


def count_errors(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> int:
    """What a reviewer would have to correct: missed spans, extra ones, and wrong statuses."""
    right, gold, found = count(notes, predicted).sum(0)
    with_status, _, judged = _count_statuses(notes, predicted).sum(0)
    return int(gold + found - 2 * right + judged - with_status)


def _adapt_spans(
    contest: Contest, masked: Sequence[Masked], folds: list[list[int]], base: Model, seed: int
) -> Outcome:
    notes = [each.note for each in masked]
    # Reading further would not help with a word that can't be learnt.
    reader = covering_reader([each.note for each in masked if not each.hidden], base.reader)
    made = [*with_other_figures(notes, base.reader), *make_decoys(notes, base.reader, seed).items()]
    origins = [*range(len(notes)), *(origin for origin, _ in made)]  # a copy is held out with its note
    bundled = bundled_notes().to_train_on

    @cache
    def methods(with_bundled: bool) -> Methods:
        target = [*notes, *(note for _, note in made), *(bundled if with_bundled else ())]
        return Methods((), target, TrainerSettings(seed=seed), replace(base, reader=reader))

    @cache
    def without(fold: int | None, with_bundled: bool) -> Methods:
        left_out = np.flatnonzero(np.isin(origins, [] if fold is None else folds[fold])).tolist()
        subset = methods(with_bundled).on(set(range(len(origins) + len(bundled))) - set(left_out))
        if fold is not None and len(notes) >= MANY_NOTES:
            subset.settings = replace(subset.settings, passes=_PASSES_ON_MANY)
        return subset

    def train(candidate: Candidate, fold: int | None) -> Model:
        if candidate == UNCHANGED:
            return base
        return without(fold, candidate == UNION).model(*(PRIOR if candidate == UNION else candidate))

    return contest.run((c for c in _FOR_SPANS if c != PRIOR or isinstance(base.tagger, Tagger)), train, count)


def _adapt_status(
    contest: Contest, notes: Sequence[LabelledNote], folds: list[list[int]], spans: Outcome, seed: int
) -> Outcome:
    @cache
    def learner() -> StatusLearner:
        assert spans.model.status
        return StatusLearner(notes, spans.model.reader, spans.model.status, seed)

    def train(candidate: Candidate, fold: int | None) -> Model:
        model = spans.model if fold is None else spans.by_fold[fold]
        if candidate == UNCHANGED:
            return model
        own = set(range(len(notes))) - set([] if fold is None else folds[fold])
        return replace(model, status=learner().fit(own, with_bundled=candidate == UNION))

    return contest.run(_FOR_STATUS, train, _count_statuses)


def _count_statuses(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> Counts:
    """Of the values that were found and whose label has a status, so that F1 is the share that are right."""
    counts = np.zeros((len(notes), 3), np.int64)
    for row, note, spans in zip(counts, notes, predicted, strict=True):
        gold = {(s["start"], s["end"], s["label"]): s["status"] for s in note.spans if "status" in s}
        for span in spans:
            if status := gold.get((span["start"], span["end"], span["label"])):
                row += status == span["status"], 1, 1
    return counts


def _scores(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> dict[str, Score]:
    status = score(_count_statuses(notes, predicted))
    return score_all(notes, predicted) | ({"status": status} if status.gold else {})


def _can_calibrate(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> bool:
    """Confidence covers status too. Fitted without statuses, or on few errors, it would be too high."""
    right = _count_statuses(notes, predicted)[:, 0].sum()
    found = sum("status" in span for spans in predicted for span in spans)
    return values_have("status", notes) and bool(min(right, found - right) >= _FEWEST_TO_CALIBRATE)


def _joined(lists: Iterable[Iterable[Any]]) -> list[Any]:
    return [item for items in lists for item in items]
