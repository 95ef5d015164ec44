"""Package a trained pipeline as `en_lvef`, with its scores in meta.json."""

import hashlib
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.cli.package import package

from ..errors import LvefError
from ..labelled.spacy_corpus import create_reader
from .corpora import Corpus


def build_wheel(pipeline: Path, corpus: Path, output: Path) -> Path:
    """`corpus` is the converted one. The wheel takes the place of earlier ones in `output`."""
    nlp = spacy.load(pipeline)
    # pip won't replace a package of the same version, so other weights get another.
    weights = hashlib.sha256(nlp.to_bytes(exclude=["meta.json", "config.cfg"])).hexdigest()[:8]
    examples = create_reader({"target": str(corpus / "notes_test.jsonl")})(nlp)
    scores = nlp.evaluate(list(examples), batch_size=64)
    nlp.meta.update(
        name="lvef",
        version=f"{version('spacy-lvef')}+w{weights}",
        description="Reads left ventricular ejection fraction out of clinical text, in the notes scheme.",
        notes=f"The scores are on the target's test notes. {Corpus.load(corpus).about}".strip(),
        performance={name: score for name, score in scores.items() if name.startswith(("spans_", "ents_"))},
    )
    with TemporaryDirectory() as scratch:
        saved = Path(scratch, "pipeline")
        nlp.to_disk(saved)
        package(saved, Path(scratch), create_sdist=False)
        (source,) = Path(scratch).glob("en_lvef-*")
        # `spacy package --build wheel` would download setuptools into an isolated environment.
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
        built = subprocess.run(command, cwd=source, capture_output=True, text=True)
        if built.returncode:
            cause = " ".join(" ".join((built.stdout + built.stderr).splitlines()[-4:]).split())
            raise LvefError(f"The wheel could not be built: {cause}")
        (wheel,) = (source / "dist").iterdir()
        output.mkdir(parents=True, exist_ok=True)
        for earlier in output.glob("en_lvef-*.whl"):
            earlier.unlink()
        (output / wheel.name).write_bytes(wheel.read_bytes())
    return output / wheel.name
