"""Lines for the user, on standard error."""

import re
import sys
from typing import Any, TextIO

from ..io.snippets import one_line

# In a URL, which a path may have cut to one slash, or in a list of settings.
_PASSWORD = re.compile(r"(?i)(\w\w:[/\\]+[^/\\:\s]*:).*(?=@)|((?:password|pwd|token|secret)(?:=|%3D)).*")


class WithoutPasswords:
    """Standard error. A URL in the wrong place is quoted as an unknown file, or by typer as a command."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(_PASSWORD.sub(r"\1\2***", text))

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":  # typer would write round this
            raise AttributeError(name)
        return getattr(self._stream, name)


def say(message: str) -> None:
    """File names, ids and column names come from outside, so control codes are taken out."""
    print(one_line(message), file=sys.stderr, flush=True)
