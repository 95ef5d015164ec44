"""Viterbi and marginals against brute force."""

from itertools import pairwise, product

import numpy as np
import pytest

from spacy_lvef.learning.bio import legal_transitions, to_spans, to_tags
from spacy_lvef.learning.decoding import Lattice, best_path, best_paths, contested

LEGAL = legal_transitions(2)


def problem(seed, length, lean_to_zero=0.0):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(length, 5)) * 2
    scores[:, 0] += lean_to_zero
    return scores, np.where(LEGAL, random.normal(size=(5, 5)), -np.inf)


def every_path(scores, transitions):
    return {
        path: scores[range(len(path)), path].sum()
        + sum(transitions[pair] for pair in pairwise((0, *path, 0)))
        for path in product(range(5), repeat=len(scores))
    }


@pytest.mark.parametrize("seed", range(8))
def test_a_batch_decodes_as_brute_force_does(seed):
    lengths = np.array([3, 1, 5, 2, 5])
    scores, transitions = problem(seed, lengths.sum())
    best, marginals = [], []
    for own in np.split(scores, lengths.cumsum()[:-1]):
        paths = every_path(own, transitions)
        best += max(paths, key=paths.get)
        mass = np.zeros(own.shape)
        for path, score in paths.items():
            mass[range(len(path)), path] += np.exp(score)
        marginals.append(mass / mass.sum(1, keepdims=True))
    assert Lattice(lengths).viterbi(scores, transitions).tolist() == best
    np.testing.assert_allclose(Lattice(lengths).marginals(scores, transitions), np.concatenate(marginals))


def test_skipping_uncontested_tokens_changes_no_path():
    skipped = 0
    for seed in range(200):
        scores, transitions = problem(seed, 60, lean_to_zero=seed % 8)
        gains = scores[:, 1:] - scores[:, :1]
        assert (best_path(gains, transitions) == Lattice(np.array([60])).viterbi(scores, transitions)).all()
        skipped += 60 - len(contested(gains, transitions)[0])
    assert skipped > 1000


def test_an_inside_tag_never_opens_a_span():
    gains = np.array([[-9, 5, -9, -9], [-9, -9, -9, 5.0]])
    path = best_path(gains, np.where(LEGAL, 0, -np.inf))
    assert all(LEGAL[pair] for pair in pairwise((0, *path)))


def test_tags_and_spans_are_inverse():
    spans = [np.array(column) for column in ([1, 3, 4], [3, 4, 7], [0, 0, 1])]
    tags = to_tags(8, *spans)
    assert tags.tolist() == [0, 1, 2, 1, 3, 4, 4, 0]
    np.testing.assert_array_equal(to_spans(tags), spans)


def test_a_few_tokens_are_decoded_as_in_a_lattice():
    random, lengths = np.random.default_rng(0), np.array([1, 7, 3, 12])
    for _ in range(50):
        scores = random.integers(-2, 3, (lengths.sum(), len(LEGAL))).astype(np.float32)  # with many ties
        transitions = np.where(LEGAL, random.integers(-1, 2, LEGAL.shape), -np.inf).astype(np.float32)
        expected = Lattice(lengths).viterbi(scores, transitions)
        assert (best_paths(scores, lengths, transitions) == expected).all()
