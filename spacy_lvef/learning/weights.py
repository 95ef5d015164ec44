"""Trained weights. A feature is known only by its slot, a 22-bit hash, so no text is kept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..text.tokens import Hashes

Slots = NDArray[np.int32]

NO_FEATURE = 0
RESERVED = 256  # slot 0 is no feature; slot 1 + t is "the previous tag is t"
N_SLOTS = RESERVED + (1 << 22) + 16  # a feature's offsets take the slots after its own
_SPREAD = np.uint64(0xD6E8FEB86659FD93)
_BLOCK = 1 << 14  # features looked up at a time, to stay in the processor's cache


def slots_of(hashes: Hashes, salt: int | Hashes) -> Slots:
    spread = hashes + np.asarray(salt, np.uint64)
    spread *= _SPREAD
    spread >>= np.uint64(42)
    return np.add(spread, RESERVED, dtype=np.int32, casting="unsafe")


@dataclass(frozen=True)
class Weights:
    """`gains[i, t - 1]` is what feature `slots[i]` gives tag t over tag 0. `transitions` is [previous, next]."""

    slots: Slots
    gains: NDArray[np.float32]
    transitions: NDArray[np.float32]

    def score(self, features: Slots) -> NDArray[np.float32]:
        """[feature, token] slots to [token, tag - 1] gains."""
        row_of, rows = self._table
        scores = np.empty((features.shape[1], rows.shape[1]), np.float32)
        step = max(_BLOCK // max(len(features), 1), 1)
        for start in range(0, len(scores), step):
            found = rows.take(
                row_of.take(features[:, start : start + step], mode="clip"), axis=0, mode="clip"
            )
            np.add.reduce(found, out=scores[start : start + step])
        return scores

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, ...]]:
        return Weights, (self.slots, self.gains, self.transitions)  # worker processes rebuild the table

    @cached_property
    def _table(self) -> tuple[Slots, NDArray[np.float32]]:
        row_of = np.zeros(N_SLOTS, np.int32)
        row_of[self.slots] = np.arange(1, len(self.slots) + 1)
        return row_of, np.concatenate([np.zeros((1, self.gains.shape[1]), np.float32), self.gains])
