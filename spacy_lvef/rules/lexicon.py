"""The words of lexicon.toml: their classes, their grades and their misspellings."""

from collections.abc import Iterator
from typing import Any

from ..errors import LvefError
from .meanings import GRADES, INDETERMINATE


def listed_words(lexicon: dict[str, Any]) -> Iterator[tuple[str, str, str | None]]:
    """Each word with a class of it, and the grade that the class gives it, if any."""
    for name, entry in lexicon["classes"].items():
        for grade, words in entry.items() if isinstance(entry, dict) else [(None, entry)]:
            if grade not in (None, INDETERMINATE, *GRADES):
                raise LvefError(f"lexicon.toml, class {name}: {grade!r} is not one of {', '.join(GRADES)}.")
            for word in words.split():
                yield word, name, grade


def misspellings(lexicon: dict[str, Any]) -> dict[str, str]:
    """The right word for each slip. A word in its own right is no slip."""
    real = {*lexicon["not_misspellings"].split(), *(word for word, _, _ in listed_words(lexicon))}
    return {
        slip: word for word in lexicon["often_misspelt"].split() for slip in _slips(word) if slip not in real
    }


def _slips(word: str) -> Iterator[str]:
    """The word with a letter after its first left out, doubled, swapped with the next, or scanned as l."""
    for i in range(1, len(word)):
        yield word[:i] + word[i + 1 :]
        yield word[: i + 1] + word[i:]
        yield word[:i] + "l" + word[i + 1 :]
        yield word[:i] + word[i : i + 2][::-1] + word[i + 2 :]
