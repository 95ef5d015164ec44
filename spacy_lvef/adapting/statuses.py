"""Adapt the status weights to a site's labels."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..model.notes import LabelledNote
from ..model.status import StatusWeights, train_status
from ..model.training import labelled_values
from ..rules.meanings import STATUSES
from ..rules.reader import Reader

_PASSES = 6
_FEWEST_TO_DOUBT = 3  # notes, so that a reviewer's slip leaves a rule in force


class StatusLearner:
    """Goes on from the `start` weights, as Prior does. Each note's features are worked out once."""

    def __init__(
        self, notes: Sequence[LabelledNote], reader: Reader, start: StatusWeights, seed: int
    ) -> None:
        self._start, self._seed = start, seed
        self._values, self._notes, self._gold = labelled_values(notes, reader)
        self._features = self._values.features(start.rules)
        self._contradicted = self._find_contradicted()

    def fit(self, chosen: Collection[int], doubting: Collection[int]) -> StatusWeights:
        """From these notes, by position. Only those of `doubting` can put a rule in doubt."""
        against = Counter(rule for note, rule in self._contradicted if note in doubting)
        doubted = self._start.doubted | {rule for rule, notes in against.items() if notes >= _FEWEST_TO_DOUBT}
        start = replace(self._start, is_shipped=False, doubted=doubted)
        is_open = [
            not (rule := self._values.deciding(value)) or not rule.is_sites
            for value in range(len(self._gold))
        ]
        taken = np.isin(self._notes, list(chosen)) & np.array(is_open, bool)
        weights = train_status(
            self._features[:, taken], self._gold[taken], self._seed, start.weights, _PASSES
        )
        return replace(start, weights=weights)

    def _find_contradicted(self) -> set[tuple[int, str]]:
        """Each note with those of our rules that no weights could overcome in it. A site's own always stand."""
        found = set()
        decision = self._values.decide(self._start)
        for value in (decision.statuses != self._gold).nonzero()[0].tolist():
            status = STATUSES[self._gold[value]]
            rules = [rule for rule in self._values.holding(value) if rule.rules_out == status]
            if decision.is_by_rule[value] and (deciding := self._values.deciding(value)):
                rules.append(deciding)
            found |= {(self._notes.item(value), rule.name) for rule in rules if not rule.is_sites}
        return found
