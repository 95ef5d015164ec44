"""What is measured. A ratio only ever compares two timings of one section."""

import sys
import sysconfig
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from spacy_lvef.adapting.methods import METHODS
from spacy_lvef.clinical.numbers import parse_number
from spacy_lvef.labelled import metrics
from spacy_lvef.model.notes import LabelledNote
from spacy_lvef.study.real import write_notes

from .bench import ROOT, Bench, Case, Task, Timings, require
from .files import NEEDS, notes_file
from .systems import Spans
from .workload import Workload

REGEX, BLANK, BLANK_CALL = "One regex", '`spacy.blank("en")`', '`spacy.blank("en")`, a call a note'
EXTRACT, PIPE, CALL, IMPORT = "`extract`", "`nlp.pipe`", "`nlp(text)`", '`python -c "import spacy"`'
OURS, CRFSUITE, NER = "Our tagger", "CRFsuite", "spaCy `ner`"
TEXT_COMMAND = "Command, text files to JSONL"

_PROGRAM = Path(sysconfig.get_path("scripts")) / "spacy-lvef"
_SYSTEMS = {
    REGEX: Task("baselines:one_regex"),
    BLANK: Task("baselines:blank"),
    BLANK_CALL: Task("baselines:blank", {"one_by_one": True}),
    EXTRACT: Task("ours:extract"),
    PIPE: Task("ours:pipeline", needs=["en_lvef"]),
    CALL: Task("ours:pipeline", {"one_by_one": True}, ["en_lvef"]),
    "pandas": Task("ours:pandas", needs=["pandas"]),
    "Spark": Task("ours:spark", needs=["pyspark", "pyarrow", "java"]),
}
_INPUTS = {"jsonl": "JSONL", "csv": "CSV", "csv.gz": "gzipped CSV", "tsv": "TSV", "parquet": "Parquet"}
_OUTPUTS = {"table": "a table", "csv": "CSV", "tsv": "TSV", "parquet": "Parquet"}
_COMMANDS = {  # the verb, the input and the output
    **{
        f"Command, {name} to JSONL": ("extract", format, "jsonl")
        for format, name in {"txt": "text files", **_INPUTS, "xlsx": "xlsx"}.items()
    },
    **{
        f"Command, JSONL to {name}": ("extract", "jsonl", format)
        for format, name in {**_OUTPUTS, "fhir": "FHIR", "omop": "OMOP", "html": "HTML"}.items()
    },
    "`cohort`, JSONL to CSV": ("cohort", "jsonl", "csv"),
}
# A million notes through each of these would take a minute or more.
_FEWER = dict.fromkeys([BLANK, BLANK_CALL, PIPE, TEXT_COMMAND, "Command, xlsx to JSONL"], 50_000)
_FEWER[CALL] = 20_000

_Cases = dict[tuple[str, str], tuple[int, Case]]


def engine(bench: Bench) -> Timings:
    """The shipped model beside the two yardsticks, on both workloads."""
    systems = {name: _SYSTEMS[name] for name in (EXTRACT, REGEX, PIPE, BLANK)}
    cases: _Cases = {}
    for workload in ("mixed", "dense"):
        for name, task in systems.items():
            passes = 7 if name in (EXTRACT, REGEX) else 3
            cases[name, workload] = 3, partial(_passes, bench, task, workload, None, passes)
    cases |= {
        (name, "accuracy"): (1, partial(_accuracy, bench, systems[name])) for name in (EXTRACT, REGEX, PIPE)
    }
    return bench.measure(cases)


def peers(bench: Bench) -> Timings:
    """Our learner, CRFsuite and `ner` train on the same notes. Then they and medspaCy read."""
    notes, ours, crf, ner = bench.corpus.train, *(bench.scratch / name for name in ("our.npz", "crf", "ner"))
    stopping = {"dev": bench.corpus.dev, "most_passes": 2 if bench.quick else 20}
    trainers = {
        OURS: (3, Task("ours:train", {"method": "tgt_only", "source": [], "target": notes, "model": ours})),
        CRFSUITE: (3, Task("crfsuite:train", {"notes": notes, "model": crf})),
        NER: (1, Task("ner:train", {"notes": notes, "model": ner, **stopping})),
    }
    readers = {  # with the most notes that a pass reads
        OURS: (None, Task("ours:extract", {"model": ours})),
        CRFSUITE: (None, Task("crfsuite:read", {"model": crf})),
        f"{NER}, on our windows": (None, Task("ner:read", {"model": ner, "whole_notes": False})),
        f"{NER}, on whole notes": (50, Task("ner:read", {"model": ner, "whole_notes": True})),
        "medspaCy": (20, Task("medspacy:read")),
        "medspaCy, with spaCy's sentencizer": (50, Task("medspacy:read", {"own_splitter": False})),
    }
    cases: _Cases = {
        (name, "training"): (times, partial(bench.task, task)) for name, (times, task) in trainers.items()
    }
    for name, (most, task) in readers.items():
        cases |= {(name, w): (1, partial(_passes, bench, task, w, most, 3)) for w in ("mixed", "dense")}
        cases[name, "accuracy"] = 1, partial(_accuracy, bench, task)
    return bench.measure(cases)


def one(bench: Bench) -> Timings:
    """One dense note: a whole process, and a call in a process that is running."""
    text = bench.corpus.texts("dense")[0]
    cases: _Cases = {(IMPORT, "cold"): (5, partial(bench.command, sys.executable, "-c", "import spacy"))}
    for name, task in _interfaces(bench).items():
        is_spark, is_target = name == "Spark", name in (CALL, BLANK_CALL)
        notes = 3 if is_spark else min(len(bench.workload("dense")), 300 if is_target else 100)
        calls = {"workload": bench.workload("dense"), "notes": notes, "passes": 3}
        cases[name, "cold"] = 1 if is_spark else 3, partial(bench.task, task, "read_one", text=text)
        cases[name, "warm"] = 3 if is_target else 1, partial(bench.task, task, "time_calls", **calls)
    cases |= {
        (name, "cold"): (5, partial(_command, bench, "dense", 1, *how)) for name, how in _COMMANDS.items()
    }
    return bench.measure(cases)


def thousand(bench: Bench) -> Timings:
    """A thousand mixed notes."""
    return _at_size(bench, "mixed", lambda _: 1000, processes=3, passes=4)


def million(bench: Bench) -> Timings:
    """A million short notes, and through `extract` a million whole ones."""
    whole = partial(_passes, bench, _SYSTEMS[EXTRACT], "mixed", bench.scaled(1_000_000), 1)
    timings = _at_size(bench, "short", lambda name: _FEWER.get(name, 1_000_000), processes=1, passes=1)
    return bench.measure({(f"{EXTRACT}, whole mixed notes", "all"): (1, whole)}) | timings


def gigabyte(bench: Bench) -> Timings:
    """The command line beside `extract`, on 1 GB of mixed notes."""
    mixed = bench.corpus.mixed
    notes = bench.scaled(round(1e9 * len(mixed) / len("".join(mixed).encode())))
    cases: _Cases = {(EXTRACT, "all"): (3, partial(_passes, bench, _SYSTEMS[EXTRACT], "mixed", notes, 1))}
    for format in ("jsonl", "parquet"):
        for workers, words in ((1, "one worker"), (2, "two workers")):
            run = partial(_command, bench, "mixed", notes, "extract", format, format, workers)
            cases[f"{_INPUTS[format]}, {words}", "all"] = 3, run
    return bench.measure(cases)


def training(bench: Bench) -> Timings:
    """Each method on the training notes; then training and `adapt` by the number of notes."""
    cases: _Cases = {}
    for method, name in METHODS.items():
        cases[name, "all"] = 1, partial(_train, bench, method, bench.corpus.source, bench.corpus.target)
    for size in (1, 1000):
        notes = _labelled(bench, size)
        cases[f"TgtOnly on {size:,}", "all"] = 1, partial(_train, bench, "tgt_only", [], notes)
    config = ROOT / "configs/tgt_only.cfg"
    paths = ("--paths.train", "labelled.jsonl", "--paths.dev", "few.jsonl")
    spacy_train = (sys.executable, "-m", "spacy", "train", config, *paths, "-o", "trained")
    cases["`spacy train`, TgtOnly", "all"] = 1, partial(_learn, bench, 1000, *spacy_train)
    for size in (3, 50, 1000):
        adapt = (_PROGRAM, "adapt", "labelled.jsonl", "-o", f"adapted{size}")
        cases[f"`adapt` on {size:,}", "all"] = 1, partial(_learn, bench, size, *adapt)
    return bench.measure(cases)


def length(bench: Bench) -> Timings:
    """One awkward note of 1 MB, against a quarter of it."""
    size = bench.scaled(1_000_000)
    units = {
        "`EF EF EF`": "EF ",
        "`EF 55% EF 55%`": "EF 55% ",
        "Digits": "5",
        "Spaces": " ",
        "Dense notes on one line": " ".join(" ".join(bench.corpus.texts("dense")).split()),
    }
    cases: _Cases = {}
    for name, unit in units.items():
        text = "EF " + unit * (size // len(unit) + 1)  # without a cue, nothing would be read
        for system in (EXTRACT, CALL):
            for column, end in (("quarter", size // 4), ("whole", size)):
                arguments = {"workload": Workload([text[:end]]), "notes": 1, "passes": 2}
                run = partial(bench.task, _SYSTEMS[system], "time_passes", **arguments)
                cases[f"{name}, through {system}", column] = 1, run
    return bench.measure(cases)


SECTIONS = {f.__name__: f for f in (engine, peers, one, thousand, million, gigabyte, training, length)}


def _interfaces(bench: Bench) -> dict[str, Task]:
    tasks = dict(_SYSTEMS)
    for method, name in METHODS.items():
        if not (model := bench.scratch / f"{method}.npz").exists():
            _train(bench, method, bench.corpus.source, bench.corpus.target, model)
        tasks[f"{name} model"] = Task("ours:extract", {"model": model})
    return tasks


def _at_size(bench: Bench, workload: str, size: Callable[[str], int], processes: int, passes: int) -> Timings:
    cases: _Cases = {}
    for name, task in _interfaces(bench).items():
        cases[name, "all"] = 1, partial(_passes, bench, task, workload, bench.scaled(size(name)), passes)
    for name, how in _COMMANDS.items():
        cases[name, "all"] = processes, partial(_command, bench, workload, bench.scaled(size(name)), *how)
    return bench.measure(cases)


def _passes(bench: Bench, task: Task, workload: str, notes: int | None, passes: int) -> dict[str, Any]:
    """With no number of notes, a pass reads the whole workload."""
    texts = bench.workload(workload)
    notes = notes or len(texts)
    return bench.task(task, "time_passes", workload=texts, notes=notes, passes=passes) | {"notes": notes}


def _command(
    bench: Bench, workload: str, notes: int, verb: str, reads: str, writes: str, workers: int = 1
) -> dict[str, Any]:
    require(*NEEDS.get(writes, ()))
    path, megabytes = notes_file(bench, workload, notes, reads)
    options = ("-o", f"out.{writes}", "--format", writes, "--workers", workers)
    found = bench.command(_PROGRAM, verb, path, *options, cores=workers)
    (bench.scratch / f"out.{writes}").unlink()  # or the next run would be timed freeing it
    return found | {"notes": notes, "megabytes": megabytes}


def _accuracy(bench: Bench, task: Task) -> dict[str, Any]:
    tests = bench.corpus.tests
    found = bench.task(
        task, "predict", tests={name: [n.text for n in notes] for name, notes in tests.items()}
    )
    scores = {}
    for name, notes in tests.items():
        predicted = [_completed(*pair) for pair in zip(notes, found.pop(name), strict=True)]
        has_offsets = all("start" in span for spans in predicted for span in spans)
        measures = ("readings", "spans") if has_offsets else ("readings",)
        scores[name] = {m: metrics.score(metrics.count(notes, predicted, m)).f1 for m in measures}
    return found | {"scores": scores}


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


def _labelled(bench: Bench, size: int) -> list[LabelledNote]:
    notes = [note for note in bench.corpus.train if note.spans]
    texts = Workload([note.text for note in notes]).take(bench.scaled(size))
    pairs = enumerate(zip(cycle(notes), texts))
    return [replace(note, id=str(number), text=text) for number, (note, text) in pairs]


def _train(
    bench: Bench,
    method: str,
    source: list[LabelledNote],
    target: list[LabelledNote],
    model: Path | None = None,
) -> dict[str, Any]:
    options = {
        "method": method,
        "source": source,
        "target": target,
        "model": model or bench.scratch / "any.npz",
    }
    notes = {"src_only": len(source), "tgt_only": len(target)}.get(method, len(source) + len(target))
    return bench.task(Task("ours:train", options)) | {"notes": notes}


def _learn(bench: Bench, size: int, *command: object) -> dict[str, Any]:
    notes = _labelled(bench, size)
    write_notes({"labelled": notes, "few": notes[:5]}, bench.scratch)
    return bench.command(*command) | {"notes": len(notes)}
