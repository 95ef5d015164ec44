"""The corpus reader of `spacy train`. It takes every labelled format, and tells each note its domain."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..components.corpus import to_doc
from ..components.privacy import keep_notes_out
from ..errors import LvefError
from .files import read_labelled


@registry.readers("spacy_lvef.Corpus.v1")
def create_reader(domains: dict[str, str | None]) -> Callable[[Language], Iterator[Example]]:
    """`domains` has the labelled file or folder of "source", of "target" or of both."""

    def read(nlp: Language) -> Iterator[Example]:
        keep_notes_out(nlp)  # even if the config names neither our callback nor our tokenizer
        for domain, path in sorted(domains.items()):
            if path is None:
                raise LvefError(f"A corpus has no path for its {domain} notes: set it under [paths].")
            for note in read_labelled(Path(path)):
                reference = to_doc(replace(note, meta={"domain": domain, "patient_id": note.patient}), nlp)
                yield Example(nlp.make_doc(note.text), reference)

    return read
