"""spaCy's `ner`, with its default model. It learns from our windows, which spares it most of each note."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, minibatch

from spacy_lvef.model.notes import LabelledNote
from spacy_lvef.rules.reader import Reader
from spacy_lvef.text.windows import Cues

from . import Spans, System

_PATIENCE = 3  # passes


def train(
    notes: list[LabelledNote], dev: list[LabelledNote], most_passes: int, model: Path
) -> dict[str, Any]:
    """The time up to the pass that scores best on `dev`, without the time of scoring."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    held_out = list(_examples(nlp, dev))
    start = perf_counter()
    examples = list(_examples(nlp, notes))
    optimizer = nlp.initialize(lambda: examples)
    seconds, best_score, best_pass, best_seconds = perf_counter() - start, -1.0, 0, 0.0
    for number in range(1, most_passes + 1):
        start = perf_counter()
        random.shuffle(examples)
        for batch in minibatch(examples, 8):
            nlp.update(batch, drop=0.1, sgd=optimizer)
        seconds += perf_counter() - start
        if (score := nlp.evaluate(held_out)["ents_f"]) > best_score:
            best_score, best_pass, best_seconds = score, number, seconds
            nlp.to_disk(model)
        if number == best_pass + _PATIENCE:
            break
    return {"passes": [best_seconds], "remark": f"best after pass {best_pass} of {number}"}


def read(model: Path, whole_notes: bool) -> System:
    nlp, reader = spacy.load(model), Reader(cues=Cues() if whole_notes else None)

    def tag(texts: Iterable[str]) -> Iterator[Spans]:
        for batch in minibatch(texts, 200):
            windows, found = reader.windows(batch), [Spans() for _ in batch]
            docs = nlp.pipe((batch[note][start:end] for note, start, end in windows), batch_size=32)
            for (note, shift, _), doc in zip(windows, docs, strict=True):
                found[note] += [
                    {"start": shift + ent.start_char, "end": shift + ent.end_char, "label": ent.label_}
                    for ent in doc.ents
                ]
            yield from found

    return System(tag, list)


def _examples(nlp: Language, notes: list[LabelledNote]) -> Iterator[Example]:
    for number, first, last in Reader().windows([note.text for note in notes]):
        doc = nlp.make_doc(notes[number].text[first:last])
        reference = doc.copy()
        spans = [
            reference.char_span(start - first, end - first, label, alignment_mode="expand")
            for start, end, label in notes[number].offsets
            if first <= start and end <= last
        ]
        reference.set_ents(filter_spans(span for span in spans if span))
        yield Example(doc, reference)
