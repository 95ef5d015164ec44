"""spaCy's DocBin."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import LvefError
from .draft import Draft


def read(path: Path) -> Iterator[Draft]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ...components.corpus import from_doc, under_other_keys

    content = path.read_bytes()
    try:
        docs = list(DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab()))
    except (AssertionError, LookupError, TypeError, ValueError):  # their messages may quote the text
        raise LvefError(f"{path} is damaged, or is not a DocBin.") from None
    try:
        notes = [from_doc(doc, str(number)) for number, doc in enumerate(docs, 1)]
        keys = {key for doc in docs for key, group in doc.spans.items() if len(group)}
        if keys and not any(note.spans for note in notes):
            raise under_other_keys(keys)
    except LvefError as error:
        raise LvefError(f"{path}: {error}") from None
    for note in notes:
        yield Draft(f"{path}, document {note.id}", note.id, note.text, note.spans, note.meta)
