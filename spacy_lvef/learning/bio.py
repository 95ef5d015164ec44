"""BIO tags. Tag 0 is O; label k has B = 2k + 1 and I = 2k + 2."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices


def legal_transitions(n_labels: int) -> NDArray[np.bool_]:
    """[previous, next]: an I tag follows only the B or I of its own label."""
    tags = np.arange(2 * n_labels + 1)
    is_inside = (tags > 0) & (tags % 2 == 0)
    return ~is_inside | ((tags[:, None] + 1) // 2 == tags // 2)


def to_tags(length: int, firsts: Indices, stops: Indices, labels: Indices) -> Indices:
    tags = np.zeros(length, np.intp)
    for first, stop, label in zip(firsts.tolist(), stops.tolist(), labels.tolist(), strict=True):
        tags[first:stop] = 2 * label + 2
    tags[firsts] = 2 * labels + 1
    return tags


def to_spans(tags: Indices) -> tuple[Indices, Indices, Indices]:
    """Each span's first token, the token after its last, and its label."""
    tagged = tags.nonzero()[0]
    openings = (tags[tagged] & 1).nonzero()[0]
    firsts = tagged[openings]
    lengths = np.append(openings[1:], len(tagged)) - openings
    return firsts, firsts + lengths, tags[firsts] // 2
