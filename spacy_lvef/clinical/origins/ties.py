"""A value, a study as a note tells of it, and the tie between the two."""

from dataclasses import dataclass

from ...rules.meanings import Timing
from ...rules.wordings import CuePlaces, Mark, Offsets
from ...text.relative_dates import counts_back, is_counted
from ...text.structure import Place

REACH = 450  # characters from a study's name to a value in a later sentence
DATES, NAMES = ("date", "relative"), ("method", "study")  # of the marks' meanings
LONG_AGO = ("long_ago", "recovered_after")  # of the words after a value


def needs_anchor(text: str, mark: Mark) -> bool:
    """Whether a mark says nothing without a date before it, as "a year later" does."""
    words = text[mark.start : mark.end]
    return mark.means == "relative" and is_counted(words) and not counts_back(words)


@dataclass(slots=True)
class Value:
    """What attribution needs of a value. Offsets are into the note's plain text."""

    start: int
    end: int
    is_number: bool
    status: str
    timing: Timing
    place: Place


@dataclass(eq=False, slots=True)
class ToldStudy:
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
    kind: str | None = None  # of echo

    def note(self, mark: Mark) -> None:
        """Take in its name or its date. A calendar date is surer than a relative one."""
        if mark.means in NAMES:
            self.method, self.technique = self.method or mark.method, self.technique or mark.technique
            self.is_named, self.kind = True, self.kind or mark.kind
        elif mark.means in DATES and (
            not self.date or (mark.means, self.date_source) == ("date", "relative")
        ):
            self.date, self.date_source = (
                (mark.start, mark.end),
                "text" if mark.means == "date" else "relative",
            )
        self.end = max(self.end, mark.end)

    def take_date(self, other: "ToldStudy") -> None:
        self.date, self.date_source = other.date, other.date_source


@dataclass(slots=True)
class Tie:
    told: ToldStudy | None  # None where the passage names no study for it
    is_apart: bool  # it is set against the study that is being told of: "down from 55%"
    technique: Mark | None
    sentence: int  # where it starts
    since: int  # where the last number before it in its sentence ends, or else its sentence starts
    cues: CuePlaces  # of its passage

    def says(self, means: str, value: Value, reach: int) -> bool:
        """Whether a cue stands in the sentence, at most so many characters before the value."""
        return self.cues.last(means, max(self.sentence, value.start - reach), value.start) is not None
