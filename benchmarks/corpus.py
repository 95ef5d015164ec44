"""The notes that are timed and scored: the real corpus if it is there, or else assets/corpus."""

import random
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.model.notes import LabelledNote

SHORT = 200  # characters
_SENTENCE = re.compile(r"\S.*?(?:\.\s|\n|$)")


@dataclass(frozen=True)
class Corpus:
    """`source` and `target` are the training notes of the two domains. The first of `tests` is dense."""

    name: str
    source: list[LabelledNote]
    target: list[LabelledNote]
    dev: list[LabelledNote]
    tests: dict[str, list[LabelledNote]]
    mixed: list[str]

    @property
    def train(self) -> list[LabelledNote]:
        return _shuffled(self.source + self.target)

    def texts(self, workload: str) -> list[str]:
        if workload == "short":
            return [piece for text in self.mixed for piece in textwrap.wrap(text, SHORT)]
        dense = next(iter(self.tests.values()))
        return {"mixed": self.mixed, "dense": [note.text for note in dense]}[workload]

    def head(self, notes: int) -> "Corpus":
        tests = {name: test[:notes] for name, test in self.tests.items()}
        source, target, dev = self.source[:notes], self.target[:notes], self.dev[:notes]
        return Corpus(self.name, source, target, dev, tests, self.mixed[: 5 * notes])


def real(folder: Path) -> Corpus:
    names = ("train", "dev", "test", "ehr_style", "background")
    train, dev, test, ehr_style, background = (read_labelled(folder / f"{name}.jsonl") for name in names)
    mixed = background + [note for note in train + test if note.meta["source"] == "mtsamples"]
    return Corpus(
        "the real corpus",
        [note for note in train if note.meta["genre"] == "cardiac_test"],
        [note for note in train if note.meta["genre"] != "cardiac_test"],
        _shuffled(dev)[:200],
        {"test": test, "ehr_style": ehr_style},
        _shuffled([note.text for note in mixed]),
    )


def model_written(folder: Path) -> Corpus:
    """Nearly all these notes have an EF. Mixed notes are put together from their unlabelled sentences."""
    names = ("echo_train", "notes_train", "extra_train", "notes_test", "echo_test")
    source, target, extra, *tests = (read_labelled(folder / name) for name in names)
    sentences = [
        sentence[0]
        for note in source + target + extra
        for sentence in _SENTENCE.finditer(note.text)
        if not any(start < sentence.end() and sentence.start() < end for start, end, _ in note.offsets)
    ]
    draw = random.Random(0)
    # As in the real corpus: about 3 kB a note, and an EF in one note of 16.
    mixed = [
        "".join(draw.choices(sentences, k=90)) + ("" if i % 16 else draw.choice(target).text)
        for i in range(1600)
    ]
    dev = _shuffled(extra)[:200]
    return Corpus(
        "the model-written corpus", source, target, dev, dict(zip(names[3:], tests, strict=True)), mixed
    )


def _shuffled(items: list) -> list:
    return random.Random(0).sample(items, len(items))
