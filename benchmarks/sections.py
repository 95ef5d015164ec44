"""What is measured. A ratio only ever compares two timings of one section."""

import sysconfig
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

from spacy_lvef.labelled import metrics
from spacy_lvef.model.notes import LabelledNote
from spacy_lvef.rules.numbers import parse_number
from spacy_lvef.study.real import write_notes

from . import files, postgres
from .bench import Bench, Cases, Skipped, Task, Timings, require
from .systems import Spans

EXTRACT, REGEX, PANDAS = "`extract`", "One regex", "`extract` on a DataFrame"
MARKUP = {"`extract`, as HTML": "HTML styled", "`extract`, as RTF": "RTF styled"}
PIPE, BLANK = "`nlp.pipe`", '`spacy.blank("en")`'
CALL, BLANK_CALL = "One `nlp(text)`", 'One call of `spacy.blank("en")`'
READER, COMMAND, TIMELINE = "Reading alone", "`extract` command", "`timeline` command"
ADAPT, TRAINING = "`adapt` command", "One training"
LIBRARIES = {"PostgreSQL": "psycopg", "FHIR": "orjson and base64", "HL7": "python-hl7"}

_PROGRAM = Path(sysconfig.get_path("scripts")) / "spacy-lvef"
_TASKS = {
    EXTRACT: Task("ours:extract"),
    REGEX: Task("baselines:one_regex"),
    **{name: Task("ours:extract", {"saved_as": form}) for name, form in MARKUP.items()},
    PANDAS: Task("ours:pandas", needs=["pandas"]),
    PIPE: Task("ours:pipeline", needs=["en_lvef"]),
    BLANK: Task("baselines:blank"),
    CALL: Task("ours:pipeline", {"one_by_one": True}, ["en_lvef"]),
    BLANK_CALL: Task("baselines:blank", {"one_by_one": True}),
}


def engine(bench: Bench) -> Timings:
    """The Python interfaces, each beside its yardstick."""
    workloads = {  # with the notes in a pass
        "mixed": (1600, [EXTRACT, REGEX, *MARKUP, PANDAS]),
        "dense": (280, [EXTRACT, REGEX, *MARKUP, PIPE, BLANK, CALL, BLANK_CALL]),
        "cluttered": (280, [EXTRACT, REGEX]),
        "short": (3000, [PIPE, BLANK]),
    }
    cases: Cases = {
        (name, workload): (3, partial(_passes, bench, _TASKS[name], workload, notes))
        for workload, (notes, names) in workloads.items()
        for name in names
    }
    cases |= {(name, "scores"): (1, partial(_scores, bench, _TASKS[name])) for name in (EXTRACT, REGEX)}
    return bench.measure(cases)


def peers(bench: Bench) -> Timings:
    """CRFsuite learns from the shipped tagger's notes. Then it and medspaCy read."""
    model = {"model": bench.scratch / "crfsuite"}
    training = Task("crfsuite:train", {"notes": bench.corpus.train, **model}, ["pycrfsuite"])
    readers = {  # with the mixed notes in a pass
        "CRFsuite": (1600, Task("crfsuite:read", model, training.needs)),
        "medspaCy": (20, Task("medspacy:read")),
        "medspaCy, spaCy's sentences": (50, Task("medspacy:read", {"own_splitter": False})),
    }
    cases: Cases = {("CRFsuite", "training"): (1, lambda: bench.task(training) or {})}
    for name, (notes, task) in readers.items():
        cases[name, "mixed"] = 1, partial(_passes, bench, task, "mixed", notes)
        cases[name, "scores"] = 1, partial(_scores, bench, task)
    return bench.measure(cases)


def inputs(bench: Bench) -> Timings:
    """Mixed notes in each input: read by its library, by our reader, and by the whole command."""
    with ExitStack() as servers:

        @cache
        def written(kind: str) -> dict[str, str]:
            notes = files.rows(bench.workload("mixed"), sizes[kind])
            if kind == "FHIR":
                return {"name": files.write_file(notes, bench.scratch / "DocumentReference.ndjson")}
            if kind == "HL7":
                require("hl7")
                return {"name": files.write_file(notes, bench.scratch / "results.hl7")}
            require("psycopg", "sqlalchemy")
            if not postgres.INITDB:
                raise Skipped("PostgreSQL is not installed")
            return {
                "name": files.write_table(notes, servers.enter_context(postgres.server())),
                "query": files.QUERY,
            }

        def reading(function: str, kind: str) -> dict[str, Any]:
            found = bench.task(Task(function, written(kind)), "time_reading", passes=1)
            if found["notes"] != sizes[kind]:
                raise RuntimeError(f"{function} read {found['notes']} of the {sizes[kind]} notes in {kind}.")
            return found

        def command(kind: str) -> dict[str, Any]:
            query = ["--query", files.QUERY] if "query" in written(kind) else []
            return _command(bench, sizes[kind], "extract", written(kind)["name"], *query)

        sizes = {kind: bench.scaled(1_500 if kind == "HL7" else 30_000) for kind in LIBRARIES}
        cases: Cases = {}
        for kind, library in LIBRARIES.items():
            cases[library, kind] = 3, partial(reading, f"libraries:{kind.lower()}", kind)
            cases[READER, kind] = 3, partial(reading, "ours:reader", kind)
            cases[COMMAND, kind] = 1, partial(command, kind)
        return bench.measure(cases)


def adapt(bench: Bench) -> Timings:
    """The `adapt` command beside one training on the same notes."""
    notes = bench.corpus.site[: bench.scaled(1000)]
    write_notes({"site": notes}, bench.scratch)
    adapting = partial(bench.command, _PROGRAM, "adapt", "site.jsonl", "-o", "adapted")
    return bench.measure(
        {
            (TRAINING, "labelled"): (3, partial(bench.task, Task("ours:train", {"notes": notes}))),
            (ADAPT, "labelled"): (1, lambda: adapting() | {"notes": len(notes)}),
        }
    )


def million(bench: Bench) -> Timings:
    """The `timeline` command beside the `extract` command, on a million mixed notes in JSONL."""
    notes = bench.scaled(1_000_000)
    name = files.write_file(files.rows(bench.workload("mixed"), notes), bench.scratch / "million.jsonl")
    verbs = {COMMAND: "extract", TIMELINE: "timeline"}
    return bench.measure(
        {(row, "mixed"): (1, partial(_command, bench, notes, verb, name)) for row, verb in verbs.items()}
    )


SECTIONS: dict[str, Callable[[Bench], Timings]] = {
    section.__name__: section for section in (engine, peers, inputs, adapt, million)
}


def _passes(bench: Bench, task: Task, workload: str, notes: int) -> dict[str, Any]:
    arguments = {"workload": bench.workload(workload), "notes": bench.scaled(notes), "passes": 3}
    return bench.task(task, "time_passes", **arguments)


def _command(bench: Bench, notes: int, *arguments: str) -> dict[str, Any]:
    found = bench.command(_PROGRAM, *arguments, "-o", "out.csv")
    (bench.scratch / "out.csv").unlink()  # or the next run would be timed freeing it
    return found | {"notes": notes}


def _scores(bench: Bench, task: Task) -> dict[str, Any]:
    tests = bench.corpus.tests
    found = bench.task(task, "predict", tests={name: [n.text for n in test] for name, test in tests.items()})
    scores = {}
    for name, notes in tests.items():
        predicted = [_completed(*pair) for pair in zip(notes, found[name], strict=True)]
        scores[name] = metrics.score(metrics.count(notes, predicted, "readings")).f1
    return {"scores": scores}


def _completed(note: LabelledNote, spans: Spans) -> Spans:
    """A peer that gives only offsets has its numbers read by our parser, and its values taken as current."""
    completed = []
    for span in spans:
        if span["label"] == "QUANT" and "low" not in span:
            number = parse_number(note.text[span["start"] : span["end"]])
            if number is None:
                continue
            span |= {"low": number.low, "high": number.high}
        completed.append({"status": "current", **span})
    return completed
