"""The timings as Markdown tables, with the targets met or missed, and as a plot."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .bench import Timing, Timings
from .sections import BLANK, BLANK_CALL, CALL, CRFSUITE, EXTRACT, IMPORT, NER, OURS, PIPE, REGEX, TEXT_COMMAND

Results = dict[str, Timings]  # by section


class Target(NamedTuple):
    """Two rows' ratio of speeds, which must reach `bound`, or else of times, which must not pass it."""

    name: str
    section: str
    column: str
    ours: str
    other: str
    bound: float
    of_speed: bool = True

    def verdict(self, results: Results) -> list[str]:
        sign, kind = ("≥", "speed") if self.of_speed else ("≤", "time")
        cells = [self.name, f"{sign} {self.bound}× the {kind}"]
        if self.section not in results:
            return [*cells, "", "not run"]
        ours, other = (results[self.section][row][self.column] for row in (self.ours, self.other))
        if reason := ours.skipped or other.skipped:
            return [*cells, "", f"skipped: {reason}"]
        ratio = ours.speed / other.speed if self.of_speed else ours.seconds / other.seconds
        is_met = ratio >= self.bound if self.of_speed else ratio <= self.bound
        return [*cells, f"{_figure(ratio)}×", "met" if is_met else "**missed**"]


TARGETS = [
    Target("`extract` against one regex, mixed notes", "engine", "mixed", EXTRACT, REGEX, 2),
    Target("`extract` against one regex, dense notes", "engine", "dense", EXTRACT, REGEX, 0.35),
    *(
        Target(f"{PIPE} against {BLANK}, {w} notes", "engine", w, PIPE, BLANK, 0.8)
        for w in ("mixed", "dense")
    ),
    Target(f"One {CALL} call against {BLANK}, dense note", "one", "warm", CALL, BLANK_CALL, 2, False),
    *(
        Target(f"Command on 1 GB of {format}, {words}", "gigabyte", "all", f"{format}, {ours}", other, bound)
        for format in ("JSONL", "Parquet")
        for words, ours, other, bound in (
            ("against `extract`", "one worker", EXTRACT, 0.5),
            ("two workers against one", "two workers", f"{format}, one worker", 1.6),
        )
    ),
    Target(f"Command on one note against {IMPORT}", "one", "cold", TEXT_COMMAND, IMPORT, 0.5, False),
    Target("Ten training passes against CRFsuite's", "peers", "training", OURS, CRFSUITE, 2, False),
    Target("Ten training passes against `ner` to its best score", "peers", "training", OURS, NER, 0.1, False),
]


def tables(results: Results) -> dict[str, str]:
    """By name. A section that has not run has no table."""
    readers = {name: row for name, row in _systems(results).items() if "mixed" in row}
    trainers = {name: row for name, row in results.get("peers", {}).items() if "training" in row}
    size = {"Notes": _of("all", lambda t: f"{t.notes:,}"), "Time": _of("all", _time)}
    speed, peak = {"MB/s": _of("all", lambda t: _figure(t.speed))}, {"Peak MB": _peak}
    layouts: dict[str, tuple[Timings, dict[str, _Cell]]] = {
        "peers": (
            readers,
            {
                **{f"{w.title()}, MB/s": _of(w, _speed) for w in ("mixed", "dense")},
                "Mixed, cold": _of("mixed", lambda t: _figure(t.megabytes / median(t.first))),
                **peak,
                **{
                    f"{m.title()} F1, {test}": _f1(test, m)
                    for m in ("readings", "spans")
                    for test in _tests(results)
                },
            },
        ),
        "learners": (
            {name: {"training": row["training"]} for name, row in trainers.items()},
            {"Time": _of("training", _time), **peak, "Remark": _of("training", lambda t: t.remark)},
        ),
        "one": (
            results.get("one", {}),
            {"Whole process": _of("cold", _time), "A later call": _of("warm", _time), **peak},
        ),
        "thousand": (
            results.get("thousand", {}),
            {
                "Cold": _of("all", lambda t: _time(t, t.first or t.processes)),
                "Warm": _of("all", lambda t: _time(t) if t.later else ""),
                **speed,
                **peak,
            },
        ),
        **{name: (results.get(name, {}), size | speed | peak) for name in ("million", "gigabyte")},
        "training": (results.get("training", {}), size | peak),
        "length": (
            results.get("length", {}),
            {
                "A quarter": _of("quarter", _time),
                "The whole": _of("whole", _time),
                "Ratio": lambda row: f"{row['whole'].seconds / row['quarter'].seconds:.1f}",
                **peak,
            },
        ),
    }
    verdicts = [target.verdict(results) for target in TARGETS]
    return {"targets": _markdown(["Target", "Needs", "Measured", "Result"], verdicts)} | {
        name: _table(rows, columns) for name, (rows, columns) in layouts.items() if rows
    }


def fill(page: str, blocks: dict[str, str]) -> str:
    """Put each block between the page's `<!-- name -->` and the next `<!-- end -->`."""
    return re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda old: f"{old[1]}\n{blocks[old[2]]}\n\n{old[3]}" if old[2] in blocks else old[0],
        page,
        flags=re.DOTALL,
    )


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import StrMethodFormatter

    systems = {
        name: row for name, row in _systems(results).items() if "accuracy" in row and not _skipped(row)
    }
    figure, tests = Figure(figsize=(10, 4.6), layout="constrained"), _tests(results)
    panels = figure.subplots(1, len(tests), sharey=True, squeeze=False)[0]
    for axes, test in zip(panels, tests, strict=True):
        for (name, row), marker in zip(systems.items(), "*sP^DovX<", strict=False):
            colour = "#0072B2" if name in (EXTRACT, PIPE, OURS) else "#D55E00"
            point = row["mixed"].speed, row["accuracy"].scores[test]["readings"]
            size = 14 if name == EXTRACT else 8
            axes.plot(*point, marker, color=colour, markersize=size, label=name.replace("`", ""))
        axes.set(xscale="log", xlabel="MB/s on mixed notes, one core", title=f"Scored on {test}")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("F1 of each note's LVEF readings")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)


_Row = dict[str, Timing]
_Cell = Callable[[_Row], str]


def _systems(results: Results) -> Timings:
    return results.get("engine", {}) | results.get("peers", {})


def _tests(results: Results) -> list[str]:
    timings = (timing for row in _systems(results).values() for timing in row.values())
    return list(dict.fromkeys(test for timing in timings for test in timing.scores))


def _table(rows: Timings, columns: dict[str, _Cell]) -> str:
    def cells(row: _Row) -> list[str]:
        if reason := _skipped(row):
            return [f"skipped: {reason}", *[""] * (len(columns) - 1)]
        return [cell(row) for cell in columns.values()]

    return _markdown(["", *columns], ([name, *cells(row)] for name, row in rows.items()))


def _markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _skipped(row: _Row) -> str:
    return max(timing.skipped for timing in row.values())


def _of(column: str, show: Callable[[Timing], str]) -> _Cell:
    return lambda row: show(row[column]) if column in row else ""


def _f1(test: str, measure: str) -> _Cell:
    return _of("accuracy", lambda t: f"{t.scores[test][measure]:.1f}" if measure in t.scores[test] else "")


def _peak(row: _Row) -> str:
    timed = (timing for column, timing in row.items() if column in ("mixed", "dense") or "mixed" not in row)
    return f"{max(timing.peak for timing in timed):,.0f}"


def _time(timing: Timing, repeats: Sequence[float] = ()) -> str:
    seconds = median(repeats := repeats or timing.repeats)
    return (f"{_figure(seconds)} s" if seconds >= 1 else f"{_figure(1000 * seconds)} ms") + _spread(repeats)


def _speed(timing: Timing) -> str:
    return _figure(timing.speed) + _spread(timing.repeats)


def _spread(repeats: Sequence[float]) -> str:
    """The median distance from the median."""
    middle = median(repeats)
    return f" ±{median(abs(each - middle) for each in repeats) / middle:.0%}" if len(repeats) > 1 else ""


def _figure(number: float) -> str:
    """Three digits or more, and no exponent."""
    return f"{number:,.{max(2 - math.floor(math.log10(number)), 0)}f}"
