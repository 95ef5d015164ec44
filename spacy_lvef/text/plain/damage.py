"""Signs that were saved in one encoding or font and read in another, or lost on the way."""

import re
from collections.abc import Iterator

from .view import Edit, PlainView


class _Misreading:
    """UTF-8 read in a one-byte encoding: `–` as `â€“`. Only the first bytes that notes use are looked for."""

    def __init__(self, encoding: str, first_bytes: bytes) -> None:
        self.bytes = {chr(byte): byte for byte in range(0x80, 0x100) if encoding == "cp1252"}  # or Latin-1
        self.bytes |= {bytes([byte]).decode(encoding, "ignore"): byte for byte in range(0x80, 0x100)}
        self.bytes["\ufffd"] = 0x90  # the likeliest of those that Windows-1252 lacks
        further = "".join(re.escape(sign) for sign, byte in self.bytes.items() if byte < 0xC0)
        self.firsts = first_bytes.decode(encoding)
        sequences = (f"{sign}[{further}]{{{1 + (self.bytes[sign] >= 0xE0)}}}" for sign in self.firsts)
        self.pattern = re.compile(f"({'|'.join(sequences)})")

    def mend(self, misread: str) -> str:
        return bytes(map(self.bytes.__getitem__, misread)).decode()


_WINDOWS = _Misreading("cp1252", b"\xc2\xc3\xc5\xcb\xce\xe2\xef")
# Text that has been through two systems was misread twice.
_MISREADINGS = (_WINDOWS, _WINDOWS, _Misreading("mac_roman", b"\xc2\xc3\xe2"), _Misreading("cp437", b"\xe2"))
# What a later clean-up leaves of misread signs, and the private codes of the Symbol and Wingdings fonts.
_REMAINS = {"â¥": "≥", "â¤": "≤", "â?¥": "≥", "â?¤": "≤", 'â€"': "–", "Â ": " "} | {
    chr(0xF000 + code): sign
    for code, sign in zip(
        b"\xb3\xa3\xb1\x2d\xb7\xa7\xae\xe0\xfe\xfd\x78\xfc\xa8\x6f\x71", "≥≤±-••→→☒☒☒☒☐☐☐", strict=True
    )
}
_PERCENTAGE = r"(?= ?\d\d(?:\.\d)? ?%)"
_REMAIN = re.compile(f"({'|'.join(map(re.escape, _REMAINS))}|³(?<!m³){_PERCENTAGE}|£{_PERCENTAGE}|\xad)")
_REMAINS |= {"³": "≥", "£": "≤"}  # the Symbol font's, in any other font

_LOST_SIGNS = "?¿\ufffdâûñÐÑ\xad"
_SUSPECT = re.compile(f"[ÂÃÎï‚¬√Γ³£\uf000-\uf0ff{_LOST_SIGNS}]")
_ASCII = bytes(range(128))
_LOST = re.compile(rf"[{_LOST_SIGNS}](?:(?<=[\d%].)|(?<=[\d%] .))[{_LOST_SIGNS}]{{0,2}}+(?= ?\d|%)")
_LOST_IN_ASCII = re.compile(r"\?(?:(?<=[\d%].)|(?<=[\d%] .))\?{0,2}+(?= ?\d|%)")  # a quicker search
_NUMBER_BEFORE = re.compile(r"(\d+(?:\.\d+)?) ?%?( ?)\Z")
_NUMBER_AFTER = re.compile(r"( ?)(\d{1,4}(?:\.\d{1,4})?)")


def mend_signs(view: PlainView) -> None:
    is_suspect = not view.text.isascii() and _SUSPECT.search(_beyond_ascii(view.text))
    if is_suspect:
        for misreading in _MISREADINGS:
            if any(first in view.text for first in misreading.firsts):
                view.replace(misreading.pattern, misreading.mend)
        view.edit(_lost_signs(view.text, _LOST))
        view.replace(_REMAIN, lambda remain: _REMAINS.get(remain, ""))
    elif "?" in view.text:
        view.edit(_lost_signs(view.text, _LOST_IN_ASCII))


def _beyond_ascii(text: str) -> str:
    return text.encode("utf-8", "ignore").translate(None, _ASCII).decode()


def _lost_signs(text: str, pattern: re.Pattern[str]) -> Iterator[Edit]:
    """Between two numbers, their sizes tell what stood there: `40?45`, `55?5` and `55?35`."""
    for lost in pattern.finditer(text):
        start, end = lost.span()
        before, after = _NUMBER_BEFORE.search(text, max(start - 12, 0), start), _NUMBER_AFTER.match(text, end)
        if not after:
            yield start, end, " "
        elif before and before[2] == after[1]:  # unlike a question's `35%? 2 weeks`
            first, second = float(before[1]), float(after[2])
            yield start, end, "-" if second > first else "±" if 3 * second < first else "→"
