"""The report's figure."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..adapting.methods import METHODS
from .experiments import CONFIGURED, WITHOUT_RULES
from .schemes import ALL

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#999999", "#000000", "#E69F00", "#56B4E9", "#CC79A7", "#D55E00", "#009E73")
_MARKERS = "xo^sDv*"
_PANELS = {CONFIGURED: "With the rules' tags", WITHOUT_RULES: "Without them"}


def draw_curves(report: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 4), layout="constrained")
    panels = figure.subplots(1, len(_PANELS), sharey=True)
    for axes, (trial, title) in zip(panels, _PANELS.items(), strict=True):
        for (method, name), colour, marker in zip(METHODS.items(), _COLOURS, _MARKERS, strict=True):
            rows = [row for row in report["curve"] if (row["trial"], row["method"]) == (trial, method)]
            sizes, f1s, spreads = ([row[key] for row in rows] for key in ("notes", "f1", "f1_sd"))
            axes.errorbar(sizes, f1s, spreads, label=name, color=colour, marker=marker, markersize=5, lw=1.2)
        axes.axhline(report["notes_test"]["ruler"][ALL]["f1"], color="#0072B2", linestyle=":", label="Ruler")
        axes.set(xscale="log", xlabel="Labelled target notes", title=title)
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    panels[0].set_ylabel(f"F1, mean of {report['seeds']} seeds ± SD")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    figure.supxlabel(report["about"].partition(". ")[0], fontsize=8, color="#555555")
    figure.savefig(path, dpi=110)
