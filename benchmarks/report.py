"""The timings as Markdown tables and as a plot."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from spacy_lvef.study.report import table

from . import sections as named
from .bench import Timing, Timings

Results = dict[str, Timings]  # by section


class Ratio(NamedTuple):
    """Of two systems' speeds on one input, or else of their times."""

    section: str
    ours: str
    given: str
    other: str
    of_speed: bool = True

    def cells(self, results: Results) -> list[str]:
        ours, other = (results[self.section][system][self.given] for system in (self.ours, self.other))
        if reason := ours.skipped or other.skipped:
            return [self.ours, self.given, "", self.other, "", f"skipped: {reason}"]
        given = f"{ours.notes:,} {self.given}" if ours.peak else self.given
        ratio = other.seconds / ours.seconds if self.of_speed else ours.seconds / other.seconds
        verdict = f"{ratio:.2f}× the {'speed' if self.of_speed else 'time'}"
        return [self.ours, given, self._cost(ours), self.other, self._cost(other), verdict]

    def _cost(self, timing: Timing) -> str:
        if timing.peak:
            return f"{_figure(timing.seconds)} s, {timing.peak:,.0f} MB"
        if self.ours == named.ADAPT:
            return f"{_figure(timing.seconds)} s"
        return (
            f"{_rate(timing)}/s" if self.of_speed else f"{_figure(1000 * timing.seconds / timing.notes)} ms"
        )


RATIOS = [
    *(Ratio("engine", named.EXTRACT, notes, named.REGEX) for notes in ("mixed", "dense", "cluttered")),
    *(Ratio("engine", form, notes, named.EXTRACT) for form in named.MARKUP for notes in ("mixed", "dense")),
    Ratio("engine", named.PANDAS, "mixed", named.EXTRACT),
    *(Ratio("engine", named.PIPE, notes, named.BLANK) for notes in ("dense", "short")),
    Ratio("engine", named.CALL, "dense", named.BLANK_CALL, of_speed=False),
    Ratio("million", named.TIMELINE, "mixed", named.COMMAND),
    Ratio("adapt", named.ADAPT, "labelled", named.TRAINING, of_speed=False),
]


def tables(results: Results) -> dict[str, str]:
    """By name. What has not been run is left out."""
    blocks = {}
    if rows := [ratio.cells(results) for ratio in RATIOS if ratio.section in results]:
        blocks["ratios"] = table(["", "Notes", "Ours", "Beside", "Theirs", "Ratio"], rows)
    if "inputs" in results:
        header = ["Notes a second", "Library", "It alone", "Our reader", "Ratio", named.COMMAND]
        blocks["inputs"] = table(header, _inputs(results["inputs"]))
    if {"engine", "peers"} <= set(results):
        tests = [f"F1, `{test}`" for test in results["engine"][named.EXTRACT]["scores"].scores]
        blocks["peers"] = table(["", "Mixed, MB/s", *tests], _peers(results, len(tests)))
    return blocks


def fill(page: str, blocks: dict[str, str]) -> str:
    """Put each block between the page's `<!-- name -->` and the next `<!-- end -->`."""
    return re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda old: f"{old[1]}\n{blocks[old[2]]}\n\n{old[3]}" if old[2] in blocks else old[0],
        page,
        flags=re.DOTALL,
    )


def plot(results: Results, path: Path) -> None:
    systems = [(name, speed, scores) for name, speed, scores in _scored(results) if scores]
    figure, tests = Figure(figsize=(10, 3.8), layout="constrained"), systems[0][2]
    panels = figure.subplots(1, len(tests), sharex=True, sharey=True)
    for axes, test in zip(panels, tests, strict=True):
        for (name, speed, scores), marker in zip(systems, "*sP^D", strict=False):
            colour, size = ("#0072B2", 14) if name == named.EXTRACT else ("#D55E00", 8)
            point = speed.megabytes / speed.seconds, scores[test]
            axes.plot(*point, marker, color=colour, markersize=size, label=name.replace("`", ""))
        axes.set(xscale="log", xlabel="MB/s on mixed notes, one core", title=f"Scored on {test}")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("F1 of each note's LVEF readings")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=110)


def _inputs(timings: Timings) -> Iterator[list[str]]:
    for kind, library in named.LIBRARIES.items():
        theirs, ours, command = (timings[system][kind] for system in (library, named.READER, named.COMMAND))
        if reason := theirs.skipped or ours.skipped or command.skipped:
            yield [kind, library, "", "", f"skipped: {reason}", ""]
        else:
            ratio = f"{theirs.seconds / ours.seconds:.2f}×"
            yield [kind, library, _rate(theirs), _rate(ours), ratio, _rate(command)]


def _peers(results: Results, tests: int) -> Iterator[list[str]]:
    for name, speed, scores in _scored(results):
        if speed.skipped:
            yield [name, f"skipped: {speed.skipped}", *[""] * tests]
        else:
            yield [name, _figure(speed.megabytes / speed.seconds), *(f"{f1:.1f}" for f1 in scores.values())]


def _scored(results: Results) -> Iterator[tuple[str, Timing, dict[str, float]]]:
    systems = results["engine"] | results["peers"]
    return ((name, row["mixed"], row["scores"].scores) for name, row in systems.items() if "scores" in row)


def _rate(timing: Timing) -> str:
    return _figure(timing.notes / timing.seconds)


def _figure(number: float) -> str:
    """Three significant digits, and no exponent."""
    places = 2 - math.floor(math.log10(number))
    return f"{round(number, places):,.{max(places, 0)}f}"
