"""Which column of an export holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..errors import LvefError

Need = Literal["unused", "optional", "required"]

# The usual names, best first, as `plain` spells them. Names within one string rank the same.
USUAL_NAMES = {
    "text": (
        "text notetext reporttext documenttext doctext clinicaltext notebody notecontent fulltext notetxt",
        "note notes report narrative body content transcription clinicalnote",
    ),
    "id": ("id", "noteid", "reportid documentid docid tiudocumentsid notecsnid notekey", "rowid"),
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
}
_WEAK_NAMES = USUAL_NAMES["text"][1].split()  # these often hold a type or a remark
_SURE_NAMES = {name for ranks in USUAL_NAMES.values() for name in " ".join(ranks).split()} - {*_WEAK_NAMES}
# OMOP and MIMIC-III have a date that is always filled, and beside it a time that sometimes is.
_TIME_BESIDE = {"notedate": "notedatetime", "chartdate": "charttime"}
_LINE_NAMES = ("line", "linenum", "linenumber", "lineno", "noteline")  # Epic splits a note over rows
_MAY_HOLD_TEXT = re.compile(
    r"(te?xt|report|note|narrative|finding|impression|conclusion|interpretation|result|summary|dictation|"
    r"body|content)s?\d*$"
)
_NOT_A_NAME = re.compile(r"^\W*\d|[%\n]|(?<!Unnamed:) \d|\s.*[.!]$|(\S+\s+){4}\S|.{65}")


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

    @property
    def used(self) -> list[int]:
        wanted = {self.text, self.id, self.patient, self.date, self.time, self.line, *self.kept}
        return sorted(position for position in wanted if position is not None)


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

    def matches(self, role: str, names: Sequence[str]) -> list[int]:
        """The positions of the columns with the best claim to a role."""
        if (given := getattr(self, role)) is not None:
            return _called(given, names)
        plain_names = [plain(name) for name in names]
        ranks = ([i for i, n in enumerate(plain_names) if n in rank.split()] for rank in USUAL_NAMES[role])
        return next(filter(None, ranks), [])

    def find(self, names: Sequence[str], table: str) -> Layout:
        text = self._one("text", names, table, required=True)
        assert text is not None
        kept = tuple(self._kept(name, names, table, text) for name in self.keep)
        patient = date = time = None
        if self.patient_and_date != "unused":
            patient = self._one("patient", names, table, self.patient_and_date == "required")
            date = self._one("date", names, table, self.patient_and_date == "required")
        if date is not None and (beside := _TIME_BESIDE.get(plain(names[date]))):
            time = next(iter(_called(beside, names)), None)
        line = next((i for i, name in enumerate(names) if plain(name) in _LINE_NAMES and i != text), None)
        note = self._one("id", names, table)
        return Layout(
            tuple(names), text, note, kept, patient, date, time, None if note in (None, line) else line
        )

    def _one(self, role: str, names: Sequence[str], table: str, required: bool = False) -> int | None:
        found, given, option = self.matches(role, names), getattr(self, role), self.option.format(role)
        if role == "text" and given is None and found and plain(names[found[0]]) in _WEAK_NAMES:
            hinted = (i for i, name in enumerate(names) if _MAY_HOLD_TEXT.search(plain(name)))
            found = sorted({*found, *(i for i in hinted if are_names([names[i]]))})
        if len(found) > 1:
            rivals = [names[i] for i in found]
            fix = f"Choose one with {option}" if len(set(rivals)) > 1 else "Rename one"
            raise LvefError(f"{table}: {' and '.join(rivals)} could each be the {role} column. {fix}.")
        if found:
            return found[0]
        if given is not None:
            raise LvefError(f"{table} has no column {given!r} ({option}). {_listing(names)}")
        if required:
            raise LvefError(f"{table}: no {role} column found. Name it with {option}. {_listing(names)}")
        return None

    def _kept(self, name: str, names: Sequence[str], table: str, text: int) -> int:
        found = _called(name, names)
        if len(found) > 1:
            raise LvefError(f"{table} has {len(found)} columns called {name!r}. Rename one.")
        if not found and name != "text":
            raise LvefError(f"{table} has no column {name!r} to keep. {_listing(names)}")
        return found[0] if found else text


def are_names(cells: Sequence[str]) -> bool:
    """False for a row that may be data, which no message may quote."""
    return not any(_NOT_A_NAME.search(cell.strip()[:100]) for cell in cells)


def _called(name: str, names: Sequence[str]) -> list[int]:
    exact = [i for i, other in enumerate(names) if other == name]
    return exact or [i for i, other in enumerate(names) if plain(other) == plain(name) != ""]


def _listing(names: Sequence[str]) -> str:
    is_header = any(plain(name) in _SURE_NAMES for name in names) or not any(" " in name for name in names)
    if isinstance(names, FirstRow) and not (is_header and are_names(names)):
        return (
            f"Its first row has {len(names)} cells that may be data, not column names. Is the header missing?"
        )
    return f"Its columns are: {', '.join(filter(None, names))}."


class FirstRow(list[str]):
    """Cells that are taken for a header only because of where they stand."""
