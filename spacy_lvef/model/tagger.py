"""The trained taggers: a linear one, and LinInt's mixture of two."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import LvefError
from ..learning.bio import legal_transitions
from ..learning.decoding import Lattice, Scores, best_paths, contested, with_zero_tag
from ..learning.weights import Weights
from ..rules.linking import as_known_to
from ..rules.passages import Passages
from ..text.tokens import Indices
from .features import PosTags, featurize

# MIRA separates by a margin of about 1. Scores are multiplied by this before they are read as log odds.
SHARPNESS = 4.0
_NEVER = -1e5


class Tagging(NamedTuple):
    tags: Indices
    certainty: Scores  # from 0 to 1, by how far each token's tag leads the others


@dataclass(frozen=True)
class Tagger:
    """`rules` names those that it was trained with. `earlier` are Pred's source models, whose tags are
    features of this one. `floor` is the least certainty of a value that no rule supports. It suits only the
    weights that it was chosen for: a site's own values often have no rule, and must not be lost to it."""

    labels: tuple[str, ...]
    groups: tuple[str, ...]
    weights: Weights
    rules: frozenset[str]
    earlier: tuple["Tagger | Interpolation", ...] = ()
    floor: float = 0.0

    @property
    def needs_pos(self) -> bool:
        return "pos" in self.groups or any(model.needs_pos for model in self.earlier)

    def tag(self, passages: Passages, pos: PosTags | None = None) -> Tagging:
        gains, transitions = self._gains(passages, pos), self.weights.transitions
        tags, certainty = np.zeros(len(gains), np.intp), np.ones(len(gains))
        tokens, lengths = contested(gains, transitions)
        if len(tokens):
            scores = with_zero_tag(gains.take(tokens, axis=0))
            tags[tokens] = path = best_paths(scores, lengths, transitions)
            behind = np.minimum(scores - scores[np.arange(len(path)), path][:, None], 10)
            certainty[tokens] = 1 / np.einsum("ij->i", np.exp(SHARPNESS * behind, dtype=np.float64))
        return Tagging(tags, certainty)

    def probabilities(self, passages: Passages, pos: PosTags | None = None) -> Scores:
        """[token, tag]"""
        scores = with_zero_tag(self._gains(passages, pos))
        return _by_window(passages).marginals(SHARPNESS * scores, SHARPNESS * self.weights.transitions)

    def _gains(self, passages: Passages, pos: PosTags | None) -> Scores:
        earlier = [model.tag(passages, pos).tags for model in self.earlier]
        gains = featurize(as_known_to(passages, self.rules), self.groups, pos, earlier).gains(self.weights)
        gains[passages.is_padding] = _NEVER
        return gains


@dataclass(frozen=True)
class Interpolation:
    """LinInt: per token, P(tag) = alpha · P_source(tag) + (1 - alpha) · P_target(tag)."""

    source: "Tagger | Interpolation"
    target: "Tagger | Interpolation"
    alpha: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.alpha <= 1:
            raise LvefError(f"alpha is the source model's share, from 0 to 1, not {self.alpha}.")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.source.labels + self.target.labels))

    @property
    def rules(self) -> frozenset[str]:
        return self.source.rules | self.target.rules

    @property
    def floor(self) -> float:
        return self.alpha * self.source.floor + (1 - self.alpha) * self.target.floor

    @property
    def needs_pos(self) -> bool:
        return self.source.needs_pos or self.target.needs_pos

    def tag(self, passages: Passages, pos: PosTags | None = None) -> Tagging:
        """The legal tag sequence with the highest product of mixed probabilities."""
        if self.alpha in (0, 1):  # a model with no share isn't run
            model = self.source if self.alpha else self.target
            tags, certainty = model.tag(passages, pos)
            return Tagging(self._tags_of(model)[tags], certainty)
        mixed = self.probabilities(passages, pos)
        scores = np.log(np.maximum(mixed, 1e-30))
        scores[passages.is_padding, 1:] = _NEVER
        tags = _by_window(passages).viterbi(scores, np.where(legal_transitions(len(self.labels)), 0, -np.inf))
        return Tagging(tags, mixed[np.arange(len(tags)), tags])

    def probabilities(self, passages: Passages, pos: PosTags | None = None) -> Scores:
        mixed = np.zeros((len(passages.tokens), 2 * len(self.labels) + 1))
        for model, share in ((self.source, self.alpha), (self.target, 1 - self.alpha)):
            mixed[:, self._tags_of(model)] += share * model.probabilities(passages, pos)
        return mixed

    def _tags_of(self, model: "Tagger | Interpolation") -> Indices:
        """Our tag for each of the model's."""
        return np.array(
            [0, *(2 * self.labels.index(label) + part for label in model.labels for part in (1, 2))]
        )


AnyTagger = Tagger | Interpolation


def _by_window(passages: Passages) -> Lattice:
    firsts, _ = passages.token_ranges()
    return Lattice(np.diff(firsts, prepend=0, append=len(passages.tokens)))
