"""Keep the words of notes, and the paths of a site's files, out of a saved pipeline of ours.

spaCy's string store remembers every token that it has seen, names included, and is saved with the
pipeline. Only the pipeline that asks for it is changed: a pipe never does this to its host.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.strings import StringStore

from .base import LvefPipe


def keep_notes_out(nlp: Language) -> Language:
    """From now on, this pipeline saves only the strings that its components and vectors need."""
    nlp.to_disk, nlp.to_bytes = partial(_to_disk, nlp), partial(_to_bytes, nlp)  # type: ignore[method-assign]
    return nlp


def _to_disk(nlp: Language, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
    _forget_paths(nlp)
    exclude = list(exclude)
    type(nlp).to_disk(nlp, path, exclude=[*exclude, "strings"])
    if _has_strings(exclude):
        _needed_strings(nlp).to_disk(Path(path) / "vocab" / "strings.json")


def _to_bytes(nlp: Language, *, exclude: Iterable[str] = ()) -> bytes:
    _forget_paths(nlp)
    exclude = list(exclude)
    content = type(nlp).to_bytes(nlp, exclude=[*exclude, "strings"])
    if not _has_strings(exclude):
        return content
    parts = srsly.msgpack_loads(content)
    vocab = {"strings": _needed_strings(nlp).to_bytes(), **srsly.msgpack_loads(parts["vocab"])}
    return srsly.msgpack_dumps({**parts, "vocab": srsly.msgpack_dumps(vocab)})


def _has_strings(exclude: list[str]) -> bool:
    return "vocab" not in exclude and "strings" not in exclude


def _forget_paths(nlp: Language) -> None:
    """The weights hold what the files held. A trainable pipe's config is a recipe, which needs its paths."""
    for name, pipe in nlp.components:
        if isinstance(pipe, LvefPipe) and not pipe.is_trainable:
            nlp.get_pipe_config(name).update(dict.fromkeys(pipe.files))
            pipe.files = {}


def _needed_strings(nlp: Language) -> StringStore:
    """`label_data` is how a component tells spaCy all that its labels need, such as a lemmatizer's edits."""
    known = nlp.vocab.strings
    labels = [getattr(pipe, part, None) for _, pipe in nlp.components for part in ("labels", "label_data")]
    words = [known[key] for key in getattr(nlp.vocab.vectors, "key2row", ()) if key in known]
    return StringStore([*_strings_in(labels), *words])


def _strings_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Iterable):
        for part in data.items() if isinstance(data, Mapping) else data:
            yield from _strings_in(part)
