"""A study's corpus: two domains, each with training and test notes in its own labelling scheme."""

import random
from dataclasses import dataclass
from pathlib import Path

from ..errors import LvefError
from ..labelled.files import read_labelled
from ..labelled.metrics import LABELS
from ..model.notes import LabelledNote
from . import real
from .schemes import Scheme, echo_scheme, notes_scheme

PARTS = ("echo_train", "echo_test", "notes_train", "notes_test")
# What the packaged model learns from in place of notes_train, which may hold non-commercial documents.
RELEASE = "notes_release"
# `spacy train` must have a dev set. This one is a few training notes, and nothing is chosen by it.
_PROGRESS, _PROGRESS_NOTES = "notes_progress", 20
# The target's test notes in the source's scheme show what the difference in labelling costs.
RELABELLED_TEST = "notes_test_relabelled"
_DERIVED: dict[str, tuple[str, Scheme]] = {
    "echo_train": ("echo_train", echo_scheme),
    "echo_test": ("echo_test", echo_scheme),
    "notes_train": ("notes_train", notes_scheme),
    "notes_test": ("notes_test", notes_scheme),
    RELEASE: (RELEASE, notes_scheme),
    RELABELLED_TEST: ("notes_test", echo_scheme),
}
_TARGET_DOCUMENTS = 275  # as in the paper
_SOURCE_GENRE = "cardiac_test"
_ABOUT = "about.md"

_Parts = dict[str, list[LabelledNote]]


@dataclass(frozen=True)
class Corpus:
    """`about` says who wrote and labelled it, and goes wherever its scores go."""

    parts: _Parts
    about: str

    def save(self, folder: Path) -> None:
        progress = self.parts[RELEASE][:_PROGRESS_NOTES]
        real.write_notes({**self.parts, _PROGRESS: progress}, folder)
        (folder / _ABOUT).write_text(self.about, "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        return cls({part: read_labelled(folder / f"{part}.jsonl") for part in _DERIVED}, _about(folder))


def scheme_of(part: str) -> Scheme:
    return _DERIVED[part][1]


def read_corpus(folder: Path, manifest: Path) -> Corpus:
    """From a folder with the four `PARTS`, or with the joined real corpus that `manifest` describes."""
    if not folder.is_dir():
        raise LvefError(f"{folder}: no such folder.")
    if real.is_joined(folder):
        labelled, about = _split_by_genre(real.read_joined(folder, manifest)), _about(manifest)
    else:
        labelled, about = {part: _read_part(folder, part) for part in PARTS}, _about(folder)
        labelled[RELEASE] = labelled["notes_train"]
    parts = {part: list(map(scheme, labelled[origin])) for part, (origin, scheme) in _DERIVED.items()}
    for part in PARTS:
        if not any(note.spans for note in parts[part]):
            raise LvefError(f"{folder}: {part} has no span that its scheme labels.")
    return Corpus(parts, about)


def _about(folder: Path) -> str:
    return " ".join((folder / _ABOUT).read_text("utf-8-sig").split()) if (folder / _ABOUT).is_file() else ""


def _read_part(folder: Path, part: str) -> list[LabelledNote]:
    found = [path for path in sorted(folder.iterdir()) if path.name.split(".")[0] == part]
    if len(found) != 1:
        raise LvefError(
            f"{folder}: expected one file or folder named {part}, found {len(found)}. "
            f"A corpus has {', '.join(PARTS)}."
        )
    return read_labelled(found[0], LABELS)


def _split_by_genre(splits: _Parts) -> _Parts:
    def of(split: str, is_source: bool) -> list[LabelledNote]:
        return [note for note in splits[split] if (note.meta["genre"] == _SOURCE_GENRE) == is_source]

    def sample(notes: list[LabelledNote]) -> list[LabelledNote]:
        return random.Random(0).sample(notes, min(_TARGET_DOCUMENTS, len(notes)))

    return {
        "echo_train": of("train", True),
        "echo_test": of("test", True),
        "notes_train": sample(of("train", False) + of("dev", False)),
        "notes_test": of("test", False),
        RELEASE: sample(of("train", False)),
    }
