"""A quote placed in time: its dates, read against the date of its note."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from ..rules.meanings import Timing
from ..text.dates import Period, has_year, periods_following, periods_of
from ..text.relative_dates import is_vague, period_before, period_counted
from .intervals import USUAL_STAY
from .quotes import Tense
from .records import Measurement, Quote

# A note with no date is read as written on this day, after every date that it can name.
UNDATED = date(2400, 12, 31)
_MOST_COMPARED = 50  # of a note's quotes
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
    def moment(self) -> float:
        """When its study was most likely done, or else when it was told, as `Note.moment`."""
        if not self.periods or self.periods[0].best == self.note.day.toordinal():
            return self.note.moment
        return self.periods[0].best

    @property
    def step(self) -> tuple[int, int]:
        """Its place in time among its note's quotes, by their wording alone."""
        return self.quote.tense, self.quote.value.start


def is_known(day: int) -> bool:
    """False for a day that was counted from UNDATED."""
    return 1 < day < _IN_OUR_ERA


def place(quotes: Sequence[Quote], note: Note, order: str | None) -> list[Finding]:
    """`order` is "mdy" or "dmy", for dates such as 03/04/2021."""
    if note.written is None and len(quotes) > 1 and not all(map(_needs_no_day, quotes)):
        # Dates that are counted from different days can't be compared.
        quotes = [
            q._replace(clues=q.clues._replace(written_on=None)) if q.clues.written_on else q for q in quotes
        ]
    findings = [Finding(quote, note, *_when(quote, note.day, order)) for quote in quotes]
    dated = [finding for finding in findings if finding.is_dated] if len(findings) > 1 else []
    if dated:
        findings = [_in_its_story(finding, dated[-_MOST_COMPARED:]) for finding in findings]
    loose = [finding for finding in dated if _is_loose(finding)]
    if not loose or len(dated) < 2:
        return findings
    full = [finding for finding in dated if finding.value.date and has_year(finding.value.date)]
    full = sorted(full, key=lambda finding: finding.periods[0].last)[-_MOST_COMPARED:]
    end_of_arc = _end_of_arc(loose[:_MOST_COMPARED], order) if note.written is None and not full else None
    placed = {id(finding): _beside(finding, full, end_of_arc, order) for finding in loose}
    return [placed.get(id(finding), finding) for finding in findings]


def _needs_no_day(quote: Quote) -> bool:
    """Whether it is placed without its note's date."""
    if quote.value.date:
        return has_year(quote.value.date)
    return bool(quote.clues.written_on) or not (quote.value.relative_date or quote.tense >= Tense.PRESENT)


def _is_loose(finding: Finding) -> bool:
    """Whether it has no year, or is a quote's that reads as two days."""
    written = finding.value.date
    return not (written and has_year(written)) or (
        len(finding.periods) > 1 and finding.date_source != "header"
    )


def _in_its_story(finding: Finding, dated: list[Finding]) -> Finding:
    """An undated study is not the latest if its story goes on to a dated one: "Repeat echo on 6/8"."""
    if finding.date_source != "note" or finding.quote.tense != Tense.PRESENT or not finding.value.method:
        return finding
    for other in dated:
        timing = other.quote.clues.timing
        is_recent = other.value.status == "current" or (
            _is_loose(other) and finding.note.moment - other.moment <= USUAL_STAY
        )
        goes_on = timing is Timing.LATER or (
            timing is Timing.UNMARKED and finding.quote.clues.is_in_stay and is_recent
        )
        if goes_on and other.value.start > finding.value.start and other.value.method:
            return finding._replace(quote=finding.quote._replace(tense=Tense.DATED))
    return finding


def _beside(finding: Finding, full: list[Finding], end_of_arc: date | None, order: str | None) -> Finding:
    """Read "3/21" or "a year ago" by the note's other dates, where those say more than its own."""
    later = [other.periods[0].last for other in full if _comes_after(other, finding, order)]
    day = date.fromordinal(later[-1]) if later else end_of_arc if finding.value.date else None
    if day and (periods := _when(finding.quote, day, order)[0]):
        tense = min(finding.quote.tense, Tense.DATED)
        return finding._replace(periods=periods, quote=finding.quote._replace(tense=tense))
    if finding.note.written is None and finding.value.status == "current":  # 3/12 is then a day, not 2012
        return finding._replace(periods=tuple(sorted(finding.periods, key=lambda p: is_known(p.last))))
    return finding


def _comes_after(full: Finding, loose: Finding, order: str | None) -> bool:
    """Whether a study with a full date is the present from which a loose one is told."""
    period = full.periods[0]
    is_its_history = full.date_source == "header" and loose.value.start < full.value.start
    if period.first != period.last or (loose.quote.tense == Tense.LATEST and not is_its_history):
        return False
    if full.date_source == "header":  # a report tells of what came before its own study
        return True
    if loose.note.written or (loose.value.date and has_year(loose.value.date)):
        return False
    periods, _ = _when(loose.quote, date.fromordinal(period.last), order)
    if periods and loose.value.date and periods[0].first == periods[0].last:
        return period.last - periods[0].last <= USUAL_STAY
    is_long_ago = bool(periods) and periods[0].last - periods[0].first > 31
    is_set_back = loose.quote.clues.timing is Timing.EARLIER or loose.value.start > full.value.start
    return (
        is_set_back
        and full.value.status == "current"
        and (is_long_ago or bool(loose.value.date))
        and loose.value.status == "historical"
    )


def _as_a_day(text: str, written: date, order: str | None) -> int:
    """The last day of a date read as having no year."""
    periods = periods_of(text, written, order or "mdy")
    return next((period.last for period in periods if not is_known(period.last)), written.toordinal())


def _end_of_arc(loose: list[Finding], order: str | None) -> date | None:
    """The day that puts dates without a year closest together, so that December comes before January."""
    written = [f.value.date for f in loose if f.value.date and not is_known(max(f.periods).last)]

    def spread(day: date) -> int:
        return sum(day.toordinal() - _as_a_day(text, day, order) for text in written)

    ends = {date.fromordinal(_as_a_day(text, UNDATED, order)) for text in written}
    return min(sorted(ends), key=spread, default=None)


def _when(quote: Quote, day: date, order: str | None) -> tuple[tuple[Period, ...], str | None]:
    value, order = quote.value, order or quote.clues.date_order
    if value.date and (periods := periods_of(value.date, day, order)):
        if quote.clues.counted_from:
            periods = periods_following(value.date, quote.clues.counted_from[0], day, order)
        return periods, value.date_source or "text"
    if quote.clues.written_on and (days := periods_of(quote.clues.written_on, day, order)):
        day = date.fromordinal(max(days).last)
    if value.relative_date and quote.clues.counted_from:
        period = period_counted((*quote.clues.counted_from, value.relative_date), day, order)
        return ((period,), "episode") if period else ((), None)
    if value.relative_date and (period := period_before(value.relative_date, day)):
        return (period,), "episode" if is_vague(value.relative_date) else value.date_source
    today = day.toordinal()
    if quote.clues.is_report and quote.tense >= Tense.PRESENT:
        return (Period(today, today, today),), "report"
    return ((Period(1, today, today),), "note") if quote.tense >= Tense.PRESENT else ((), None)
