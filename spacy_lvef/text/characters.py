"""Fold any text to one byte a character, so that offsets stay as they are and look-alikes read alike."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

EDGE = 0  # stands between windows; no character folds to it
SPACE, LETTER, DIGIT, NEWLINE, SIGN = range(5)

# The signs that mean something and that ASCII lacks take the bytes from 128 up.
_OWN_BYTE = "≤≥±→↑↓☒☐•¤ə"
_LOOK_ALIKES = {
    " ": "\0\x1f\x7f\xa0\xad\u1680\u202f\u205f\u2060\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x2010))),
    "\n": "\r\v\f\x85\u2028\u2029",
    "-": "‐‑‒–—―−﹘﹣\x96\x97",
    "'": "‘’′´`",
    '"': "“”„″",
    "~": "∼≈≃≅˜〜",
    ".": "·⋅…",
    "/": "⁄∕",
    "|": "│┃║¦",
    "x": "×",
    "%": "﹪",
    "<": "˂﹤",
    ">": "˃﹥",
    "≤": "≦⩽",
    "≥": "≧⩾",
    "→": "⇒➔➜➝➞⟶⇨➡",
    "☒": "☑✓✔✗✘■⊠◉",
    "☐": "□▢◻○❏",
    "•": "●◦▪‣∙",
}


def _byte(character: str) -> int:
    return ord(character) if character.isascii() else 128 + _OWN_BYTE.index(character)


def _fold_table() -> Bytes:
    table = np.full(0x10000, _byte("ə"), np.uint8)  # any other letter
    for first, last in ((0, 0xBF), (0x2000, 0x303F), (0xD800, 0xF8FF), (0xFE00, 0xFFFF)):
        table[first : last + 1] = _byte("¤")  # any other sign
    table[32:127] = np.arange(32, 127)
    table[0xFF01:0xFF5F] = np.arange(33, 127)  # full-width forms
    table[[9, 10]] = 9, 10
    for code in range(0xC0, 0x180):
        if (base := unicodedata.normalize("NFD", chr(code))[0]).isascii():
            table[code] = ord(base)
    for character in _OWN_BYTE:
        table[ord(character)] = _byte(character)
    for character, look_alikes in _LOOK_ALIKES.items():
        table[[ord(c) for c in look_alikes]] = _byte(character)
    return table


def _kind_table() -> Bytes:
    table = np.full(256, SIGN, np.uint8)
    table[[9, 32]] = SPACE
    table[10] = NEWLINE
    table[48:58] = DIGIT
    table[65:91] = table[97:123] = table[_byte("ə")] = LETTER
    return table


_LETTER_FOR_ZERO = re.compile(rb"0o(?![a-z/])")  # in text translated by _SHAPES
_SHAPES = bytes.maketrans(b"123456789", b"0" * 9).lower()
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FOLD = _fold_table()
_FOLD_ASCII = _FOLD[:256].tobytes()
_UNFOLD = {128 + i: character for i, character in enumerate(_OWN_BYTE)}
KINDS = _kind_table().tobytes()  # a table for bytes.translate


def fold(text: str) -> bytearray:
    if text.isascii():
        folded = bytearray(text, "ascii").translate(_FOLD_ASCII)
    else:
        folded = bytearray(
            _FOLD.take(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), mode="clip")
        )
    # Scanned and mistyped text has "2O-25%", which must not read as 25.
    for slip in _LETTER_FOR_ZERO.finditer(folded.translate(_SHAPES)):
        folded[slip.start() + 1] = ord("0")
    return folded


def lowered(text: str) -> str:
    """The text folded and in lower case, with its offsets as they were."""
    if text.isascii() and "\r" not in text:
        return text.lower()
    return fold(text).lower().decode("latin-1")


def plain(text: str) -> str:
    """The text folded, in lower case, with single spaces."""
    folded = fold(text).lower().decode("latin-1")
    return " ".join((folded if text.isascii() else folded.translate(_UNFOLD)).split())


def raised(digits: str) -> str:
    """As a superscript, so that a footnote's number doesn't lengthen the number before it."""
    return digits.translate(_SUPERSCRIPTS)


def eight_bytes(buffer: Bytes | bytes) -> NDArray[np.uint64]:
    """A view whose item i is the 8 bytes from i on, the first of them lowest."""
    return np.ndarray((len(buffer) - 7,), "<u8", buffer, strides=(1,))
