"""Signs that were saved in one encoding and read in another."""

import re

from .view import PlainView

_MISREAD = re.compile(r"([ÂÃ][\x80-\xbf]|â[^\0-\x7f]{2})")
_LOST_DASH = re.compile(r"([?¿\ufffd](?:(?<=[\d%].)|(?<=[\d%] .))[?¿\ufffd]{0,2}+(?= ?\d))")


def mend_signs(view: PlainView) -> None:
    if not view.text.isascii():
        view.replace(_MISREAD, _reread)
    if "?" in view.text or not view.text.isascii():
        view.replace(_LOST_DASH, lambda _: "-")


def _reread(misread: str) -> str:
    for encoding in ("cp1252", "latin-1"):
        try:
            return misread.encode(encoding).decode()
        except UnicodeError:
            continue
    return misread
