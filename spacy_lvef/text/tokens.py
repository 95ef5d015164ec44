"""Cut all the windows of a batch into tokens at once, as arrays.

A token is a run of letters, a number, a line end, a run of one ruling sign (`---`, `...`), an arrow
or any other sign. So `LVEF=35-40%` is six tokens.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .characters import DIGIT, EDGE, KINDS, LETTER, NEWLINE, SIGN, SPACE, Bytes, eight_bytes, fold

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

PADDING = 4  # edge tokens around each window: no feature reaches from one window into the next
_STEPS_BACK = np.arange(1, PADDING + 1)[:, None]
_TAB_WIDTH = 4
_MARGIN = " " * 8
_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
# Arrays, since numpy converts a scalar at each use.
_MIXER, _HALF = np.array(0x9E3779B97F4A7C15, np.uint64), np.array(32, np.uint64)
_NINES = bytes.maketrans(b"012345678", b"9" * 9).lower()
_RULING = bytes(byte in b"-._=*~#>" for byte in range(256))


@dataclass(frozen=True)
class Tokens:
    """Offsets are into `buffer`, the folded windows end to end. Words ignore case and digits read as 9."""

    buffer: Bytes
    starts: Indices
    ends: Indices
    kinds: Bytes
    head: Hashes  # the first 8 bytes
    tail: Hashes  # the last 8 bytes, the last one highest
    words: Hashes

    def __len__(self) -> int:
        return len(self.starts)

    def gaps(self, chosen: Indices) -> Indices:
        """How wide the space before each is. A tab parts columns, as a run of spaces does."""
        starts = self.starts.take(chosen)
        return starts - self.ends.take(chosen - 1) + _TAB_WIDTH * (self.buffer.take(starts - 1) == ord("\t"))

    def select(self, chosen: Indices) -> "Tokens":
        columns = self.starts, self.ends, self.kinds, self.head, self.tail, self.words
        return Tokens(self.buffer, *(column.take(chosen) for column in columns))  # type: ignore[arg-type]


def mix(first: Hashes, second: NDArray[np.unsignedinteger | np.bool_]) -> Hashes:
    """Hash two columns into one. Saved weights depend on this, so it never changes."""
    mixed = first * _MIXER
    mixed ^= mixed >> _HALF
    mixed += second
    return mixed


def tokenize(pieces: Sequence[str]) -> tuple[Tokens, Indices]:
    """The tokens of all pieces, with padding around each, and where each piece starts in the buffer."""
    text = fold((" " * PADDING).join([_MARGIN, *pieces, _MARGIN]))
    buffer = np.frombuffer(text, np.uint8)  # the same memory
    origins = np.array([len(piece) + PADDING for piece in (_MARGIN, *pieces)]).cumsum()
    buffer[origins - _STEPS_BACK] = EDGE
    kinds = np.frombuffer(text.translate(KINDS), np.uint8)
    _join_decimals(buffer, kinds)

    now, previous = buffer[1:], buffer[:-1]
    goes_on = (kinds[1:] == kinds[:-1]) & (kinds[1:] < NEWLINE)
    goes_on |= (now == previous) & np.frombuffer(text.translate(_RULING), bool)[1:] & (kinds[1:] == SIGN)
    goes_on |= (now == ord(">")) & (previous == ord("-"))
    is_small, is_capital = buffer - 97 < 26, buffer - 65 < 26  # a label glued to a value: "goodLVEF:"
    goes_on[1:-2] &= ~(is_small[:-4] & is_small[1:-3] & is_capital[2:-2] & is_capital[3:-1] & is_capital[4:])
    cuts = (~goes_on).nonzero()[0] + 1
    cut_kinds = kinds.take(cuts[:-1])
    kept = (cut_kinds != SPACE).nonzero()[0]
    starts, ends, token_kinds = cuts.take(kept), cuts.take(kept + 1), cut_kinds.take(kept)

    lengths = ends - starts
    normal = np.frombuffer(text.translate(_NINES), np.uint8)
    if len(runs := ((token_kinds == SIGN) & (lengths > 2)).nonzero()[0]):
        normal[starts[runs] + 1] = normal[ends[runs] - 1]  # a run of any length reads as its two ends
        lengths[runs] = 2
    normal[starts[buffer.take(starts) == ord("0")]] = ord("0")  # tells 0.45 from 5.45
    view = eight_bytes(normal)
    short = np.minimum(lengths, 8)
    head = view[starts] & _FIRST_BYTES.take(short)
    tail = view[starts + lengths - 8] & ~_FIRST_BYTES.take(8 - short)
    words = mix(mix(head, lengths.view(np.uint64)), tail)
    return Tokens(buffer, starts, ends, token_kinds, head, tail, words), origins[:-1]


def _join_decimals(buffer: Bytes, kinds: Bytes) -> None:
    """Make the point of `0.45`, `42,5` and `.45` part of the number."""
    points = (((buffer[:-1] == ord(".")) | (buffer[:-1] == ord(","))) & (kinds[1:] == DIGIT)).nonzero()[0]
    if not len(points):
        return
    before = buffer[points - 1]
    leading = (buffer[points] == ord(".")) & (kinds[points - 1] != LETTER)
    leading &= (before != ord(".")) & (before != ord("%")) & (before != ord(")"))
    kinds[points[leading | (kinds[points - 1] == DIGIT)]] = DIGIT
