"""Whether a value is a finding about the patient, and when: rules, and a MIRA classifier that weighs them."""

from collections.abc import Set
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..learning.decoding import Scores, with_zero_tag
from ..learning.mira import Mira
from ..learning.weights import Slots, Weights
from ..rules.grammar import Grammar
from ..rules.linking import as_known_to
from ..rules.meanings import STATUSES, Timing
from ..rules.passages import Passages
from ..rules.rule import Rule
from ..rules.scopes import find_scopes, scope_rules
from ..text.tokens import Indices
from .status_features import status_features

_PASSES, _CAP = 12, 0.06  # the cap is MIRA's largest step
_HIDDEN = 0.3  # the share of a value's features that each pass hides, so that no few decide alone
_ADAPTING_PASSES, _ADAPTING_CAP = 6, 0.003
_ANY_ORDER = np.ones((len(STATUSES), len(STATUSES)), bool)
_NONE = -1
_Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class StatusWeights:
    """`rules` names those that the weights were trained with. The shipped ones are saved by reference.

    A site's labels contradict the `doubted` rules, which therefore neither bind nor rule a status out.
    """

    weights: Weights
    rules: frozenset[str]
    is_shipped: bool = False
    doubted: frozenset[str] = frozenset()


class Decision(NamedTuple):
    """By value."""

    statuses: Indices  # places in STATUSES
    leads: Scores  # of the weights' best status over their next
    is_by_rule: _Flags


class _Meanings(NamedTuple):
    """By scope rule, as codes or else _NONE."""

    statuses: Indices
    rules_out: _Flags  # [status, rule]
    timings: Indices
    is_binding: _Flags


class Statuses:
    """The evidence on some items that are values, in text order."""

    def __init__(self, passages: Passages, values: Indices) -> None:
        self.passages, self.values = passages, values
        self.rules, self._meanings = scope_rules(passages.grammar), _meanings(passages.grammar)
        self.scopes = find_scopes(passages, values)
        self.by_rules, self._deciding, self._allowed = self._answer(self.scopes)

    def holding(self, value: int) -> list[Rule]:
        """The rules that hold at a place in `values`."""
        return [self.rules[i] for i in self.scopes[:, value].nonzero()[0]]

    def deciding(self, value: int) -> Rule | None:
        return None if self._deciding[value] == _NONE else self.rules[self._deciding[value]]

    def timings(self) -> list[Timing]:
        timed = self.scopes & (self._meanings.timings != _NONE)[:, None]
        codes = np.where(timed.any(0), self._meanings.timings[timed.argmax(0)], Timing.UNMARKED)
        return list(map(Timing, codes.tolist()))

    def features(self, known: frozenset[str]) -> Slots:
        """As they are by the known rules alone."""
        scopes = self.scopes & _is_known(self.passages.grammar, known)[:, None]
        passages = as_known_to(self.passages, known)
        answers = self.by_rules if (scopes == self.scopes).all() else self._answer(scopes)[0]
        return status_features(passages, self.values, scopes, answers, known)

    def decide(self, status: StatusWeights | None) -> Decision:
        """A rule that the weights have never seen binds them, like one that leaves no doubt."""
        if status is None:
            return Decision(self.by_rules, np.zeros(len(self.values)), np.ones(len(self.values), bool))
        weights = status.weights
        scores = with_zero_tag(weights.score(self.features(status.rules)))
        scores += weights.transitions[0] + weights.transitions[:, 0]
        is_trusted = ~_is_known(self.passages.grammar, status.doubted)
        allowed = self._answer(self.scopes & is_trusted[:, None])[2] if status.doubted else self._allowed
        scores[~allowed.T] = -np.inf
        ranked = np.sort(scores)
        binds = self._meanings.is_binding | ~_is_known(self.passages.grammar, status.rules)
        is_bound = (binds & is_trusted)[self._deciding] & (self._deciding != _NONE)
        statuses = np.where(is_bound, self.by_rules, scores.argmax(1))
        return Decision(statuses, ranked[:, -1] - ranked[:, -2], is_bound)

    def _answer(self, scopes: _Flags) -> tuple[Indices, Indices, _Flags]:
        """Each value's status by these scopes, the rule that gives it, and what is allowed, by status."""
        stated, allowed = self._meanings.statuses, ~(self._meanings.rules_out @ scopes)
        stating = scopes & allowed[stated] & (stated != _NONE)[:, None]
        first, is_stated = stating.argmax(0), stating.any(0)
        return stated[first] * is_stated, np.where(is_stated, first, _NONE), allowed


@lru_cache(maxsize=8)
def _meanings(grammar: Grammar) -> _Meanings:
    rules = scope_rules(grammar)
    return _Meanings(
        np.array([STATUSES.index(rule.status) if rule.status else _NONE for rule in rules]),
        np.array([[rule.rules_out == status for rule in rules] for status in STATUSES]),
        np.array([Timing[rule.timing.upper()] if rule.timing else _NONE for rule in rules]),
        np.array([rule.binding for rule in rules]),
    )


@lru_cache(maxsize=32)
def _is_known(grammar: Grammar, known: Set[str]) -> _Flags:
    return np.array([rule.name in known for rule in scope_rules(grammar)])


def train_status(features: Slots, statuses: Indices, seed: int = 0) -> Weights:
    mira, random = Mira(_ANY_ORDER, _CAP, margin=1, settles=True), np.random.default_rng(seed)
    for _ in range(_PASSES):
        _learn(mira, features * (random.random(features.shape) >= _HIDDEN), statuses, random)
    weights = mira.weights()
    return replace(weights, gains=weights.gains * np.float32(1 - _HIDDEN))


def adapt_status(start: Weights, features: Slots, statuses: Indices, seed: int) -> Weights:
    mira, random = Mira(_ANY_ORDER, _ADAPTING_CAP, margin=1), np.random.default_rng(seed)
    mira.start_from(start)
    for _ in range(_ADAPTING_PASSES):
        _learn(mira, features, statuses, random)
    return mira.weights()


def _learn(mira: Mira, features: Slots, statuses: Indices, random: np.random.Generator) -> None:
    """One pass. Each value is a sequence of one."""
    by_value = np.ascontiguousarray(features.T)[:, :, None]
    for i in random.permutation(len(statuses)):
        mira.learn(by_value[i], statuses[i : i + 1])
