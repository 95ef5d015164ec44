"""Tie each value of a passage to the study that the passage names for it.

The marks are read in order, keeping the study that is being told of. A value takes the study that follows
it as its own ("35% by echo"), or else that one, if it still reaches.
"""

from dataclasses import replace

from ...rules.meanings import Timing
from ...rules.wordings import Mark
from ...text.relative_dates import counts_back
from .marks import NEAR, Marks
from .ties import DATES, LONG_AGO, NAMES, REACH, Tie, ToldStudy, Value

_FEW_WORDS = 16  # characters


class Passage:
    def __init__(self, around: Marks) -> None:
        self.around, self.text, self.wordings, self._says = (
            around,
            around.text,
            around.wordings,
            around.cues.last,
        )
        self.sentence = self.last_sentence = self.last_value = self.last_number = around.start
        self.last_timing = Timing.UNMARKED  # of the last number
        self.was_apart = False
        self.told: ToldStudy | None = None
        self.outer: ToldStudy | None = None  # what a bracket or a comparison has interrupted
        self.opening: ToldStudy | None = None  # a date that holds for the rest of the sentence
        self.event: Mark | None = None  # the last date that was of something else
        self.date: Mark | None = None  # the last date of any kind
        self.story: Mark | None = None  # that date, if it was of no study
        self.technique: Mark | None = None

    def ties(self) -> list[Tie]:
        marks, values = self.around.marks, self.around.values
        paired = self.around.paired_dates() if len(values) > 1 else {}
        ties: list[Tie] = []
        at = 0
        while at < len(marks):
            mark = marks[at]
            if mark.means == "value":
                attached = self.around.attached_to(at, bool(self.opening or (self.told and self.told.date)))
                named_after = None if attached else self.around.study_after(at)
                at += len(attached)
                following = marks[min(at + 1, len(marks) - 1)]
                own = paired.get(mark.start, []) + attached
                tie = self._tie(values[len(ties)], own, following)
                if named_after and not (tie.told or tie.is_apart):
                    tie.told = named_after
                ties.append(tie)
                self.date = next((mark for mark in own if mark.means in DATES), self.date)
                self.last_value, self.technique = marks[at].end, None
            elif mark.means == "stop":
                self._end_sentence(mark)
            elif mark.means == "technique":
                self.technique = mark if mark.technique or not self.technique else self.technique
            else:
                read = self._read_date if mark.means in DATES else self._read_name
                read(mark, marks[min(at + 1, len(marks) - 1)])
            at += 1
        return ties

    def _between(self, means: str, start: int, end: int) -> bool:
        return end - start < NEAR and self.wordings[means].fullmatch(self.text, start, end) is not None

    def _runs_up(self, means: str, offset: int) -> bool:
        cue = self._says(means, self.sentence, offset)
        return cue is not None and cue[1] >= offset

    def _leads_up(self, means: str, mark: Mark | Value) -> bool:
        return bool(self.wordings[means].search(self.text[max(self.sentence, mark.start - 48) : mark.start]))

    def _unspent(self) -> ToldStudy | None:
        """The study that is being told of, if no value has come since."""
        return self.told if self.told and self.told.end > self.last_value else None

    def _end_sentence(self, stop: Mark) -> None:
        if self.told and (self.told.is_compared or not self.told.is_named):
            self.told = self.outer
        self.last_sentence, self.sentence = self.sentence, stop.end
        self.opening, self.outer, self.technique = None, None, None

    def _begin(self, mark: Mark) -> ToldStudy:
        is_compared = self._runs_up("compared_with", mark.start)
        if is_compared or self.around.is_in_brackets(mark.start, self.sentence):
            self.outer = self.outer or self.told
        is_heading = len(self.text[max(self.sentence, mark.start - 40) : mark.start].split()) <= 2
        self.told = ToldStudy(mark.end, is_compared=is_compared, is_heading=is_heading)
        return self.told

    def _read_name(self, name: Mark, following: Mark) -> None:
        told = self._unspent()
        is_repeat = self.text.startswith(("repeat", "recheck", "reassess"), name.start)
        is_dated = following.means in DATES and self._between("study_then_date", name.end, following.start)
        is_dated = is_dated and not self._leads_up("paperwork", following)
        is_second = (
            told
            and told.date
            and (is_repeat or (is_dated and not self._between("one_name", told.end, name.start)))
        )
        if told and told.end > self.sentence and not is_second:
            is_another = told.method and name.method not in (None, told.method)
            if not is_another or self._between("one_name", told.end, name.start):
                told.is_compared |= not told.date and self._runs_up("compared_with", name.start)
                return told.note(name)
        elif (known := self.told) and not name.method:
            if is_repeat:
                return self._begin(name).note(replace(name, method=known.method))
            if not (is_dated and known.date) and not self._says("set_apart", self.sentence, name.start):
                return None  # "The study showed" goes on with the one that was named
        elif told and told.date and told.method == name.method and self._goes_on_with(told, name):
            return told.note(name)
        return self._begin(name).note(name)

    def _goes_on_with(self, told: ToldStudy, name: Mark) -> bool:
        """Whether a name is of the study just told: "Cath 3/4: LAD 40%. LV gram EF 50%"."""
        is_same = self._between("same_study", self.sentence, name.start) or (
            told.method == "angiography" and not self.text[self.sentence : name.start].strip()
        )
        return is_same and name.start - told.end < 2 * NEAR and "\n\n" not in self.text[told.end : name.start]

    def _read_date(self, date: Mark, following: Mark) -> None:
        told = self._unspent()
        self.date, self.story = date, None
        if self._leads_up("paperwork", date) and not self._describes(date, following):
            self.event = None if told and told.date else date
        elif told and told.is_named and date.start - told.end < 2 * NEAR and self._leads_up("done_on", date):
            told.date = None if told.end > self.sentence else told.date
            told.note(date)
        elif told and self._is_date_of(told, date, following):
            told.note(date)
        elif self._opens_clause(date):
            self.opening, self.story = ToldStudy(date.end), date
            self.opening.note(date)
            if self._describes(date, following):
                self._begin(date).note(date)
            elif self.told and self.text.startswith("'s", date.end):  # "Today's was worse."
                method = self.told.method
                another = self._begin(date)
                another.note(date)
                another.note(replace(date, means="study", method=method))
        elif self._describes(date, following) or self._is_of_value(date, following):
            self._begin(date).note(date)
        else:
            self.event = self.story = date

    def _is_date_of(self, told: ToldStudy, date: Mark, following: Mark) -> bool:
        if self._between("study_then_date", told.end, date.start):
            words = self.text[told.end : date.start]
            is_under_it = words == "\n" and told.is_heading and following.means == "stop"
            return told.end > self.sentence or "date" in words or is_under_it
        is_close = told.end > self.sentence and date.start - told.end < NEAR
        has_clause = len(self.text[told.end : date.start].partition(",")[2]) >= 12 if is_close else True
        return not (
            has_clause or told.date or self.wordings["another_event"].search(self.text, told.end, date.start)
        )

    def _is_of_value(self, date: Mark, following: Mark) -> bool:
        """Whether a date with no study's name is still the next value's."""
        if following.means == "value" and following.start - date.end <= 2:
            return self.text[date.end] != ","
        is_beside_mention = self._leads_up("mention_then_date", date) or self.wordings[
            "date_then_mention"
        ].match(self.text, date.end)
        return bool(is_beside_mention) or self._runs_up("compared_with", date.start)

    def _describes(self, date: Mark, following: Mark) -> bool:
        return following.means in NAMES and self._between("date_then_study", date.end, following.start)

    def _opens_clause(self, date: Mark) -> bool:
        text = self.text
        if text.startswith(("today", "tonight", "this", "overnight"), date.start):
            # These open many sentences that tell of no study.
            return bool(self.wordings["leads_on"].match(text, date.end + 2 * text.startswith("'s", date.end)))
        if text.startswith("):", date.end):  # "Day 2 (1/29):"
            return True
        is_bracketed = text.startswith("(", date.start - 1) and text.startswith(")", date.end)
        if is_bracketed and self.sentence < date.start - 2:  # "CABG (2004)"
            return False
        if text.startswith(":", date.end) and not text[date.end + 1 : date.end + 2].isdigit():
            return not self._leads_up("mention_then_date", date)
        return self._leads_up("date_opens", date)

    def _tie(self, value: Value, attached: list[Mark], following: Mark) -> Tie:
        technique = next((mark for mark in attached if mark.means == "technique"), None)
        if not technique and self.technique and "," not in self.text[self.technique.end : value.start]:
            technique = self.technique
        self.technique = technique
        told, is_apart = self._told_before(value, following)
        own = ToldStudy(value.end)
        for mark in attached:
            own.note(mark)
        if self._is_earlier_in_brackets(value, own) or self._is_also_earlier(value, told):
            told, is_apart = None, True
        elif told and told.method != "echo" and self._leads_up("reason", value):
            told = None
        told = self._combined(told, own)
        if attached and not value.is_number and self.around.is_in_brackets(attached[-1].end, value.end):
            self.told = told  # "severe LVSD (echo 2012, EF 30%)"
        if not told.date and (event := self._event_of(value, own.end, told, following)):
            told = ToldStudy(told.end, told.method, told.technique, (event.start, event.end), "episode")
        told.has_number |= value.is_number and value.status != "hypothetical"
        since = max(self.sentence, self.last_number)
        if value.is_number:
            self.last_number, self.last_timing, self.was_apart = value.end, value.timing, is_apart
        is_known = told.method or told.date or (told.is_named and told is not own)
        return Tie(told if is_known else None, is_apart, technique, self.sentence, since, self.around.cues)

    def _is_also_earlier(self, value: Value, told: ToldStudy | None) -> bool:
        """As the last is in "44%, from 57% in May and 63% in March", or one from "before treatment"."""
        if not value.is_number or self.last_number <= self.sentence:
            return False
        if self.was_apart and self.text[self.last_value : value.start].lstrip(",") in (" and ", " and ~"):
            return value.timing is not Timing.LATEST
        is_past = " was " in self.text[self.last_number : value.start] and self.text.startswith(
            " when ", value.end
        )
        has_own_time = is_past or any(self.wordings[means].match(self.text, value.end) for means in LONG_AGO)
        return bool(told and told.has_number and has_own_time)

    def _is_earlier_in_brackets(self, value: Value, own: ToldStudy) -> bool:
        """As the second is in "fell to 35% (60% in 2020)" and in "59% (54%)", but not in "35% (30-35%)"."""
        is_next = self.sentence < self.last_number == value.start - 2 and self.text[value.start - 1] == "("
        if not (is_next and value.is_number) or own.method or self.technique:
            return False
        if own.date:
            return value.timing is Timing.LATER
        has_range = "-" in self.text[max(self.last_number - 5, 0) : value.end]
        return self.text.startswith(")", value.end) and not (has_range or self.around.is_in_report)

    def _combined(self, before: ToldStudy | None, own: ToldStudy) -> ToldStudy:
        if before is None or (own.method and before.method and own.method != before.method):
            return own
        if own.method and before.is_named and not before.method and before.end < self.sentence:
            return own  # the scan of the sentence before may be of anything
        if own.date and (before.date or before.has_number):
            own.method = own.method or before.method
            return own
        before.method, before.technique = before.method or own.method, before.technique or own.technique
        if own.date:
            before.take_date(own)
        return before

    def _event_of(self, value: Value, end: int, told: ToldStudy, following: Mark) -> Mark | None:
        """The date of something else that the value is told with. Its own marks reach to `end`."""
        if following.means in DATES and any(
            self._between(means, end, following.start) for means in ("value_then_event", "findings_then_date")
        ):
            return following
        if not self.date or value.start - self.date.end > REACH:
            return None
        if self._points_back(self.date, value):
            return self.date
        if self.event and self._is_of_event(self.event, told, value):
            return self.event
        is_listed = (
            self.story is self.date
            and self.date.start > self.last_value
            and not self._is_only_a_year(self.date)
        )
        if is_listed and self._between("listed_with_event", self.date.end, value.start):
            return self.date
        return self.date if self.story is self.date and self._goes_on_from(self.date, told, value) else None

    def _points_back(self, date: Mark, value: Value) -> bool:
        """Whether "at that time" stands just after the value, or before it in its clause."""
        start = max(self.sentence, self.last_value, date.end)
        found = self.wordings["at_that_time"].search(self.text, start, value.end + 40)
        return bool(
            found and found.start() <= value.end + 2 and not self._says("moves_on", found.end(), value.start)
        )

    def _goes_on_from(self, date: Mark, told: ToldStudy, value: Value) -> bool:
        """Whether a study is the next thing told of a dated admission or other event."""
        if date.start < self.last_value or date.means != "date":
            return False
        if told.is_named and self.around.goes_on_from("story", date, value.start):
            return True
        if date.end + 1 == self.sentence and self.text[date.start - 1] == self.text[date.end] == "\n":
            return told.is_named  # alone on the line above
        is_past = told.is_named or " was " in self.text[max(self.sentence, value.start - NEAR) : value.start]
        if not is_past or not self.last_sentence <= date.start < self.sentence or self._is_only_a_year(date):
            return False
        return any(self.around.goes_on_from(opener, date, value.start) for opener in ("story", "narrated"))

    def _is_only_a_year(self, date: Mark) -> bool:
        words = self.text[date.start : date.end]
        return words.isdigit() or (
            date.means == "relative" and not counts_back(words) and "last" not in words
        )

    def _is_next_date(self, event: Mark | None) -> bool:
        """Whether a sentence that has given a number has gone on to another date."""
        return bool(event and self.sentence < self.last_number <= event.start and not self.technique)

    def _is_of_event(self, event: Mark, told: ToldStudy, value: Value) -> bool:
        if self.text.startswith(":", event.end) and self.last_value < event.start >= self.sentence:
            return True
        dated = self.opening or self.told
        if self._is_next_date(event) and dated and dated.has_number and dated.end >= self.sentence:
            return not self._says("leaves_date", event.end, value.start)
        if self.last_value < event.start >= self.sentence and self._leads_up("scene", event):
            return not self._says("leaves_date", event.end, value.start)
        if told.is_named and event.start >= self.sentence and event.start > self.last_value:
            return not self._says("new_subject", event.end, value.start)
        return event.start >= self.sentence and self._between("event_then_value", event.end, value.start)

    def _told_before(self, value: Value, following: Mark) -> tuple[ToldStudy | None, bool]:
        """The study named before a value that reaches it, and whether the value is set against that one."""
        text, told = self.text, self.told
        is_closed = (
            told and told.has_number and text.find(")", told.end, min(value.start, told.end + REACH)) >= 0
        )
        if told and is_closed and self.around.is_in_brackets(told.end, self.sentence):
            told = self.told = self.outer
        comma = text.rfind(",", max(self.sentence, value.start - REACH), value.start)
        clause = max(self.sentence, self.last_value, comma, told.end if told else 0)
        is_replaced = self._runs_up("replaced", value.start)
        if not is_replaced and (arrow := self.wordings["replaced_after"].match(text, value.end)):
            is_replaced = following.means != "date" or following.start > arrow.end() + 2  # "-> (9/2021) 40%"
        is_apart = bool(is_replaced or self._says("set_apart", clause, value.start))
        if told and told.has_number and value.timing is Timing.EARLIER is not self.last_timing:
            is_apart = is_apart or "with_stress" not in self.around.cues
        if told and told.is_compared:
            is_direct = not told.has_number and (comma < told.end or text.startswith(", when", told.end))
            if is_apart or is_direct:
                return told, True
            told = self.outer
        if is_replaced:
            return None, True
        if is_apart and not (told and told.end > max(self.last_value, self.sentence)):
            return (self.opening if self.opening and self.opening.end > self.last_value else None), True
        return self._under_opening(told if told and self._reaches(told, value) else None, value), False

    def _under_opening(self, told: ToldStudy | None, value: Value) -> ToldStudy | None:
        """The study, with the date that opened its sentence if that still holds."""
        if not (opening := self.opening):
            return told
        leaves = "moves_on" if opening.end < self.last_value else "leaves_date"
        if self._says(leaves, max(opening.end, self.last_value), value.start):
            return told
        if opening.end < self.last_number and self._is_next_date(self.event):
            return told
        if told is None or (told.end < opening.end and (told.date or told.has_number)):
            opening.method = opening.method or (told.method if told else None)
            if not opening.method and self._says(
                "background", max(opening.end, value.start - 24), value.start
            ):
                opening.date_source = "episode"  # "On 3/20 he came in with HFrEF (EF 35%)"
            return opening
        if not told.date:
            told.take_date(opening)
        return told

    def _may_be_of_another_organ(self, told: ToldStudy, value: Value) -> bool:
        if told.has_number or not (told.method in ("ct", "mri") or told.technique == "pet"):
            return False
        has_findings = (
            self.sentence - told.end > _FEW_WORDS and "\n" not in self.text[told.end : self.sentence]
        )
        start = max(told.end - NEAR // 2, 0)
        return has_findings and not self.wordings["of_the_heart"].search(self.text, start, value.start)

    def _reaches(self, told: ToldStudy, value: Value) -> bool:
        if value.start - told.end > REACH:
            return False
        if value.start - told.end == 5 and self.text.startswith(" and ", told.end):
            return False  # "about 40% on the February echo and 61% before"
        if told.end >= self.sentence:
            if told.end < self.last_value:
                is_a_change = (
                    told.has_number
                    and value.is_number
                    and (
                        (value.timing is Timing.LATER and " to " in self.text[self.last_value : value.start])
                        or self._is_next_date(self.event)
                    )
                )
                return not is_a_change and not self._says("moves_on", self.last_value, value.start)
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
        only_introduces = told.end > self.last_value and self._between(
            "only_introduces", told.end, self.sentence
        )
        if not only_introduces and self._may_be_of_another_organ(told, value):
            return False
        return only_introduces or not self._says("moves_on", max(self.last_value, self.sentence), value.start)
