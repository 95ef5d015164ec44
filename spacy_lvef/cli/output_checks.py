"""Whether an output is safe to write, and who may read it."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from ..errors import LvefError
from ..io.access import PRIVATE, Access, access_to
from ..io.readers import Inputs


def checked_access(output: Path | None, inputs: Inputs, index: Path | None) -> Access:
    """Refuses an output that is one of the inputs."""
    if found := _file_at(output):
        name = output or "standard output"
        if inputs.includes(found):
            raise LvefError(f"{name} is one of the inputs. Write the output elsewhere.")
        if index and index.exists() and os.path.samestat(found, index.stat()):
            raise LvefError(f"{name} is the --index file. Write the output elsewhere.")
    if inputs.has_pipe or inputs.urls or output is None:
        return PRIVATE
    return access_to(chain(inputs.files(), [index] if index else []), output)


def can_start_again(output: Path | None) -> bool:
    """What went to a pipe or a device can't be taken back."""
    return output is not None and (output.is_file() or not output.exists())


@contextmanager
def until_pipe_closes(output: Path | None) -> Iterator[None]:
    """Ends quietly after `| head`. Windows calls a closed pipe an invalid argument."""
    try:
        yield
    except OSError as error:
        is_invalid = os.name == "nt" and error.errno == errno.EINVAL and not (output or error.filename)
        if not (isinstance(error, BrokenPipeError) or is_invalid):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _file_at(output: Path | None) -> os.stat_result | None:
    """The regular file that the output, or standard output, now is."""
    with suppress(OSError):
        found = output.stat() if output else os.fstat(1)
        return found if stat.S_ISREG(found.st_mode) else None
    return None
