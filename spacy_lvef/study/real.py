"""Join the real corpus: our labels, and texts that we may not redistribute.

The manifest folder has each document's labels, provenance and SHA-256. No text is used unless it matches.
"""

import csv
import gzip
import hashlib
import html
import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

import orjson
import srsly

from ..errors import LvefError
from ..io.output import open_output
from ..labelled.files import read_labelled
from ..model.notes import LabelledNote

SPLITS = ("train", "dev", "test", "background")
_DOWNLOADS_AT_ONCE = 8
_TIMEOUT = 60  # seconds
_MTSAMPLES_BODY = re.compile(r"Sample Report\)<br>\s*<hr>(.*?)<!-- Ezoic - MTSam Sample Bottom", re.DOTALL)

_Entry = dict[str, Any]  # a line of the manifest


def join(origin: str, manifest: Path, output: Path) -> None:
    """`origin` is a base URL, or a folder of source files or of joined splits."""
    entries = _read_manifest(manifest)
    is_url = origin.startswith(("http://", "https://"))
    if not is_url and not Path(origin).is_dir():
        raise LvefError(f"{origin}: no such folder. Give a folder or a URL.")
    if not is_url and is_joined(Path(origin)):
        splits = read_joined(Path(origin), manifest)
    else:
        files = defaultdict(list)
        for entry in (entry for split in SPLITS for entry in entries[split]):
            files[tuple(entry["meta"][key] for key in ("repo", "commit", "path"))].append(entry)

        def notes_of(own: list[_Entry]) -> list[LabelledNote]:
            return _download(own, origin, output / "sources") if is_url else _read_copy(own, Path(origin))

        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:  # its map cancels the rest on an error
            by_id = {note.id: note for notes in pool.map(notes_of, files.values()) for note in notes}
        splits = {split: [by_id[entry["id"]] for entry in entries[split]] for split in SPLITS}
    write_notes(splits, output)


def write_notes(files: dict[str, list[LabelledNote]], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, notes in files.items():
        with open_output(folder / f"{name}.jsonl") as file:
            file.writelines(orjson.dumps(note, option=orjson.OPT_APPEND_NEWLINE) for note in notes)


def is_joined(folder: Path) -> bool:
    return all((folder / f"{split}.jsonl").is_file() for split in SPLITS)


def read_joined(folder: Path, manifest: Path) -> dict[str, list[LabelledNote]]:
    """Each split, with the folder's texts and the manifest's labels."""
    splits = {}
    for split, entries in _read_manifest(manifest).items():
        path = folder / f"{split}.jsonl"
        texts = {note.id: note.text for note in read_labelled(path)}
        if missing := [entry["id"] for entry in entries if entry["id"] not in texts]:
            raise LvefError(f"{path}: the real corpus's document {missing[0]} is missing.")
        splits[split] = [_verified(entry, texts[entry["id"]], str(path)) for entry in entries]
    return splits


def _read_manifest(manifest: Path) -> dict[str, list[_Entry]]:
    if not is_joined(manifest):
        raise LvefError(f"{manifest}: the real corpus's labels and checksums are not there.")
    return {split: list(srsly.read_jsonl(manifest / f"{split}.jsonl")) for split in SPLITS}


def _download(entries: list[_Entry], base_url: str, cache: Path) -> list[LabelledNote]:
    """A file is kept only once it is verified, so that a second try fetches just what is missing."""
    place = "{repo}/{commit}/{path}".format_map(entries[0]["meta"])
    if (kept := cache / place).is_file():
        return _cut_out(entries, kept.read_bytes(), str(kept))
    url = f"{base_url.rstrip('/')}/{quote(place)}"
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            content = response.read()
    except (OSError, HTTPException) as error:
        raise LvefError(f"{url}: the download failed ({error}). Run again to go on from here.") from None
    notes = _cut_out(entries, content, url)
    kept.parent.mkdir(parents=True, exist_ok=True)
    with open_output(kept) as file:
        file.write(content)
    return notes


def _read_copy(entries: list[_Entry], folder: Path) -> list[LabelledNote]:
    """From a copy of the downloads, or from clones of the repositories side by side."""
    repo, commit, path = (entries[0]["meta"][key] for key in ("repo", "commit", "path"))
    downloaded, cloned = folder / repo / commit / path, folder / Path(repo).name / path
    for file in (downloaded, cloned):
        if file.is_file():
            return _cut_out(entries, file.read_bytes(), str(file))
    raise LvefError(f"{cloned}: no such file. It is {path} of {repo} at commit {commit}.")


def _cut_out(entries: list[_Entry], content: bytes, name: str) -> list[LabelledNote]:
    try:
        texts = list(_texts(entries, content))
    except (ValueError, LookupError, TypeError, OSError, EOFError, zlib.error, csv.Error):
        raise LvefError(f"{name}: this is not the source file of document {entries[0]['id']}.") from None
    return [_verified(entry, text, name) for entry, text in zip(entries, texts, strict=True)]


def _texts(entries: list[_Entry], content: bytes) -> Iterator[str]:
    """The documents that one source file holds."""
    match entries[0]["meta"]["source"]:
        case "mtsamples":
            body = _MTSAMPLES_BODY.findall(gzip.decompress(content).decode("cp1252", "replace"))[0]
            yield html.unescape(re.sub("(?i)</?b>", "", re.sub("(?i)<br>", "\n", body))).strip()
        case "cardioccc_en":
            texts: dict[str, str] = defaultdict(str)
            for row in csv.DictReader(io.StringIO(content.decode(), newline=""), delimiter="\t"):
                texts[row["filename"]] = texts[row["filename"]].ljust(int(row["batch_start"])) + row["text"]
            yield from (texts[entry["id"]] for entry in entries)
        case _:
            whole = content.decode()
            yield from (whole[entry["meta"]["start"] : entry["meta"]["end"]] for entry in entries)


def _verified(entry: _Entry, text: str, name: str) -> LabelledNote:
    if hashlib.sha256(text.encode()).hexdigest() != entry["sha256"]:
        raise LvefError(f"{name}: the text of document {entry['id']} does not match its checksum.")
    return LabelledNote(entry["id"], text, entry["spans"], entry["meta"])
