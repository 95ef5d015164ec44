"""Whether 03/04/2021 is in March or April, as an export's other dates tell it."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Any

from ..clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES
from ..clinical.settings import DateOrder
from ..errors import LvefError
from .cells import TOO_LONG, as_identifier
from .dates import BARE_NUMBER, EITHER_ORDER, YEAR_FIRST, is_bare_number, parse_date, possible_orders
from .notes import Chunk, Notes

Chunks = Iterator[tuple[Chunk, int]]


class DateEvidence:
    """What a date column shows. It comes to the same in whatever order the rows are added."""

    def __init__(
        self, cells: Sequence[Any] = (), where: Callable[[int], str] = lambda _: "The DataFrame"
    ) -> None:
        self.forms: dict[
            frozenset[str], str
        ] = {}  # the orders that a date fits, and the first such date's place
        self.bare_number: str | None = None
        spelled = list(map(str, cells))
        for text in dict.fromkeys(spelled):
            if text[4:5] == "-" and text[:4].isdigit():
                continue
            if orders := possible_orders(text.strip()):
                if orders not in self.forms and _is_a_date(text, orders):
                    self.forms[orders] = where(spelled.index(text))
            elif not self.bare_number and is_bare_number(as_identifier(text)):
                self.bare_number = where(spelled.index(text))

    @classmethod
    def of(cls, notes: Notes) -> "DateEvidence":
        return cls(notes.dates or (), notes.where)

    def add(self, other: "DateEvidence") -> None:
        for orders, where in other.forms.items():
            self.forms.setdefault(orders, where)
        self.bare_number = self.bare_number or other.bare_number

    @property
    def order(self) -> DateOrder | None:
        """The one order that fits every date."""
        fitting = self._fitting()
        return "mdy" if fitting == {"mdy"} else "dmy" if fitting == {"dmy"} else None

    @property
    def is_open(self) -> bool:
        """Whether some date needs an order that the dates so far don't give."""
        return bool(self.forms) and self.order is None

    def settle(self, given: DateOrder | None, needed: bool) -> DateOrder | None:
        """The order to read by. If the dates are `needed`, those that stay ambiguous are refused."""
        if needed and self.bare_number:
            raise LvefError(f"{self.bare_number}: the date {BARE_NUMBER}.")
        if needed and not given and self.is_open:
            if fitting := self._fitting():
                cause = YEAR_FIRST if "ymd" in fitting else EITHER_ORDER
                raise LvefError(f"{next(iter(self.forms.values()))}: the date {cause}.")
            places = [place for orders, place in self.forms.items() if not orders >= {"mdy", "dmy"}]
            raise LvefError(
                f"the dates are not all in one order ({'; '.join(places)}). Export them as 2024-03-31,"
                " or give --date-order mdy or dmy."
            )
        return given or self.order

    def _fitting(self) -> frozenset[str]:
        return frozenset({"mdy", "dmy", "ymd"}).intersection(*self.forms)


def _is_a_date(text: str, orders: frozenset[str]) -> bool:
    """A stand-in such as 12/31/9999 may be in another order than the real dates."""
    try:
        return orders == {"ymd"} or parse_date(text, min(orders)) is not None
    except LvefError:
        return False


@contextmanager
def looking_ahead(chunks: Chunks, to_the_end: bool) -> Iterator[tuple[DateEvidence, Chunks]]:
    """Read on until the order is plain, which is nearly always at once. Gives every chunk back."""
    evidence, held, notes, characters = DateEvidence(), 0, 0, 0
    with SpooledTemporaryFile(16 * BATCH_CHARACTERS) as spool:
        for item in chunks:
            pickle.dump(item, spool)
            held, has_dates, has_too_long = held + 1, False, False
            for batch in item[0]():
                evidence.add(DateEvidence.of(batch))
                notes, has_dates = notes + len(batch.ids), batch.dates is not None
                has_too_long = has_too_long or any(row.message.endswith(TOO_LONG) for row in batch.bad)
                characters += sum(len(text) for text in batch.texts if isinstance(text, str))
            is_enough = notes >= BATCH_NOTES or characters >= BATCH_CHARACTERS or (notes and not has_dates)
            if (is_enough or has_too_long) and not evidence.is_open and not to_the_end:
                break
        spool.seek(0)
        yield evidence, chain((pickle.load(spool) for _ in range(held)), chunks)
