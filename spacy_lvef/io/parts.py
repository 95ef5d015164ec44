"""One note from its rows: the last version, with its lines in order. Every interface joins notes here."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

from ..errors import LvefError
from .cells import as_identifier, is_missing
from .column_names import name_key
from .layout import Layout
from .pieces import join_pieces

_NUMBER = re.compile(r"[vV]?(\d{1,30}(\.\d{1,9})?([eE]\+?\d\d?)?)")


def join_rows(
    layout: Layout, versions: Sequence[Any], lines: Sequence[Any], texts: Sequence[Any]
) -> tuple[list[int], str]:
    """The rows that make up the note, in order, and its text. The first of them gives the other cells."""
    rows = _last_version(layout, versions)
    if len(rows) == 1 and (layout.may_number_notes or _number(lines[rows[0]]) in (None, 0, 1)):
        return rows, texts[rows[0]] or ""
    numbered: dict[Decimal | None, int] = {}
    for row in rows:  # a join in the query may have repeated a row, which does no harm
        if (texts[numbered.setdefault(_number(lines[row]), row)] or "") != (texts[row] or ""):
            same = " and ".join(filter(None, map(layout.name, (layout.id, layout.version, layout.line))))
            raise LvefError(
                f"rows with the same {same} have different text. Export a column that tells them apart"
            )
    order = sorted(number for number in numbered if number is not None)
    if len(numbered) > 1 and None in numbered:
        raise LvefError(f"a row of a split note has no number in {layout.name(layout.line)}")
    if order and (order[0] > 1 or any(b - a != 1 for a, b in pairwise(order))):
        split = f"a note is split over rows by {layout.name(layout.line)}"
        cause = (
            f"{split}, and one of them is missing. Export every row, blank ones too"
            if layout.id is not None
            else f"{split}, and no id says which rows are its own. Name the note's id column"
        )
        raise LvefError(f"{cause}, or rename that column if each row is a whole note")
    rows = [numbered[number] for number in order] or rows[:1]
    pieces = [texts[row] or "" for row in rows]
    if not all(isinstance(piece, str) for piece in pieces):
        raise LvefError("a part of a split note is not text")
    return rows, join_pieces(pieces, layout.name(layout.text), layout.name(layout.version))


def _number(cell: Any) -> Decimal | None:
    match = _NUMBER.fullmatch(as_identifier(cell))
    return Decimal(match[1]) if match else None


def _last_version(layout: Layout, versions: Sequence[Any]) -> list[int]:
    rows = range(len(versions))
    if isinstance(versions[0], tuple):  # a rank from FHIR or HL7, where of two equals the later counts
        return [max(reversed(rows), key=versions.__getitem__)]
    spelled = ["" if is_missing(cell) else as_identifier(cell) for cell in versions]
    if len(set(spelled)) == 1:
        return list(rows)
    if not all(re.fullmatch(r"[vV]?\d{1,30}(\.\d{1,9})*", version) for version in spelled):
        raise LvefError(
            f"a note's versions can't be put in order, as {layout.name(layout.version)} is not a number"
        )
    if name_key(layout.name(layout.version)).endswith(
        "datereal"
    ):  # Epic's: a day, and its contact in hundredths
        spelled = [str(int((_number(version) or 0) * 100)) for version in spelled]
    ranks = [tuple(map(int, version.lstrip("vV").split("."))) for version in spelled]
    last = max(ranks)
    return [row for row in rows if ranks[row] == last]
