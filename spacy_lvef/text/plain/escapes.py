"""Escapes that an export or an HL7 interface left in the text."""

import re

from .memo import remembered
from .rtf import rtf_start
from .view import PlainView

_HL7 = re.compile(
    r"(\\(?:\.(?:br|sp|ce|fi|nf|in|ti|sk) ?[+-]?\d{0,3}|[FSTREHN]|X0[Dd]\\\\X0[Aa]|X(?:[0-9A-Fa-f]{2})++)\\)"
)
_HL7_SIGNS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", "H": "", "N": ""}
_HL7_COMMANDS = {"br": "\n", "ce": "\n", "sp": "\n\n", "sk": "  "}
# HL7 parts the lines of a text with tildes. Writers mean "about" by one before an amount.
_TILDE = re.compile("(~)")
_TILDE_BEFORE_WORDS = re.compile(r"(~(?!(?<=[ (=]~) ?\d|(?<=[\d%]~)\d\d ?%))")
_TILDE_AFTER_WORDS = re.compile(r"~(?<=[^\s(~]~)(?!\d)")

_CODED = r"u[0-9a-fA-F]{4}|x[0-9a-f]{2}"
_BACKSLASH = re.compile(rf"""(\\(?:r\\n|[nrtf"'/\\]|{_CODED}))""")
_ANY_ESCAPE = re.compile(rf"\\(?:[nrt]|{_CODED})")
_SURE_ESCAPE = re.compile(rf"\\(?:[nrt](?![a-z])|{_CODED})")  # unlike `C:\notes` or `mild\trace`
_GLUED = re.compile(rf"\\(?:[nrtf]|{_CODED})[A-Za-z]")
_CONTROLS = {"n": "\n", "r": "\n", "f": "\n", "t": "\t"}
_MOST_LAYERS = 3

_WORKBOOK = re.compile(r"(_x00[01][0-9A-Fa-f]_)")  # a control character, as Excel stores it


def has_glued_escape(stored: str) -> bool:
    return rtf_start(stored) is None and bool(_GLUED.search(stored))


def undo_escapes(view: PlainView) -> None:
    if "_" in view.text:
        view.replace(_WORKBOOK, lambda escape: chr(int(escape[2:6], 16)))
    if "~" in view.text and "\n" not in view.text and rtf_start(view.text) is None:
        _part_at_tildes(view)
    for _ in range(_MOST_LAYERS):
        text = view.text
        if "\\" not in text or rtf_start(text) is not None:
            return
        view.replace(_HL7, _hl7_meaning)
        if view.text is text and (_SURE_ESCAPE if "\n" in text.rstrip() else _ANY_ESCAPE).search(text):
            view.replace(_BACKSLASH, _backslash_meaning)
        if view.text is text:
            return


def _part_at_tildes(view: PlainView) -> None:
    if _TILDE_AFTER_WORDS.search(view.text) and "\\.br\\" not in view.text:
        view.replace(_TILDE if "\\R\\" in view.text else _TILDE_BEFORE_WORDS, lambda _: "\n")


@remembered
def _hl7_meaning(escape: str) -> str:
    code = escape[1:-1]
    if code[0] == "X":  # UTF-8 among these bytes is mended with other misread text
        return bytes.fromhex(code[1:].replace("\\\\X", "")).decode("latin-1")
    return _HL7_COMMANDS.get(code[1:3], "") if code[0] == "." else _HL7_SIGNS[code]


@remembered
def _backslash_meaning(escape: str) -> str:
    return chr(int(escape[2:], 16)) if escape[1] in "ux" else _CONTROLS.get(escape[1], escape[1])
