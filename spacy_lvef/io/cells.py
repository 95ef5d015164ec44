"""One cell of an export: its text, whether it stands for nothing, and the damage that it may show."""

import base64
import re
from collections.abc import Iterable
from datetime import date
from typing import Any

import orjson

from ..clinical.extractor import MAX_NOTE_LENGTH

TOO_LONG = f"the note is longer than the limit of {MAX_NOTE_LENGTH:,} characters"
_STAND_INS = {
    *("", "null", "(null)", "<null>", "[null]", "nan", "nat", "none", "na", "<na>", "n/a", "#n/a", "#null!"),
    *("\\n", '""', ".", "?", "-", "--", "unknown", "unk", "missing", "*missing*", "*unknown at this time*"),
}
_IN_ERROR = re.compile(
    r"(?i)((entered|filed|charted)[ _-])?in[ _-]error|erroneous|retracted|deleted|voided|cancell?ed"
)
# Excel's 1.23457E+11, and a float that is too large for its last digits. R's 1e+05 is exact.
_ROUNDED = re.compile(r"^ *\d([.,]\d+)?(E\+\d+|e\+(1[5-9]|[2-9]\d)) *$", re.MULTILINE)
_ENCODED = re.compile(r"(?:\\x|0x)(?P<hex>[0-9A-Fa-f]{16,})$|[A-Za-z0-9+/][A-Za-z0-9+/\r\n]{6,}={0,2}\s*$")
_A_DOCUMENT = re.compile(  # a file's signature, or words
    rb"%PDF|PK\x03\x04|\x1f\x8b\x08|\xff\xfe.\0|\{\\rtf|<[!?a-z]{4}|"
    rb"(?!(?s:.*)[\0-\x08\x0e-\x1f])(?s:.*)\w\w:? \w"
)


def as_text(cell: Any) -> str:
    """A cell of any type, as a text format shows it."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, bool | list | dict):
        return orjson.dumps(cell, default=str).decode()
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def as_identifier(cell: Any) -> str:
    """An id without the padding of a CHAR column, or the ".0" that pandas adds to a column with gaps."""
    text = as_text(cell).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def is_missing(cell: Any) -> bool:
    """True for an empty cell, and for the ways in which databases and statistics packages spell one."""
    return as_text(cell).strip().lower() in _STAND_INS


def any_missing(cells: Iterable[Any]) -> bool:
    return not _STAND_INS.isdisjoint(map(str.lower, map(str.strip, map(str, cells))))


def is_set(flag: Any) -> bool:
    return as_identifier(flag).lower() in ("1", "-1", "y", "yes", "t", "true")


def says_in_error(status: Any) -> bool:
    return bool(_IN_ERROR.fullmatch(as_text(status).strip()))


def with_sections(text: Any, sections: Iterable[tuple[str, Any]]) -> Any:
    """The text, and then under its name each section that is not already lines of it."""
    if not isinstance(text, str):
        return text  # it is refused later, by its row
    lines = "\n".join(["", *map(str.strip, text.splitlines()), ""])
    told = ((name, as_text(cell)) for name, cell in sections if not is_missing(cell))
    further = (f"{name}:\n{cell}" for name, cell in told if f"\n{cell.strip()}\n" not in lines)
    return "\n\n".join(filter(None, (text, *further)))


def fault_of(text: object) -> str | None:
    if not isinstance(text, str):
        return f"the note is of type {type(text).__name__}, not text"
    return TOO_LONG if len(text) > MAX_NOTE_LENGTH else None


def id_damage(ids: Iterable[Any]) -> str | None:
    """Rounded ids would merge different patients or notes."""
    spelled = "\n".join(map(str, ids))
    if "+" in spelled and _ROUNDED.search(spelled):
        return (
            "has ids that were rounded to scientific notation, as Excel does, so different ones may now be"
            " the same. Export it again, with that column as text"
        )
    return None


def text_damage(texts: Iterable[Any]) -> str | None:
    """An encoded note would pass for one with no EF."""
    for text in texts:
        if isinstance(text, str) and text.find(" ", 0, 60) < 0 and (match := _ENCODED.match(text[:400])):
            digits = match["hex"] or "".join(match[0].split()).rstrip("=")
            start = bytes.fromhex(digits[: len(digits) & ~1]) if match["hex"] else _from_base64(digits)
            if _A_DOCUMENT.match(start) and (len(start) > 30 or start.isascii()):
                return f"is in {'hexadecimal' if match['hex'] else 'base64'}. Export it decoded, as text"
    return None


def _from_base64(digits: str) -> bytes:
    return base64.b64decode(digits[: -1 if len(digits) % 4 == 1 else None] + "==")
