"""Give each value of a note its study.

A table's cells decide first, then the words beside the value, then its headings, and last its report.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ...rules.meanings import Timing
from ...rules.wordings import Wordings
from ...text.characters import lowered
from ...text.dates import iso_form, needs_order, order_shown
from ...text.structure import Reach
from ..records import Clues
from .clues import ClueReader
from .headings import LONGEST_LABEL, Headings
from .marks import Marks, last_dated_study
from .passage import Passage
from .ranks import stage_of
from .reports import Reports
from .ties import REACH, Tie, ToldStudy, Value

_ANNOUNCED_WITHIN = 800  # characters


class Origin(NamedTuple):
    """A measurement's fields of these names."""

    method: str | None = None
    date: str | None = None
    date_iso: str | None = None
    technique: str | None = None
    relative_date: str | None = None
    date_source: str | None = None


_NO_STUDY = Origin(), Clues()


class Origins:
    """For one note's plain text. `values` are in text order, and `order` is "mdy", "dmy" or unknown."""

    def __init__(self, text: str, values: Sequence[Value], wordings: Wordings, order: str | None) -> None:
        self.written, self.text = text, lowered(text)
        self.values, self.wordings, self.order = values, wordings, order
        self.reports = Reports(self.text, [value.start for value in values], wordings)
        self.headings = Headings(text, self.text, wordings)
        self._first_number = next((v for v in values if v.is_number and v.status != "hypothetical"), None)
        self._first_blocks: dict[ToldStudy, tuple[int, int]] = {}
        self._measured: set[ToldStudy] = set()  # the reports that have given a number of their own
        self._known: set[int] = set()  # the starts of the values that a report gives as known before it

    def __iter__(self) -> Iterator[tuple[Origin, Clues]]:
        clues = ClueReader(self.reports, self.headings)
        for values, report in self._passages():
            around = Marks(self.text, values, report.end if report else 0, self.wordings)
            clues.counted_from |= around.counted_from
            for value, tie in zip(values, Passage(around).ties(), strict=True):
                if value.status == "hypothetical":
                    yield _NO_STUDY
                    continue
                told = self._study_of(value, tie, report if self._is_within(report, value, tie) else None)
                if value is self._first_number and not (told and told.date) and not tie.is_apart:
                    told = self._with_study_announced(value, tie, told)
                origin, order = self._origin(value, told, tie)
                yield origin, clues.of(value, told, tie, order, value.start in self._known)

    def _passages(self) -> list[tuple[list[Value], ToldStudy | None]]:
        """Runs of values that stand close, in one block and one report."""
        runs: list[tuple[list[Value], ToldStudy | None]] = []
        last = self.values[0]
        for value in self.values:
            report = self.reports.at(value.start)
            is_close = value.place.block == last.place.block and value.start - last.end <= REACH
            if not (runs and is_close and report is runs[-1][1]):
                runs.append(([], report))
            runs[-1][0].append(last := value)
        return runs

    def _is_within(self, report: ToldStudy | None, value: Value, tie: Tie) -> bool:
        """After its first number, an imported report passes a blank line only under its own headings."""
        if report and report is self.reports.bare_title and value.is_number and not tie.is_apart:
            had_number, report.has_number = report.has_number, True
            if had_number and tie.says("moves_on", value, 60) and value.timing >= Timing.LATER:
                # A note that only opens with a study: "TTE: EF 30%. It later rose to 45%."
                return (
                    self.headings.is_under("reports_part", value.place)
                    or "correction" in tie.cues
                    or "addendum" in tie.cues
                )
        if not (report and report.date_source == "imported" and value.is_number):
            return True
        is_first_block = self._first_blocks.setdefault(report, value.place.block) == value.place.block
        is_first_block = is_first_block and (bool(report.method) or value.place.block[0] <= report.end + 2)
        return is_first_block or self.headings.is_under("reports_part", value.place)

    def _study_of(self, value: Value, tie: Tie, report: ToldStudy | None) -> ToldStudy | None:
        told = (value.place.row and self.headings.study_in_table(value.place, tie.told)) or tie.told
        if report and told and told.end < tie.sentence and not (told.date or told.is_heading):
            told = None  # a report names other studies in passing
        if report and told and report not in self._measured and self._is_only_compared(told, value, tie):
            told = None
        if not (told and told.date and told.method) and not tie.is_apart:
            told = self.headings.complete(value, told, report.end if report else 0)
        if not (report or told) and self.headings.is_under("reports_section", value.place):
            report = self.reports.untitled
        if not report:
            return told
        if self._was_known(value, tie, told, report):
            self._known.add(value.start)
            return self._with_compared_date(value, tie, told, report)
        if told:
            if not self._is_reported(told, report, tie):
                if self._is_before_report(value, tie, told, report):
                    self._known.add(value.start)
                return told
            report.method, report.technique = report.method or told.method, report.technique or told.technique
        if value.is_number:
            self._measured.add(report)
        return report

    def _is_before_report(self, value: Value, tie: Tie, told: ToldStudy, report: ToldStudy) -> bool:
        """A report tells of other tests that came before it. A cath's may tell of an echo after it."""
        if report.date_source != "header" or told.method == report.method or "addendum" in tie.cues:
            return False
        is_recalled = "recent" in self.text[max(tie.sentence, told.end - LONGEST_LABEL) : told.end]
        return is_recalled or not (report.method == "angiography" or tie.says("just_done", value, 150))

    def _with_study_announced(self, value: Value, tie: Tie, told: ToldStudy | None) -> ToldStudy | None:
        """A note may give the day of a study or a stay, and its findings some paragraphs later."""
        if (
            value.status != "current"
            or value.timing is not Timing.UNMARKED
            or tie.says("background", value, 150)
        ):
            return told
        start, end = max(value.start - _ANNOUNCED_WITHIN, 0), value.place.block[0]
        if start >= end:
            return told
        if told and told.method and not self.headings.is_under("reports_part", value.place):
            stay = (
                None
                if told.is_report or tie.says("just_done", value, 150)
                else self.wordings["records_of_stay"].search(self.text, start, end)
            )
            is_left = stay and self.wordings["end_of_report"].search(self.text, stay.end(), value.start)
            date = stay.span(stay.lastindex or 0) if stay and not is_left else None
        else:
            study = last_dated_study(self.text, start, end, self.wordings)
            date = study.date if study and (not told or told.method in (None, study.method)) else None
        if date:
            told = told or ToldStudy(value.start)
            told.date, told.date_source = date, "episode"
        return told

    def _is_only_compared(self, told: ToldStudy, value: Value, tie: Tie) -> bool:
        """Whether it is a line of a report's header, such as "Prior study: 4/24/2024"."""
        is_a_line = told.end < tie.sentence and self.text.startswith(("\n", ".\n"), told.end)
        is_prior = tie.cues.last("not_its_own", self.text.rfind("\n", 0, told.end) + 1, told.end)
        return is_a_line and bool(is_prior) and not tie.is_apart and value.timing is not Timing.EARLIER

    def _with_compared_date(
        self, value: Value, tie: Tie, told: ToldStudy | None, report: ToldStudy
    ) -> ToldStudy | None:
        is_compared = tie.is_apart or self.headings.is_under("set_apart", value.place, Reach.LINE)
        if (
            (told and told.date)
            or not is_compared
            or not (date := self.reports.compared_date(report, value.start))
        ):
            return told
        return ToldStudy(value.start, told.method if told else None, None, date, "episode")

    def _was_known(self, value: Value, tie: Tie, told: ToldStudy | None, report: ToldStudy) -> bool:
        """Whether a report gives the value as known before its own study."""
        is_earlier = (
            tie.is_apart
            or tie.says("introduction", value, REACH)
            or self._is_labelled_as_known(value, report)
        )
        if not told and (
            self._is_only_quoted(value, tie, report) or self.reports.measured_none(report, value.start)
        ):
            return True
        is_baseline = tie.says("baseline", value, 30) or self.headings.is_under(
            "baseline", value.place, Reach.ROW
        )
        if (is_earlier or is_baseline) and not told and self.reports.is_stress_test(report):
            return not stage_of(self.text, value, tie, self.wordings)
        return is_earlier or (is_baseline and not self.reports.is_stress_test(report))

    def _is_only_quoted(self, value: Value, tie: Tie, report: ToldStudy) -> bool:
        """As "35% on the last study" is, and the LVEF of a diagnosis in a test that need not measure one."""
        if cue := tie.cues.last("not_its_own", value.end, value.end + 9):
            return self.text[value.end : cue[0]] in (" on ", " on the ", " in the ", " at the ")
        if report.method == "echo" or not tie.says("background", value, 40):
            return False
        if report.method == "angiography":  # coronary disease is its own finding
            return "cad" not in self.text[max(value.start - 40, 0) : value.start]
        return not report.method and not self.headings.is_under("reports_part", value.place, Reach.EARLIER)

    def _is_labelled_as_known(self, value: Value, report: ToldStudy) -> bool:
        line_start, line_end = value.place.line
        for heading in value.place.headings:
            if heading.reach > Reach.BLOCK or heading.reach is Reach.SIBLING:
                continue
            if heading.start < min(report.end, line_start):
                break  # the note's own heading, above the report
            if len(heading.text) < LONGEST_LABEL and "not_its_own" in self.wordings.of_heading(heading.text):
                # A transcribed report runs on from its indication into its findings.
                runs_on = heading.reach is Reach.LINE and self.text.find(". ", heading.start, value.start) > 0
                return not runs_on or (heading.start == line_start and self.values[-1].start > line_end)
            if heading.reach >= Reach.LINE:
                break
        return False

    def _is_reported(self, told: ToldStudy, report: ToldStudy, tie: Tie) -> bool:
        """Whether a study that a report names is its own."""
        date, its_date = (self.text[slice(*study.date)] if study.date else None for study in (told, report))
        is_same_day = date in (None, "today", its_date)
        if told.date and not is_same_day:  # an event's date or an addendum's is no other study's
            is_event = told.date_source == "episode" and not tie.cues.last(
                "not_its_own", told.date[0] - 30, told.date[0]
            )
            is_same_day = is_event or bool(tie.cues.last("addendum", told.date[0] - 16, told.date[0]))
        is_same_method = None in (told.method, report.method) or told.method == report.method
        is_prior = tie.cues.last("not_its_own", max(tie.sentence, told.end - 60), told.end)
        return is_same_day and is_same_method and not is_prior

    def _origin(self, value: Value, told: ToldStudy | None, tie: Tie) -> tuple[Origin, str | None]:
        """With the order that the note's other dates show, where this one needs it."""
        method, technique = (told.method, told.technique) if told else (None, None)
        if mark := tie.technique or self.headings.technique_in_table(value.place):
            method = method or mark.method
            technique = mark.technique if method in (None, "echo") else technique
        if not told or not told.date:
            return Origin(method, technique=technique), None
        date, source = " ".join(self.written[slice(*told.date)].split()), told.date_source
        if self.wordings["relative"].match(self.text, told.date[0]):
            if not (
                self.wordings["on_admission"].match(date.lower()) and (admitted := self.reports.admission)
            ):
                return Origin(method, technique=technique, relative_date=date, date_source=source), None
            date, source = self.written[slice(*admitted)], "admission"
        shown = self._order_shown if not self.order and needs_order(date) else None
        return Origin(method, date, iso_form(date, self.order or shown), technique, None, source), shown

    @cached_property
    def _order_shown(self) -> str | None:
        return order_shown(self.text)
