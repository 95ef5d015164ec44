"""Turn passages into feature slots, by the groups that are switched on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import LvefError
from ..learning.decoding import Scores
from ..learning.weights import NO_FEATURE, Slots, Weights, slots_of
from ..rules.passages import Passages
from ..text.tokens import PADDING, Hashes, Indices, mix
from . import context_features, paper_features
from .context_features import Surroundings

# For each note, where each token of an earlier tagger starts, and a hash of its tag.
PosTags = Sequence[tuple[Indices, Hashes]]

_STEPS = np.arange(2 * PADDING + 1, dtype=np.int32)[:, None]
_TOKEN_GROUPS = {
    "word": paper_features.words,
    "shape": paper_features.shapes,
    "affix": paper_features.affixes,
    "morphology": paper_features.morphology,
    "rules": paper_features.rule_tags,
    "classes": context_features.classes,
}
_PHRASE_GROUPS = {
    "neighbours": Surroundings.neighbours,
    "mentions": Surroundings.mentions,
    "chamber": Surroundings.chamber,
    "layout": Surroundings.layout,
    "structure": Surroundings.structure,
}
GROUPS = ("pos", *_TOKEN_GROUPS, *_PHRASE_GROUPS)
# Without shapes, nothing depends on letter case.
DEFAULT_GROUPS = ("word", "affix", "morphology", "rules", "classes", *_PHRASE_GROUPS)


@dataclass(frozen=True)
class Features:
    """[feature, token] slots: `dense` for every token, `sparse` for the tokens in `focus`."""

    dense: Slots
    sparse: Slots
    focus: Indices

    def gains(self, weights: Weights) -> Scores:
        gains = weights.score(self.dense)
        gains[self.focus] += weights.score(self.sparse)
        return gains

    def matrix(self) -> Slots:
        sparse = np.full((len(self.sparse), self.dense.shape[1]), NO_FEATURE, np.int32)
        sparse[:, self.focus] = self.sparse
        return np.concatenate([self.dense, sparse])


def check_groups(groups: Sequence[str]) -> None:
    if unknown := [group for group in groups if group not in GROUPS]:
        raise LvefError(f"Unknown feature group {unknown[0]!r}. The groups are: {', '.join(GROUPS)}.")


def featurize(
    passages: Passages, groups: Sequence[str], pos: PosTags | None = None, earlier: Sequence[Indices] = ()
) -> Features:
    """`earlier` has other models' tags for the same tokens."""
    length = len(passages.tokens)
    columns: list[paper_features.Column] = [("bias", np.zeros(length, np.uint64), (0,))]
    columns += [
        column for name, group in _TOKEN_GROUPS.items() if name in groups for column in group(passages)
    ]
    if "pos" in groups:
        columns += paper_features.with_pairs("pos", _pos_column(passages, pos), 4)
    columns += [(f"model {i}", tags.astype(np.uint64), range(-2, 3)) for i, tags in enumerate(earlier)]

    slots = slots_of([(name, column) for name, column, _ in columns])
    dense = np.zeros((sum(len(offsets) for *_, offsets in columns), length), np.int32)
    row, inner = 0, max(length - 2 * PADDING, 0)
    for own, (_, _, offsets) in zip(slots, columns, strict=True):
        # Each row of the view is the column moved by one more token. Offset i takes the slot i further on.
        moved = np.ndarray(
            (len(offsets), inner), np.int32, own, 4 * (PADDING + offsets[0]) * (inner > 0), (4, 4)
        )
        np.add(moved, _STEPS[: len(offsets)], out=dense[row : row + len(offsets), PADDING:-PADDING])
        row += len(offsets)
    return Features(dense, *_phrase_features(passages, groups))


def _phrase_features(passages: Passages, groups: Sequence[str]) -> tuple[Slots, Indices]:
    items = passages.items
    is_chosen = passages.grammar.mask("CANDIDATE").take(items.symbols)
    around = Surroundings(passages, is_chosen.nonzero()[0])
    named = [feature for name, group in _PHRASE_GROUPS.items() if name in groups for feature in group(around)]
    if not named:
        return np.zeros((0, 0), np.int32), np.zeros(0, np.intp)
    kinds = around.kind(around.chosen)
    mixed_kinds = mix(kinds, kinds)
    slots = slots_of([("phrase", kinds), *((name, hashes ^ mixed_kinds) for name, hashes in named)])
    focus = is_chosen.take(items.of_token).nonzero()[0]
    of_focus = items.of_token.take(focus)
    # The later tokens of a phrase take the slot after its first token's.
    return slots.take(around.chosen.searchsorted(of_focus), axis=1) + (
        items.firsts.take(of_focus) != focus
    ), focus


def _pos_column(passages: Passages, pos: PosTags | None) -> Hashes:
    if pos is None:
        raise LvefError(
            "This model has POS features, which need the tags of a spaCy tagger. "
            "Put a tagger before it in a pipeline, or train without the 'pos' group."
        )
    column = np.zeros(len(passages.tokens), np.uint64)
    for window, first, stop in zip(passages.windows, *passages.token_ranges(), strict=True):
        starts, tags = pos[window.note]
        tokens = np.arange(first, stop)
        offsets = passages.locate_stored(tokens, tokens + 1)[1]
        column[first:stop] = tags.take(starts.searchsorted(offsets, "right") - 1, mode="clip")
    return column
