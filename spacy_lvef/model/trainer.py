"""Train a tagger. Each adaptation method is a small variation on the one learner.

SrcOnly, TgtOnly and Union differ only in their data; Pred gives `earlier`, Prior gives `start` and
Augment sets `augment`. LinInt mixes two finished taggers: see `Interpolation`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..errors import LvefError
from ..learning.bio import legal_transitions, to_tags
from ..learning.mira import Mira
from ..learning.settings import MiraSettings
from ..learning.weights import RESERVED, Slots
from ..rules.linking import as_known_to
from ..rules.passages import Passages
from ..rules.rulebook import our_rules
from ..text.tokens import Indices
from .features import DEFAULT_GROUPS, PosTags, check_groups, featurize
from .tagger import AnyTagger, Tagger

SOURCE, TARGET = "source", "target"
_COPIES = {SOURCE: (0, 1), TARGET: (0, 2)}  # Augment's shared copy, and the domain's own

LabelledSpan = tuple[int, int, str]  # start, end, label


@dataclass(frozen=True)
class TrainerSettings(MiraSettings):
    groups: tuple[str, ...] = DEFAULT_GROUPS

    def __post_init__(self) -> None:
        check_groups(self.groups)
        if self.cap <= 0 or self.passes < 0 or self.margin < 0:
            raise LvefError("The step cap must be above 0, and passes and margin 0 or more.")


@dataclass(frozen=True)
class Adaptation:
    earlier: tuple[AnyTagger, ...] = ()
    start: Tagger | None = None
    augment: bool = False
    domain_weights: Mapping[str, float] = field(default_factory=dict)  # a domain that isn't listed has 1


class Instance(NamedTuple):
    """One window, ready to learn from."""

    note: int
    features: Slots
    tags: Indices
    domain: str = TARGET


class Trainer:
    def __init__(
        self, labels: Sequence[str], settings: TrainerSettings, adaptation: Adaptation | None = None
    ) -> None:
        self.settings, self.adaptation = settings, adaptation or Adaptation()
        self.labels, self.groups, self.earlier = (
            tuple(labels),
            tuple(settings.groups),
            self.adaptation.earlier,
        )
        if start := self.adaptation.start:
            self.labels = tuple(dict.fromkeys(start.labels + self.labels))
            self.groups = tuple(dict.fromkeys(start.groups + self.groups))
            self.earlier = start.earlier + self.earlier
        if not 0 < len(self.labels) < RESERVED // 2:
            raise LvefError(
                f"Training needs 1 to {RESERVED // 2 - 1} labels; the data has {len(self.labels)}."
            )
        weights = {SOURCE: 1.0, TARGET: 1.0, **self.adaptation.domain_weights}
        if len(weights) > 2 or min(weights.values()) < 0 or not any(weights.values()):
            raise LvefError(f"Domain weights are for {SOURCE!r} and {TARGET!r}, not negative and not both 0.")
        self._shares = {domain: weight / max(weights.values()) for domain, weight in weights.items()}
        self._random = np.random.default_rng(settings.seed)
        copies = 3 if self.adaptation.augment else 1
        self._mira = Mira(legal_transitions(len(self.labels)), settings.cap, settings.margin, copies)
        if start:
            self._mira.start_from(start.weights)

    def prepare(
        self,
        passages: Passages,
        spans: Sequence[Sequence[LabelledSpan]],
        domains: Sequence[str] | None = None,
        pos: PosTags | None = None,
    ) -> tuple[list[Instance], list[tuple[int, LabelledSpan]]]:
        """Instances from each note's spans, and the (note, span) pairs that no window covers."""
        if unknown := set(domains or ()) - {SOURCE, TARGET}:
            raise LvefError(f"A note's domain is {SOURCE!r} or {TARGET!r}, not {min(unknown)!r}.")
        listed = [(note, span) for note, own in enumerate(spans) for span in own]
        if unknown := {label for _, (*_, label) in listed} - set(self.labels):
            raise LvefError(
                f"The label {min(unknown)!r} is not among the tagger's: {', '.join(self.labels)}."
            )
        table = [(note, start, end, self.labels.index(label)) for note, (start, end, label) in listed]
        notes, starts, ends, labels = np.array(table, np.intp).reshape(-1, 4).T
        firsts, stops = passages.cover(notes, starts, ends)
        covered = firsts < stops
        tags = to_tags(len(passages.tokens), firsts[covered], stops[covered], labels[covered])
        earlier = [model.tag(passages, pos).tags for model in self.earlier]
        features = featurize(as_known_to(passages, our_rules().names), self.groups, pos, earlier).matrix()
        instances = [
            Instance(
                note, features[:, first:stop].copy(), tags[first:stop], domains[note] if domains else TARGET
            )
            for (note, _, _), first, stop in zip(passages.windows, *passages.token_ranges(), strict=True)
            if first < stop
        ]
        return instances, [listed[i] for i in np.flatnonzero(~covered)]

    def learn(self, instances: Sequence[Instance]) -> int:
        """One pass in a seeded random order. Returns the number of wrong tags."""
        loss = 0
        for i in self._random.permutation(len(instances)):
            _, features, tags, domain = instances[i]
            if share := self._shares[domain]:
                loss += self._mira.learn(features, tags, self._copies(domain), share)
        return loss

    def fit(self, instances: Sequence[Instance]) -> Tagger:
        for _ in range(self.settings.passes):
            self.learn(instances)
        return self.tagger()

    def tagger(self, domain: str = TARGET) -> Tagger:
        """What has been learnt so far, for text of this domain."""
        weights = self._mira.weights(self.settings.average, self._copies(domain))
        return Tagger(self.labels, self.groups, weights, our_rules().names, self.earlier)

    def _copies(self, domain: str) -> tuple[int, ...]:
        return _COPIES[domain] if self.adaptation.augment else (0,)
