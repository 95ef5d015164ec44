"""What the words around a value say of its place in time, once its study is known."""

from ...rules.meanings import Timing
from ...rules.wordings import Mark, Offsets
from ...text.structure import Reach
from ..records import Clues, Rank
from .headings import Headings
from .ranks import part_of, rank_of
from .reports import Reports
from .ties import REACH, Tie, ToldStudy, Value


class ClueReader:
    """For one note."""

    def __init__(self, reports: Reports, headings: Headings) -> None:
        self.reports, self.headings = reports, headings
        self.text, self.wordings = reports.text, reports.wordings
        self.counted_from: dict[int, tuple[Mark, ...]] = {}  # by the start of a date

    def of(self, value: Value, told: ToldStudy | None, tie: Tie, order: str | None, was_known: bool) -> Clues:
        """`was_known` says that a report gives the value as known before its own study."""
        date, is_report = (told.date, told.is_report) if told else (None, False)
        is_placed = bool(date) or is_report
        is_background = not told and (
            tie.says("background", value, 150) or self.headings.is_under("background", value.place)
        )
        is_news = bool(tie.cues.last("news", max(tie.since, value.start - 60), value.start))
        is_set_back = tie.is_apart and value.timing is not Timing.LATEST and not (is_background or is_news)
        if not is_placed and self.wordings["long_ago"].match(self.text, value.end):
            is_set_back = True
        timing = Timing.EARLIER if is_set_back else value.timing
        if was_known and not date:
            timing, is_background, is_news = min(timing, Timing.UNMARKED), True, False
        is_in_stay = is_just_done = False
        if told and told.method and not (is_placed or is_set_back or tie.says("background", value, 60)):
            is_just_done = tie.says("just_done", value, 150)
            is_in_stay = value.timing is not Timing.LATEST and self.headings.is_under(
                "stay", value.place, Reach.TITLE
            )
        written_on = None
        if told and told.date_source == "relative":
            written_on = self.reports.written_on("written_on", value.start, in_entry=True)
        elif is_in_stay and not is_just_done:
            written_on = self.reports.written_on("stay_ends", value.start, in_entry=False)
        elif value.status == "current" and not (is_placed or is_background):
            written_on = self.reports.written_on("written_on", value.start, in_entry="addendum" in tie.cues)
        rank = rank_of(self.text, value, tie, told, self.wordings)
        is_a_read = rank in (Rank.PRELIMINARY, Rank.CORRECTION)
        diagnosis = None if value.is_number else tie.cues.last("diagnosis_name", 0, value.start)
        return Clues(
            timing=timing,
            study=told or (tie.sentence, tie.is_apart),
            kind=told.kind if told else None,
            rank=rank,
            is_in_table=is_a_read and part_of(value, self.wordings) is Rank.TABLE,
            is_report=is_report,
            is_background=is_background,
            is_news=is_news or self.text.startswith(" now", value.end),
            is_in_stay=is_in_stay,
            is_just_done=is_just_done,
            has_doubtful_date=bool(told and self._has_doubtful_date(value, told)),
            written_on=written_on,
            counted_from=self._dates_before(date) if date else (),
            date_order=order,
            names_diagnosis=bool(diagnosis and diagnosis[1] == value.start),
        )

    def _has_doubtful_date(self, value: Value, told: ToldStudy) -> bool:
        """Whether sentences stand between it and its date, or its "today" is in quotation marks."""
        if not told.date or told.is_report:
            return False
        line = max(value.place.line[0], value.start - REACH)
        if told.date_source == "relative" and self.text.count('"', line, value.start) % 2:
            return True
        return not told.is_heading and self.text.count(". ", told.date[1], value.start) > 1

    def _dates_before(self, date: Offsets) -> tuple[str, ...]:
        """Those that a date is counted from."""
        if self.wordings["hospital_day"].match(self.text, *date) and (admitted := self.reports.admission):
            return (self.text[slice(*admitted)],)
        return tuple(self.text[mark.start : mark.end] for mark in self.counted_from.get(date[0], ()))
