"""Which stretches of a note are a study's own report: the whole note, or a block imported into it."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from ...rules.wordings import CuePlaces, Mark, Offsets, Wordings
from ...text.dates import is_whole
from .ties import DATES, ToldStudy, needs_anchor

_HEADER = 700  # characters in which a report's title and its dates stand
_LONGEST_REPORT = 12_000  # characters between a report's date and its values
_TITLE_LINES, _MOST_LABELS = 6, 6
# Labels' priorities. From a result's up, a label shows a report by itself.
_STUDY_DATE, _SCAN_DATE, _RESULT_DATE, _SERVICE_DATE = 6, 5, 4, 3
_LINE = re.compile(r"\S[^\n]*")
_PHRASE = re.compile(r"(?:[^\n.:%]++|[.:](?=\d)|(?<=[a-z]{3})\.(?= \d{4})|(?<=\b(?:dr|st|mt))\.)*+")
_LONGEST_TITLE = 120
# Five words and a full stop, read backwards so that it is tried only at a stop.
_SENTENCE_BACKWARDS = re.compile(r"\.(?<!\S\.)[a-z]{3,}(?: ,?[a-z-]+){4}")


class _Label(NamedTuple):
    start: int
    date: Offsets
    priority: int


class Reports:
    """`text` is the note in lower case, and `values` are where its values start."""

    def __init__(self, text: str, values: list[int], wordings: Wordings) -> None:
        self.text, self.values, self.wordings = text, values, wordings
        self._title = self._note_title()
        self.bare_title = self._title  # until a label is found to head it
        self._in_header: dict[str, list[re.Match[str]]] = {}
        self._starts: list[int] = []
        self._reports: list[ToldStudy | None] = []  # None for another test's
        for labels in self._headers():
            report = self._headed_by(labels)
            if report or self._is_of_another_test(labels[0]):
                self._starts.append(labels[0].start)
                self._reports.append(report)
        if self._title and not self._title.date and (date := self._date_at_foot() or self._unlabelled_date()):
            self._title.date, self._title.date_source = date, "header"

    def at(self, offset: int) -> ToldStudy | None:
        """The report that holds an offset."""
        if (count := bisect_right(self._starts, offset)) and not self._ends_between(
            self._starts[count - 1], offset
        ):
            return self._reports[count - 1]
        if self._title and not self._ends_between(self._title.end, offset):
            return self._title
        return None

    def measured_none(self, report: ToldStudy, offset: int) -> bool:
        """Whether it says, before an offset, that the part of its study which gives an LVEF was left out."""
        start = max(report.end, offset - _LONGEST_REPORT // 4)
        return report.method == "angiography" and any(
            self.wordings.find("no_ventriculogram", self.text, start, offset)
        )

    def is_stress_test(self, report: ToldStudy) -> bool:
        return bool(
            self.wordings["stress_title"].search(self.text, max(report.end - _HEADER, 0), report.end + 120)
        )

    @cached_property
    def untitled(self) -> ToldStudy:
        """The study of a report's headings that stand under no title. In a clinic's note they are pasted."""
        is_pasted = self._endings or self.wordings["clinics_title"].search(self.text, 0, 200)
        first_line = _LINE.search(self.text, 0, _LONGEST_TITLE)
        is_of_another_test = first_line and self.wordings["other_test"].search(first_line[0])
        return ToldStudy(0, is_report=not (is_pasted or is_of_another_test))

    @cached_property
    def admission(self) -> Offsets | None:
        """The note's date of admission."""
        found = self.wordings["admitted"].search(self.text, 0, _HEADER)
        return found.span(1) if found else None

    def written_on(self, label: str, offset: int, in_entry: bool) -> str | None:
        """The date of the note's visit or stay. With `in_entry`, that of an entry just above goes first."""
        found = (
            [*self.wordings.find(label, self.text, max(offset - _HEADER // 2, 0), offset)] if in_entry else []
        )
        if not found and label not in self._in_header:
            self._in_header[label] = [*self.wordings.find(label, self.text, 0, _HEADER // 2)]
        found = found or [entry for entry in self._in_header[label] if entry.end() <= offset]
        date = found[-1][found[-1].lastindex] if found and found[-1].lastindex else None
        return date if date and is_whole(date) else None

    def compared_date(self, report: ToldStudy, offset: int) -> Offsets | None:
        """The date of the study that a report is compared with, if it names only one before the offset."""
        start = max(report.end - _HEADER // 2, offset - _LONGEST_REPORT // 4, 0)
        dates = [
            found.span(1) for found in self.wordings["comparison_date"].finditer(self.text, start, offset)
        ]
        return dates[0] if len({self.text[slice(*date)] for date in dates}) == 1 else None

    @cached_property
    def _endings(self) -> list[int]:
        found = self.wordings["end_of_report"].finditer(self.text, 0, self.values[-1] + _HEADER)
        # A stress test's own header lists the patient's medications.
        header = min(self.values[-1], _HEADER) if self._title else 0
        return [ending.start() for ending in found if ending.start() > header or "medic" not in ending[0]]

    def _ends_between(self, start: int, end: int) -> bool:
        return bisect_right(self._endings, start) < bisect_right(self._endings, end)

    def _values_before(self, offset: int) -> int:
        return bisect_left(self.values, offset)

    def _find_labels(self, start: int, end: int) -> list[_Label]:
        text, wordings = self.text, self.wordings
        return [
            _Label(label.start(), date.span(1), priority)
            for label, priority in wordings.date_labels(text, start, end)
            if (date := wordings["label_then_date"].match(text, label.end()))
            and not wordings["other_label"].search(text, max(label.start() - 16, 0), label.start())
        ]

    def _unlabelled_date(self) -> Offsets | None:
        """The first whole date in a titled report's header that is not said to be of something else."""
        text, cues = self.text, CuePlaces()
        last = min(self.values[0], _HEADER // 2)
        marks, after_last = self.wordings.scan(text, 0, text.rfind("\n", 0, last) + 1, cues), 0
        for mark in (mark for mark in marks if mark.means == "date"):
            field, after_last = max(text.rfind("\n", 0, mark.start) + 1, after_last), mark.end
            if (
                is_whole(text[mark.start : mark.end])
                and not cues.last("not_its_own", field, mark.start)
                and not self.wordings["other_label"].search(text, max(mark.start - 20, 0), mark.start)
            ):
                return mark.start, mark.end
        return None

    def _date_at_foot(self) -> Offsets | None:
        below = self._find_labels(self.values[-1], self.values[-1] + _LONGEST_REPORT)
        return next((label.date for label in below if label.priority >= _SCAN_DATE), None)

    def _headers(self) -> list[list[_Label]]:
        """Runs of different labels that stand close, with no value between them."""
        headers: list[list[_Label]] = []
        for label in self._find_labels(max(self.values[0] - _LONGEST_REPORT, 0), self.values[-1]):
            header = headers[-1] if headers else []
            if (
                0 < len(header) < _MOST_LABELS
                and label.start - header[-1].start < _HEADER
                and self._values_before(label.start) == self._values_before(header[-1].start)
                and not any(self._is_repeated(label, other) for other in header)
            ):
                header.append(label)
            else:
                headers.append([label])
        return headers

    def _is_repeated(self, label: _Label, other: _Label) -> bool:
        return self.text[label.start : label.date[0]] == self.text[other.start : other.date[0]]

    def _is_of_another_test(self, label: _Label) -> bool:
        """Asked where no title names a study of the heart. It reads the label's line and the one above."""
        line = self.text.rfind("\n", 0, label.start)
        above = self.text.rfind("\n", 0, max(line - 1, 0)) + 1
        names_one = self.wordings["other_test"].search(self.text, max(above, label.start - 200), label.start)
        return label.priority >= _RESULT_DATE and bool(names_one)

    def _headed_by(self, labels: list[_Label]) -> ToldStudy | None:
        """The report whose header has these labels."""
        start, label = labels[0].start, max(labels, key=lambda label: label.priority)
        is_first = start < min(_HEADER, self.values[0]) and not (
            self._reports or self._ends_between(0, start)
        )
        if is_first and (title := self._title):
            if label.priority == _RESULT_DATE:
                label = next((other for other in labels if other.priority == _SERVICE_DATE), label)
            if title.date is None or label.priority == _STUDY_DATE:
                title.date, title.date_source = label.date, "header"
            title.end, self.bare_title = max(title.end, label.date[1]), None
            return title
        if self._is_an_aside(label):
            return None
        if label.priority < _RESULT_DATE and self.at(start):
            return None  # the day on which it was signed
        opens_report = is_first and not self.wordings["clinics_title"].search(self.text, 0, start)
        if not (report := self._title_around(labels)) and self._shows_report(labels[0], label, opens_report):
            report = ToldStudy(0, is_report=True)
        if report:
            report.end, report.date = labels[-1].date[1], label.date
            report.date_source = "header" if opens_report and label.priority != _RESULT_DATE else "imported"
        return report

    def _is_an_aside(self, label: _Label) -> bool:
        """Whether it is in the brackets of a quote or of another test: "Echo (resulted 2/20/24): EF 55%"."""
        text = self.text
        start, end = text.rfind("\n", 0, label.start) + 1, text.find("\n", label.date[1]) % (len(text) + 1)
        if text.rfind("(", start, label.start) <= text.rfind(")", start, label.start):
            return False
        has_value = self._values_before(start) < self._values_before(end)
        return has_value or not any(
            mark.means == "method" for mark in self.wordings.scan(text, start, label.start)
        )

    def _title_around(self, labels: list[_Label]) -> ToldStudy | None:
        """In the lines just above a header, or else just below, with no value between."""
        text, start = self.text, labels[0].start
        before = self._values_before(start)
        first = max(start - 200, self.values[before - 1] if before else 0)
        first = first and (text.find("\n", first, start) + 1 or start)
        above = islice(reversed(list(_LINE.finditer(text, first, start))), 3)
        below = _LINE.finditer(text, labels[-1].date[1], min(start + _HEADER, self.values[before]))
        return next(filter(None, map(self._titled, islice(chain(above, below), _TITLE_LINES))), None)

    def _shows_report(self, first: _Label, label: _Label, opens_report: bool) -> bool:
        """Whether a header with no title is a report's."""
        if label.priority < _RESULT_DATE:
            last = min(_HEADER, self.values[0])
            return opens_report and bool(self.wordings["reports_header"].search(self.text, 0, last))
        # Some systems head every note with its type and its "Result date".
        is_the_notes = (
            not opens_report and self.text.count("\n", 0, first.start) == 1 and "type:" in self.text[:20]
        )
        return not (is_the_notes or self._is_of_another_test(first)) and self._reads_as_report(first, label)

    def _reads_as_report(self, first: _Label, label: _Label) -> bool:
        value = self.values[min(self._values_before(label.start), len(self.values) - 1)]
        between = self.text[label.date[1] : value].strip()
        is_direct = "\n" not in between and len(between) < _LONGEST_TITLE // 3
        return is_direct or bool(
            self.wordings["reports_words"].search(self.text, first.start, value + _LONGEST_TITLE)
        )

    def _note_title(self) -> ToldStudy | None:
        """It stands in the first lines, below nothing but a letterhead."""
        for number, line in enumerate(islice(_LINE.finditer(self.text, 0, _HEADER), _TITLE_LINES)):
            if line.start() >= self.values[0]:
                break
            if title := self._titled(line, opens_note=not number):
                last = min(line.end(), line.start() + 80)
                return None if self.wordings["clinics_title"].search(self.text, 0, last) else title
            if _SENTENCE_BACKWARDS.search(line[0][::-1]):
                break
        return None

    def _titled(self, line: re.Match[str], opens_note: bool = False) -> ToldStudy | None:
        """The study that a line names, if it is a title and no sentence."""
        text, wordings = self.text, self.wordings
        label = wordings["title_label"].match(text, *line.span())
        start = label.end() if label else line.start()
        phrase = _PHRASE.match(text, start, min(line.end(), start + _LONGEST_TITLE))
        assert phrase  # it matches nothing too
        if text.startswith(":", phrase.end()) and (gap := text.rfind("   ", start + 3, phrase.end())) > 0:
            phrase = _PHRASE.match(text, start, gap)  # the line goes on to another field: "Status: Final"
            assert phrase
        if self._values_before(line.start()) < self._values_before(phrase.end()):
            return None
        marks = wordings.scan(text, line.start(), phrase.end())
        names = [mark for mark in marks if mark.means == "method"]
        if not names or wordings["not_a_title"].search(text, *phrase.span()):
            return None
        dates = [mark for mark in marks if mark.means in DATES and not needs_anchor(text, mark)]
        is_labelling = text.startswith(":", phrase.end()) and text[phrase.end() + 1 : line.end()].strip()
        if is_labelling and wordings["label_then_date"].match(text, phrase.end()):
            if self._values_before(line.start()) < self._values_before(line.end()):
                return None  # a quote: "Echo: June 2014, EF 40%"
        elif is_labelling:
            # "TTE: LVEF 25%" is a report if that paragraph is the whole note.
            is_all = opens_note and "\n\n" not in text[line.end() :].rstrip()
            if not is_all or dates or names[0].start != line.start():
                return None
        title = ToldStudy(phrase.end(), is_report=True)
        below = None if dates else wordings["label_then_date"].match(text, phrase.end())
        if below and not text[below.end() : below.end() + 1].strip():  # alone under the title
            dates = [Mark(*below.span(1), "date")]
        for mark in (*names, *sorted(dates, key=lambda date: date.start < names[0].start)):
            title.note(mark)
        title.date_source = "header" if title.date_source == "text" else title.date_source
        return title
