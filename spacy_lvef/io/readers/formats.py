"""The input formats. A new one is a module beside this with `read(source)`, and a line here."""

import importlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .source import Source


class InputFormat(NamedTuple):
    module: str  # imported only when needed, with its library
    extensions: tuple[str, ...]
    opening: str | None = None  # a regex for the start of such a file, where its extension doesn't tell

    def read(self, source: Source) -> Iterator[Any]:
        return importlib.import_module(f".{self.module}", __package__).read(source)


FORMATS = {
    "text": InputFormat("text", (".txt", ".text", "")),
    "csv": InputFormat("delimited", (".csv", ".psv")),
    "tsv": InputFormat("delimited", (".tsv", ".tab")),
    "jsonl": InputFormat("jsonl", (".jsonl", ".ndjson", ".json"), r'\s*\[?\s*\{\s*"'),
    "parquet": InputFormat("parquet", (".parquet", ".pq"), r"PAR1\x15"),
    "xlsx": InputFormat("xlsx", (".xlsx", ".xlsm"), r"PK\x03\x04"),
}
BY_EXTENSION = {ending: name for name, kind in FORMATS.items() for ending in kind.extensions}


def extension(path: Path) -> str:
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]
