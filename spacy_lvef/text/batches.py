"""Group a stream of notes into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(
    items: Iterable[_Item], length: Callable[[_Item], int], most_length: int, most_items: int
) -> Iterator[list[_Item]]:
    """A batch ends with the item that takes it to either limit."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += length(item)
        if size >= most_length or len(batch) >= most_items:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
