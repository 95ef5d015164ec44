"""A table of HTML or RTF as a line for each row, with tabs between its cells.

The readers of those formats leave these control characters in the text, and `settle_tables` takes them out.
"""

import re

from .view import PlainView

ROW = "\x1e"  # a line end before or after a row
CELL = "\x1f"  # between two cells
WIDER = "\x1d"  # at the start of a cell, for each further column that it spans

_WIDE_CELL = re.compile(f"({WIDER}+)[^{ROW}{CELL}{WIDER}]*")
_MOST_LINE_ENDS = 3  # a cell with more holds a part of the page, whose lines matter


def settle_tables(view: PlainView) -> None:
    if WIDER in view.text:
        view.edit(
            edit
            for cell in _WIDE_CELL.finditer(view.text)
            for edit in ((*cell.span(1), ""), (cell.end(), cell.end(), _padding(cell)))
        )
    if CELL in view.text:
        view.text = "\n".join([_on_one_line(row) if CELL in row else row for row in view.text.split(ROW)])
    view.swap(ROW, "\n")


def _padding(cell: re.Match[str]) -> str:
    return CELL * len(cell[1]) if cell.string.startswith(CELL, cell.end()) else ""


def _on_one_line(row: str) -> str:
    if "\n" not in row:
        return row.replace(CELL, "\t")
    cells = row.split(CELL)
    return "\t".join(
        cell if cell.count("\n") > _MOST_LINE_ENDS else cell.replace("\n", " ") for cell in cells
    )
