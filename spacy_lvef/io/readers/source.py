"""One input, opened: its bytes, unzipped, and its text."""

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from ...clinical.extractor import MAX_NOTE_LENGTH
from ...errors import LvefError
from ..columns import Columns
from ..layout import Layout

STANDARD_INPUT = Path("-")
LONGEST_ROW = 2 * MAX_NOTE_LENGTH  # a note with its escapes and other cells. No more is ever held.
_HEAD = 1 << 14
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}

# Exports mix the two encodings, and the first byte that tells them apart may be gigabytes in.
WINDOWS_1252 = "spacy_lvef.windows-1252"


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(WINDOWS_1252, _as_windows_1252)


def decoded(stored: bytes) -> str:
    return stored.decode("utf-8", WINDOWS_1252)


@dataclass(frozen=True)
class ReadOptions:
    columns: Columns
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    query: str | None = None


@dataclass
class Table:
    name: str
    options: ReadOptions
    layout: Layout | None = field(default=None, kw_only=True)

    def find(self, names: Sequence[str]) -> Layout:
        """A reader gives its columns' names here, before its first chunk."""
        self.layout = self.options.columns.find(names, self.name)
        return self.layout


@dataclass
class Source(Table):
    path: Path | None  # set when the same bytes can be read again from this file
    stream: io.BufferedReader
    stored: IO[bytes]  # the file under any unzipping
    head: bytes
    shared: dict[str, Any] = field(default_factory=dict)  # what a reader keeps from file to file

    @property
    def codec(self) -> tuple[str, str]:
        """The encoding, and the handler for bytes that are not of it."""
        marked = next((name for mark, name in _MARKS.items() if self.head.startswith(mark)), None)
        encoding = marked or self.options.encoding
        if encoding is None:
            return "utf-8-sig", WINDOWS_1252
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, "strict"

    @property
    def first_text(self) -> str:
        return self.head.decode(self.codec[0], "replace")

    def text(self) -> io.TextIOWrapper:
        """The text with its line ends as stored, so that offsets hold."""
        start = self.first_text
        if start.startswith(("%PDF-", "PK\3\4", "PAR1\x15")) or start.count("\0") * 10 > len(start):
            raise LvefError(
                f"{self.name} is not text. For UTF-16 with no byte-order mark, give --encoding utf-16-le."
            )
        return io.TextIOWrapper(self.stream, *self.codec, newline="")

    def lines(self) -> Iterator[str]:
        """A line that reaches LONGEST_ROW comes in pieces of that length."""
        return iter(partial(self.text().readline, LONGEST_ROW), "")

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self.path:
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            yield copy

    def position(self) -> int:
        return self.stored.tell() if self.stored.seekable() else 0


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, which works for a pipe too."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.head.readinto(buffer) or self.rest.readinto(buffer)


@contextmanager
def open_source(path: Path, options: ReadOptions) -> Iterator[Source]:
    piped = path == STANDARD_INPUT
    name = "stdin" if piped else str(path).encode(errors="backslashreplace").decode()
    with ExitStack() as stack:
        stored: Any = sys.stdin.buffer if piped else stack.enter_context(path.open("rb"))
        try:
            stream, head = stored, stored.read(_HEAD)
            if head.startswith(b"\x1f\x8b"):
                stream = gzip.GzipFile(fileobj=io.BufferedReader(_Rewound(head, stored)))
                head = stream.read(_HEAD)
            if stream is stored and not piped and path.is_file():
                # A second handle: a text wrapper closes the one that it is given.
                stream = stack.enter_context(open(stored.fileno(), "rb", closefd=False))
                stream.seek(0)
                yield Source(name, options, path.resolve(), stream, stored.raw, head)
            else:
                yield Source(name, options, None, io.BufferedReader(_Rewound(head, stream)), stored, head)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise LvefError(f"{name}: the gzip data is damaged or cut short.") from None
        except UnicodeError:
            raise LvefError(f"{name} is cut short, or is not {options.encoding or 'Unicode'} text.") from None
