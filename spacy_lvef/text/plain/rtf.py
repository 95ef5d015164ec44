"""Rich Text Format."""

import re

from ..characters import raised
from .memo import remembered
from .tables import CELL, ROW, settle_tables
from .view import PlainView

_START = re.compile(r"\\(?<!\\\\)(?<!\\E\\)(?:rtf1|pard?(?![A-Za-z]))")


def _rest_of_group(depth: int) -> str:
    inner = rf"|\{{{_rest_of_group(depth - 1)}" if depth else ""
    return rf"(?:[^{{}}\\]++|\\.{inner})*+\}}?"


_UNSHOWN = r"\*|(?:fonttbl|colortbl|stylesheet|info|pict|nonshppict|listtable|revtbl)(?![a-z])"
_CONTROLS = (
    r"\\(?!u-?\d)(?:super ?[0-9]{1,2}+(?=[\\}])|[a-zA-Z]++(?:-?\d++)?+ ?|[-*:|\n])",
    rf"\{{(?:\n?\\(?:{_UNSHOWN}){_rest_of_group(8)})?+",
    r"\}",
    r"\n",
)
_CONTROL = re.compile("|".join(_CONTROLS), re.DOTALL)
_BYTE = r"'[0-9a-fA-F]{2}"


def _codes(stand_in: str) -> re.Pattern[str]:
    """A run of controls, or one coded character. Branches open with literals, for a quick search."""
    runs = "|".join(f"{first}(?:{_CONTROL.pattern})*+" for first in _CONTROLS)
    character = rf"\\(?:u-?\d{{1,5}}+ ?(?:\n?(?:{stand_in}))?|{_BYTE}|[\\{{}}~_])"
    return re.compile(f"({runs}|{character})", re.DOTALL)


# A stand-in for older readers follows each Unicode character, unless the document says `\uc0`.
_CODES, _CODES_WITHOUT_STAND_INS = _codes(rf"\\{_BYTE}|[^\\{{}}\n]"), _codes(r"\\'3f|\?")
_CHARACTER = re.compile(rf"\\(?:u(-?\d+)|({_BYTE})|([\\{{}}~_]))")
_WORD = re.compile(r"\\([a-zA-Z]+|\n) ?(-?\d*)")
_MEANINGS = {
    **dict.fromkeys(["par", "line", "sect", "page", "column", "nestrow", "\n"], "\n"),
    **dict.fromkeys(["tab", "nestcell"], "\t"),
    **dict.fromkeys(["emspace", "enspace", "qmspace"], " "),
    **{"cell": CELL, "row": ROW, "endash": "–", "emdash": "—", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
_HIDING_WORDS = ("v", "strike", "striked", "deleted")
_HIDING = re.compile(rf"\\(?:{'|'.join(_HIDING_WORDS)})1?(?![a-z0-9])")
_TICKED = re.compile(r"\\ffres1(?!\d)|\\ffres25.{0,200}\\ffdefres1", re.DOTALL)


def rtf_start(text: str) -> int | None:
    """A note may have plain text before its RTF, or be a piece of RTF that has lost its header."""
    if text.startswith("{\\rtf"):
        return 0
    return text.rfind("\n", 0, found.start()) + 1 if (found := _START.search(text)) else None


def read_rtf(view: PlainView) -> None:
    text = view.text
    if "\\" not in text or (start := rtf_start(text)) is None:
        return
    end = text.rfind("}") + 1
    if end <= start or text.find("\\", end) >= 0:
        end = len(text)
    old = _CODES.split(text[start:end])
    if "\\uc0" in (codes := "".join(set(old[1::2]))):
        old = _CODES_WITHOUT_STAND_INS.split(text[start:end])
    new = old.copy()
    new[1::2] = map(_shown, old[1::2])
    if _HIDING.search(codes):
        _drop_hidden(old, new)
    view.rewrite([text[:start], *old, text[end:]], [text[:start], *new, text[end:]])
    settle_tables(view)


@remembered
def _shown(codes: str) -> str:
    if character := _CHARACTER.match(codes):
        number, byte, sign = character.groups()
        if byte:
            return bytes.fromhex(byte[1:]).decode("cp1252", "ignore") or chr(int(byte[1:], 16))
        return chr(int(number[:6]) % 0x10000) if number else {"~": " ", "_": "-"}.get(sign, sign)
    shown = "".join(map(_meaning, _CONTROL.findall(codes))).replace(CELL + ROW, ROW)
    if "\\trowd" in codes and shown.endswith("\n"):
        return shown[:-1] + ROW
    return shown


@remembered
def _meaning(control: str) -> str:
    if "\\fftype1" in control:
        return "[x]" if _TICKED.search(control) else "[ ]"
    if not (word := _WORD.match(control)):
        return ""
    return raised(word[2]) if word[1] == "super" else _MEANINGS.get(word[1], "")


def _drop_hidden(old: list[str], new: list[str]) -> None:
    """Hidden and struck-out text was withdrawn. A group ends the formats that were set in it."""
    hiding: frozenset[str] = frozenset()
    outer = []
    for i in range(1, len(old), 2):
        if hiding and _CHARACTER.match(old[i]):
            new[i] = ""
        for switch in _switches(old[i]):
            if switch == "{":
                outer.append(hiding)
            elif switch == "}":
                hiding = outer.pop() if outer else frozenset()
            elif switch == "plain":
                hiding = frozenset()
            else:
                hiding = hiding - {switch[:-1]} if switch.endswith("0") else hiding | {switch.rstrip("1")}
        if hiding:
            new[i + 1] = ""


@remembered
def _switches(codes: str) -> list[str]:
    controls = [] if _CHARACTER.match(codes) else _CONTROL.findall(codes)
    words = (control.strip("\\ ") for control in controls)
    return [word for word in words if word.rstrip("01") in ("{", "}", "plain", *_HIDING_WORDS)]
