"""The study's report: report.json has every figure, and report.md and the plots show them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from typing import Any

import srsly

from ..adapting.methods import METHODS
from ..model.notes import LabelledNote
from . import paper, plots
from .corpora import PARTS, Corpus
from .evaluation import SYSTEMS
from .findings import ADAPTED, halving, judge
from .schemes import ALL, CONCEPTS
from .significance import LEVEL, RESAMPLES

_COLUMNS = {**CONCEPTS, ALL: "All"}
_ABSENT = "–"
_TEMPLATE = Path(__file__).with_name("report.md")

_Report = dict[str, Any]


def write_report(corpus: Corpus, scores: _Report, experiments: _Report, folder: Path) -> None:
    report = {
        "about": corpus.about,
        "corpus": {part: _describe(corpus.parts[part]) for part in PARTS},
        "findings": judge(scores["notes_test"], scores["src_only_errors"]),
        "halving": halving(experiments["few_notes"]),
        **scores,
        **experiments,
        "paper": {"corpus": {part: paper.corpus(part) for part in PARTS}, "scores": paper.scores()},
    }
    folder.mkdir(parents=True, exist_ok=True)
    srsly.write_json(folder / "report.json", report)
    (folder / "report.md").write_text(_markdown(report), "utf-8")
    plots.draw(report, folder)


def _describe(notes: Sequence[LabelledNote]) -> dict[str, Any]:
    labels = Counter(span["label"] for note in notes for span in note.spans)
    types = Counter(str(note.meta.get("genre") or note.meta.get("note_type") or "other") for note in notes)
    return {
        "documents": len(notes),
        **{label: labels[label] for label in CONCEPTS},
        "note_types": dict(types),
    }


def _markdown(report: _Report) -> str:
    settings = report["settings"]
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        settings | {"groups": ", ".join(settings["groups"])},
        about=report["about"],
        findings=_findings(report),
        documents=_documents(report),
        note_types=_note_types(report),
        echo_scores=_scores(report, "echo_test"),
        notes_scores=_scores(report, "notes_test"),
        intervals=_intervals(report),
        resamples=f"{RESAMPLES:,}",
        t_tests=_t_tests(report),
        pairs=len(report["t_tests"]),
        samples=report["corpus"]["notes_test"]["documents"],
        level=LEVEL,
        seeds=report["seeds"],
        curve=_curve(report),
        few=report["few_notes"][0]["notes"],
        verdict="met" if report["halving"][0]["met"] else "not met",
        halving=_halving(report),
        ablation=_ablation(report),
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _findings(report: _Report) -> str:
    rows = [
        (row["finding"], "**Holds**" if row["holds"] else "**Does not hold**", row["test"], row["evidence"])
        for row in report["findings"]
    ]
    return table(["Finding", "Here", "Test", "Evidence"], rows)


def _documents(report: _Report) -> str:
    ours, published = report["corpus"], report["paper"]["corpus"]
    rows = [
        [name, *(f"{ours[part][key]:,} ({published[part][key]:,})" for part in PARTS)]
        for key, name in {"documents": "Documents", **CONCEPTS}.items()
    ]
    return table(["", *(part.replace("_", " ").capitalize() for part in PARTS)], rows)


def _note_types(report: _Report) -> str:
    pairs = [
        (report["corpus"][p]["note_types"], report["paper"]["corpus"][p]["note_types"]) for p in PARTS[2:]
    ]
    names = dict.fromkeys([*paper.NOTE_TYPES, *sorted(name for ours, _ in pairs for name in ours)])
    rows = [
        [name.replace("_", " "), *(f"{ours.get(name, 0)} ({theirs.get(name, 0)})" for ours, theirs in pairs)]
        for name in names
    ]
    return table(["Type", "Notes train", "Notes test"], rows)


def _scores(report: _Report, part: str) -> str:
    def cells(scores: dict[str, Any]) -> list[str]:
        pairs = ["{recall:.1f} / {precision:.1f}".format(**scores[concept]) for concept in _COLUMNS]
        return [*pairs, f"{scores[ALL]['f1']:.1f}"]

    rows = []
    for name, ours in report[part].items():
        beside = cells(ours)
        if published := report["paper"]["scores"].get(name):
            beside = [f"{own} ({theirs})" for own, theirs in zip(beside, cells(published), strict=True)]
        rows.append([SYSTEMS[name], *beside])
    return table(["", *_COLUMNS.values(), "F1"], rows)


def _intervals(report: _Report) -> str:
    rows = []
    for name, scores in {"echo": report["echo_test"]["echo"], **report["notes_test"]}.items():
        f1s = ["{:.1f} [{:.1f}, {:.1f}]".format(scores[c]["f1"], *scores[c]["f1_interval"]) for c in _COLUMNS]
        lead = _ABSENT
        if name not in ("echo", "tgt_only"):
            points = scores[ALL]["f1"] - report["notes_test"]["tgt_only"][ALL]["f1"]
            lead = "{:+.1f} [{:+.1f}, {:+.1f}]".format(points, *scores[ALL]["lead_interval"])
        rows.append([SYSTEMS[name], *f1s, scores[ALL]["errors"], lead])
    return table(["", *_COLUMNS.values(), "Errors", "Lead over TgtOnly"], rows)


def _t_tests(report: _Report) -> str:
    cells = {}
    for test in report["t_tests"]:
        p = "<0.001" if test["sidak_p"] < 0.001 else f"{test['sidak_p']:.3f}"
        cell = f"{test['extra_errors_of_first']:+d}, {p}"
        cells[test["first"], test["second"]] = f"**{cell}**" if test["significant"] else cell
    firsts, seconds = list(METHODS)[:-1], list(METHODS)[1:]
    rows = [[METHODS[first], *(cells.get((first, second), "") for second in seconds)] for first in firsts]
    return table(["", *(METHODS[second] for second in seconds)], rows)


def _curve(report: _Report) -> str:
    rows = [
        [
            name,
            *("{f1:.1f} ± {f1_sd:.1f}".format(**row) for row in report["curve"] if row["method"] == method),
        ]
        for method, name in METHODS.items()
    ]
    return table(["Target notes", *dict.fromkeys(str(row["notes"]) for row in report["curve"])], rows)


def _halving(report: _Report) -> str:
    methods = ("tgt_only", *ADAPTED)
    rows = [
        [
            row["trial"],
            *(f"{row['errors'][method]:.1f}" for method in methods),
            _ABSENT if row["ratio"] is None else f"{row['ratio']:.2f} ({METHODS[row['best']]})",
            "met" if row["met"] else "not met",
        ]
        for row in report["halving"]
    ]
    return table(["Mean errors", *(METHODS[method] for method in methods), "Best ÷ TgtOnly", "Goal"], rows)


def _ablation(report: _Report) -> str:
    whole = report["ablation"][0]["f1"]
    rows = [
        (
            row["trial"],
            "{f1:.2f} ± {f1_sd:.2f}".format(**row),
            f"{row['f1'] - whole:+.2f}",
            f"{row['errors']:.1f}",
        )
        for row in report["ablation"]
    ]
    return table(["Features", "F1", "Change", "Mean errors"], rows)
