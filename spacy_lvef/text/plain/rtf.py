"""Rich Text Format."""

import re
from functools import lru_cache

from .view import PlainView

_UNSHOWN = r"\{\n?\\(?:\*|(?:fonttbl|colortbl|stylesheet|info|pict|object|listtable)\b)"
_GROUP_REST = r"(?:[^{}\\]++|\\.)*+\}?"
for _ in range(6):
    _GROUP_REST = rf"(?:[^{{}}\\]++|\\.|\{{{_GROUP_REST})*+\}}?"
_CODE = (
    rf"{_UNSHOWN}{_GROUP_REST}|[{{}}\n]|\\u-?\d{{1,5}} ?(?:\\'[0-9a-fA-F]{{2}}|[^\\{{}}])?"
    r"|\\[a-zA-Z]++(?:-?\d++)? ?|\\'[0-9a-fA-F]{2}|\\."
)
_CODES = re.compile(rf"((?:{_CODE})++)", re.DOTALL)
_ONE_CODE = re.compile(_CODE, re.DOTALL)
_WORD = re.compile(r"\\([a-zA-Z]+|.)(-?\d{1,5})?", re.DOTALL)
_MEANINGS = {
    **dict.fromkeys(["par", "line", "row", "sect", "page", "\n"], "\n"),
    **dict.fromkeys(["tab", "cell"], "\t"),
    **dict.fromkeys(["~", "emspace", "enspace"], " "),
    **{sign: sign for sign in "\\{}"},
    **{"_": "-", "endash": "–", "emdash": "—", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}


def read_rtf(view: PlainView) -> None:
    if "\\" in view.text and "{\\rtf" in view.text:
        view.replace(_CODES, _shown)


@lru_cache(4096)
def _shown(codes: str) -> str:
    return "".join(map(_meaning, _ONE_CODE.findall(codes))).replace("\t\n", "\n")


def _meaning(code: str) -> str:
    if not (word := _WORD.match(code)):
        return ""
    if word[1] == "'" and len(code) == 4:
        return bytes.fromhex(code[2:]).decode("cp1252", "replace")
    if word[1] == "u" and word[2]:
        return chr(int(word[2]) % 0x10000)
    return _MEANINGS.get(word[1], "")
