"""What CSV and xlsx share: a header somewhere near the top, then rows of cells."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...clinical.extractor import BATCH_CHARACTERS
from ..cells import TOO_LONG, as_text
from ..column_names import FirstRow
from ..columns import Columns
from ..layout import Layout
from ..notes import BadRow, Notes, Parsed, gather, in_batches
from .source import Source

TITLE_ROWS = 50  # how far down the header may be


def width(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Sequence[Sequence[str]], columns: Columns) -> int:
    """The index of the header among the first rows: the widest row, if none names a text column."""
    best, best_rank, widest = max(range(len(rows)), key=lambda i: width(rows[i])), (False, 0), 0
    for index, cells in enumerate(rows):
        short = [cell if len(cell) < 200 else "" for cell in cells]
        if columns.heads(short):
            rank = bool(columns.matches("id", short)), width(cells)
            # A title is narrower than the header. A data row that happens to say "Report" is not wider.
            if rank > best_rank and (rank[0] or rank[1] > widest or widest <= 1):
                best, best_rank = index, rank
        widest = max(widest, width(cells))
    return best


def layout_of(header: Sequence[str], source: Source) -> Layout:
    return source.find(FirstRow(cell.strip().lstrip("\ufeff") for cell in header))


def table_chunks(
    rows: Iterable[tuple[int, Sequence[Any]] | BadRow], layout: Layout, file: str, place: str
) -> Iterator[Parsed]:
    """Batch numbered rows, leaving out blank ones and the header where joined exports repeat it."""

    def is_note(cells: Sequence[Any]) -> bool:
        if cells[layout.main] == layout.names[layout.main]:
            return tuple(as_text(cell).strip("\ufeff ") for cell in cells) != layout.names
        return any(as_text(cell).strip() for cell in cells)

    def length(row: Any) -> int:
        if isinstance(
            row, BadRow
        ):  # one that is too long ends its batch, to be reported before its end is sought
            return BATCH_CHARACTERS if row.message.endswith(TOO_LONG) else 0
        return len(row[1][layout.main])

    def notes_of(batch: list[Any]) -> Notes:
        good = [row for row in batch if not isinstance(row, BadRow)]
        bad = [row for row in batch if isinstance(row, BadRow)]
        return gather(layout, lambda at: [row[at] for _, row in good], file, place, [n for n, _ in good], bad)

    for batch in in_batches((row for row in rows if isinstance(row, BadRow) or is_note(row[1])), length):
        yield Parsed([notes_of(batch)])
