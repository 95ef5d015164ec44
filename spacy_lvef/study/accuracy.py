"""Score the shipped model for docs/accuracy.md: `python -m spacy_lvef.study.accuracy [REAL_CORPUS_FOLDER]`.

The page's tables stand between `<!-- name -->` and `<!-- end -->`, and are rewritten in place. Without the
real corpus, those of the model-written sets are only printed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from matplotlib.figure import Figure

from ..clinical.extractor import Extractor
from ..labelled.files import read_labelled
from ..labelled.metrics import MEASURES, Spans, count, predict, score
from ..model.bundle import Model
from ..model.notes import LabelledNote
from ..rules.meanings import VALUE_LABELS
from . import charts
from .report import table
from .significance import interval, resampled_f1
from .splicing import other_percentages

_SHOWN = ("readings", "at_most_40", "spans", "historical", "not_a_finding")
_BINS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.001)
_REVIEWED = 0.05
_HOSTS = ("Echo today: LVEF 58%. ", "The ejection fraction is 58%.\n", "TTE with EF 58%. ")


@dataclass
class _Run:
    notes: Sequence[LabelledNote]
    model: Sequence[Spans]
    rules: Sequence[Spans]

    @classmethod
    def of(cls, path: Path) -> "_Run":
        notes = read_labelled(path)
        return cls(notes, predict(Model.load(), notes), predict(Model(), notes))

    def f1(self, measure: str) -> str:
        counts = count(self.notes, self.model, measure)
        low, high = interval(resampled_f1(counts))
        return f"{score(counts).f1:.1f} ({low:.1f}–{high:.1f})"

    def errors(self, measure: Any) -> str:
        """Missed and extra items together, of the rules alone and of the model."""
        totals = (count(self.notes, found, measure).sum(0) for found in (self.rules, self.model))
        return " → ".join(str(gold + found - 2 * right) for right, gold, found in totals)

    def confidences(self) -> tuple[np.ndarray, np.ndarray]:
        """Each value's confidence, and whether its span and status are right."""
        pairs = [
            (span["confidence"], bool(_with_status([span]) & _with_status(note.spans)))
            for note, spans in zip(self.notes, self.model, strict=True)
            for span in spans
            if span["label"] in VALUE_LABELS
        ]
        confidence, right = np.array(pairs).T
        return confidence, right


def _with_status(spans: Spans) -> set[Any]:
    return {(span["start"], span["end"], span["label"], span.get("status")) for span in spans}


def _tables(runs: dict[str, _Run], chart_folder: Path) -> dict[str, str]:
    names = [f"`{name}`" for name in runs]
    scores = [(f"`{measure}`", *(run.f1(measure) for run in runs.values())) for measure in _SHOWN]
    counted = {"`readings`": "readings", "`spans`": "spans", "Spans with their status": _with_status}
    errors = [(name, *(run.errors(measure) for run in runs.values())) for name, measure in counted.items()]
    patients = charts.read_records(chart_folder, "answers")
    timeline = charts.rows_of(charts.charts_of(charts.read_records(chart_folder, "notes"), patients))
    by_patient = charts.score(patients, timeline)
    return {
        "scores": table(("F1", *names), scores),
        "errors": table(("Errors: rules → model", *names), errors),
        "charts": table(
            ("Patients", *(f"`{name}`" for name in by_patient)),
            [(len(patients), *(f"{figure:.1f}" for figure in by_patient.values()))],
        ),
        "confidence": table(
            ("", "Values", "Mean confidence", "Share right", "Errors in the least sure 5%"),
            [(name, *_calibration(run)) for name, run in zip(names, runs.values(), strict=True)],
        ),
    }


def _calibration(run: _Run) -> tuple[int, str, str, str]:
    confidence, right = run.confidences()
    least_sure = np.argsort(confidence, kind="stable")[: round(_REVIEWED * len(right))]
    caught = f"{(1 - right[least_sure]).sum():.0f} of {(1 - right).sum():.0f}"
    return len(right), f"{confidence.mean():.3f}", f"{right.mean():.3f}", caught


def _background(notes: Sequence[LabelledNote]) -> str:
    stray = sum(map(len, predict(Model.load(), notes)))
    tries = [host + sentence for sentence in other_percentages(notes, for_training=False) for host in _HOSTS]
    found = ([span.to_json() for span in result.spans] for result in Extractor(Model.load()).stream(tries))
    added = sum(bool(MEASURES["readings"](spans) - {(58, 58)}) for spans in found)
    return (
        f"In {len(notes):,} real notes with no EF it finds {stray} spans. Their sentences about other\n"
        f"percentages, put after `Echo today: LVEF 58%.` and the like, add a reading in {added} of "
        f"{len(tries):,} tries\n({added / len(tries):.1%}). Those are the half that it was not trained on."
    )


def _draw_calibration(runs: dict[str, _Run], path: Path) -> None:
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot((0.3, 1), (0.3, 1), color="#999999", linestyle="--", label="Perfect calibration")
    for name, run in runs.items():
        confidence, right = run.confidences()
        bins = np.digitize(confidence, _BINS)
        x, y, size = np.array(
            [(confidence[at].mean(), right[at].mean(), at.sum()) for at in bins == np.unique(bins)[:, None]]
        ).T
        axes.scatter(x, y, s=15 + size, alpha=0.6, label=f"{name} (area: number of values)")
    axes.set(xlabel="Confidence", ylabel="Share with the right span and status")
    axes.legend(markerscale=0.4, frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main(
    real: Annotated[Path | None, typer.Argument(help="The folder that join-real wrote.")] = None,
    page: Path = Path("docs/accuracy.md"),
    assets: Path = Path("assets"),
) -> None:
    sets = ("whole_test.jsonl", "traps", "ehr_style.jsonl")
    runs = {Path(name).stem: _Run.of(assets / "held_out" / name) for name in sets}
    if real is None:
        print(*_tables(runs, assets / "charts" / "test").values(), sep="\n\n")
        return
    runs["test"] = _Run.of(real / "test.jsonl")
    parts = _tables(runs, assets / "charts" / "test")
    parts["background"] = _background(read_labelled(real / "background.jsonl"))
    block = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(block.sub(lambda m: f"{m[1]}\n{parts[m[2]]}\n\n{m[3]}", page.read_text("utf-8")), "utf-8")
    _draw_calibration(runs, page.parent / "images" / "calibration.png")


if __name__ == "__main__":
    typer.run(main)
