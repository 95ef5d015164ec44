"""Score the pipelines that `spacy train` wrote, with the ruler alongside."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.language import Language

from ..adapting.methods import METHODS
from ..components.corpus import spans_of
from ..labelled.metrics import Counts, Spans, count, exact, predict, score
from ..model.bundle import Model
from ..model.notes import LabelledNote
from .corpora import RELABELLED_TEST, Corpus, scheme_of
from .findings import judge
from .schemes import ALL, CONCEPTS
from .significance import errors, interval, pairwise_tests, resampled_f1

SYSTEMS = {**METHODS, "echo": "Echo-only", "ruler": "Ruler"}


def load_trained(models: Path, name: str) -> Language:
    return spacy.load(models / name / "model-last")


def evaluate(corpus: Corpus, models: Path) -> dict[str, Any]:
    found, results = {}, {}
    for part, names in (("echo_test", ["echo"]), ("notes_test", list(METHODS))):
        notes = corpus.parts[part]
        found[part] = {name: _read(load_trained(models, name), notes) for name in names}
        found[part]["ruler"] = _ruled(part, notes)
        results[part] = {name: _scores(notes, spans) for name, spans in found[part].items()}
    counts = {name: count(corpus.parts["notes_test"], spans) for name, spans in found["notes_test"].items()}
    for name, own in counts.items():
        lead = resampled_f1(own) - resampled_f1(counts["tgt_only"])
        results["notes_test"][name][ALL]["lead_interval"] = interval(lead)
    qualitative = {
        name: count(corpus.parts["notes_test"], found["notes_test"][name], exact("QUAL")) for name in METHODS
    }
    causes = _errors_by_cause(corpus, found["notes_test"]["src_only"], counts["src_only"])
    return {
        **results,
        "findings": judge(counts, qualitative, causes),
        "t_tests": pairwise_tests({name: counts[name] for name in METHODS}),
        "src_only_errors": {cause: int(own.sum()) for cause, own in causes.items()},
    }


def _read(nlp: Language, notes: Sequence[LabelledNote]) -> list[Spans]:
    return [spans_of(doc) for doc in nlp.pipe((note.text for note in notes), batch_size=64)]


def _ruled(part: str, notes: Sequence[LabelledNote]) -> list[Spans]:
    """The rules give all four labels, so their spans go through the same scheme as the gold ones."""
    pairs = zip(notes, predict(Model(), notes), strict=True)
    return [scheme_of(part)(replace(note, spans=[dict(s) for s in spans])).spans for note, spans in pairs]


def _scores(notes: Sequence[LabelledNote], found: list[Spans]) -> dict[str, dict[str, Any]]:
    scores = {}
    for concept, measure in {**{label: exact(label) for label in CONCEPTS}, ALL: exact()}.items():
        counts = count(notes, found, measure)
        scores[concept] = score(counts)._asdict() | {
            "errors": int(errors(counts).sum()),
            "f1_interval": interval(resampled_f1(counts)),
        }
    return scores


def _errors_by_cause(corpus: Corpus, found: list[Spans], counts: Counts) -> dict[str, NDArray[np.int64]]:
    """By document. A span that only the echo scheme labels is a grade of LVSF or a mention of it."""

    def only_in_echo_scheme(label: str) -> NDArray[np.int64]:
        tests = corpus.parts[RELABELLED_TEST], corpus.parts["notes_test"]
        in_echo, in_notes = (count(notes, found, exact(label))[:, 0] for notes in tests)
        return in_echo - in_notes

    grades, mentions = only_in_echo_scheme("QUAL"), only_in_echo_scheme("LVEF")
    return {"LVSF grades": grades, "LVSF mentions": mentions, "the rest": errors(counts) - grades - mentions}
