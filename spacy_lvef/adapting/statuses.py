"""Adapt the status weights to a site's labels."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..model.notes import LabelledNote
from ..model.status import StatusWeights, adapt_status
from ..model.training import labelled_values
from ..rules.meanings import STATUSES
from ..rules.reader import Reader
from ..rules.rule import Rule
from .bundled import bundled_notes

_MARGIN = 1
_FEWEST_TO_DOUBT = 3  # notes, so that a reviewer's slip leaves a rule in force


class StatusLearner:
    """Goes on from the `start` weights, as Prior does. Each note's features are worked out once.

    Training on bundled values keeps the weights from moving where they were right. Only those that they are
    sure of count, so that nothing but the site's labels can move them.
    """

    def __init__(
        self, notes: Sequence[LabelledNote], reader: Reader, start: StatusWeights, seed: int
    ) -> None:
        self._start, self._seed = start, seed
        self._values, self._notes, self._gold = labelled_values(
            [*notes, *bundled_notes().to_train_on], reader
        )
        self._features, decision = self._values.features(start.rules), self._values.decide(start)
        is_wrong, is_bundled = decision.statuses != self._gold, self._notes >= len(notes)
        self._is_kept = is_bundled & ~is_wrong & (decision.leads >= _MARGIN)
        deciding = map(self._values.deciding, range(len(self._gold)))
        self._is_settled = np.array([bool(rule and rule.is_sites) for rule in deciding])
        self._contradicted = {
            (self._notes.item(value), rule.name)
            for value in (is_wrong & ~is_bundled).nonzero()[0].tolist()
            for rule in self._in_the_way(value, decision.is_by_rule[value])
        }

    def fit(self, chosen: Collection[int], with_bundled: bool) -> StatusWeights:
        """From these of the site's notes, by position."""
        against = Counter(rule for note, rule in self._contradicted if note in chosen)
        doubted = self._start.doubted | {rule for rule, notes in against.items() if notes >= _FEWEST_TO_DOUBT}
        taken = (np.isin(self._notes, list(chosen)) | (self._is_kept & with_bundled)) & ~self._is_settled
        features, gold = self._features[:, taken], self._gold[taken]
        weights = adapt_status(self._start.weights, features, gold, self._seed)
        return StatusWeights(weights, self._start.rules, doubted=doubted)

    def _in_the_way(self, value: int, is_bound: bool) -> list[Rule]:
        """Our rules that keep any weights from giving a value its label. A site's own always stand."""
        status, deciding = STATUSES[self._gold[value]], self._values.deciding(value)
        holding = (rule for rule in self._values.holding(value) if not rule.is_sites)
        return [rule for rule in holding if rule.rules_out == status or (is_bound and rule is deciding)]
