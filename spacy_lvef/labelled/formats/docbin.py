"""spaCy's DocBin."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import LvefError
from .draft import Draft


def read(path: Path) -> Iterator[Draft]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ...components.corpus import from_doc

    content = path.read_bytes()
    try:
        docs = list(DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab()))
    except (AssertionError, LookupError, TypeError, ValueError):  # their messages may quote the text
        raise LvefError(f"{path} is damaged, or is not a DocBin.") from None
    for number, doc in enumerate(docs, 1):
        note = from_doc(doc, str(number))
        yield Draft(f"{path}, document {note.id}", note.id, note.text, note.spans, note.meta)
