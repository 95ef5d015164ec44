"""The notes that are timed and scored: the real corpus, or model-written notes that stand in for it."""

import random
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.model.notes import LabelledNote
from spacy_lvef.study.shipped import TRAINING_FOLDERS

ROOT = Path(__file__).parents[1]
_SHORT = 200  # characters
_SENTENCE = re.compile(r"\S.*?(?:\.\s|\n|$)")
_ASSETS = ROOT / "assets/corpus"


@dataclass(frozen=True)
class Corpus:
    """`train` is what the shipped tagger learnt from, and `site` stands for a site's own labelled notes."""

    name: str
    train: list[LabelledNote]
    site: list[LabelledNote]
    tests: dict[str, list[LabelledNote]]
    mixed: list[str]

    def texts(self, workload: str) -> list[str]:
        if workload == "mixed":
            return self.mixed
        if workload == "short":
            return [piece for text in self.mixed for piece in textwrap.wrap(text, _SHORT)]
        name = {"dense": next(iter(self.tests)), "cluttered": "whole_test"}[workload]
        return [note.text for note in self.tests[name]]

    def head(self, notes: int) -> "Corpus":
        tests = {name: test[:notes] for name, test in self.tests.items()}
        return Corpus(self.name, self.train[:notes], self.site[:notes], tests, self.mixed[: 5 * notes])


def real(folder: Path) -> Corpus:
    names = ("train", "dev", "test", "background")
    train, dev, test, background = (read_labelled(folder / f"{name}.jsonl") for name in names)
    mixed = background + [note for note in train + test if note.meta["source"] == "mtsamples"]
    texts = [note.text for note in random.Random(0).sample(mixed, len(mixed))]
    return Corpus(
        "the real corpus", train + _training_assets(), dev + train, {"test": test} | _held_out(), texts
    )


def model_written() -> Corpus:
    """Nearly all these notes have an EF. Mixed notes are put together from their unlabelled sentences."""
    train, draw = _training_assets(), random.Random(0)
    sentences = [
        sentence[0]
        for note in train
        for sentence in _SENTENCE.finditer(note.text)
        if not any(start < sentence.end() and sentence.start() < end for start, end, _ in note.offsets)
    ]
    # As in the real corpus: about 3 kB a note, and an EF in one note of 16.
    mixed = [
        "".join(draw.choices(sentences, k=90)) + ("" if i % 16 else draw.choice(train).text)
        for i in range(1600)
    ]
    tests = {"notes_test": read_labelled(_ASSETS / "notes_test")} | _held_out()
    return Corpus("the model-written corpus", train, train, tests, mixed)


def _training_assets() -> list[LabelledNote]:
    return [note for folder in TRAINING_FOLDERS for note in read_labelled(_ASSETS / folder)]


def _held_out() -> dict[str, list[LabelledNote]]:
    return {
        name: read_labelled(ROOT / f"assets/held_out/{name}.jsonl") for name in ("ehr_style", "whole_test")
    }
