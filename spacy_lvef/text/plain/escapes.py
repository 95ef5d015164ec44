"""Escapes that an export or an HL7 interface left in the text."""

import re

from .view import PlainView

_HL7_SIGNS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", "H": "", "N": ""}
_HL7 = re.compile(
    r"(\\(?:\.(?:br|sp|ce|fi|nf|in|ti|sk) ?[+-]?\d{0,3}|[FSTREHN]|X0D\\\\X0A|X(?:[0-9A-Fa-f]{2}){1,40})\\)"
)
_BACKSLASH = re.compile(r"""(\\(?:\\{0,3}+(?:r\\{1,4}n|[nrt])|["'/\\]|u[0-9a-fA-F]{4}|x[0-9a-f]{2}))""")
_ESCAPED_TEXT = re.compile(r"\\(?:[nrt]|u[0-9a-fA-F]{4})")
_GLUED = re.compile(r"\\(?:[nrt]|u[0-9a-fA-F]{4}|x[0-9a-f]{2})[A-Za-z]")
_SHEET = re.compile(r"(_x00[01][0-9A-F]_)")  # how a workbook stores a control character


def may_hide_words(stored: str) -> bool:
    """Whether a scan of the stored text for whole words could miss one that the plain view has."""
    return "\\" in stored and "{\\rtf" not in stored and bool(_GLUED.search(stored))


def undo_escapes(view: PlainView) -> None:
    if "_" in view.text and "_x00" in view.text:
        view.replace(_SHEET, lambda escape: chr(int(escape[2:6], 16)))
    if "\\" not in view.text or "{\\rtf" in view.text:
        return
    view.replace(_HL7, _hl7_meaning)
    if "{\\rtf" not in view.text and _ESCAPED_TEXT.search(view.text):
        view.replace(_BACKSLASH, _backslash_meaning)


def _hl7_meaning(escape: str) -> str:
    code = escape[1:-1]
    if code[0] == "X":
        return bytes.fromhex(code.replace("\\\\X", "")[1:]).decode("cp1252", "replace")
    if code[0] == ".":
        return {"br": "\n", "ce": "\n", "sp": "\n\n", "sk": "  "}.get(code[1:3], "")
    return _HL7_SIGNS[code]


def _backslash_meaning(escape: str) -> str:
    if escape[1] in "ux":
        return chr(int(escape[2:], 16))
    return {"n": "\n", "r": "\n", "t": "\t"}.get(escape[-1], escape[-1])
