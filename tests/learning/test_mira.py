import numpy as np
import pytest

from spacy_lvef.learning.bio import legal_transitions
from spacy_lvef.learning.mira import Mira

A, B, BIAS = 1000, 1001, 1002
FEATURES = np.array([[A, B], [BIAS, BIAS]], np.int32)  # [feature, token]
GOLD = np.array([1, 0])  # B, O


def gains_of(weights):
    return dict(zip(weights.slots.tolist(), weights.gains[:, 0].tolist(), strict=True))


def test_one_step_worked_by_hand():
    """Zero weights predict O O, so the loss is 1.

    d has (A,B)+1 (A,O)-1 (BIAS,B)+1 (BIAS,O)-1, and for transitions O>B +1, B>O +1, O>O -2.
    |d|² = 4 + 1 + 1 + 4 = 10, so the step is 1/10.
    """
    mira = Mira(legal_transitions(1))
    assert mira.learn(FEATURES, GOLD) == 1
    weights = mira.weights(average=False)
    assert gains_of(weights) == pytest.approx({A: 0.2, BIAS: 0.2})
    np.testing.assert_allclose(weights.transitions, [[-0.2, 0.1, -np.inf], [0.1, 0, 0], [0, 0, 0]])
    gold_lead = weights.score(FEATURES)[0, 0] + 0.1 + 0.1 - 2 * -0.2
    assert gold_lead == pytest.approx(1)


def test_the_cap_and_the_weight_limit_a_step():
    mira = Mira(legal_transitions(1), cap=0.04)
    mira.learn(FEATURES, GOLD, weight=0.5)
    assert gains_of(mira.weights(average=False))[A] == pytest.approx(2 * 0.04 * 0.5)


def test_a_settling_learner_gives_a_new_feature_more_of_a_step_than_a_worn_one():
    mira, worn, new = Mira(np.ones((2, 2), bool), cap=0.01, margin=1, settles=True), 1000, 1001
    for _ in range(8):
        mira.learn(np.array([[worn]], np.int32), np.array([1]))
    before = gains_of(mira.weights(average=False))[worn]
    mira.learn(np.array([[worn], [new]], np.int32), np.array([1]))
    after = gains_of(mira.weights(average=False))
    assert after[new] == pytest.approx(3 * (after[worn] - before), rel=1e-4)  # √9 against √1


def test_the_average_is_the_mean_of_the_weights_after_each_step():
    random = np.random.default_rng(0)
    mira, history = Mira(legal_transitions(1)), []
    probe = np.arange(1000, 1010, dtype=np.int32)[None]
    for _ in range(30):
        mira.learn(random.integers(1000, 1010, (3, 4), np.int32), random.integers(0, 2, 4))
        history.append(mira.weights(average=False).score(probe))
    np.testing.assert_allclose(mira.weights().score(probe), np.mean(history, 0), atol=1e-5)


def test_a_right_prediction_changes_nothing_unless_a_margin_is_asked_for():
    for margin, learns in ((0, False), (1, True)):
        mira = Mira(legal_transitions(1), margin=margin)
        mira.learn(FEATURES, np.array([0, 0]))
        assert bool(len(mira.weights().slots)) is learns
