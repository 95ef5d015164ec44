"""The study that a value comes from: its method and its date, where the text ties one to it."""

from bisect import bisect_left

from ..text.reader import Passages
from .dates import read_date

_METHODS = {"ECHO": "echo", "MRI": "mri", "NUCLEAR": "nuclear", "CT": "ct", "ANGIOGRAPHY": "angiography"}
# These name a method only when no study does: Simpson's rule and gating are used in MRI too.
_TECHNIQUES = {"ECHO_TECHNIQUE": "echo", "GATED": "nuclear"}


class Ties:
    def __init__(self, passages: Passages) -> None:
        self.passages = passages

    def method(self, value: int) -> str | None:
        return None

    def date(self, value: int) -> tuple[str | None, str | None]:
        return None, None
