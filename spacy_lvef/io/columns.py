"""Which column of an export holds what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from ..errors import LvefError
from .column_names import (
    ERROR_FLAG,
    ROW_KEYS,
    STATUS,
    TIME_BESIDE,
    USUAL_NAMES,
    WEAK_LINE_NAMES,
    WEAK_TEXT_NAMES,
    FirstRow,
    are_names,
    called,
    continuations,
    first_pieces,
    first_section,
    is_mrn,
    may_hold_more,
    may_hold_text,
    name_key,
    prove_header,
    sections_among,
)
from .layout import Layout, Need


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are found under their usual names."""

    main: ClassVar[str] = "text"  # the role by which a header is found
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
            return called(given, names) or (called(given.split(",")[0], names) if role == "text" else [])
        keys = first_pieces(names) if role == "text" else list(map(name_key, names))
        ranks = list(map(str.split, USUAL_NAMES[role]))
        if role == "patient" and (index_name := name_key(self.patient_as_in or "")):
            ranks = [[index_name], *sorted(ranks, key=lambda rank: index_name not in rank)]
        found = next(filter(None, ([i for i, n in enumerate(keys) if n in rank] for rank in ranks)), [])
        return found or (first_section(names) if role == "text" else [])

    def heads(self, names: Sequence[str]) -> bool:
        """Whether these could be the header."""
        return bool(self.matches(self.main, names))

    def sections(self, names: Sequence[str], table: str, text: int) -> tuple[int, ...]:
        """Those that follow the first of "A,B", or else those that continue the text or have a usual name."""
        if self.text is None:
            further = (*continuations(names, text), *sections_among(names))
            return tuple(dict.fromkeys(at for at in further if at != text))
        named = [] if called(self.text, names) else self.text.split(",")[1:]
        return tuple(replace(self, text=name).find(names, table).main for name in named)

    def find(self, names: Sequence[str], table: str) -> Layout:
        text = self._one("text", names, table, "required")
        assert text is not None
        kept = self.kept(names, table, text)
        patient = self._one("patient", names, table, self.patient_and_date)
        if (
            is_mrn(self.patient_as_in or "")
            and patient is not None
            and not (self.patient or is_mrn(names[patient]))
        ):
            raise LvefError(
                f"The index has MRNs, and {table} has {names[patient]}. If those are the same "
                f"numbers, say so with {self.option.format('patient')}."
            )
        date, time = self._one("date", names, table, self.patient_and_date), None
        if date is not None and (beside := TIME_BESIDE.get(name_key(names[date]))):
            time = next(iter(called(beside, names)), None)
        note, line, version = self._parts(names, table, text)
        is_weak = line is not None and self.line is None and name_key(names[line]) in WEAK_LINE_NAMES
        if is_weak and note is None:
            line = None
        if (sections := self.sections(names, table, text)) and line is not None:
            raise LvefError(
                f"{table} has text in {names[text]} and {names[sections[0]]}, and is split by {names[line]}. "
                f"Export each as a table of its own, or choose one with {self.option.format('text')}."
            )
        marks = tuple(
            i
            for i, name in enumerate(map(name_key, names))
            if ERROR_FLAG.fullmatch(name) or STATUS.fullmatch(name)
        )
        return Layout(
            tuple(names),
            text=text,
            id=note,
            kept=kept,
            patient=patient,
            date=date,
            time=time,
            line=line,
            version=version,
            error_marks=marks,
            need=self.patient_and_date,
            may_number_notes=is_weak,
            sections=sections,
            unread=()
            if self.text
            else tuple(at for at in may_hold_more(names) if at not in (text, *sections, *kept)),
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
            for hidden in ((*ROW_KEYS, "notecsnid"), ROW_KEYS):
                candidates = ["" if name_key(name) in hidden else name for name in names]
                if not self.id and self.matches("id", candidates):
                    names = candidates
                    break
        note = self._one("id", names, table)
        return note, None if line == note else line, None if note in (None, version) else version

    def _one(self, role: str, names: Sequence[str], table: str, need: Need = "optional") -> int | None:
        found, given, option = self.matches(role, names), getattr(self, role), self.option.format(role)
        if role == "text" and given is None and found and first_pieces(names)[found[0]] in WEAK_TEXT_NAMES:
            found = sorted({*found, *may_hold_text(names)} - {*continuations(names, found[0])})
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

    def kept(self, names: Sequence[str], table: str, text: int | None) -> tuple[int, ...]:
        return tuple(self._kept(name, names, table, text) for name in self.keep)

    def _kept(self, name: str, names: Sequence[str], table: str, text: int | None) -> int:
        found = called(name, names) or ([text] if name == "text" and text is not None else [])
        if len(found) > 1:
            raise LvefError(f"{table} has {len(found)} columns called {name!r}. Rename one.")
        if not found:
            raise LvefError(f"{table} has no column {name!r} to keep. {self._listing(names)}")
        return found[0]

    def _is_header(self, names: Sequence[str]) -> bool:
        """Whether these are surely names."""
        if not isinstance(names, FirstRow):
            return True
        known = {
            names[i]
            for columns in (self, Columns())
            for role in ("text", "id", "patient", "date")
            for i in columns.matches(role, names)
            if role != "text" or i not in sections_among(names)
        }
        return prove_header(known)

    def _listing(self, names: Sequence[str]) -> str:
        if isinstance(names, FirstRow) and not are_names(names):
            return (
                f"Its first row's {len(names)} cells look like data, so are not shown. Is the header missing?"
            )
        if not self._is_header(names):
            return f"Its {len(names)} columns' names are unusual, so are not shown, in case it has no header."
        return f"Its columns are: {', '.join(filter(None, names))}."
