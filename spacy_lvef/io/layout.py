"""Where the wanted columns stand in one table, and what its cells say as a whole."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import LvefError
from .cells import as_text, id_damage, is_missing, is_set, says_in_error, text_damage, with_sections
from .column_names import ERROR_FLAG, continuations, name_key
from .pieces import join_pieces

# How much a command needs the patient and the date. Even "unused" ones tell notes apart and settle dates.
Need = Literal["unused", "shown", "optional", "required"]  # a date that is only shown may be ambiguous


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    text: int | None  # a table of index dates has none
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
    sections: tuple[int, ...] = ()  # further parts of the text, such as note_text2 or a report's impression
    unread: tuple[int, ...] = ()  # columns whose names say that they may have text too

    @property
    def main(self) -> int:
        """The column that every row must have."""
        main = self.patient if self.text is None else self.text
        assert main is not None
        return main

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
        texts = ["" if text is None else text for text in column(self.main)]
        if not self.sections:
            return texts
        if pieces := [at for at in continuations(self.names, self.main) if at in self.sections]:
            texts = list(map(self._continued, texts, *map(column, pieces)))
        if not (sections := [at for at in self.sections if at not in pieces]):
            return texts
        names, rows = list(map(self.name, sections)), zip(*map(column, sections), strict=True)
        return [
            with_sections(text, zip(names, row, strict=True)) for text, row in zip(texts, rows, strict=True)
        ]

    def _continued(self, text: Any, *cells: Any) -> Any:
        if not isinstance(text, str):
            return text  # it is refused later, by its row
        pieces = [piece for piece in map(as_text, (text, *cells)) if not is_missing(piece)]
        return join_pieces(pieces, self.name(self.text)) if pieces else text

    def unread_remark(self, option: str) -> str | None:
        if not self.unread:
            return None
        read, unread = (list(map(self.name, some)) for some in ((self.text, *self.sections), self.unread))
        return (
            f"Did not read {', '.join(unread)}, which may have text too. Name the columns to read with"
            f' {option}"{",".join(read + unread)}".'
        )

    def in_error(self, column: Callable[[int], Iterable[Any]]) -> list[bool]:
        """For each row, whether it is marked as entered in error. Empty if no column could say so."""
        marks = (
            map(is_set if ERROR_FLAG.fullmatch(name_key(self.names[at])) else says_in_error, column(at))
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
