"""The cells of a table that belong to a mention: those beside it in its row, or under it in its column."""

from collections.abc import Iterator

from ..text.tables import Row
from .passages import Passages


def cells_beside(passages: Passages, mention: int) -> Iterator[range]:
    """The items of each later cell of its row."""
    place = passages.place(mention)
    if place.row and not place.row.is_header:
        for cell in place.row.cells[place.column + 1 :]:
            yield passages.items_between(mention, cell.start, cell.end)


def cells_under(passages: Passages, mention: int) -> Iterator[range]:
    """The items of each cell that it heads."""
    return (cell for cell, is_under in _body(passages, mention) if is_under)


def other_cells(passages: Passages, mention: int) -> Iterator[range]:
    """The items of each cell under the other headers of its table."""
    return (cell for cell, is_under in _body(passages, mention) if not is_under)


def _body(passages: Passages, mention: int) -> Iterator[tuple[range, bool]]:
    """A mention at the head of the first column names the whole table, and no column of it."""
    place = passages.place(mention)
    if place.row and place.row.is_header:
        header = place.row.cells[place.column]
        rows = place.row.table.rows
        is_over_stubs = not place.column and all(header in row.headers_of(0) for row in rows[:1])
        names_table = is_over_stubs and not _opens_with_value(passages, mention, rows)
        for row in rows:
            for column, cell in enumerate(row.cells):
                is_under = column > 0 if names_table else header in row.headers_of(column)
                yield passages.items_between(mention, cell.start, cell.end), is_under


def _opens_with_value(passages: Passages, mention: int, rows: list[Row]) -> bool:
    cells = (passages.items_between(mention, *row.cells[0][:2]) for row in rows[:1])
    return any(cell and passages.items.is_a("VALUE", cell.start) for cell in cells)
