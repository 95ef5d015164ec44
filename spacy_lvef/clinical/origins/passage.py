"""Tie each value of a passage to the study that the passage names for it.

The marks are read in order, keeping the study that is being told of. A value takes the study that follows
it as its own ("35% by echo"), or else that one, if it still reaches.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...rules.meanings import Timing
from ...rules.wordings import Cues, Mark, Offsets, Wordings
from ...text.structure import Place

REACH = 450  # characters from a study's name to a value in a later sentence
_NEAR = 100  # characters that the words between two tied marks take at most
_DATES, _NAMES = ("date", "relative"), ("method", "study")
_DESCRIBED = re.compile(
    r"(?:(?<=\()|(?<=[ (]on )|(?<=[ (]by )|(?<= the )|(?<= his )|(?<= her ))[\w-]+ $"
)  # "on the entry echo"
_CLAUSE_ENDS = ("", ".", ")", ";", "\n")


class Value(NamedTuple):
    """What attribution needs of a value. Offsets are into the note's plain text."""

    start: int
    end: int
    is_number: bool
    status: str
    timing: Timing
    place: Place


@dataclass(eq=False, slots=True)
class Told:
    """A study, as far as a note has told of it."""

    end: int  # of the words that name it
    method: str | None = None
    technique: str | None = None
    date: Offsets | None = None
    date_source: str | None = None
    is_report: bool = False
    is_named: bool = False  # and not known by a date alone
    is_compared: bool = False  # it is named only to be compared with
    is_heading: bool = False  # it opens its sentence
    has_number: bool = False

    def note(self, mark: Mark) -> None:
        """Take in its name or its date. A calendar date is surer than a relative one."""
        if mark.means in _NAMES:
            self.method, self.technique = self.method or mark.method, self.technique or mark.technique
            self.is_named = True
        elif mark.means in _DATES and self.date_source != "text":
            self.date, self.date_source = mark[:2], "text" if mark.means == "date" else "relative"
        self.end = max(self.end, mark.end)

    def take_date(self, other: "Told") -> None:
        self.date, self.date_source = other.date, other.date_source


class Tie(NamedTuple):
    told: Told | None  # None where the passage names no study for it
    is_apart: bool  # it is set against the study that is being told of: "down from 55%"
    technique: Mark | None
    sentence: int  # where it starts
    since: int  # where the last number before it in its sentence ends, or else its sentence starts
    cues: Cues  # of its passage

    def says(self, means: str, value: Value, reach: int) -> bool:
        """Whether a cue stands in the sentence, at most so many characters before the value."""
        return self.cues.last(means, max(self.sentence, value.start - reach), value.start) is not None


class Passage:
    """A run of values in `text`, a note in lower case, with the words around them but none before `since`."""

    def __init__(self, text: str, values: Sequence[Value], since: int, wordings: Wordings) -> None:
        self.text, self.values, self.wordings = text, values, wordings
        start = min(max(values[0].place.block[0], values[0].start - REACH, since), values[0].start)
        self.cues = Cues()
        self.marks = self._find_marks(start)
        self._says = self.cues.last
        self.sentence = self.last_value = self.last_number = start
        self.told: Told | None = None
        self.outer: Told | None = None  # what a bracket or a comparison has interrupted
        self.opening: Told | None = None  # a date that holds for the rest of the sentence
        self.event: Mark | None = None  # the last date that was of something else
        self.technique: Mark | None = None

    def ties(self) -> list[Tie]:
        values = self.values
        ties: list[Tie] = []
        at, paired = 0, self._paired_dates() if len(values) > 1 else {}
        while at < len(self.marks):
            mark = self.marks[at]
            at += 1
            if mark.means == "value":
                attached = self._attached_to(mark, at)
                at += len(attached)
                ties.append(self._tie(values[len(ties)], attached + paired.get(mark.start, [])))
                self.last_value, self.technique = self.marks[at - 1].end, None
            elif mark.means == "stop":
                self._end_sentence(mark)
            elif mark.means == "technique":
                self.technique = mark if mark.technique or not self.technique else self.technique
            elif mark.means in _DATES:
                self._read_date(mark, self.marks[at] if at < len(self.marks) else mark)
            else:
                self._read_name(mark)
        return ties

    def _find_marks(self, end: int) -> list[Mark]:
        marks: list[Mark] = []
        line = self.values[0].place.line
        for value in self.values:
            marks += self._marks_between(end, value.start, line, value.place.line)
            marks.append(Mark(value.start, value.end, "value"))
            end, line = value.end, value.place.line
        last = min(end + _NEAR, line[1] + _NEAR // 2, value.place.block[1])
        return marks + self._marks_between(end, last, line, line)

    def _marks_between(self, start: int, end: int, one: Offsets, other: Offsets) -> list[Mark]:
        """Less the line ends that only wrap these two lines."""
        marks = self.wordings.scan(self.text, start, end, self.cues)
        if self.text.find("\n", start, end) < 0:
            return marks
        is_inside = (one[0] < mark.start < one[1] or other[0] < mark.start < other[1] for mark in marks)
        return [
            m for m, inside in zip(marks, is_inside, strict=True) if not inside or self.text[m.start] != "\n"
        ]

    def _paired_dates(self) -> dict[int, list[Mark]]:
        """A run of dates and then as many values, as in a table that lost its spacing. By value's start."""
        runs: list[list[Mark]] = []
        for mark in (mark for mark in self.marks if mark.means in ("date", "value")):
            last = runs[-1][-1] if runs else mark
            if (
                runs
                and last.means == mark.means
                and self.text[last.end : mark.start].strip(" ,") in ("", "and")
            ):
                runs[-1].append(mark)
            else:
                runs.append([mark])
        return {
            value.start: [date]
            for dates, run in pairwise(runs)
            if (dates[0].means, run[0].means) == ("date", "value") and len(dates) == len(run) > 1
            for date, value in zip(dates, run, strict=True)
        }

    def _between(self, means: str, start: int, end: int) -> bool:
        return end - start < _NEAR and self.wordings[means].fullmatch(self.text, start, end) is not None

    def _runs_up(self, means: str, offset: int) -> bool:
        cue = self._says(means, self.sentence, offset)
        return cue is not None and cue[1] >= offset

    def _leads_up(self, means: str, mark: Mark) -> bool:
        return (
            self.wordings[means].search(self.text[max(self.sentence, mark.start - 48) : mark.start])
            is not None
        )

    def _is_in_brackets(self, offset: int, since: int) -> bool:
        start = max(since, offset - REACH)
        return self.text.rfind("(", start, offset) > self.text.rfind(")", start, offset)

    def _unspent(self) -> Told | None:
        """The study that is being told of, if no value has come since."""
        return self.told if self.told and self.told.end > self.last_value else None

    def _end_sentence(self, stop: Mark) -> None:
        if self.told and (self.told.is_compared or not self.told.is_named):
            self.told = self.outer
        self.sentence, self.opening, self.outer, self.technique = stop.end, None, None, None

    def _begin(self, mark: Mark) -> Told:
        is_compared = self._runs_up("compared_with", mark.start)
        if is_compared or self._is_in_brackets(mark.start, self.sentence):
            self.outer = self.outer or self.told
        is_heading = len(self.text[max(self.sentence, mark.start - 40) : mark.start].split()) <= 2
        self.told = Told(mark.end, is_compared=is_compared, is_heading=is_heading)
        return self.told

    def _read_name(self, name: Mark) -> None:
        told = self._unspent()
        if told and told.end > self.sentence:
            is_another = told.method and name.method not in (None, told.method)
            if not is_another or self._between("one_name", told.end, name.start):
                return told.note(name)
        elif (
            self.told
            and not name.method
            and not self._says("set_apart", max(self.sentence, name.start - 60), name.start)
        ):
            return None  # "The study showed" goes on with the one that was named
        return self._begin(name).note(name)

    def _read_date(self, date: Mark, following: Mark) -> None:
        told = self._unspent()
        if told and self._is_date_of(told, date):
            told.note(date)
        elif self._opens_clause(date):
            self.opening = Told(date.end)
            self.opening.note(date)
            if self._describes(date, following):
                self._begin(date).note(date)
        elif (
            self._describes(date, following)
            or self._leads_up("mention_then_date", date)
            or self._runs_up("compared_with", date.start)
            or self.wordings["date_then_mention"].match(self.text, date.end)
            or (
                following.means == "value"
                and following.start - date.end <= 2
                and "," not in self.text[date.end : following.start]
            )
        ):
            self._begin(date).note(date)
        else:
            self.event = date

    def _is_date_of(self, told: Told, date: Mark) -> bool:
        if self._between("study_then_date", told.end, date.start):
            return told.end > self.sentence or "date" in self.text[told.end : date.start]
        is_close = told.end > self.sentence and date.start - told.end < _NEAR
        has_clause = len(self.text[told.end : date.start].partition(",")[2]) >= 12 if is_close else True
        return not (has_clause or told.date or self._says("another_event", told.end, date.start))

    def _describes(self, date: Mark, following: Mark) -> bool:
        return following.means in _NAMES and self._between("date_then_study", date.end, following.start)

    def _opens_clause(self, date: Mark) -> bool:
        text = self.text
        if text.startswith(("today", "tonight", "this", "overnight"), date.start):
            # These open many sentences that tell of no study.
            return bool(self.wordings["leads_on"].match(text, date.end + 2 * text.startswith("'s", date.end)))
        is_label = text.startswith(":", date.end) and not text[date.end + 1 : date.end + 2].isdigit()
        return (is_label and not self._leads_up("mention_then_date", date)) or self._leads_up(
            "date_opens", date
        )

    def _attached_to(self, value: Mark, at: int) -> list[Mark]:
        """The study, the date and the technique that follow a value as its own."""
        text, end, count = self.text, value.end, 0
        following = self.marks[at : at + 7]
        for place, mark in enumerate(following):
            if mark.means == "stop" and text[mark.start : mark.end + 24].lstrip().startswith("date"):
                continue  # a form gives the date on the next line
            if mark.means in ("stop", "value") or mark.start - end > _NEAR:
                break
            words = text[end : mark.start].removeprefix(")" if count else "")
            closing = (text[m.end : m.end + 1] for m in following[place : place + 2] if m.means != "stop")
            if self._is_in_brackets(mark.start, value.end) or any(sign in _CLAUSE_ENDS for sign in closing):
                words = words.replace(",", " ")
            if count and "date" in text[value.end : mark.start]:
                words = words.replace(":", " ")
            if mark.means == "method" and not count:
                words = _DESCRIBED.sub("", words)
            if not self.wordings["value_then_study"].fullmatch(words):
                break
            end, count = mark.end, place + 1
        return [] if not count or self._opens_next(value, following, count) else following[:count]

    def _opens_next(self, value: Mark, following: list[Mark], count: int) -> bool:
        """Whether the first `count` marks after a value are of the next value instead."""
        first, last = following[0], following[count - 1]
        link = self.text[value.end : first.start]
        if link.strip(" \t\n|-") and "," not in link and "with" not in link:
            return False  # a bracket or a preposition ties them to this one
        is_dated = bool(self.opening or (self.told and self.told.date))
        if any(
            m.means == "value" and not self.text[last.end : m.start].strip()
            for m in following[count : count + 1]
        ):
            return is_dated
        leads_on = self.wordings["leads_on"].match(self.text, last.end)
        if not leads_on or "\n" in leads_on[0]:
            return False
        return is_dated or first.means not in _DATES or ":" in leads_on[0]

    def _tie(self, value: Value, attached: list[Mark]) -> Tie:
        technique = next((mark for mark in attached if mark.means == "technique"), None)
        if not technique and self.technique and "," not in self.text[self.technique.end : value.start]:
            technique = self.technique
        self.technique = technique
        told, is_apart = self._told_before(value)
        own = Told(value.end)
        for mark in attached:
            own.note(mark)
        told = self._combined(told, own)
        if not told.date and (event := self.event) and self._is_of_event(event, told, value):
            told = Told(told.end, told.method, told.technique, event[:2], "episode")
        told.has_number |= value.is_number and value.status != "hypothetical"
        since = max(self.sentence, self.last_number)
        if value.is_number:
            self.last_number = value.end
        is_known = told.method or told.date or (told.is_named and told is not own)
        return Tie(told if is_known else None, is_apart, technique, self.sentence, since, self.cues)

    def _combined(self, before: Told | None, own: Told) -> Told:
        if before is None or (own.method and before.method and own.method != before.method):
            return own
        if own.date and (before.date or before.has_number):
            own.method = own.method or before.method
            return own
        before.method, before.technique = before.method or own.method, before.technique or own.technique
        if own.date:
            before.take_date(own)
        return before

    def _is_of_event(self, event: Mark, told: Told, value: Value) -> bool:
        if self.wordings["at_that_time"].match(self.text, value.end):
            return value.start - event.end < 2 * _NEAR
        if told.is_named and event.start >= self.sentence and event.start > self.last_value:
            return not self._says("new_subject", event.end, value.start)
        return self._between("event_then_value", event.end, value.start)

    def _told_before(self, value: Value) -> tuple[Told | None, bool]:
        """The study named before a value that reaches it, and whether the value is set against that one."""
        text, told = self.text, self.told
        is_closed = told and told.has_number and text.find(")", told.end, value.start) >= 0
        if told and is_closed and self._is_in_brackets(told.end, self.sentence):
            told = self.told = self.outer
        comma = text.rfind(",", max(self.sentence, value.start - REACH), value.start)
        clause = max(self.sentence, self.last_value, comma, told.end if told else 0)
        is_replaced = self._runs_up("replaced", value.start) or self.wordings["replaced_after"].match(
            text, value.end
        )
        is_apart = bool(is_replaced or self._says("set_apart", clause, value.start))
        if told and told.is_compared:
            is_direct = not told.has_number and (comma < told.end or text.startswith(", when", told.end))
            if is_apart or is_direct:
                return told, True
            told = self.outer
        if is_replaced or (is_apart and not (told and told.end > max(self.last_value, self.sentence))):
            return (
                self.opening
                if self.opening and self.opening.end > self.last_value and not is_replaced
                else None
            ), True
        told = told if told and self._reaches(told, value) else None
        opening = self.opening
        if opening and not self._says("moves_on", max(opening.end, self.last_value), value.start):
            if told is None or (told.end < opening.end and (told.date or told.has_number)):
                opening.method = opening.method or (told.method if told else None)
                return opening, False
            if not told.date:
                told.take_date(opening)
        return told, False

    def _reaches(self, told: Told, value: Value) -> bool:
        if value.start - told.end > REACH:
            return False
        if told.end >= self.sentence:
            if told.end < self.last_value:
                return not self._says("moves_on", self.last_value, value.start)
            return not (
                self._says("contrast", told.end, value.start)
                and self._says("moves_on", told.end, value.start)
            )
        lines = self.text.count("\n", told.end, self.sentence)
        if lines > bool(told.date) and not told.is_heading:
            return False
        line = self.text.find("\n", told.end, self.sentence)
        if self._says("new_subject", self.sentence if line < 0 else line, value.start):
            return False
        is_another_figure = self.technique or value.timing is Timing.UNDER_STRESS or not value.is_number
        if told.has_number and not is_another_figure:
            return False
        only_introduces = told.end > self.last_value and self.sentence - told.end <= 2
        return only_introduces or not self._says("moves_on", max(self.last_value, self.sentence), value.start)
