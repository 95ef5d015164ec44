"""Lines for the user, on standard error."""

import sys

from ..io.snippets import one_line


def say(message: str) -> None:
    """File names, ids and column names come from outside, so control codes are taken out."""
    print(one_line(message), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
