"""Trained weights. A feature is known only by its slot, a 22-bit hash, so no text is kept."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from .arrays import Hashes

Slots = NDArray[np.int32]

NO_FEATURE = 0
RESERVED = 256  # slot 0 is no feature; slot 1 + t is "the previous tag is t"
N_SLOTS = RESERVED + (1 << 22) + 16  # a feature's offsets take the slots after its own
_SPREAD = np.uint64(0xD6E8FEB86659FD93)
_UNUSED_BITS = np.uint64(42)
_BLOCK = 1 << 16  # features looked up at a time, to stay in the processor's cache


def slots_of(named: Sequence[tuple[str, Hashes]]) -> Slots:
    """[feature, token] slots, for columns of hashes and for stacks of columns that share a name."""
    stacks = [hashes if hashes.ndim > 1 else hashes[None] for _, hashes in named]
    spread = np.concatenate(stacks)
    spread += _salts(tuple([name for name, _ in named]), tuple(map(len, stacks)))
    spread *= _SPREAD
    spread >>= _UNUSED_BITS
    return np.add(spread, RESERVED, dtype=np.int32, casting="unsafe")


def salt(name: str) -> int:
    return zlib.crc32(name.encode()) * 0x9E3779B1


@cache
def _salts(names: tuple[str, ...], heights: tuple[int, ...]) -> Hashes:
    return np.array([salt(name) for name in names], np.uint64).repeat(heights)[:, None]


@dataclass(frozen=True)
class Weights:
    """`gains[i, t - 1]` is what `slots[i]` gives tag t over tag 0. `transitions` is [previous, next]."""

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
