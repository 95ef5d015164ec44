"""The cells of a table that belong to a mention: those beside it in its row, or under it in its column."""

from collections.abc import Iterator

from .passages import Passages


def cells_beside(passages: Passages, mention: int) -> Iterator[range]:
    """The items of each later cell of its row."""
    place = passages.place(mention)
    if place.row and not place.row.is_header:
        for cell in place.row.cells[place.column + 1 :]:
            yield passages.items_between(mention, cell.start, cell.end)


def cells_under(passages: Passages, mention: int) -> Iterator[range]:
    """The items of each cell that it heads."""
    place = passages.place(mention)
    if place.row and place.row.is_header:
        header = place.row.cells[place.column]
        for row in place.row.table.rows:
            for column, cell in enumerate(row.cells):
                if header in row.headers_of(column):
                    yield passages.items_between(mention, cell.start, cell.end)
