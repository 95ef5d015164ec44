"""What `evaluate` works out: one model's figures on labelled notes, or two models' and their difference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..clinical.extractor import Extractor
from ..model.fingerprints import count_seen
from ..model.notes import LabelledNote
from .diagnostic import CELLS, Rates, cells, diagnose, differences
from .intervals import Design, Estimate, Mask, Unseen, estimate, percentage
from .metrics import Counts, Score, Spans, count, measures_for, score
from .sample import notes_with_a_cue, patient_of
from .strata import NO_CUE, Weighting, stratum_of_labelled, weigh

QUESTION = "at_most_40"
SENSITIVITY_WITH_A_CUE = "sensitivity_with_a_cue"


class Figures(NamedTuple):
    """One model's. `cells` and `rates` are for `QUESTION`, and are empty if the labels can't judge it."""

    name: str
    predicted: list[Spans]
    scores: dict[str, Score]
    cells: dict[str, int]
    rates: Rates
    training_notes: int


class Gains(NamedTuple):
    """The second model's figures less the first's."""

    f1: Rates
    rates: Rates


@dataclass(frozen=True)
class Validation:
    notes: Sequence[LabelledNote]
    unreviewed: int
    patients: int | None  # None if no note names its patient
    weighting: Weighting
    models: list[Figures]
    gains: Gains | None


def validate(
    notes: Sequence[LabelledNote], extractors: Sequence[tuple[str, Extractor]], unreviewed: int = 0
) -> Validation:
    """`extractors` has one model with its name, or two to compare."""
    weighting, texts = weigh(notes), [note.text for note in notes]
    patients = [f"patient {id}" if (id := patient_of(n)) else f"note {i}" for i, n in enumerate(notes)]
    design = Design(np.array(weighting.weights), np.unique(patients, return_inverse=True)[1])

    def rates(work_out: Callable[[Design], Rates]) -> Rates:
        return _by_strata(work_out, design, notes, weighting)

    models, counts = [], []
    for name, extractor in extractors:
        predicted: list[Spans] = [[span.to_json() for span in r.spans] for r in extractor.stream(texts)]
        counted = {measure: count(notes, predicted, measure) for measure in measures_for(notes)}
        scores = {measure: score(each, design.weights) for measure, each in counted.items()}
        table, found = {}, {}
        if QUESTION in counted:
            answers = _answers(counted[QUESTION])
            table = dict(zip(CELLS, cells(*answers).sum(0).tolist(), strict=True))
            found = rates(partial(diagnose, *answers))
        models.append(
            Figures(name, predicted, scores, table, found, count_seen(texts, extractor.model.trained_on))
        )
        counts.append(counted)

    gains = None
    if len(extractors) == 2:
        with_cue = {i for _, extractor in extractors for i in notes_with_a_cue(extractor, texts)}
        has_cue, (first, second) = np.isin(np.arange(len(notes)), list(with_cue)), counts
        gains = Gains({name: _f1_gain(first[name], second[name], has_cue, design) for name in first}, {})
        if QUESTION in first:
            (truth, before), (_, after) = _answers(first[QUESTION]), _answers(second[QUESTION])
            gains = gains._replace(rates=rates(partial(differences, truth, before, after, has_cue)))
    n_patients = len(set(patients)) if any(map(patient_of, notes)) else None
    return Validation(notes, unreviewed, n_patients, weighting, models, gains)


def _answers(counts: Counts) -> tuple[Mask, Mask]:
    """The labels' yes or no for each note, and the model's."""
    return counts[:, 1] > 0, counts[:, 2] > 0


def _by_strata(
    work_out: Callable[[Design], Rates], design: Design, notes: Sequence[LabelledNote], weighting: Weighting
) -> Rates:
    """The rates, less those that rest on a stratum which nobody has reviewed."""
    rates = work_out(design)
    if weighting.strata and weighting.strata[NO_CUE][0]:
        with_cue = np.array([stratum_of_labelled(note) != NO_CUE for note in notes])
        rates[SENSITIVITY_WITH_A_CUE] = work_out(design.only(with_cue))["sensitivity"]
    if not (unreviewed := weighting.unreviewed_strata):
        return rates
    known = ("ppv", SENSITIVITY_WITH_A_CUE) if unreviewed == [NO_CUE] else ()
    return {name: rate if name in known else None for name, rate in rates.items()}


def _f1_gain(first: Counts, second: Counts, has_cue: Mask, design: Design) -> Estimate | None:
    right, missed = (1, 1, 1), (0, 1, 0)  # as (right, gold, predicted)
    unseen = [
        Unseen(right + missed, has_cue),
        Unseen(missed + right, has_cue),
        Unseen(missed + missed, first[:, 2] + second[:, 2] == 0),
    ]
    totals = design.totals(np.hstack([first, second]), unseen)
    before, after = (percentage(2 * each[:, 0], each[:, 1] + each[:, 2]) for each in np.hsplit(totals, 2))
    return estimate(after - before)
