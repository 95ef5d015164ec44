"""Keep the words of notes out of saved pipelines.

spaCy's string store remembers every token that it has seen, names included, and is saved with the
pipeline. A pipe has no say in that, so the pipeline's own `to_disk` and `to_bytes` are wrapped.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.strings import StringStore


def keep_notes_out(nlp: Language) -> Language:
    """From now on, this pipeline saves only the strings that it needs: labels and the words of vectors."""
    vars(nlp).update(to_disk=partial(_to_disk, nlp), to_bytes=partial(_to_bytes, nlp))
    return nlp


def _to_disk(nlp: Language, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
    exclude = list(exclude)
    type(nlp).to_disk(nlp, path, exclude=[*exclude, "strings"])
    if _saves_strings(exclude):
        _needed_strings(nlp).to_disk(Path(path) / "vocab" / "strings.json")


def _to_bytes(nlp: Language, *, exclude: Iterable[str] = ()) -> bytes:
    exclude = list(exclude)
    parts = srsly.msgpack_loads(type(nlp).to_bytes(nlp, exclude=[*exclude, "strings"]))
    if _saves_strings(exclude):
        vocab = {"strings": _needed_strings(nlp).to_bytes(), **srsly.msgpack_loads(parts["vocab"])}
        parts["vocab"] = srsly.msgpack_dumps(vocab)
    return srsly.msgpack_dumps(parts)


def _saves_strings(exclude: list[str]) -> bool:
    return "vocab" not in exclude and "strings" not in exclude


def _needed_strings(nlp: Language) -> StringStore:
    known = nlp.vocab.strings
    labels = [label for _, pipe in nlp.components for label in getattr(pipe, "labels", ())]
    words = [known[key] for key in getattr(nlp.vocab.vectors, "key2row", ()) if key in known]
    return StringStore([string for string in labels + words if isinstance(string, str)])
