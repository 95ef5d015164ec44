"""The study's report: report.json has every figure, and report.md and the plot show them."""

from collections import Counter, defaultdict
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
from .experiments import CONFIGURED, WITHOUT_RULES
from .schemes import ALL, CONCEPTS
from .significance import LEVEL, RESAMPLES

_COLUMNS = {**CONCEPTS, ALL: "All"}
_ABSENT = "–"
_SPREAD = "{f1:.1f} ± {f1_sd:.1f}"
_TEMPLATE = Path(__file__).with_name("report.md")

_Report = dict[str, Any]


def write_report(corpus: Corpus, scores: _Report, experiments: _Report, folder: Path) -> None:
    report = {
        "about": corpus.about,
        "corpus": {part: _describe(corpus.parts[part]) for part in PARTS},
        **scores,
        **experiments,
        "paper": {"corpus": {part: paper.corpus(part) for part in PARTS}, "scores": paper.scores()},
    }
    folder.mkdir(parents=True, exist_ok=True)
    srsly.write_json(folder / "report.json", report)
    (folder / "report.md").write_text(_markdown(report), "utf-8")
    plots.draw_curves(report, folder / "curve.png")


def _describe(notes: Sequence[LabelledNote]) -> dict[str, Any]:
    labels = Counter(span["label"] for note in notes for span in note.spans)
    return {"documents": len(notes), **{label: labels[label] for label in CONCEPTS}}


def _markdown(report: _Report) -> str:
    settings = report["settings"]
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        settings | {"groups": ", ".join(settings["groups"])},
        about=report["about"],
        findings=_findings(report),
        documents=_documents(report),
        scores=_scores(report),
        intervals=_intervals(report),
        resamples=f"{RESAMPLES:,}",
        t_tests=_t_tests(report),
        pairs=len(report["t_tests"]),
        level=LEVEL,
        seeds=report["seeds"],
        curve=_curve(report),
        ablation=_ablation(report),
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _findings(report: _Report) -> str:
    rows = [
        (
            row["finding"],
            row["verdict"].capitalize(),
            row["comparison"],
            _lead(row["difference"], row["interval"]),
        )
        for row in report["findings"]
    ]
    return table(["Finding", "Here", "Comparison", "Difference"], rows)


def _lead(difference: float, interval: Sequence[float]) -> str:
    return "{:+.1f} [{:+.1f}, {:+.1f}]".format(difference, *interval)


def _documents(report: _Report) -> str:
    ours, published = report["corpus"], report["paper"]["corpus"]
    rows = [
        [name, *(f"{ours[part][key]:,} ({published[part][key]:,})" for part in PARTS)]
        for key, name in {"documents": "Documents", **CONCEPTS}.items()
    ]
    return table(["", *(part.replace("_", " ").capitalize() for part in PARTS)], rows)


def _scores(report: _Report) -> str:
    def cells(scores: dict[str, Any]) -> list[str]:
        return ["{recall:.1f} / {precision:.1f}".format(**scores[concept]) for concept in _COLUMNS]

    rows = []
    for name, ours in (*report["echo_test"].items(), *report["notes_test"].items()):
        beside = cells(ours)
        if published := report["paper"]["scores"].get(name):
            beside = [f"{own} ({theirs})" for own, theirs in zip(beside, cells(published), strict=True)]
        rows.append([SYSTEMS[name], *beside])
    return table(["", *_COLUMNS.values()], rows)


def _intervals(report: _Report) -> str:
    baseline, rows = report["notes_test"]["tgt_only"][ALL]["f1"], []
    for name, scores in report["notes_test"].items():
        own, published = scores[ALL], report["paper"]["scores"].get(name)
        f1 = "{:.1f} [{:.1f}, {:.1f}]".format(own["f1"], *own["f1_interval"])
        rows.append(
            [
                SYSTEMS[name],
                f"{f1} ({published[ALL]['f1']:.1f})" if published else f1,
                _ABSENT if name == "tgt_only" else _lead(own["f1"] - baseline, own["lead_interval"]),
            ]
        )
    return table(["On the target", "F1", "Lead over TgtOnly"], rows)


def _t_tests(report: _Report) -> str:
    beaten_by = defaultdict(list)
    for test in report["t_tests"]:
        if test["significant"]:
            pair = test["first"], test["second"]
            worse, better = pair if test["extra_errors_of_first"] > 0 else pair[::-1]
            beaten_by[METHODS[worse]].append(METHODS[better])
    sentences = [f"{worse} is worse than {', '.join(better)}." for worse, better in beaten_by.items()]
    return "\n".join(["", *sentences, "No other pair differs." if sentences else "No pair differs."])


def _curve(report: _Report) -> str:
    f1 = {(row["trial"], row["method"], row["notes"]): row["f1"] for row in report["curve"]}
    sizes = list(dict.fromkeys(size for *_, size in f1))
    rows = [
        [name, *(f"{f1[CONFIGURED, method, n]:.1f} / {f1[WITHOUT_RULES, method, n]:.1f}" for n in sizes)]
        for method, name in METHODS.items()
    ]
    return table(["Target notes", *map(str, sizes)], rows)


def _ablation(report: _Report) -> str:
    rows = report["ablation"]
    return table(
        ["", *(row["trial"] for row in rows)], [["F1 ± SD", *(_SPREAD.format(**row) for row in rows)]]
    )
