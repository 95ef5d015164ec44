"""The input formats. A new one is a module beside this with `read(source)`, and a line here."""

import importlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import LvefError
from .source import Source
from .tables_in_text import is_delimited, refuse_other_tables


class InputFormat(NamedTuple):
    module: str  # imported only when needed, with its library
    extensions: tuple[str, ...]
    opening: str = "(?!)"  # a regex for how such a file starts, for when the extension doesn't tell

    def read(self, source: Source) -> Iterator[Any]:
        return importlib.import_module(f".{self.module}", __package__).read(source)


_JSON = (".json", ".jsonl", ".ndjson")
# Of those that share an extension, the first whose opening fits is taken, or else the last.
FORMATS = {
    "text": InputFormat("text", (".txt", ".text", "", ".html", ".htm", ".xhtml", ".xml", ".rtf")),
    "csv": InputFormat("delimited", (".csv", ".psv")),
    "tsv": InputFormat("delimited", (".tsv", ".tab")),
    "fhir": InputFormat("fhir", _JSON, r'(?s)[\s\[]*\{.*?"(resourceType|attachment|presentedForm)"\s*:'),
    "json": InputFormat("json_document", _JSON, r'\s*(\[\s*\{\s*"|\{\s*\n\s*"|\[\s*\]\s*\Z)'),
    "jsonl": InputFormat("jsonl", _JSON, r'\s*\{\s*"'),
    "hl7": InputFormat("hl7", (".hl7",), r"\s*(MSH|FHS|BHS)\W\W{4}"),
    "parquet": InputFormat("parquet", (".parquet", ".pq"), r"PAR1\x15"),
    "xlsx": InputFormat("xlsx", (".xlsx", ".xlsm"), r"PK\x03\x04"),
}
EXTENSIONS = {ending for kind in FORMATS.values() for ending in kind.extensions}
# What is not read, and what to do with it first.
NOT_READ = {
    ".pdf": "Make text of it with: pdftotext -layout FILE.pdf (a scan needs OCR first)",
    **dict.fromkeys(
        (".docx", ".doc", ".odt"),
        "Save it as .rtf or .txt, for many at once with: soffice --convert-to txt FILE",
    ),
    **dict.fromkeys((".xls", ".xlsb", ".ods"), "Save it as .xlsx"),
    **dict.fromkeys((".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz"), "Unpack it"),
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "Give it as sqlite:///FILE, with --query"),
}
_SIGNATURES = {".pdf": rb"%PDF-", ".docx": rb"(?s)PK\x03\x04.*word/", ".db": rb"SQLite format 3\0"}


def extension(path: Path) -> str:
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]


def format_of(file: Path, source: Source) -> InputFormat:
    """By extension. Without one that tells, an export must still not be taken for one long note."""
    ending = next(
        (kind for kind, start in _SIGNATURES.items() if re.match(start, source.head)), extension(file)
    )
    if ending in NOT_READ and (ending != extension(file) or not source.options.format):
        raise LvefError(f"{source.name}: {ending} files are not read. {NOT_READ[ending]}.")
    if source.options.format:
        return FORMATS[source.options.format]
    named = [kind for kind in FORMATS.values() if ending in kind.extensions and kind is not FORMATS["text"]]
    start = source.first_text
    for kind in named or FORMATS.values():
        if re.match(kind.opening, start):
            return kind
    if named:
        return named[-1]
    refuse_other_tables(start, source.name, source.options.columns)
    return FORMATS["csv" if is_delimited(start, source.options.columns) else "text"]
