"""The feature groups of Kim et al. Each yields (name, a hash for each token, the offsets it is read at)."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..rules.passages import Passages
from ..text.characters import DIGIT, LETTER
from ..text.tokens import Hashes, mix

Column = tuple[str, Hashes, Sequence[int]]

_SHAPES = np.arange(256, dtype=np.uint64)
_SHAPES[48:58], _SHAPES[65:91], _SHAPES[97:123] = ord("9"), ord("A"), ord("a")


def with_pairs(name: str, column: Hashes, reach: int) -> Iterator[Column]:
    """The column at -reach … +reach, and the pairs (-2,-1) (-1,0) (0,1) (1,2)."""
    yield name, column, range(-reach, reach + 1)
    yield f"{name} pair", mix(column, np.concatenate([column[1:], column[:1]])), range(-2, 2)


def words(passages: Passages) -> Iterator[Column]:
    return with_pairs("word", passages.tokens.words, 4)


def shapes(passages: Passages) -> Iterator[Column]:
    """The first and the last character's kind: `EF` is AA, `ejection` aa and `Left` Aa."""
    tokens = passages.tokens
    first, last = (_SHAPES.take(tokens.buffer.take(at)) for at in (tokens.starts, tokens.ends - 1))
    return with_pairs("shape", first << np.uint64(8) | last * (tokens.ends - tokens.starts > 1), 3)


def affixes(passages: Passages) -> Iterator[Column]:
    for length in (1, 2, 3):
        yield f"prefix {length}", passages.tokens.head & np.uint64((1 << 8 * length) - 1), (0,)
        yield f"suffix {length}", passages.tokens.tail >> np.uint64(64 - 8 * length), (0,)


def morphology(passages: Passages) -> Iterator[Column]:
    """Letters, digits or a sign, and whether it touches letters or digits, as in `A4C`."""
    tokens = passages.tokens
    alphanumeric = (tokens.kinds == LETTER) | (tokens.kinds == DIGIT)
    joined = (tokens.starts[1:] == tokens.ends[:-1]) & alphanumeric[1:] & alphanumeric[:-1]
    column = tokens.kinds.astype(np.uint64) * np.uint64(4)
    column[1:] += joined
    column[:-1] += joined * np.uint64(2)
    yield "morphology", column, (0,)


def rule_tags(passages: Passages) -> Iterator[Column]:
    labels = passages.ruling.labels.take(passages.items.of_token).astype(np.uint64)
    tags = labels * np.uint64(2)
    tags[passages.items.firsts[:-1]] -= passages.ruling.labels > 0
    yield "rule tag", tags, range(-2, 3)
