"""From files, folders and databases to chunks of whole notes."""

import os
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from pathlib import Path
from typing import Any

from ...errors import LvefError
from ..notes import Chunk, Notes, Parsed, in_batches
from .formats import EXTENSIONS, FORMATS, extension, format_of
from .source import STANDARD_INPUT, ReadOptions, Table, open_source

_URL = re.compile(r"[A-Za-z][\w+]+://")  # one letter would be a drive on Windows
_NAMED_AGAIN, _EMPTY = ("input", "named more than once"), ("file", "of 0 bytes")
# Hidden files, Excel's lock files, and the bookkeeping of Spark, Delta and Databricks.
_NOT_NOTES = (
    ".",
    "~$",
    "__MACOSX",
    "_SUCCESS",
    "_temporary",
    "_delta_log",
    "_metadata",
    "_started_",
    "_committed_",
)


class Inputs:
    """What the user named, and the files in the folders. It keeps count of what it does not read."""

    def __init__(self, named: Sequence[str], options: ReadOptions) -> None:
        self.named, self.options = [name if _URL.match(name) else Path(name) for name in named], options
        self.urls = [name for name in self.named if isinstance(name, str)]
        self.passed_over: Counter[str] = Counter()  # files, by extension
        self.left_out: Counter[tuple[str, str]] = Counter()
        self.remarks: dict[str, None] = {}  # each once, in order
        if bool(self.urls) != bool(options.query):
            raise LvefError(
                "a database is read with its URL as the input, and a SELECT statement as --query."
            )

    def _each(self) -> Iterator[Path | str]:
        """A file that is named twice, or named and also in a named folder, comes once."""
        self.passed_over, self.left_out, seen = Counter(), Counter(), set()
        for file in self._as_named():
            if len(self.named) > 1:
                if (whole := os.path.abspath(file)) in seen:
                    self.left_out[_NAMED_AGAIN] += 1
                    continue
                seen.add(whole)
            yield file

    def _as_named(self) -> Iterator[Path | str]:
        for name in self.named:
            if isinstance(name, str) or name == STANDARD_INPUT or not name.is_dir():
                yield name
                continue
            empty = True
            for file in self._walk(name, ()):
                empty = False
                yield file
            if empty:
                raise LvefError(f"{name} has no file of a type that is read: {', '.join(FORMATS)}.")

    def files(self) -> Iterator[Path]:
        return (file for file in self._each() if isinstance(file, Path))

    def size(self) -> int:
        """The bytes to read. Raises now, not hours in, if a file is missing."""
        return sum(_size(file) for file in self.files())

    @property
    def has_pipe(self) -> bool:
        """Whether some input can be read only once."""
        paths = (name for name in self.named if isinstance(name, Path))
        return any(path == STANDARD_INPUT or not (path.is_file() or path.is_dir()) for path in paths)

    def includes(self, found: os.stat_result) -> bool:
        files = list(self.files())
        if self.urls:
            from .database import sqlite_files

            files += sqlite_files(self.urls)
        return any(
            os.path.samestat(found, os.fstat(0) if file == STANDARD_INPUT else file.stat()) for file in files
        )

    def chunks(self) -> Generator[tuple[Chunk, int], None, None]:
        """Each chunk in order, with the bytes read up to its end. Notes that were split come last."""
        for are_notes, run in groupby(self._joined(), lambda item: isinstance(item[0], tuple)):
            if not are_notes:
                yield from run
                continue
            for batch in in_batches(run, lambda item: len(item[0][1])):
                yield self._text_files([note for note, _ in batch]), batch[-1][1]

    def _joined(self) -> Iterator[tuple[Any, int]]:
        with ExitStack() as stack:
            waiting, position = None, 0
            for chunk, table, position in self._read():
                if table.layout and table.layout.is_split:
                    from .split_notes import SplitNotes

                    waiting = waiting or stack.enter_context(closing(SplitNotes()))
                    rest = [waiting.hold(notes, table.layout) for notes in chunk()]
                    if not (chunk := Parsed(notes for notes in rest if notes.bad or notes.left_out)):
                        continue
                yield chunk, position
            if waiting:
                yield from ((chunk, position) for chunk in waiting.chunks())

    def _read(self) -> Iterator[tuple[Any, Table, int]]:
        """A table's chunks, or a text file's name and text, with the bytes read so far."""
        done, shared = 0, dict[str, Any]()
        for file in self._each():
            if isinstance(file, str):
                from . import database

                table = Table(
                    f"database {self.urls.index(file) + 1}" if len(self.urls) > 1 else "database",
                    self.options,
                )
                yield from ((chunk, table, done) for chunk in database.read(file, table))
                self._note_unread(table)
                continue
            with open_source(file, self.options) as source:
                source.shared = shared
                kind = format_of(file, source)
                if not source.head and kind is not FORMATS["text"]:  # as a failed export leaves it
                    self.left_out[_EMPTY] += 1
                for chunk in kind.read(source):
                    yield chunk, source, done + source.position()
                self._note_unread(source)
            done += _size(file)

    def _note_unread(self, table: Table) -> None:
        if table.layout and (remark := table.layout.unread_remark("--text-column ")):
            self.remarks[remark] = None

    def _text_files(self, notes: list[tuple[str, str]]) -> Chunk:
        ids, texts = map(list, zip(*notes, strict=True))
        if self.options.columns.patient_and_date == "required":
            raise LvefError(f"{ids[0]} is a plain note, with no patient or date. Give a table of notes.")
        layout = self.options.columns.unnamed().find(["id", "text"], ids[0])
        kept = [list((ids, texts)[position]) for position in layout.kept]
        return Parsed([Notes("", range(len(ids)), ids, texts, kept, places=list(ids))])

    def _walk(self, folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        if (real := folder.resolve()) in above:  # a link back up the tree
            return
        for name in sorted(os.listdir(folder)):
            if name.startswith(_NOT_NOTES):
                continue
            path = folder / name
            if path.is_dir():
                yield from self._walk(path, (*above, real))
            elif self.options.format or extension(path) in EXTENSIONS:
                yield path
            else:
                self.passed_over[extension(path)] += 1


def _size(file: Path) -> int:
    return 0 if file == STANDARD_INPUT else file.stat().st_size
