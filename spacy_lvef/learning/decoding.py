"""Viterbi and marginals over many sequences at once.

Scores are [token, tag], with the sequences' tokens end to end. Transitions are [previous, next], and
minus infinity where illegal. Every sequence has tag 0 before and after it.
"""

from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices

Scores = NDArray[np.floating]

_LOWEST_LOG = -80.0  # keeps every legal path's probability above zero
_FEW_TOKENS = 60


class Lattice:
    """Sequences laid out step by step, longest first, so that each step is one slice of an array."""

    def __init__(self, lengths: Indices) -> None:
        order = np.argsort(-lengths, kind="stable")
        sorted_lengths = lengths[order]
        counts = len(lengths) - np.bincount(lengths).cumsum()[:-1]  # of sequences that reach each step
        bounds = np.concatenate([[0], counts.cumsum()])
        step = np.repeat(np.arange(len(counts)), counts)
        self.tokens = (lengths.cumsum() - lengths)[order][np.arange(len(step)) - bounds[step]] + step
        self.steps = list(pairwise(bounds.tolist()))
        self.last = bounds[sorted_lengths - 1] + np.arange(len(lengths))
        self.count = len(lengths)

    def viterbi(self, scores: Scores, transitions: Scores) -> Indices:
        """The best tag sequences."""
        best = scores.take(self.tokens, axis=0).T.copy()  # [tag, token], so that long rows are added
        arriving = transitions[:, :, None]
        best[:, : self.count] += arriving[0]
        for (earlier, _), (start, stop) in pairwise(self.steps):
            best[:, start:stop] += np.maximum.reduce(
                best[:, None, earlier : earlier + stop - start] + arriving
            )
        best = best.T.copy()
        leaving = transitions.T.copy()
        following = np.zeros(self.count, np.intp)
        path = np.empty(len(best), np.intp)
        for start, stop in reversed(self.steps):
            tags = following[: stop - start]
            path[start:stop] = (best[start:stop] + leaving.take(tags, axis=0)).argmax(1, out=tags)
        return self._restore(path)

    def marginals(self, scores: Scores, transitions: Scores) -> Scores:
        """P(tag at token) where P(sequence) is proportional to exp(its score), by forward-backward."""
        laid_out = scores.take(self.tokens, axis=0).astype(np.float64)
        local = np.exp(np.maximum(laid_out - laid_out.max(1, keepdims=True), _LOWEST_LOG))
        moves = np.exp(transitions.astype(np.float64))
        everything = np.ones((len(moves), len(moves)))
        forward, backward = local.copy(), np.empty_like(local)
        forward[: self.count] *= moves[0]
        backward[self.last] = moves[:, 0]
        pairs = [
            (earlier, earlier + stop - start, start, stop)
            for (earlier, _), (start, stop) in pairwise(self.steps)
        ]
        for earlier, earlier_stop, start, stop in pairs:
            known = forward[earlier:earlier_stop]
            forward[start:stop] *= known.dot(moves) / known.dot(everything)
        for earlier, earlier_stop, start, stop in reversed(pairs):
            known = backward[start:stop] * local[start:stop]
            backward[earlier:earlier_stop] = known.dot(moves.T) / known.dot(everything)
        forward *= backward
        return self._restore(forward / forward.dot(everything))

    def _restore(self, laid_out: np.ndarray) -> np.ndarray:
        restored = np.empty_like(laid_out)
        restored[self.tokens] = laid_out
        return restored


def contested(gains: Scores, transitions: Scores) -> tuple[Indices, Indices]:
    """The tokens that the best path may give a tag other than 0, and the lengths of their runs.

    `gains` are the scores of tags 1 and up, less that of tag 0. A stretch of such tags is in the best
    path only if it beats all zeros, so a token in no stretch whose upper bound does so is certainly 0.
    Decoding only the rest is exact, and much less work.
    """
    stay = transitions[0, 0]
    best_arrival = transitions[:, 1:].max(0) - stay
    most = np.add(gains.T, best_arrival[:, None], order="C").max(0, initial=-1e6)
    bounds = np.zeros(len(gains) + 1)
    most.cumsum(dtype=np.float64, out=bounds[1:])
    best_end = np.maximum.accumulate(bounds[:0:-1])[::-1]
    best_start = np.minimum.accumulate(bounds[:-1])
    tokens = (best_end - best_start >= stay - transitions[1:, 0].max(initial=stay) - 1e-3).nonzero()[0]
    cuts = np.concatenate([[0], (tokens[1:] - tokens[:-1] > 1).nonzero()[0] + 1, [len(tokens)]])
    return tokens, (cuts[1:] - cuts[:-1])[: len(tokens)]


def with_zero_tag(gains: Scores) -> Scores:
    scores = np.zeros((len(gains), gains.shape[1] + 1), gains.dtype)
    scores[:, 1:] = gains
    return scores


def best_path(gains: Scores, transitions: Scores) -> Indices:
    """Viterbi for one sequence, over its contested tokens alone."""
    if len(gains) == 1:
        return (with_zero_tag(gains) + transitions[0] + transitions[:, 0]).argmax(1)
    tags = np.zeros(len(gains), np.intp)
    tokens, lengths = contested(gains, transitions)
    tags[tokens] = best_paths(with_zero_tag(gains.take(tokens, axis=0)), lengths, transitions)
    return tags


def best_paths(scores: Scores, lengths: Indices, transitions: Scores) -> Indices:
    """Viterbi for sequences of these lengths. For a few tokens, a lattice costs too much."""
    if len(scores) > _FEW_TOKENS:
        return Lattice(lengths).viterbi(scores, transitions)
    path: list[int] = []
    leaving, every = transitions.T.copy(), np.arange(len(transitions))
    for first, stop in pairwise(accumulate(lengths.tolist(), initial=0)):
        best, pointers = scores[first] + transitions[0], []
        for own in scores[first + 1 : stop]:
            arriving = leaving + best
            pointers.append(arriving.argmax(1))
            best = own + arriving[every, pointers[-1]]
        run = [int((best + leaving[0]).argmax())]
        for pointer in reversed(pointers):
            run.append(pointer.item(run[-1]))
        path += reversed(run)
    return np.array(path, np.intp)
