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
from .access import ANYONE, Access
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
def open_output(path: Path | None, access: Access = ANYONE) -> Iterator[IO[bytes]]:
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
            stream = stack.enter_context(_replacing(path, access))
        if path and path.suffix.lower() == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


@contextmanager
def _replacing(path: Path, access: Access) -> Iterator[IO[bytes]]:
    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.partial")
    earlier = target.stat() if target.exists() else None
    # A rename would get round the file's own permissions, which root ignores too.
    if earlier and not (os.access(target, os.W_OK) and earlier.st_mode & 0o222):
        raise LvefError(f"cannot write {path}: it is read-only.")
    with ExitStack() as stack:
        stack.callback(partial.unlink, missing_ok=True)  # before it is made, as a signal may come at once
        with _naming(path):
            file = _Destination(partial, "x", opener=lambda name, flags: os.open(name, flags, 0o600))
        stack.callback(_close_quietly, file)
        file.shown = path
        stream = io.BufferedWriter(file, 1 << 18)
        yield stream
        with _naming(path):
            stream.flush()
            os.fsync(file.fileno())
            stream.close()
            access.grant(partial, earlier)
            partial.replace(target)


def _close_quietly(file: io.FileIO) -> None:
    with suppress(OSError):
        file.close()
