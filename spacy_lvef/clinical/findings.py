"""A quote placed in time: its dates, read against the date of its note."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from ..text.dates import Period, has_year, periods_of
from ..text.relative_dates import is_vague, period_before
from .quotes import Tense
from .records import Measurement, Quote

# A note with no date is read as written on this day, after every date that it can name.
UNDATED = date(2400, 12, 31)
_IN_OUR_ERA = date(2300, 1, 1).toordinal()


class Note(NamedTuple):
    id: str = ""
    written: datetime | None = None

    @property
    def day(self) -> date:
        return self.written.date() if self.written else UNDATED

    @property
    def moment(self) -> float:
        """Days since the year 1, with the time of day as a fraction."""
        if (written := self.written) is None:
            return UNDATED.toordinal()
        utc = written.astimezone(UTC) if written.tzinfo else written
        return utc.toordinal() + (utc.hour * 3600 + utc.minute * 60 + utc.second) / 86400


class Finding(NamedTuple):
    """A quote, its note, and when its study can have been done."""

    quote: Quote
    note: Note
    periods: tuple[Period, ...]  # one for each reading of its date, the likeliest first; none without one
    date_source: str | None
    snippet: str = ""
    wording: bytes = b""  # a digest of the text around it, by which a copy is known

    @property
    def value(self) -> Measurement:
        return self.quote.value

    @property
    def is_dated(self) -> bool:
        """Whether its periods bind. Otherwise they only suggest a day, up to its note's."""
        return self.date_source not in (None, "note", "episode")

    @property
    def step(self) -> tuple[int, int]:
        """Its place in time among its note's quotes, by their wording alone."""
        return self.quote.tense, self.quote.value.start


def is_known(day: int) -> bool:
    """False for a day that was counted from UNDATED."""
    return 1 < day < _IN_OUR_ERA


def place(quotes: Sequence[Quote], note: Note, order: str | None) -> list[Finding]:
    """`order` is "mdy" or "dmy", for dates such as 03/04/2021."""
    findings = [Finding(quote, note, *_when(quote, note, order)) for quote in quotes]
    if note.written is None and any(f.value.date and has_year(f.value.date) for f in findings):
        # Beside dates with years, "3/21" is more likely March 2021 than a day of this year.
        return [
            f._replace(periods=tuple(sorted(f.periods, key=lambda p: not is_known(p.last)))) for f in findings
        ]
    return findings


def _when(quote: Quote, note: Note, order: str | None) -> tuple[tuple[Period, ...], str | None]:
    value, day = quote.value, note.day
    if value.date and (periods := periods_of(value.date, day, order)):
        return periods, value.date_source or "text"
    if value.relative_date and (period := period_before(value.relative_date, day)):
        return (period,), "episode" if is_vague(value.relative_date) else "relative"
    today = day.toordinal()
    if quote.clues.is_report and quote.tense >= Tense.PRESENT:
        return (Period(today, today, today),), "report"
    return ((Period(1, today, today),), "note") if quote.tense >= Tense.PRESENT else ((), None)
