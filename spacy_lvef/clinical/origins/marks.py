"""The marks around a run of values, and which of them follow a value as its own: "35% by echo in March"."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from operator import attrgetter

from ...rules.wordings import CuePlaces, Mark, Offsets, Wordings
from ...text.dates import has_year, is_whole
from ...text.relative_dates import is_counted, is_vague
from .ties import DATES, NAMES, REACH, ToldStudy, Value, needs_anchor

NEAR = 100  # characters that the words between two tied marks take at most
_MOST_COUNTED = 8  # dates in a row that are each counted from the last
_PLACE = 24  # characters in the name of one
_IN_A_RUN = ("", "and", "and then", "and again on")
_CLAUSE_ENDS = ("", ".", ")", ";", "\n", '"')


def last_dated_study(text: str, start: int, end: int, wordings: Wordings) -> ToldStudy | None:
    """The last dated study between two offsets, if it has a whole date and is not told as a prior one."""
    cues = CuePlaces()
    marks = [mark for mark in wordings.scan(text, start, end, cues) if mark.means in ("method", "date")]
    for name, date in reversed(list(pairwise(marks))):
        if name.means == "method" and name.method not in ("ct", "angiography") and date.means == "date":
            is_its_day = is_whole(text[date.start : date.end]) and wordings["study_then_date"].fullmatch(
                text, name.end, date.start
            )
            if is_its_day and not cues.last("not_its_own", name.start - _PLACE, name.start):
                return ToldStudy(date.end, name.method, date=(date.start, date.end))
            break
    return None


class Marks:
    """`text` is a note in lower case. No word before `since` is read. A mark stands for each value too."""

    def __init__(self, text: str, values: Sequence[Value], since: int, wordings: Wordings) -> None:
        self.text, self.values, self.wordings = text, values, wordings
        self.start = min(max(values[0].place.block[0], values[0].start - REACH, since), values[0].start)
        self.cues, self.is_in_report = CuePlaces(), since > 0
        self.counted_from: dict[int, tuple[Mark, ...]] = {}  # by the start of "a year later" or "June"
        self.marks = self._find_marks(self.start)
        if any(mark.means in DATES for mark in self.marks):
            self.marks = list(self._with_dates_counted())

    def _with_dates_counted(self) -> Iterator[Mark]:
        """Less any "a year later" that follows no date."""
        dates: tuple[Mark, ...] = ()
        full = None  # the last date with a year
        for mark in self.marks:
            if mark.means == "relative" and is_counted(self.text[mark.start : mark.end]):
                if not 0 < len(dates) < _MOST_COUNTED and needs_anchor(self.text, mark):
                    continue
                self.counted_from[mark.start], dates = dates, (*dates[-_MOST_COUNTED:], mark)
            elif mark.means == "relative" and dates and self._is_that_stay(dates[-1], mark):
                self.counted_from[mark.start] = dates
            elif mark.means == "date" and full and not has_year(self.text[mark.start : mark.end]):
                is_year = self.text[full.start : full.end].isdigit()
                if not is_year or self._is_under_year(full, mark):
                    self.counted_from[mark.start] = (full,)
                dates = (mark,)
            elif mark.means in DATES:
                dates = (mark,)
                full = mark if mark.means == "date" and has_year(self.text[mark.start : mark.end]) else None
            yield mark

    def _is_under_year(self, year: Mark, date: Mark) -> bool:
        """Whether a year opens the sentence of a date that has none: "In 2021 it was 30% in March"."""
        before = self.text[max(year.start - 6, 0) : year.start].removesuffix("in ")
        opens = not before or before.endswith(("\n", ". "))
        leaves = (
            self.wordings[means].search(self.text, year.end, date.start) for means in ("stop", "leaves_story")
        )
        return opens and date.start - year.end < 2 * NEAR and not any(leaves)

    def _is_that_stay(self, date: Mark, mark: Mark) -> bool:
        """Whether "on admission" is that of a stay which was just dated."""
        is_next = is_vague(self.text[mark.start : mark.end]) and mark.start - date.end < 2 * NEAR
        return is_next and (mark.start == date.end + 1 or self.goes_on_from("story", date, mark.start))

    def goes_on_from(self, opener: str, date: Mark, offset: int) -> bool:
        """Whether a date opens a story that still runs at an offset."""
        start = max(date.start - 60, 0)
        start = max(start, self.text.rfind(". ", start, date.start), self.text.rfind("\n", start, date.start))
        is_an_entry = self.text.startswith((":", "):"), date.end)  # "Day 2 (1/29):"
        opens = is_an_entry or self.wordings[opener].search(self.text, start, min(date.end + 30, offset))
        return bool(opens) and not self.wordings["leaves_story"].search(self.text, date.end, offset)

    def _find_marks(self, end: int) -> list[Mark]:
        marks: list[Mark] = []
        line = self.values[0].place.line
        for value in self.values:
            marks += self._marks_between(end, value.start, line, value.place.line)
            marks.append(Mark(value.start, value.end, "value"))
            end, line = value.end, value.place.line
        last = min(end + NEAR, line[1] + NEAR // 2, value.place.block[1])
        return marks + self._marks_between(end, last, line, line)

    def _marks_between(self, start: int, end: int, one: Offsets, other: Offsets) -> list[Mark]:
        """Less the line ends that only wrap these two lines."""
        marks = self.wordings.scan(self.text, start, end, self.cues)
        if self.text.find("\n", start, end) < 0:
            return marks
        return [
            mark
            for mark in marks
            if self.text[mark.start] != "\n"
            or not (one[0] < mark.start < one[1] or other[0] < mark.start < other[1])
        ]

    def paired_dates(self) -> dict[int, list[Mark]]:
        """A run of dates and then as many values, as in a table that lost its spacing. By value's start."""
        runs: list[list[Mark]] = []
        for mark in (mark for mark in self.marks if mark.means in ("date", "value")):
            last = runs[-1][-1] if runs else mark
            if (
                runs
                and last.means == mark.means
                and self.text[last.end : mark.start].strip(" ,") in _IN_A_RUN
            ):
                runs[-1].append(mark)
            else:
                runs.append([mark])
        paired = {
            value.start: [date]
            for dates, run in pairwise(runs)
            if (dates[0].means, run[0].means) == ("date", "value") and len(dates) == len(run) > 1
            for date, value in zip(dates, run, strict=True)
        }
        for run, dates in pairwise(runs):
            is_paired = (run[0].means, dates[0].means) == ("value", "date") and len(dates) == len(run) > 1
            if is_paired and self.text[run[-1].end : dates[0].start] in (" in ", " on ", " ("):
                paired |= {value.start: [date] for value, date in zip(run, dates, strict=True)}
        for run in runs:
            if len(run) > 1 and run[0].means == "value":
                paired |= self._paired_respectively(run)
        return paired

    def _paired_respectively(self, values: list[Mark]) -> dict[int, list[Mark]]:
        """ "Echo in 2020 and MRI in 2022 gave 35% and 45%, respectively"."""
        if (word := self.text.find("respectively", values[-1].end, values[-1].end + NEAR)) < 0:
            return {}
        at = bisect_left(self.marks, values[0].start, key=attrgetter("start"))
        before = takewhile(
            lambda mark: mark.means not in ("stop", "value"), reversed(self.marks[max(at - 12, 0) : at])
        )
        after = takewhile(lambda mark: mark.means != "stop" and mark.start < word, self.marks[at : at + 12])
        sentence = [*reversed(list(before)), *after]
        kinds = ([mark for mark in sentence if mark.means in kind] for kind in (DATES, ("method",)))
        series = [marks for marks in kinds if len(marks) == len(values)]
        return {value.start: [marks[at] for marks in series] for at, value in enumerate(values) if series}

    def is_in_brackets(self, offset: int, since: int) -> bool:
        start = max(since, offset - REACH)
        return self.text.rfind("(", start, offset) > self.text.rfind(")", start, offset)

    def attached_to(self, at: int, is_dated: bool) -> list[Mark]:
        """The study, the date and the technique that follow a value as its own.

        `at` is the value's place among the marks. `is_dated` says that the words before it give a date.
        """
        value, *following = self.marks[at : at + 8]
        text, end, count = self.text, value.end, 0
        for place, mark in enumerate(following):
            if mark.means == "stop" and not is_dated and self.wordings["goes_on"].match(text, mark.start):
                continue
            if mark.means in ("stop", "value") or mark.start - end > NEAR:
                break
            words = text[end : mark.start].removeprefix(")" if count else "")
            if words.endswith("\n") and is_dated and mark.means in DATES and "on" not in words.split():
                break  # the next line of a dated list
            closing = (text[m.end : m.end + 1] for m in following[place : place + 2] if m.means != "stop")
            if self.is_in_brackets(mark.start, value.end) or any(sign in _CLAUSE_ENDS for sign in closing):
                words = words.replace(",", " ")
            if "date" in text[value.end : mark.start] or (
                count and self.is_in_brackets(mark.start, value.end)
            ):
                words = words.replace(":", " ")
            if mark.means == "date" and count and self.is_in_brackets(mark.start, value.end):
                words = (
                    words if len(words) > _PLACE or self.wordings["another_time"].search(words) else ""
                )  # "(TTE, Mercy, 3/4/21)"
            if mark.means in NAMES and self._has_own_date(following[:count], following[place : place + 2]):
                break
            if mark.means == "method" and not count:
                words = self.wordings["described"].sub("on ", words)
            last = following[count - 1] if count else value
            if not (
                self.wordings["value_then_study"].fullmatch(words) or self._is_source(last, mark, is_dated)
            ):
                break
            end, count = mark.end, place + 1
        return [] if not count or self._opens_next(value, following, count, is_dated) else following[:count]

    def _has_own_date(self, attached: list[Mark], following: list[Mark]) -> bool:
        """Whether a value has its date, and a study after that has another: "35% on 3/4, cath on 3/9"."""
        if (
            len(following) < 2
            or following[1].means not in DATES
            or not any(m.means in DATES for m in attached)
        ):
            return False
        return bool(
            self.wordings["study_then_date"].fullmatch(self.text, following[0].end, following[1].start)
        )

    def _is_source(self, last: Mark, mark: Mark, is_dated: bool) -> bool:
        """Whether words of any kind lead from a value to its study, or from that to its date."""
        if (
            last.means == "value"
            and mark.means in NAMES
            and not (is_dated and "\n" in self.text[last.end : mark.start])
        ):
            means = "value_then_source"
        elif last.means in NAMES and mark.means in DATES and not is_dated:
            means = "source_then_date"
        else:
            return False
        is_tied = self.wordings[means].fullmatch(self.text, last.end, min(mark.start, last.end + NEAR))
        return bool(is_tied) and not self.wordings["leads_on"].match(self.text, mark.end)

    def study_after(self, at: int) -> ToldStudy | None:
        """For a value with none of its own, the dated study that is named after other words."""
        if self.is_in_report:
            return None
        value, *following = self.marks[at : at + 6]
        named = [mark for mark in following if mark.means != "technique"]
        if named and named[0].means == "stop":
            named = named[1:]
        if len(named) < 2 or named[0].means != "method" or named[1].means not in DATES:
            return None
        name, date, *rest = named
        if (rest and rest[0].means != "stop") or not self.wordings["study_then_date"].fullmatch(
            self.text, name.end, date.start
        ):
            return None
        if date.start - value.end > NEAR or self.text[date.end : date.end + 1] not in (*_CLAUSE_ENDS, ","):
            return None
        told = ToldStudy(date.end)
        told.note(date)
        if self.wordings["then_last_study"].fullmatch(self.text, value.end, name.start):
            told.date_source = "episode"
            return told
        told.note(name)
        closes_bracket = self.text.startswith(")", date.end) and self.is_in_brackets(name.start, self.start)
        is_tied = following[0].means != "stop" and (
            (closes_bracket and name.method != "angiography" and "(" not in self.text[value.end : name.start])
            or self.wordings["findings_then_study"].fullmatch(self.text, value.end, name.start)
        )
        return told if is_tied else None

    def _opens_next(self, value: Mark, following: list[Mark], count: int, is_dated: bool) -> bool:
        """Whether the first `count` marks after a value are of the next value instead."""
        first, last = following[0], following[count - 1]
        link = self.text[value.end : first.start]
        after = following[count] if count < len(following) else last
        if (
            link.lstrip().startswith("(")
            and after.means == "value"
            and self.wordings["labels_value"].fullmatch(self.text, last.end, after.start)
        ):
            return True
        if link.strip(" \t\n|-") and "," not in link and "with" not in link:
            return False  # a bracket or a preposition ties them to this one
        if after.means == "value" and not self.text[last.end : after.start].strip():
            return is_dated
        leads_on = self.wordings["leads_on"].match(self.text, last.end)
        if not leads_on or "\n" in leads_on[0]:
            return False
        return is_dated or first.means not in DATES or ":" in leads_on[0]
