"""The formats of labelled files. Each gives drafts, which `labelled.files` checks."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from . import brat, docbin, jsonl, marks
from .draft import Draft

Read = Callable[[Sequence[Path], Path], Iterator[Draft]]  # takes the format's files, and their folder


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    read: Read
    claims: Callable[[Path], bool] = lambda file: True  # whether such a file shows that the format is in use


def _file_by_file(read: Callable[[Path], Iterator[Draft]]) -> Read:
    return lambda files, folder: (draft for file in files for draft in read(file))


# A file goes to the first format that claims its extension. One named alone is JSONL if none does.
FORMATS = (
    Format("JSONL (ours or Prodigy's)", (".jsonl", ".ndjson", ".json"), _file_by_file(jsonl.read)),
    Format("a DocBin (.spacy)", (".spacy",), _file_by_file(docbin.read)),
    Format("a brat folder (.ann beside .txt)", (".ann", ".txt"), brat.read, brat.is_annotated),
    Format("marked text (.txt)", (".txt",), _file_by_file(marks.read)),
)
FORMAT_NAMES = f"{', '.join(kind.name for kind in FORMATS[:-1])} or {FORMATS[-1].name}"
