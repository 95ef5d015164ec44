"""A pandas or Spark frame made ready as the command line makes a file ready.

Split notes are joined, earlier versions and notes entered in error are left out, damaged columns are
refused, and the date order is settled. The frame keeps its columns, so its layout still holds.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...clinical.settings import Settings
from ...errors import LvefError
from ..date_order import DateEvidence
from ..layout import Layout
from ..parts import join_rows
from .tables import FRAME, in_keywords


def settled(settings: Settings, layout: Layout, dates: Iterable[Any]) -> Settings:
    try:
        order = DateEvidence(list(dates)).settle(settings.date_order, layout.need != "unused")
    except LvefError as error:
        raise in_keywords(str(error)) from None
    return replace(settings, date_order=order)


def join_note(layout: Layout, which: str, *columns: Any) -> tuple[list[int], str]:
    try:
        return join_rows(layout, *columns)
    except LvefError as error:
        raise LvefError(f"{FRAME}, {which}: {error}.") from None
