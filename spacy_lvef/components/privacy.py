"""Keep the words of notes out of saved pipelines.

spaCy's string store remembers every token that it has seen, names included, and is saved with the
pipeline. A pipe has no say in that, and one added with `source=` never even meets its pipeline. So the
two ways of saving are wrapped on `Language` itself. Pipelines without our pipes save as they always do.
"""

from collections.abc import Iterable
from functools import cache, wraps
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.strings import StringStore


@cache
def keep_notes_out(pipe_class: type) -> None:
    """From now on, a pipeline with such a pipe saves only the strings it needs: labels and vectors' words."""
    write, dump = Language.to_disk, Language.to_bytes

    def would_leak(nlp: Language, exclude: list[str]) -> bool:
        has_pipe = any(isinstance(pipe, pipe_class) for _, pipe in nlp.components)
        return has_pipe and "vocab" not in exclude and "strings" not in exclude

    @wraps(write)
    def to_disk(nlp: Language, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        if not would_leak(nlp, exclude := list(exclude)):
            return write(nlp, path, exclude=exclude)
        write(nlp, path, exclude=[*exclude, "strings"])
        _needed_strings(nlp).to_disk(Path(path) / "vocab" / "strings.json")

    @wraps(dump)
    def to_bytes(nlp: Language, *, exclude: Iterable[str] = ()) -> bytes:
        if not would_leak(nlp, exclude := list(exclude)):
            return dump(nlp, exclude=exclude)
        parts = srsly.msgpack_loads(dump(nlp, exclude=[*exclude, "strings"]))
        vocab = {"strings": _needed_strings(nlp).to_bytes(), **srsly.msgpack_loads(parts["vocab"])}
        return srsly.msgpack_dumps({**parts, "vocab": srsly.msgpack_dumps(vocab)})

    Language.to_disk, Language.to_bytes = to_disk, to_bytes  # type: ignore[method-assign, assignment]


def _needed_strings(nlp: Language) -> StringStore:
    known = nlp.vocab.strings
    labels = [label for _, pipe in nlp.components for label in getattr(pipe, "labels", ())]
    words = [known[key] for key in getattr(nlp.vocab.vectors, "key2row", ()) if key in known]
    return StringStore([string for string in labels + words if isinstance(string, str)])
