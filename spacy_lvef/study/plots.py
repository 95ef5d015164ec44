"""The report's figures."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, ScalarFormatter

from ..adapting.methods import METHODS
from .evaluation import SYSTEMS
from .schemes import ALL

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#999999", "#000000", "#E69F00", "#56B4E9", "#CC79A7", "#D55E00", "#009E73")
_MARKERS = "xo^sDv*"
_OURS, _PAPER = "#0072B2", "#D55E00"


def draw(report: dict[str, Any], folder: Path) -> None:
    for name, plot in (("methods", _methods), ("curve", _curve), ("ablation", _ablation)):
        figure = Figure(figsize=(9, 4), layout="constrained")
        plot(figure, report)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
            axes.set_axisbelow(True)
        figure.supxlabel(report["about"].partition(". ")[0], fontsize=8, color="#555555")
        figure.savefig(folder / f"{name}.png", dpi=110)


def _methods(figure: Figure, report: dict[str, Any]) -> None:
    axes = figure.subplots()
    ours = {SYSTEMS[name]: scores[ALL] for name, scores in report["notes_test"].items()}
    lows, highs = zip(*(scores["f1_interval"] for scores in ours.values()), strict=True)
    axes.hlines(list(ours), lows, highs, color=_OURS)
    axes.plot(
        [scores["f1"] for scores in ours.values()], list(ours), "o", color=_OURS, label="Ours, 95% interval"
    )
    published = [report["paper"]["scores"][method][ALL]["f1"] for method in METHODS]
    axes.plot(
        published, list(METHODS.values()), "D", color=_PAPER, mfc="none", label="Paper, on its own notes"
    )
    axes.invert_yaxis()
    axes.set(xlabel="F1, all concepts", title="The methods on the target's test notes")
    axes.legend(loc="lower left")


def _curve(figure: Figure, report: dict[str, Any]) -> None:
    by_f1, by_errors = figure.subplots(1, 2, sharex=True)
    for (method, name), colour, marker in zip(METHODS.items(), _COLOURS, _MARKERS, strict=True):
        rows = [row for row in report["curve"] if row["method"] == method]
        sizes, f1s, spreads, errors = (
            [row[key] for row in rows] for key in ("notes", "f1", "f1_sd", "errors")
        )
        style = {"color": colour, "marker": marker, "markersize": 5, "linewidth": 1.2}
        by_f1.errorbar(sizes, f1s, spreads, label=name, **style)
        by_errors.plot(sizes, errors, **style)
    for axes, key in ((by_f1, "f1"), (by_errors, "errors")):
        axes.axhline(report["notes_test"]["ruler"][ALL][key], color=_OURS, linestyle=":", label="Ruler")
        axes.set(xscale="log", xlabel="Labelled target notes")
    by_f1.set_title(f"F1, mean of {report['seeds']} seeds ± SD")
    by_f1.set_xticks(sizes, map(str, sizes))
    by_errors.set_title("Mean errors, on a log scale")
    by_errors.set_yscale("symlog", linthresh=1)
    by_errors.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=ScalarFormatter())
    by_errors.minorticks_off()
    figure.legend(*by_f1.get_legend_handles_labels(), loc="outside right upper")


def _ablation(figure: Figure, report: dict[str, Any]) -> None:
    axes = figure.subplots()
    whole, *rows = report["ablation"]
    changes, spreads = [row["f1"] - whole["f1"] for row in rows], [row["f1_sd"] for row in rows]
    axes.barh([row["trial"] for row in rows], changes, xerr=spreads, color=_OURS)
    axes.axvline(0, color="black", lw=0.8)
    axes.invert_yaxis()
    axes.set(
        xlabel=f"Change in F1 from {whole['f1']:.1f}, mean of {report['seeds']} seeds ± SD",
        title="TgtOnly without one feature group",
    )
