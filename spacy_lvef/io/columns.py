"""Which column of an export holds what."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any, Literal

from ..errors import LvefError
from .cells import id_damage, is_set, says_in_error, text_damage, with_sections

# How much a command needs the patient and the date. Even "unused" ones tell notes apart and settle dates.
Need = Literal["unused", "shown", "optional", "required"]  # a date that is only shown may be ambiguous

_OF_A_NOTE = ("", "note", "text", "txt", "report", "doc", "document", "result", "blob")
_NUMBER = ("", "num", "number", "no", "nbr", "nr", "idx", "index", "order", "seq")


def _numbering(*units: str) -> str:
    """Names such as "line", "note_line_no" and "SEQUENCE_NBR". MIMIC's `note_seq` counts whole notes."""
    return " ".join(name for name in map("".join, product(_OF_A_NOTE, units, _NUMBER)) if name != "noteseq")


# The usual names, best first, as `plain` spells them. Names within one string rank the same.
USUAL_NAMES = {
    "text": (
        "text notetext reporttext documenttext doctext clinicaltext notebody notecontent fulltext notetxt",
        "note notes report narrative body content transcription clinicalnote",
    ),
    "id": (
        "id",
        "noteid",
        "reportid documentid docid tiudocumentsid notecsnid notekey",
        "orderprocid",
        "rowid",
    ),
    "patient": (
        "patientid personid subjectid patid",
        "patienticn",
        "patientsid patientkey",
        "mrn patientmrn patmrnid",
        "patient",
    ),
    "date": (
        "notedate chartdate",
        "notedatetime charttime",
        "reportdate documentdate studydate referencedatetime",
        "servicedate dateofservice encounterdate visitdate contactdate",
        "date datetime",
    ),
    "line": (_numbering("line"), _numbering("seq", "sequence", "part", "segment", "chunk")),
    "version": (
        "noteversion documentversion reportversion",
        "version versionnum versionno versionnumber revision",
        "notecsnid",
        "orddatereal contactdatereal contactnum",
    ),
}
WEAK_TEXT_NAMES = USUAL_NAMES["text"][1].split()  # these often hold a type or a remark
_WEAK_LINE_NAMES = USUAL_NAMES["line"][1].split()  # these often count a patient's notes
_ROW_KEYS = ("id", "rowid")  # in a table of parts, these may number the parts
# OMOP and MIMIC-III have a date that is always filled, and beside it a time that sometimes is.
_TIME_BESIDE = {"notedate": "notedatetime", "chartdate": "charttime"}
_ERROR_FLAG = re.compile(r"(is|note)?((entered)?inerror|deleted|retracted)(yn|flag|ind)?|iserror")
_STATUS = re.compile(r"(note|doc|document|report|result|tiu)?status(name|cname)?")
_SECTION = re.compile(r"(report|result)?(finding|impression|conclusion|interpretation|addendum)s?(te?xt)?")
_MAY_HOLD_TEXT = re.compile(
    r"(te?xt|report|note|narrative|finding|impression|conclusion|interpretation|result|summary|dictation|"
    r"body|content)s?\d*$"
)
_NOT_A_NAME = re.compile(r"^\W*\d|[%\n]|(?<!Unnamed:) \d|\s.*[.!]$|(\S+\s+){4}\S|.{65}")


@lru_cache(maxsize=1 << 12)
def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


@dataclass(frozen=True)
class Layout:
    """Where the wanted columns stand in one table."""

    names: tuple[str, ...]
    text: int
    id: int | None
    kept: tuple[int, ...]
    patient: int | None = None
    date: int | None = None
    time: int | None = None
    line: int | None = None
    version: int | None = None
    error_marks: tuple[int, ...] = ()  # flags and statuses that may say that a note was entered in error
    need: Need = "unused"
    may_number_notes: bool = False  # the line column has a name such as "seq"
    sections: tuple[int, ...] = ()  # further parts of the text, such as a report's impression

    @property
    def used(self) -> list[int]:
        roles = (self.text, self.id, self.patient, self.date, self.time, self.line, self.version)
        return sorted(
            {at for at in (*roles, *self.sections, *self.error_marks, *self.kept) if at is not None}
        )

    @property
    def is_split(self) -> bool:
        """Whether a note may have several rows."""
        return self.line is not None or self.version is not None

    def name(self, position: int | None) -> str:
        return "" if position is None else self.names[position]

    def texts(self, column: Callable[[int], Iterable[Any]]) -> list[Any]:
        """Each row's text, with its sections."""
        texts = ["" if text is None else text for text in column(self.text)]
        if not self.sections:
            return texts
        names, rows = list(map(self.name, self.sections)), zip(*map(column, self.sections), strict=True)
        return [
            with_sections(text, zip(names, row, strict=True)) for text, row in zip(texts, rows, strict=True)
        ]

    def in_error(self, column: Callable[[int], Iterable[Any]]) -> list[bool]:
        """For each row, whether it is marked as entered in error. Empty if no column could say so."""
        marks = (
            map(is_set if _ERROR_FLAG.fullmatch(plain(self.names[at])) else says_in_error, column(at))
            for at in self.error_marks
        )
        return list(map(any, zip(*marks, strict=True)))

    def refuse_damage(
        self, table: str, texts: Iterable[Any], ids: Iterable[Any], patients: Iterable[Any]
    ) -> None:
        """For faults of a whole column, which no skipping of rows can mend."""
        uses_patients = self.need != "unused" or self.is_split
        for position, damage in (
            (self.text, text_damage(texts)),
            (self.id, id_damage(ids)),
            (self.patient, uses_patients and id_damage(patients)),
        ):
            if damage:
                raise LvefError(f"{table}: the column {self.name(position)} {damage}.")


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are found under their usual names."""

    text: str | None = None
    id: str | None = None
    patient: str | None = None
    date: str | None = None
    keep: tuple[str, ...] = ()
    patient_and_date: Need = "unused"
    option: str = "--{}-column"  # how the caller's user names a column
    line: str | None = None
    patient_as_in: str | None = None  # the index's name for it: an id means nothing in another id's column

    def unnamed(self) -> "Columns":
        """For a format whose fields are fixed, which the names given for tables don't concern."""
        return Columns(keep=self.keep, patient_and_date=self.patient_and_date)

    def matches(self, role: str, names: Sequence[str]) -> list[int]:
        """The positions of the columns with the best claim to a role."""
        if (given := getattr(self, role, None)) is not None:
            return _called(given, names) or (_called(given.split(",")[0], names) if role == "text" else [])
        plain_names, ranks = [plain(name) for name in names], list(map(str.split, USUAL_NAMES[role]))
        if role == "patient" and (index_name := plain(self.patient_as_in or "")):
            ranks = [[index_name], *sorted(ranks, key=lambda rank: index_name not in rank)]
        found = next(
            filter(None, ([i for i, n in enumerate(plain_names) if n in rank] for rank in ranks)), []
        )
        return found or (_sections(names)[:1] if role == "text" else [])

    def sections(self, names: Sequence[str], table: str, text: int) -> tuple[int, ...]:
        """Those that follow the first of "A,B", or else those with a usual name."""
        if self.text is None:
            return tuple(at for at in _sections(names) if at != text)
        further = [] if _called(self.text, names) else self.text.split(",")[1:]
        return tuple(replace(self, text=name).find(names, table).text for name in further)

    def find(self, names: Sequence[str], table: str) -> Layout:
        text = self._one("text", names, table, "required")
        assert text is not None
        kept = tuple(self._kept(name, names, table, text) for name in self.keep)
        patient = self._one("patient", names, table, self.patient_and_date)
        date, time = self._one("date", names, table, self.patient_and_date), None
        if date is not None and (beside := _TIME_BESIDE.get(plain(names[date]))):
            time = next(iter(_called(beside, names)), None)
        note, line, version = self._parts(names, table, text)
        is_weak = line is not None and self.line is None and plain(names[line]) in _WEAK_LINE_NAMES
        if is_weak and note is None:
            line = None
        if (sections := self.sections(names, table, text)) and line is not None:
            raise LvefError(
                f"{table} has text in {names[text]} and {names[sections[0]]}, and is split by {names[line]}. "
                f"Export each as a table of its own, or choose one with {self.option.format('text')}."
            )
        marks = tuple(
            i
            for i, name in enumerate(map(plain, names))
            if _ERROR_FLAG.fullmatch(name) or _STATUS.fullmatch(name)
        )
        return Layout(
            tuple(names),
            text,
            note,
            kept,
            patient,
            date,
            time,
            line,
            version,
            marks,
            self.patient_and_date,
            is_weak,
            sections,
        )

    def _parts(
        self, names: Sequence[str], table: str, text: int
    ) -> tuple[int | None, int | None, int | None]:
        """The columns of a note's id, line and version."""
        others = ["" if i == text else name for i, name in enumerate(names)]
        line = (
            self._one("line", others, table) if self.line else next(iter(self.matches("line", others)), None)
        )
        version = next(iter(self.matches("version", others)), None)
        if line is not None or version is not None:
            # NOTE_CSN_ID is the id only where nothing else is.
            for hidden in ((*_ROW_KEYS, "notecsnid"), _ROW_KEYS):
                candidates = ["" if plain(name) in hidden else name for name in names]
                if not self.id and self.matches("id", candidates):
                    names = candidates
                    break
        note = self._one("id", names, table)
        return note, None if line == note else line, None if note in (None, version) else version

    def _one(self, role: str, names: Sequence[str], table: str, need: Need = "optional") -> int | None:
        found, given, option = self.matches(role, names), getattr(self, role), self.option.format(role)
        if role == "text" and given is None and found and plain(names[found[0]]) in WEAK_TEXT_NAMES:
            hinted = (i for i, name in enumerate(names) if _MAY_HOLD_TEXT.search(plain(name)))
            found = sorted({*found, *(i for i in hinted if are_names([names[i]]))} - set(_sections(names)))
            if isinstance(names, FirstRow) and not (are_names(names) or self._is_header(names)):
                found = []  # a row of data in which the note's type is "Report"
        if len(found) > 1 and need == "unused":
            return None
        if len(found) > 1:
            rivals = [names[i] if self._is_header(names) else f"column {i + 1}" for i in found]
            fix = f"Choose one with {option}" if len(set(rivals)) > 1 else "Rename one"
            raise LvefError(f"{table}: {' and '.join(rivals)} could each be the {role} column. {fix}.")
        if found:
            return found[0]
        if given is not None:
            raise LvefError(f"{table} has no column {given!r} ({option}). {self._listing(names)}")
        if need == "required":
            raise LvefError(f"{table}: no {role} column found. Name it with {option}. {self._listing(names)}")
        return None

    def _kept(self, name: str, names: Sequence[str], table: str, text: int) -> int:
        found = _called(name, names)
        if len(found) > 1:
            raise LvefError(f"{table} has {len(found)} columns called {name!r}. Rename one.")
        if not found and name != "text":
            raise LvefError(f"{table} has no column {name!r} to keep. {self._listing(names)}")
        return found[0] if found else text

    def _is_header(self, names: Sequence[str]) -> bool:
        """Whether these are surely names. A cell of data may say "Report" or "ID", but not "note_id"."""
        if not isinstance(names, FirstRow):
            return True
        known = {
            names[i]
            for columns in (self, Columns())
            for role in ("text", "id", "patient", "date")
            for i in columns.matches(role, names)
            if role != "text" or i not in _sections(names)
        }
        return len(known) > 1 or any("_" in name for name in known)

    def _listing(self, names: Sequence[str]) -> str:
        if isinstance(names, FirstRow) and not (self._is_header(names) and are_names(names)):
            return f"Its first row's {len(names)} cells may be data, so are not shown. Is the header missing?"
        return f"Its columns are: {', '.join(filter(None, names))}."


def are_names(cells: Sequence[str]) -> bool:
    """False for a row that may be data, which no message may quote."""
    return not any(_NOT_A_NAME.search(cell.strip()[:100]) for cell in cells)


def _sections(names: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(names) if _SECTION.fullmatch(plain(name))]


def _called(name: str, names: Sequence[str]) -> list[int]:
    exact = [i for i, other in enumerate(names) if other == name]
    return exact or [i for i, other in enumerate(names) if plain(other) == plain(name) != ""]


class FirstRow(list[str]):
    """Cells that are taken for a header only because of where they stand."""
