"""Values that stand in a column under their mention."""

import re

from ..text.tokens import Tokens
from .grammar import Grammar
from .phrases import Items

_CELL = re.compile(rb"[^\s|]+(?: [^\s|]+)*")
_MOST_ROWS = 12
_LONGEST_ROW = 200


def values_under(mention: int, tokens: Tokens, items: Items, grammar: Grammar) -> list[int]:
    """The value items in the rows below, if the mention heads a column of a table."""
    at = int(tokens.starts[items.firsts[mention]])
    start = max(at - _LONGEST_ROW, 0)
    text = tokens.buffer[start : at + _LONGEST_ROW * _MOST_ROWS].tobytes()
    at -= start
    header_start = max(text.rfind(b"\n", 0, at), text.rfind(b"\0", 0, at)) + 1
    header, *rows = text[header_start:].partition(b"\0")[0].split(b"\n", _MOST_ROWS + 1)[:_MOST_ROWS]
    headings = [cell.span() for cell in _CELL.finditer(header)]
    if len(headings) < 2 or len(header) > _LONGEST_ROW:
        return []
    column = sum(left <= at - header_start for left, _ in headings) - 1
    left, right = headings[column]
    values = []
    row_start = start + header_start + len(header) + 1
    for row in rows:
        cells = [cell.span() for cell in _CELL.finditer(row, 0, _LONGEST_ROW)]
        if len(cells) < 2 and row.strip(b" -=_|+"):
            break
        under = (
            [cells[column]]
            if len(cells) == len(headings)
            else [c for c in cells if c[0] < right and c[1] > left]
        )
        for cell_start, _ in under:
            item = int(items.of_token[tokens.starts.searchsorted(row_start + cell_start)])
            if grammar.mask("VALUE")[items.symbols[item]]:
                values.append(item)
        row_start += len(row) + 1
    return values
