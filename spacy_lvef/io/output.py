"""Where output goes: a file that appears whole or not at all, or standard output."""

import gzip
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..errors import LvefError
from .snippets import defused


class _Terminal(io.BytesIO):
    def write(self, data: Any) -> int:
        sys.stdout.write(defused(data.decode()))
        sys.stdout.flush()
        return len(data)


class _Destination(io.FileIO):
    """Names the output in its errors, to tell a full disk from a fault in an input."""

    shown: Path

    def write(self, data: Any) -> int:
        with _naming(self.shown):
            return super().write(data)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LvefError(f"cannot write {path}: {error.strerror}.") from None


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        stream: Any
        if path is None:
            stream = _Terminal() if sys.stdout.isatty() else sys.stdout.buffer
            if isinstance(stream, io.RawIOBase):  # under PYTHONUNBUFFERED, where a write may stop short
                stream = stack.enter_context(open(stream.fileno(), "wb", closefd=False))
            stack.callback(stream.flush)
        elif path.exists() and not path.is_file():  # a device or a pipe, which a rename would destroy
            stream = stack.enter_context(path.open("wb"))
        else:
            stream = stack.enter_context(_replacing(path))
        if path and path.suffix.lower() == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.partial")
    # Whoever could not read the earlier output can't read this one.
    mode = target.stat().st_mode & 0o777 if target.exists() else 0o666
    with _naming(path):
        file = _Destination(partial, "x", opener=lambda name, flags: os.open(name, flags, mode))
    file.shown = path
    stream = io.BufferedWriter(file, 1 << 18)
    try:
        yield stream
        with _naming(path):
            stream.flush()
            os.fsync(file.fileno())
            stream.close()
            if target.exists():
                partial.chmod(mode)
            partial.replace(target)
    finally:
        with suppress(OSError):
            file.close()
        partial.unlink(missing_ok=True)
