"""The study that a value comes from: its method and its date, where the text ties one to it."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache

from ..rules.grammar import Grammar, as_string
from ..rules.passages import Passages
from ..rules.rulebook import our_rules
from ..text.dates import is_date, iso_form
from ..text.tokens import tokenize

# The first class that a study's name has decides, so "CT angiography" is a CT.
_METHODS = {"ECHO": "echo", "NUCLEAR": "nuclear", "MRI": "mri", "CT": "ct", "ANGIOGRAPHY": "angiography"}
# These give way to a study named before them: Simpson's rule and gating are used in MRI too.
_TECHNIQUES = {"ECHO_TECHNIQUE": "echo", "GATED": "nuclear"}
_TITLE = re.compile(r"\s{0,200}([^\r\n]{3,80})[\r\n]")
_WORD = re.compile("[a-z]+")
_STUDY_WORDS = {"mr", *(word for name in _METHODS for word in our_rules().lexicon["classes"][name].split())}
_NO_DATE = (None, None)


class MethodAndDate:
    """Ask about values in text order: what follows one value is not given to the next."""

    def __init__(self, passages: Passages) -> None:
        self.passages, self.grammar, self.string = passages, passages.grammar, passages.items.string
        self.study_starts = passages.items.places("STUDY_START").tolist()
        self.dates = passages.items.places("DATE").tolist()
        self.edges = passages.items.places("EDGE").tolist()
        self.taken: set[int] = set()
        self.method_after, self.date_after = (
            self.grammar["METHOD_AFTER"].match,
            self.grammar["DATE_AFTER"].match,
        )

    def of(self, value: int, note: int, status: str) -> tuple[str | None, str | None, str | None]:
        """The method, the date as written, and the date in ISO form."""
        edge = self.edges[bisect_left(self.edges, value + 1) - 1]
        study = self._method(value, edge, note, status), *self._date(value, edge, note)
        return (None, None, None) if status == "hypothetical" else study

    def _method(self, value: int, edge: int, note: int, status: str) -> str | None:
        grammar, string = self.grammar, self.string
        technique = None
        if (after := self.method_after(string, value + 1)) and (
            study := grammar["STUDY_DONE"].match(string, after.end())
        ):
            self.taken.add(after.end())
            method, technique = _name(study[0], grammar)
            if method:
                return method
        for i in range(bisect_left(self.study_starts, value) - 1, -1, -1):
            start = self.study_starts[i]
            if start < max(edge, value - 100):
                break
            if start in self.taken or not (study := grammar["STUDY_DONE"].match(string, start)):
                continue
            if not grammar["METHOD_REACH"].fullmatch(string, study.end(), value):
                return technique
            method, its_technique = _name(study[0], grammar)
            if method and grammar["IN_PASSING"].match(string, start, value):
                return self._title_method(note, status) or method
            if method:
                return method
            technique = technique or its_technique
        return self._title_method(note, status) or technique

    def _title_method(self, note: int, status: str) -> str | None:
        """A report's first line names its study, and may lie far before any window."""
        title = _TITLE.match(self.passages.texts[note]) if status == "current" else None
        if not title or _STUDY_WORDS.isdisjoint(_WORD.findall(title[1].lower())):
            return None
        heading = self.grammar["TITLE"].match(as_string(self.grammar.symbols(tokenize([title[1]])[0])))
        return heading and _name(heading["it"], self.grammar)[0]

    def _date(self, value: int, edge: int, note: int) -> tuple[str | None, str | None]:
        if not self.dates:
            return _NO_DATE
        if value in self._column_dates:
            return self._read_date(self._column_dates[value], note)
        if after := self.date_after(self.string, value + 1):
            self.taken.add(after.start("it"))
            return self._read_date(after.start("it"), note)
        i = bisect_left(self.dates, value) - 1
        if (
            i < 0
            or (date := self.dates[i]) < edge
            or date in self.taken
            or self._leads_to("OTHER_DATE", date)
        ):
            return _NO_DATE
        of_study = self._leads_to("DATE_OF_STUDY", date)
        if (of_study or self._leads_to("DATE_OPENS", date)) and self.grammar[
            "STUDY_DATE_REACH" if of_study else "DATE_REACH"
        ].fullmatch(self.string, date + 1, value):
            return self._read_date(date, note)
        return _NO_DATE

    @cached_property
    def _column_dates(self) -> dict[int, int]:
        """The date that heads each value's column."""
        dates: dict[int, int] = {}
        grammar, string = self.grammar, self.string
        for table in grammar["DATED_COLUMNS"].finditer(string):
            row = [cell.start() for cell in grammar["VALUE"].finditer(string, *table.span("values"))]
            header = [cell.start() for cell in grammar["DATE"].finditer(string, *table.span("dates"))]
            if len(row) == len(header):
                dates.update(zip(row, header, strict=True))
        return dates

    def _leads_to(self, name: str, date: int) -> bool:
        return bool(self.grammar[name].search(self.string, max(date - 8, 0), date + 1))

    def _read_date(self, date: int, note: int) -> tuple[str | None, str | None]:
        firsts = self.passages.items.firsts
        _, (start,), (end,) = self.passages.locate(firsts[date : date + 1], firsts[date + 1 : date + 2])
        written = self.passages.texts[note][start:end]
        return (written, iso_form(written)) if is_date(written) else _NO_DATE


@lru_cache(maxsize=1024)
def _name(study: str, grammar: Grammar) -> tuple[str | None, str | None]:
    """The method that a study's symbols name, and the one that its technique suggests."""
    method, technique = (
        next((method for name, method in names.items() if grammar[name].search(study)), None)
        for names in (_METHODS, _TECHNIQUES)
    )
    return method or (None if technique else "mri"), technique  # "cardiac MR" has no word of any class
