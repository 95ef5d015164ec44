import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
from spacy.training import Example

from spacy_lvef.components.corpus import to_doc
from spacy_lvef.labelled.formats.marks import from_marks

PAPER_LEARNER = {"groups": ["word", "shape", "affix", "morphology", "rules"], "margin": 0.0}


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def examples():
    """Examples from notes in inline marks."""

    def make(nlp, marked, domain="target"):
        notes = [from_marks(text, f"n{i}", {"domain": domain}) for i, text in enumerate(marked)]
        return [Example(nlp.make_doc(note.text), to_doc(note, nlp)) for note in notes]

    return make


@pytest.fixture(scope="session")
def train(examples):
    """A stock-tokenizer pipeline with one pipe, trained through spaCy's own calls."""

    def run(factory, target, source_notes=(), config=None, **initialize):
        nlp = spacy.blank("en")
        nlp.add_pipe(factory, "lvef", config={**PAPER_LEARNER, **(config or {})})
        nlp.config["initialize"]["components"]["lvef"] = initialize
        data = examples(nlp, source_notes, "source") + examples(nlp, target)
        nlp.initialize(lambda: data)
        nlp.update(data)
        return nlp

    return run


@pytest.fixture(scope="session")
def found():
    """(text, label) of each span, by its exact offsets."""
    return lambda doc: [(span["text"], span["label"]) for span in doc.spans["lvef"].attrs["spans"]]


@pytest.fixture(scope="session")
def python():
    """Runs a fresh interpreter, which must succeed, and returns what it printed."""

    def run(*arguments, executable=sys.executable, **options):
        done = subprocess.run([executable, *map(str, arguments)], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def files_with():
    """The names of the files under a folder that hold a word in any case. Archives are looked into."""

    def holds(word, content):
        if word in content.lower():
            return True
        if not content.startswith(b"PK"):
            return False
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(holds(word, archive.read(name)) for name in archive.namelist())

    def search(word, folder):
        files = [path for path in folder.rglob("*") if path.is_file()]
        return [path.name for path in files if holds(word.lower().encode(), path.read_bytes())]

    return search
