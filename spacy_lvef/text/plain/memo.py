"""Editors write the same markup again and again, so each stretch of it is worked out once."""

from collections.abc import Callable
from typing import TypeVar

_Meaning = TypeVar("_Meaning")
_MOST_KEPT, _LONGEST_KEPT = 4096, 4096


class _Memo(dict[str, _Meaning]):
    def __init__(self, work_out: Callable[[str], _Meaning]) -> None:
        self.work_out = work_out

    def __missing__(self, markup: str) -> _Meaning:
        meaning = self.work_out(markup)
        if len(markup) <= _LONGEST_KEPT:
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[markup] = meaning
        return meaning


def remembered(work_out: Callable[[str], _Meaning]) -> Callable[[str], _Meaning]:
    """Like `lru_cache`, but it doesn't hold on to an embedded picture."""
    return _Memo(work_out).__getitem__
