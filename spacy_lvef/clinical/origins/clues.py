"""What the words around a value say of its place in time, once its study is known."""

from ...rules.meanings import Timing
from ...rules.wordings import Mark, Offsets
from ...text.structure import Reach
from ..records import Change, Clues, Rank
from .headings import Headings
from .ranks import part_of, rank_of
from .reports import Reports
from .ties import LONG_AGO, REACH, Tie, ToldStudy, Value

_ONE_PARAGRAPH = 200  # characters
_CHANGES = {"rise": Change.RISE, "fall": Change.FALL}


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
        is_long_ago = not is_placed and self._is_long_ago(value, tie)
        is_set_back |= is_long_ago
        timing = Timing.EARLIER if is_set_back else value.timing
        if timing > Timing.EARLIER and not is_placed and self.wordings["on_last"].match(self.text, value.end):
            timing = Timing.LATEST
        if was_known and not date:
            timing, is_background, is_news = min(timing, Timing.UNMARKED), True, False
        is_in_stay = is_just_done = is_result = False
        if told and told.method and not (is_placed or is_set_back or tie.says("background", value, 60)):
            is_result = not self.headings.is_under("background", value.place)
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
            is_news=is_news or self.text.startswith((" now", " again"), value.end),
            change=self._change(value, tie),
            is_result=is_result,
            is_presenting=(is_result and tie.says("shows", value, 60))
            or bool(tie.cues.last("presenting", value.start - _ONE_PARAGRAPH, value.start)),
            is_workup=not (is_placed or is_background or was_known) and self._is_workup(value, tie),
            has_recovered=bool(self.wordings["recovered_after"].match(self.text, value.end)),
            is_in_stay=is_in_stay,
            is_just_done=is_just_done,
            has_doubtful_date=bool(told and self._has_doubtful_date(value, told)),
            written_on=written_on,
            counted_from=self._dates_before(date) if date else (),
            date_order=order,
            names_diagnosis=bool(diagnosis and diagnosis[1] == value.start),
        )

    def _is_long_ago(self, value: Value, tie: Tie) -> bool:
        if tie.cues.last("former", max(tie.since, value.start - 80), value.start):
            return value.timing < Timing.LATER
        if value.status == "historical" and self.wordings["before_event"].match(self.text, value.end):
            return True
        return any(self.wordings[means].match(self.text, value.end) for means in LONG_AGO)

    def _change(self, value: Value, tie: Tie) -> Change:
        for means, change in _CHANGES.items():
            if tie.cues.last(means, max(tie.since, value.start - 40), value.start):
                return change
            if not value.is_number and self.wordings[means].match(self.text, value.start, value.end):
                return change
        return Change.NONE

    def _is_workup(self, value: Value, tie: Tie) -> bool:
        if "workup" not in tie.cues or tie.cues.last("former", tie.sentence, value.start):
            return False
        if value.status == "current" and tie.says("workup", value, 60):
            return True
        cue = tie.cues.last("workup", value.end, value.end + 16)
        return bool(cue and self.wordings["value_then_study"].fullmatch(self.text, value.end, cue[0]))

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
