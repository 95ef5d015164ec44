"""Parquet, read a few pages at a time however large its row groups are."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES
from ...errors import LvefError
from ..extras import require
from ..layout import Layout
from ..notes import Chunk, Notes, Parsed, gather
from .source import Source, decoded

# A worker reads row groups for itself, unless one is so large that its results would pile up.
_CHUNK_BYTES = 16 << 20
_MOST_CHUNK_BYTES = 256 << 20
_MOST_CHUNK_ROWS = 1 << 16


def read(source: Source) -> Iterator[Chunk]:
    with source.seekable() as stream, _opened(stream, source.name) as file:
        layout = source.find([*file.schema_arrow.names, *_partition(file, source.name)])
        first, total = 1, file.metadata.num_rows
        for groups, rows, size in _runs(file.metadata):
            if source.path and size <= _MOST_CHUNK_BYTES and rows <= _MOST_CHUNK_ROWS:
                # Nothing is read here, so move on as if it were: the progress bar follows the file.
                stream.seek(source.path.stat().st_size * (first - 1 + rows) // max(total, 1))
                yield partial(_read_again, source.path, source.name, layout, groups, first)
            else:
                yield from (Parsed([notes]) for notes in _notes(file, source.name, layout, groups, first))
            first += rows


def _partition(file: Any, name: str) -> dict[str, str | None]:
    """The columns that Spark and Hive keep in the names of `key=value` folders."""
    pairs = (map(unquote, folder.split("=", 1)) for folder in Path(name).parent.parts if "=" in folder)
    return {
        key: None if cell == "__HIVE_DEFAULT_PARTITION__" else cell
        for key, cell in pairs
        if key not in file.schema_arrow.names
    }


@contextmanager
def _opened(where: Any, name: str) -> Iterator[Any]:
    arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
    try:
        yield parquet.ParquetFile(
            where, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
    except (arrow.ArrowException, OSError, UnicodeError, OverflowError):
        raise LvefError(f"{name} is damaged, or is not a Parquet file.") from None


def _runs(metadata: Any) -> Iterator[tuple[list[int], int, int]]:
    """Row groups joined into runs, each with its rows and bytes."""
    groups, rows, size = [], 0, 0
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        groups.append(index)
        rows, size = rows + group.num_rows, size + group.total_byte_size
        if size >= _CHUNK_BYTES or rows >= 2 * BATCH_NOTES or index == metadata.num_row_groups - 1:
            yield groups, rows, size
            groups, rows, size = [], 0, 0


def _read_again(path: Path, name: str, layout: Layout, groups: list[int], first: int) -> Iterator[Notes]:
    with _opened(path, name) as file, file:
        yield from _notes(file, name, layout, groups, first)


def _notes(file: Any, name: str, layout: Layout, groups: list[int], first: int) -> Iterator[Notes]:
    partition = _partition(file, name)
    types = file.schema_arrow.types + [require("pyarrow", "parquet").string()] * len(partition)
    carried = [None if at is None else types[at] for at in (layout.id, *layout.kept)]
    wanted = [layout.names[at] for at in layout.used if layout.names[at] not in partition]
    sample = file.metadata.row_group(groups[0])
    # Capped, because dictionary encoding can make the text look far shorter than it is.
    count = min(1280, 1 + BATCH_CHARACTERS * sample.num_rows // max(sample.total_byte_size, 1))
    for batch in file.iter_batches(count, groups, wanted, use_threads=False):
        numbers = range(first, first + len(batch))
        yield gather(
            layout, partial(_cells, batch, layout, partition), name, f"{name}, row ", numbers, (), carried
        )
        first += len(batch)


def _cells(batch: Any, layout: Layout, partition: dict[str, str | None], position: int) -> list[Any]:
    if layout.names[position] in partition:
        return [partition[layout.names[position]]] * len(batch)
    column = batch.column(layout.names[position])
    cells = column.to_pylist()
    if str(column.type) in ("binary", "large_binary"):  # as Hive and Impala store strings
        return [None if cell is None else decoded(cell) for cell in cells]
    return cells
