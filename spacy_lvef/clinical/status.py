"""Whether a value is a finding about the patient, and when: rules, and a MIRA classifier that weighs them."""

import numpy as np

from ..learning.decoding import Scores, with_zero_tag
from ..learning.mira import Mira
from ..learning.weights import Slots, Weights
from ..text.reader import Passages
from ..text.scopes import SCOPES, find_scopes
from ..text.tokens import Indices
from .records import STATUSES
from .status_features import status_features

# The first of these scopes that holds a value gives the rules' answer. The rest only inform the classifier.
_RULES = {
    "REFERENCE_RANGE": "hypothetical",
    "REFERENCE_COLUMN": "hypothetical",
    "SUSPECTED": "hypothetical",
    "DENIED": "negated",
    "DENIED_IN_LIST": "negated",
    "OF_RELATIVE": "other_person",
    "CONDITIONAL": "hypothetical",
    "CRITERION": "hypothetical",
    "PRESENT": "current",
    "CHANGED_TO": "current",
    "CHANGED_FROM": "historical",
    "WAS": "historical",
    "PAST_AFTER": "historical",
    "THEN_AND_NOW": "historical",
    "TIME_AGO": "historical",
    "PAST_HISTORY": "historical",
    "PAST_STUDY": "historical",
}
_DECIDING = np.array([SCOPES.index(name) for name in _RULES])
_ANSWERS = np.array([STATUSES.index(status) for status in _RULES.values()])
_PASSES, _CAP = 8, 0.01


class Statuses:
    """The evidence on some items that are values, in text order."""

    def __init__(self, passages: Passages, values: Indices) -> None:
        self.passages, self.values = passages, values
        self.scopes = find_scopes(passages.items, values)
        deciding = self.scopes[_DECIDING]
        self.by_rules: Indices = _ANSWERS[deciding.argmax(0)] * deciding.any(0)

    @property
    def follow_ups(self) -> np.ndarray:
        return self.scopes[SCOPES.index("FOLLOW_UP")]

    def features(self) -> Slots:
        return status_features(self.passages, self.values, self.scopes, self.by_rules)

    def decide(self, weights: Weights | None) -> tuple[Indices, Scores]:
        """Each value's place in STATUSES, and its lead over the next best."""
        if weights is None:
            return self.by_rules, np.zeros(len(self.values))
        scores = with_zero_tag(weights.score(self.features()))
        scores += weights.transitions[0] + weights.transitions[:, 0]
        ranked = np.sort(scores)
        return scores.argmax(1), ranked[:, -1] - ranked[:, -2]


def train_status(features: Slots, statuses: Indices, seed: int = 0) -> Weights:
    """Each value is a sequence of one."""
    mira = Mira(np.ones((len(STATUSES), len(STATUSES)), bool), _CAP, margin=1)
    random = np.random.default_rng(seed)
    for _ in range(_PASSES):
        for i in random.permutation(len(statuses)):
            mira.learn(features[:, i : i + 1], statuses[i : i + 1])
    return mira.weights()
