"""From files and folders to chunks of notes."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ...errors import LvefError
from ..notes import Chunk, Notes, Parsed, in_batches
from .delimited import has_header
from .formats import BY_EXTENSION, FORMATS, extension
from .source import STANDARD_INPUT, ReadOptions, Source, open_source

_NOT_READ = (".xls", ".xlsb", ".ods", ".doc", ".docx", ".rtf", ".pdf", ".zip", ".bz2", ".xz", ".zst")


class Inputs:
    """The files that the user named, and those in the folders. `passed_over` counts the rest by extension."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self.paths, self.options = paths, options
        self.passed_over: dict[str, int] = {}

    def files(self) -> Iterator[Path]:
        self.passed_over = {}
        for path in self.paths:
            if path == STANDARD_INPUT or not path.is_dir():
                yield path
                continue
            empty = True
            for file in self._walk(path, ()):
                empty = False
                yield file
            if empty:
                raise LvefError(f"{path} has no file of a type that is read: {', '.join(FORMATS)}.")

    def size(self) -> int:
        """The bytes to read. Raises now, not hours in, if a file is missing."""
        return sum(_size(file) for file in self.files())

    def includes(self, other: Path) -> bool:
        if not other.is_file():
            return False
        found = other.stat()
        stats = (os.fstat(0) if file == STANDARD_INPUT else file.stat() for file in self.files())
        return any(os.path.samestat(found, stat) for stat in stats)

    def chunks(self) -> Iterator[tuple[Chunk, int]]:
        """Each chunk in order, with the bytes read up to its end."""
        for are_notes, run in groupby(self._read(), lambda item: isinstance(item[0], tuple)):
            if not are_notes:
                yield from run
                continue
            for batch in in_batches(run, lambda item: len(item[0][1])):
                yield self._text_files([note for note, _ in batch]), batch[-1][1]

    def _read(self) -> Iterator[tuple[Any, int]]:
        """A table's chunks, or a text file's name and text, with the bytes read so far."""
        done = 0
        for file in self.files():
            size = _size(file)
            with open_source(file, self.options) as source:
                kind = self.options.format or _format_of(file, source)
                for chunk in FORMATS[kind].read(source):
                    yield chunk, done + source.position()
            done += size

    def _text_files(self, notes: list[tuple[str, str]]) -> Chunk:
        ids, texts = map(list, zip(*notes, strict=True))
        if self.options.columns.patient_and_date == "required":
            raise LvefError(f"{ids[0]} is a plain note, with no patient or date. Give a table of notes.")
        layout = replace(self.options.columns, text=None, id=None).find(["id", "text"], ids[0])
        kept = [list((ids, texts)[position]) for position in layout.kept]
        return Parsed([Notes("", range(len(ids)), ids, texts, kept)])

    def _walk(self, folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        if (real := folder.resolve()) in above:  # a link back up the tree
            return
        for name in sorted(os.listdir(folder)):
            # Hidden files, Excel's lock files, and the bookkeeping of Spark and Delta.
            if name.startswith((".", "~$", "__MACOSX", "_SUCCESS", "_temporary", "_delta_log", "_metadata")):
                continue
            path = folder / name
            if path.is_dir():
                yield from self._walk(path, (*above, real))
            elif self.options.format or extension(path) in BY_EXTENSION:
                yield path
            else:
                self.passed_over[extension(path)] = self.passed_over.get(extension(path), 0) + 1


def _size(file: Path) -> int:
    return 0 if file == STANDARD_INPUT else file.stat().st_size


def _format_of(file: Path, source: Source) -> str:
    """By extension. Without one that tells, an export must still not be taken for one long note."""
    if (kind := BY_EXTENSION.get(extension(file), "text")) != "text":
        return kind
    if extension(file) in _NOT_READ:
        raise LvefError(f"{source.name}: {extension(file)} files are not read. Save it as text, CSV or xlsx.")
    start = source.first_text
    for name, known in FORMATS.items():
        if known.opening and re.match(known.opening, start):
            return name
    return "csv" if has_header(start, source.options.columns) else "text"
