"""Turn passages into feature slots, by the groups that are switched on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import LvefError
from ..learning.decoding import Scores
from ..learning.weights import NO_FEATURE, Slots, Weights, slots_of
from ..rules.passages import Passages
from ..text.tokens import PADDING, Hashes, Indices, mix
from . import context_features, paper_features
from .context_features import Surroundings
from .loose_features import loose_slots, loose_values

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
LOOSE = "loose"
GROUPS = ("pos", *_TOKEN_GROUPS, *_PHRASE_GROUPS, LOOSE)
# Without shapes, nothing depends on letter case.
DEFAULT_GROUPS = ("word", "affix", "morphology", "rules", "classes", *_PHRASE_GROUPS)


@dataclass(frozen=True)
class Features:
    """[feature, token] slots: `dense` for every token, and each of `sparse` for the tokens beside it."""

    dense: Slots
    sparse: list[tuple[Slots, Indices]]

    def gains(self, weights: Weights) -> Scores:
        gains = weights.score(self.dense)
        for slots, focus in self.sparse:
            gains[focus] += weights.score(slots)
        return gains

    def matrix(self) -> Slots:
        blocks = [self.dense]
        for slots, focus in self.sparse:
            blocks.append(np.full((len(slots), self.dense.shape[1]), NO_FEATURE, np.int32))
            blocks[-1][:, focus] = slots
        return np.concatenate(blocks)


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
    return Features(dense, [_by_token(passages, *part) for part in _phrase_features(passages, groups)])


def _phrase_features(passages: Passages, groups: Sequence[str]) -> Iterator[tuple[Slots, Indices]]:
    """[feature, item] slots, with their items."""
    around = Surroundings(passages, passages.items.places("CANDIDATE"))
    named = [feature for name, group in _PHRASE_GROUPS.items() if name in groups for feature in group(around)]
    if named:
        kinds = around.kind(around.chosen)
        mixed_kinds = mix(kinds, kinds)
        slots = slots_of([("phrase", kinds), *((name, hashes ^ mixed_kinds) for name, hashes in named)])
        yield slots, around.chosen
    if LOOSE in groups and len(values := loose_values(passages)):
        yield loose_slots(passages, values), values


def _by_token(passages: Passages, slots: Slots, chosen: Indices) -> tuple[Slots, Indices]:
    """The later tokens of a phrase take the slot after its first token's."""
    firsts = passages.items.firsts
    lengths = firsts.take(chosen + 1) - firsts.take(chosen)
    steps = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
    return slots.repeat(lengths, axis=1) + (steps > 0), firsts.take(chosen).repeat(lengths) + steps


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
