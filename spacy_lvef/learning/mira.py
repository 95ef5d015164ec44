"""Structured MIRA (Crammer and Singer 2003). It knows features only as slots."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices
from .decoding import best_path
from .weights import N_SLOTS, NO_FEATURE, RESERVED, Slots, Weights

_GOLD_AND_PREDICTED = np.array([[0], [1]])


class Mira:
    """On a wrong prediction, make the smallest change that puts the gold tags ahead by their loss.

    With d = features(gold) - features(predicted) and loss = the number of wrong tags,
    w += min(cap, (loss - w·d) / |d|²) · d. With `margin`, wrong tags get that head start in the
    prediction, so that narrow wins are learnt from too.

    With `settles`, a feature's share of each change is 1 / √(the changes that it has been in), as in AdaGrad
    (Duchi et al. 2011). Rare features are then learnt although common ones explain most cases.

    The weights come in `copies`. A sequence is scored by the sum of the copies that it names.
    """

    def __init__(
        self,
        legal: NDArray[np.bool_],
        cap: float = np.inf,
        margin: float = 0,
        copies: int = 1,
        settles: bool = False,
    ) -> None:
        self._illegal = np.where(legal, 0, -np.inf).astype(np.float32)
        self._cap, self._margin = cap, margin
        self._transition_slots = np.arange(1, len(legal) + 1)[None]
        self._row_of = np.zeros(N_SLOTS * copies, np.int32)
        self._slots = [np.array([NO_FEATURE])]  # of each row; row 0 stays zero
        self._n_rows = 1
        self._weights = np.zeros((1024, len(legal)), np.float32)
        self._timed_changes = np.zeros(self._weights.shape)  # each change times its step, for the average
        self._changes = np.zeros(len(self._row_of), np.float32) if settles else None  # by row
        self._steps = 0

    def start_from(self, weights: Weights) -> None:
        """Take over weights whose tags are the first of ours."""
        n_tags = len(weights.transitions)
        rows = self._rows(weights.slots)
        self._weights[rows, 1:n_tags] = weights.gains
        like = np.arange(len(self._illegal))
        like[n_tags:] = 0  # a new tag starts just behind tag 0, so it wins nowhere until it is learnt
        transitions = np.nan_to_num(weights.transitions, neginf=0)[like][:, like]
        transitions[:, n_tags:] -= 0.01
        rows = self._rows(self._transition_slots[0])
        self._weights[rows] = transitions

    def learn(self, features: Slots, gold: Indices, copies: Sequence[int] = (0,), weight: float = 1) -> int:
        """One step on one sequence of [feature, token] slots, scaled by `weight`. Returns the loss."""
        transition_slots = self._transition_slots
        if tuple(copies) != (0,):
            shifts = np.array(copies) * N_SLOTS
            features = np.concatenate([features + shift * (features != NO_FEATURE) for shift in shifts])
            transition_slots = transition_slots + shifts[:, None]
        scores, transitions = self._sum(features), self._sum(transition_slots) + self._illegal
        if self._margin:
            scores[np.arange(len(gold)), gold] -= self._margin
        predicted = best_path(scores[:, 1:] - scores[:, :1], transitions)
        wrong = (predicted != gold).nonzero()[0]
        if len(wrong):
            fired = _fired(features, np.array([gold, predicted]), wrong, transition_slots)
            self._update(fired, len(wrong), weight)
        self._steps += 1
        return len(wrong)

    def weights(self, average: bool = True, copies: Sequence[int] = (0,)) -> Weights:
        """The sum of these copies; averaged, it is the mean of the weights after each step."""
        rows = self._weights[: self._n_rows].astype(np.float64)
        if average and self._steps:
            rows -= self._timed_changes[: self._n_rows] / self._steps
        copy, slots = np.divmod(np.concatenate(self._slots), N_SLOTS)
        chosen = np.isin(copy, copies)
        slots, places = np.unique(slots[chosen], return_inverse=True)
        summed = np.zeros((len(slots), rows.shape[1]))
        np.add.at(summed, places, rows[chosen])
        transitions = self._illegal.copy()
        is_transition = (slots != NO_FEATURE) & (slots < RESERVED)
        transitions[slots[is_transition] - 1] += summed[is_transition]
        gains = (summed[:, 1:] - summed[:, :1]).astype(np.float32)
        kept = (slots >= RESERVED) & gains.any(1)
        return Weights(slots[kept].astype(np.int32), gains[kept], transitions)

    def _sum(self, slots: np.ndarray) -> NDArray[np.float32]:
        return np.add.reduce(self._weights.take(self._row_of.take(slots), axis=0))

    def _update(self, fired: Indices, loss: int, weight: float) -> None:
        # The lowest bit tells the prediction's cells from the gold's, so that one sort counts both.
        marked = np.sort(fired * 2 + _GOLD_AND_PREDICTED, axis=None)
        cells = marked >> 1
        firsts = np.concatenate([[True], cells[1:] != cells[:-1]]).nonzero()[0]
        cells, difference = cells[firsts], np.add.reduceat(1.0 - 2 * (marked & 1), firsts)
        slots, tags = np.divmod(cells, len(self._illegal))
        changed = (difference != 0) & (slots != NO_FEATURE)
        if not changed.any():
            return
        rows, tags, difference = self._rows(slots[changed]), tags[changed], difference[changed]
        lead = (self._weights[rows, tags] * difference).sum()
        direction = difference
        if self._changes is not None:
            self._changes[rows] += 1
            direction = difference / np.sqrt(self._changes[rows])
        change = weight * min(self._cap, max(loss - lead, 0) / (difference * direction).sum()) * direction
        self._weights[rows, tags] += change
        self._timed_changes[rows, tags] += self._steps * change

    def _rows(self, slots: np.ndarray) -> Slots:
        """The rows of these slots, made where they are missing."""
        rows = self._row_of.take(slots)
        if rows.all():
            return rows
        new = np.unique(slots[rows == 0])
        self._row_of[new] = np.arange(self._n_rows, self._n_rows + len(new))
        self._slots.append(new)
        self._n_rows += len(new)
        if self._n_rows > len(self._weights):
            more = ((0, self._n_rows), (0, 0))
            self._weights, self._timed_changes = (
                np.pad(self._weights, more),
                np.pad(self._timed_changes, more),
            )
        return self._row_of.take(slots)


def _fired(features: Slots, paths: Indices, wrong: Indices, transition_slots: Indices) -> Indices:
    """For each path, slot · n_tags + tag, of the wrong tokens' features and of every transition."""
    n_tags = transition_slots.shape[1]
    closed = np.zeros((len(paths), 1, paths.shape[1] + 2), np.intp)
    closed[:, 0, 1:-1] = paths
    emissions = features.take(wrong, axis=1).astype(np.intp) * n_tags + closed.take(wrong + 1, axis=2)
    moves = (transition_slots[:, :1] + closed[..., :-1]) * n_tags + closed[..., 1:]
    return np.concatenate([cells.reshape(len(paths), -1) for cells in (emissions, moves)], axis=1)
