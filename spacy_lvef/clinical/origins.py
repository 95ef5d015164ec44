"""Where each value of a note comes from: its study's method and date, and its authority in the study."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..rules.meanings import Timing
from ..rules.wordings import Cues, Mark, Offsets, Wordings
from ..text.characters import lowered
from ..text.dates import iso_form, needs_order, order_shown
from ..text.structure import Heading, Place, Reach
from .attribution import REACH, Passage, Tie, Told, Value
from .ranks import rank_of, stage_of
from .records import Clues
from .reports import Reports

_AFTER = 120  # characters that are read after a value
_LONGEST_CELL = 40
_ADMISSION = re.compile("(day of )?(admi|arrival)")
_STRESS_TEST = re.compile("stress|dobutamine|exercise|perfusion")


class Origin(NamedTuple):
    """A measurement's fields of these names."""

    method: str | None = None
    date: str | None = None
    date_iso: str | None = None
    technique: str | None = None
    relative_date: str | None = None
    date_source: str | None = None


class Origins:
    """For one note. `values` are in text order."""

    def __init__(self, text: str, values: Sequence[Value], wordings: Wordings) -> None:
        self.written, self.text = text, lowered(text)
        self.values, self.wordings = values, wordings
        self.reports = Reports(self.text, [value.start for value in values], wordings)
        self._by_heading: dict[int, Told] = {}
        self._first_blocks: dict[Told, tuple[int, int]] = {}
        self._untitled = Told(0, is_report=True)

    def read(self, order: str | None) -> Iterator[tuple[Origin, Clues]]:
        """`order` is "mdy" or "dmy", for dates such as 03/04/2021."""
        ties = [tie for first, stop in self._passages() for tie in self._ties(first, stop)]
        for value, tie in zip(self.values, ties, strict=True):
            if value.status == "hypothetical":
                yield Origin(), Clues()
            else:
                told = self._study_of(value, tie)
                origin = self._origin(told, value.place, tie)
                shown = self._order if origin.date and not order and needs_order(origin.date) else None
                if origin.date:
                    origin = origin._replace(date_iso=iso_form(origin.date, order or shown))
                yield origin, self._clues(value, told, tie, shown)

    @cached_property
    def _order(self) -> str | None:
        return order_shown(self.text)

    def _passages(self) -> Iterator[tuple[int, int]]:
        """Runs of values that stand close, in one block and one report."""
        keys = [(value.place.block, self.reports.at(value.start)) for value in self.values]
        first = 0
        for at in range(1, len(keys)):
            if keys[at] != keys[at - 1] or self.values[at].start - self.values[at - 1].end > REACH:
                yield first, at
                first = at
        yield first, len(keys)

    def _ties(self, first: int, stop: int) -> list[Tie]:
        values = self.values[first:stop]
        report = self.reports.at(values[0].start)
        start = max(values[0].place.block[0], values[0].start - REACH, report.end if report else 0)
        start = end = min(start, values[0].start)
        marks: list[Mark] = []
        cues, line = Cues(), values[0].place.line
        for value in values:
            marks += self._marks(end, value.start, cues, line, value.place.line)
            marks.append(Mark(value.start, value.end, "value"))
            end, line = value.end, value.place.line
        marks += self._marks(
            end, min(end + _AFTER, line[1] + 60, values[-1].place.block[1]), cues, line, line
        )
        return Passage(self.text, marks, cues, start, self.wordings).ties(values)

    def _marks(self, start: int, end: int, cues: Cues, one: Offsets, other: Offsets) -> list[Mark]:
        """Less the line ends that only wrap these two lines."""
        marks = self.wordings.scan(self.text, start, end, cues)
        if self.text.find("\n", start, end) < 0:
            return marks
        return [
            mark
            for mark in marks
            if self.text[mark.start] != "\n"
            or not (one[0] < mark.start < one[1] or other[0] < mark.start < other[1])
        ]

    def _is_under(self, means: str, place: Place) -> bool:
        for heading in place.headings:
            if heading.reach <= Reach.BLOCK and means in self.wordings.of_heading(heading.text):
                return True
        return False

    def _study_of(self, value: Value, tie: Tie) -> Told | None:
        """A table's cells come first, then the words beside the value, its headings and its report."""
        report = self._report_at(value)
        told = (value.place.row and self._in_table(value.place, tie.told)) or tie.told
        is_foreign = tie.is_apart or (bool(report or not told) and self._is_foreign(value, tie))
        if report and self._is_stress_test(report):
            is_foreign = is_foreign and bool(told or not stage_of(self.text, value, tie, self.wordings))
        elif report and self._is_baseline(value, tie):
            is_foreign = True
        if report and told and told.end < tie.sentence and not (told.date or told.is_heading):
            told = None  # a report names other studies in passing
        if not (told and told.date and told.method) and not tie.is_apart:
            told = self._under_heading(value, told, report)
        if report is None and not told and self._is_under("reports_section", value.place):
            report = self._untitled
        if report is None or is_foreign or (told and not self._is_reported(told, report, tie)):
            return told
        if told:
            report.method, report.technique = report.method or told.method, report.technique or told.technique
        return report

    def _report_at(self, value: Value) -> Told | None:
        report = self.reports.at(value.start)
        if report and report.date_source == "imported" and value.is_number:
            is_later_block = self._first_blocks.setdefault(report, value.place.block) != value.place.block
            if is_later_block and not self._is_under("reports_part", value.place):
                return None
        return report

    def _is_stress_test(self, report: Told) -> bool:
        header = self.text[max(report.end - REACH, 0) : report.end + _AFTER]
        return bool(_STRESS_TEST.search(header))

    def _is_baseline(self, value: Value, tie: Tie) -> bool:
        columns = (heading.text for heading in value.place.headings if heading.reach <= Reach.ROW)
        return bool(tie.cues.last("baseline", max(tie.sentence, value.start - 30), value.start)) or any(
            "baseline" in self.wordings.of_heading(column) for column in columns
        )

    def _is_reported(self, told: Told, report: Told, tie: Tie) -> bool:
        """Whether a study that a report names is its own."""
        dates = [self.text[slice(*study.date)] if study.date else None for study in (told, report)]
        is_same_day = dates[0] in (None, "today", dates[1]) or told.date_source == "episode"
        is_same_method = None in (told.method, report.method) or told.method == report.method
        return (
            is_same_day
            and is_same_method
            and not tie.cues.last("not_its_own", max(tie.sentence, told.end - 60), told.end)
        )

    def _is_foreign(self, value: Value, tie: Tie) -> bool:
        """Whether its sentence or its nearest label gives it as known before its report's study."""
        if tie.cues.last("introduction", max(tie.sentence, value.start - REACH), value.start):
            return True
        for heading in value.place.headings:
            if heading.reach > Reach.BLOCK or heading.reach == Reach.SIBLING:
                continue
            if len(heading.text) < _LONGEST_CELL and "not_its_own" in self.wordings.of_heading(heading.text):
                # A transcribed report runs on from its indication into its findings.
                runs_on = (
                    heading.reach == Reach.LINE and ". " in self.text[heading.start : value.start][-REACH:]
                )
                return not runs_on or (
                    heading.start == value.place.line[0] and self.values[-1].start > value.place.line[1]
                )
            if heading.reach >= Reach.LINE:
                break
        return False

    def _in_table(self, place: Place, told: Told | None) -> Told | None:
        """A study is a column with a date or a method in its header, or else a row with one date."""
        row = place.row
        assert row
        in_row = told if told and told.end >= row.start else None
        columns = [self._named_by(heading) for heading in place.headings if heading.reach == Reach.COLUMN]
        if not (row.table.headers or row.table.rows[1:]):
            return None
        cells = [
            cell for at, cell in enumerate(row.cells) if at != place.column and len(cell.text) < _LONGEST_CELL
        ]
        beside = [self._named_by(Heading(cell.text, Reach.ROW, cell.start)) for cell in cells]
        in_cells = [cell for cell in beside if cell.date]
        if in_row and in_row.date and [cell.date for cell in in_cells] != [in_row.date]:
            return None
        dated = next((cell for cell in (*columns, *in_cells[: len(in_cells) == 1]) if cell.date), None)
        named = next((cell for cell in (in_row, *columns, *beside) if cell and cell.method), None)
        if dated is None:
            return named if named in columns else None
        if named and named.method != dated.method:
            dated = Told(dated.end, named.method, named.technique, dated.date, dated.date_source)
        dated.date_source = "table" if dated.date_source == "text" else dated.date_source
        return dated

    def _under_heading(self, value: Value, told: Told | None, report: Told | None) -> Told | None:
        """A study named beside the value takes from a heading only a date that is not another method's."""
        for heading in value.place.headings:
            if heading.reach not in (Reach.PARENT, Reach.BLOCK, Reach.EARLIER):
                continue
            if (report and heading.start <= report.end) or "new_subject" in self.wordings.of_heading(
                heading.text
            ):
                break
            if "%" in heading.text:
                continue  # its study has its own value
            above = self._named_by(heading)
            if not above.method and not (
                above.date and above.date[1] - above.date[0] > len(heading.text) - 4
            ):
                continue
            is_loose = heading.reach == Reach.EARLIER or not heading.text.endswith(":")
            if is_loose and self.wordings["new_subject"].search(
                self.text, max(above.end, value.start - 4 * REACH), value.start
            ):
                break
            if told and told.date:
                told.method, told.technique = above.method, above.technique
            elif told is None or told.method in (None, above.method):
                return above
            elif not above.method:
                told.take_date(above)
            break
        return told

    def _named_by(self, heading: Heading) -> Told:
        """What a heading or a cell says of a study, which may be nothing."""
        if heading.start not in self._by_heading:
            start = max(self.written.find(heading.text, heading.start, heading.start + REACH), heading.start)
            told = self._by_heading[heading.start] = Told(start)
            for mark in self.wordings.scan(self.text, start, start + len(heading.text)):
                told.note(mark)
        return self._by_heading[heading.start]

    def _origin(self, told: Told | None, place: Place, tie: Tie) -> Origin:
        method, technique = (told.method, told.technique) if told else (None, None)
        if mark := tie.technique or self._technique_in_table(place):
            method = method or mark.method
            technique = mark.technique if method in (None, "echo") else technique
        if not told or not told.date:
            return Origin(method, technique=technique)
        date, source = " ".join(self.written[slice(*told.date)].split()), told.date_source
        if self.wordings["relative"].match(self.text, told.date[0]):
            if not (_ADMISSION.match(date.lower()) and (admitted := self.reports.admission)):
                return Origin(method, technique=technique, relative_date=date, date_source=source)
            date, source = self.written[slice(*admitted)], "admission"
        return Origin(method, date, technique=technique, date_source=source)

    def _technique_in_table(self, place: Place) -> Mark | None:
        cells = (heading for heading in place.headings if heading.reach <= Reach.ROW) if place.row else ()
        marks = (
            mark
            for cell in cells
            for mark in self.wordings.scan(self.text, cell.start, cell.start + len(cell.text))
        )
        return next((mark for mark in marks if mark.means == "technique"), None)

    def _clues(self, value: Value, told: Told | None, tie: Tie, order: str | None) -> Clues:
        is_background = not told and (
            tie.cues.last("background", max(tie.sentence, value.start - 150), value.start)
            or self._is_under("background", value.place)
        )
        is_news = tie.cues.last("news", max(tie.since, value.start - 60), value.start)
        is_news_after = self.text.startswith(" now", value.end)
        is_set_back = tie.is_apart and value.timing is not Timing.LATEST and not (is_background or is_news)
        diagnosis = None if value.is_number else tie.cues.last("diagnosis_name", 0, value.start)
        return Clues(
            timing=Timing.EARLIER if is_set_back else value.timing,
            study=told or (tie.sentence, tie.is_apart),
            rank=rank_of(self.text, value, tie, told, self.wordings),
            is_report=bool(told and told.is_report),
            is_background=bool(is_background),
            is_news=bool(is_news or is_news_after),
            date_order=order,
            names_diagnosis=bool(diagnosis and diagnosis[1] == value.start),
        )
