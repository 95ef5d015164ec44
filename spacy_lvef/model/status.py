"""Whether a value is a finding about the patient, and when: rules, and a MIRA classifier that weighs them."""

import numpy as np

from ..learning.decoding import Scores, with_zero_tag
from ..learning.mira import Mira
from ..learning.weights import Slots, Weights
from ..rules.meanings import STATUSES, Timing
from ..rules.reader import Passages
from ..rules.scopes import SCOPES, find_scopes
from ..text.tokens import Indices
from .status_features import status_features

# The first of these scopes that holds a value gives the rules' answer. The rest only inform the classifier.
_RULES = {
    "GRADING_KEY": "hypothetical",
    "ANSWERED_NO": "negated",
    "NOT_REACHED": "negated",
    "HOPED": "hypothetical",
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
# These leave no doubt, and bind the classifier too: the first few of _RULES, and what a scope rules out.
_BINDING = 4
_RULED_OUT = {"GIVEN_AS_REASON": "hypothetical", "PATIENTS_OWN": "other_person"}
_TIMINGS = {
    "UNDER_STRESS": Timing.UNDER_STRESS,
    "CHANGED_TO": Timing.LATER,
    "CHANGED_FROM": Timing.EARLIER,
    "WAS": Timing.EARLIER,
    "PRESENT": Timing.LATEST,
    "MOST_RECENT": Timing.LATEST,
    "PAST_STUDY": Timing.EARLIER,
    "FOLLOW_UP": Timing.LATER,
    "AT_ONSET": Timing.EARLIER,
}
_TIMED = np.array([SCOPES.index(name) for name in _TIMINGS])
_PASSES, _CAP = 15, 0.003


class Statuses:
    """The evidence on some items that are values, in text order."""

    def __init__(self, passages: Passages, values: Indices) -> None:
        self.passages, self.values = passages, values
        self.scopes = find_scopes(passages.items, values)
        self._allowed = np.ones((len(STATUSES), len(values)), bool)
        for scope, status in _RULED_OUT.items():
            self._allowed[STATUSES.index(status)] = ~self.scopes[SCOPES.index(scope)]
        deciding = self.scopes[_DECIDING] & self._allowed[_ANSWERS]
        self.by_rules: Indices = _ANSWERS[deciding.argmax(0)] * deciding.any(0)
        self._is_bound = deciding[:_BINDING].any(0)

    def timings(self) -> list[Timing]:
        timed, timings = self.scopes[_TIMED], (Timing.UNMARKED, *_TIMINGS.values())
        return [timings[i] for i in ((timed.argmax(0) + 1) * timed.any(0)).tolist()]

    def features(self) -> Slots:
        return status_features(self.passages, self.values, self.scopes, self.by_rules)

    def decide(self, weights: Weights | None) -> tuple[Indices, Scores]:
        """Each value's place in STATUSES, and its lead over the next best."""
        if weights is None:
            return self.by_rules, np.zeros(len(self.values))
        scores = with_zero_tag(weights.score(self.features()))
        scores += weights.transitions[0] + weights.transitions[:, 0]
        scores[~self._allowed.T] = -np.inf
        ranked = np.sort(scores)
        return np.where(self._is_bound, self.by_rules, scores.argmax(1)), ranked[:, -1] - ranked[:, -2]


def train_status(features: Slots, statuses: Indices, seed: int = 0) -> Weights:
    """Each value is a sequence of one."""
    mira = Mira(np.ones((len(STATUSES), len(STATUSES)), bool), _CAP, margin=1)
    random = np.random.default_rng(seed)
    for _ in range(_PASSES):
        for i in random.permutation(len(statuses)):
            mira.learn(features[:, i : i + 1], statuses[i : i + 1])
    return mira.weights()
