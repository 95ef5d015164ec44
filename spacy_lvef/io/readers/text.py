"""A file that is one note."""

from collections.abc import Iterator

from ...clinical.extractor import MAX_NOTE_LENGTH
from .source import Source


def read(source: Source) -> Iterator[tuple[str, str]]:
    """Its name and text, which `Inputs` batches with those of other files."""
    yield source.name, source.text().read(MAX_NOTE_LENGTH + 1)
