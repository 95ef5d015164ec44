"""This package's Python interfaces, its readers and its training."""

from collections.abc import Iterator
from time import process_time
from typing import Any

from spacy_lvef.model.notes import LabelledNote

from ..resavers import RESAVERS
from . import System
from .libraries import Reading


def extract(saved_as: str = "as it is") -> System:
    from spacy_lvef import extract

    return System(
        extract,
        lambda result: [span.to_json() for span in result.spans],
        lambda texts: list(map(RESAVERS[saved_as], texts)),
    )


def pipeline(one_by_one: bool = False) -> System:
    import spacy

    nlp = spacy.load("en_lvef")
    return System((lambda texts: map(nlp, texts)) if one_by_one else nlp.pipe)


def pandas() -> System:
    from pandas import DataFrame

    from spacy_lvef.io.pandas import extract

    return System(lambda frame: [extract(frame)], prepare=lambda texts: DataFrame({"text": texts}))


def reader(name: str, query: str | None = None) -> Reading:
    """All that a command does to an input before it looks for an EF."""
    from spacy_lvef.io.columns import Columns
    from spacy_lvef.io.readers import Inputs
    from spacy_lvef.io.readers.source import ReadOptions

    def read() -> Iterator[str]:
        for chunk, _ in Inputs([name], ReadOptions(Columns(), query=query)).chunks():
            for notes in chunk():
                yield from notes.texts

    return read


def train(notes: list[LabelledNote]) -> dict[str, Any]:
    """TgtOnly, from texts to weights."""
    from spacy_lvef.adapting.methods import Methods

    start = process_time()
    Methods([], notes).model("tgt_only")
    return {"repeats": [process_time() - start], "notes": len(notes)}
