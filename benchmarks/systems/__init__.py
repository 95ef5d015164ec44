"""What is timed. Each function imports its libraries when called, so a process loads only its own."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Spans = list[dict[str, Any]]


class System(NamedTuple):
    """Only `read` is timed. `prepare` makes its input from texts, and `spans` reads one note's output."""

    read: Callable[[Any], Iterable[Any]]
    spans: Callable[[Any], Spans] | None = None
    prepare: Callable[[list[str]], Any] = list
