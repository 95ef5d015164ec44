"""Score the shipped model for docs/accuracy.md: `python -m spacy_lvef.study.accuracy CORPUS_FOLDER`.

The page's tables stand between `<!-- name -->` and `<!-- end -->`, and are rewritten in place.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure

from ..labelled.files import read_labelled
from ..labelled.formats.marks import read_marked
from ..labelled.metrics import LABELS, Spans, count, predict, score
from ..model.bundle import Model
from ..model.notes import LabelledNote
from ..rules.meanings import VALUE_LABELS
from .report import table
from .significance import interval, resampled_f1

_FILES = ("test", "ehr_style")
_TARGETS = {
    "spans": (97.0, 95.0),
    **dict.fromkeys(LABELS, (94.0, 90.0)),
    "readings": (98.3, 96.0),
    "at_most_40": (99.2, 97.0),
    "historical": (75.0, 80.0),
    "not_a_finding": (None, 90.0),
}
_BINS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.001)
_REVIEWED = 0.05


@dataclass
class _Run:
    notes: Sequence[LabelledNote]
    tagger: Sequence[Spans]
    ruler: Sequence[Spans]

    @classmethod
    def of(cls, notes: Sequence[LabelledNote]) -> "_Run":
        return cls(notes, predict(Model.load(), notes), predict(Model(), notes))

    def f1(self, measure: str) -> str:
        counts = count(self.notes, self.tagger, measure)
        low, high = interval(resampled_f1(counts))
        return f"{score(counts).f1:.1f} ({low:.1f}–{high:.1f})"

    def ruler_f1(self, measure: str) -> str:
        return f"{score(count(self.notes, self.ruler, measure)).f1:.1f}"

    def confidences(self) -> tuple[np.ndarray, np.ndarray]:
        """Each value's confidence, and whether its span and status are right."""
        keys = ("start", "end", "label", "status")
        pairs = [
            (span["confidence"], any(all(span[key] == gold.get(key) for key in keys) for gold in note.spans))
            for note, spans in zip(self.notes, self.tagger, strict=True)
            for span in spans
            if span["label"] in VALUE_LABELS
        ]
        confidence, right = np.array(pairs).T
        return confidence, right


def _targets(runs: dict[str, _Run], name: str) -> str:
    run, rows = runs[name], []
    for measure, targets in _TARGETS.items():
        target, found = targets[_FILES.index(name)], score(count(run.notes, run.tagger, measure))
        verdict = (
            "" if target is None else f"{target}, {'met' if round(found.f1, 1) >= target else '**missed**'}"
        )
        rows.append((f"`{measure}`", found.gold, run.f1(measure), verdict, run.ruler_f1(measure)))
    return table(("Measure", "Count", "Shipped model", "Target", "Rules alone"), rows)


def _genres(runs: dict[str, _Run], assets: Path) -> str:
    parts = {
        f"`{name}`: {genre.replace('_', ' ')}": _Run.of([n for n in run.notes if n.meta["genre"] == genre])
        for name, run in runs.items()
        for genre in sorted({note.meta["genre"] for note in run.notes})
    }
    parts |= {
        f"`assets/corpus/{part}`": _Run.of(read_marked(assets / part)) for part in ("echo_test", "notes_test")
    }
    rows = [
        (name, len(run.notes), run.f1("spans"), run.f1("readings"), run.ruler_f1("spans"))
        for name, run in parts.items()
    ]
    return table(("Text", "Documents", "`spans`", "`readings`", "Rules alone, `spans`"), rows)


def _review(runs: dict[str, _Run]) -> str:
    rows = []
    for name, run in runs.items():
        confidence, right = run.confidences()
        least_sure = np.argsort(confidence, kind="stable")[: round(_REVIEWED * len(right))]
        caught = f"{(1 - right[least_sure]).sum():.0f} of {(1 - right).sum():.0f}"
        rows.append((f"`{name}`", len(right), f"{confidence.mean():.3f}", f"{right.mean():.3f}", caught))
    return table(("File", "Values", "Mean confidence", "Share right", "Errors in the least sure 5%"), rows)


def _draw_calibration(runs: dict[str, _Run], path: Path) -> None:
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot((0.3, 1), (0.3, 1), color="#999999", linestyle="--", label="Perfect calibration")
    for name, run in runs.items():
        confidence, right = run.confidences()
        bins = np.digitize(confidence, _BINS)
        points = np.array(
            [(confidence[at].mean(), right[at].mean(), at.sum()) for at in bins == np.unique(bins)[:, None]]
        )
        axes.scatter(
            points[:, 0],
            points[:, 1],
            s=15 + points[:, 2],
            alpha=0.6,
            label=f"{name} (area: number of values)",
        )
    axes.set(xlabel="Confidence", ylabel="Share with the right span and status")
    axes.legend(markerscale=0.4, frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main(corpus: Path, page: Path = Path("docs/accuracy.md"), assets: Path = Path("assets/corpus")) -> None:
    runs = {name: _Run.of(read_labelled(corpus / f"{name}.jsonl")) for name in _FILES}
    background = read_labelled(corpus / "background.jsonl")
    stray = sum(map(len, predict(Model.load(), background)))
    parts = {name: _targets(runs, name) for name in _FILES} | {
        "genres": _genres(runs, assets),
        "review": _review(runs),
        "background": f"In {len(background):,} real notes with no EF (`background`), it finds {stray} spans.",
    }
    text = page.read_text("utf-8")
    page.write_text(
        re.sub(
            r"(<!-- (\w+) -->\n).*?(<!-- end -->)", lambda m: f"{m[1]}{parts[m[2]]}\n{m[3]}", text, flags=re.S
        ),
        "utf-8",
    )
    _draw_calibration(runs, page.parent / "images" / "calibration.png")


if __name__ == "__main__":
    typer.run(main)
