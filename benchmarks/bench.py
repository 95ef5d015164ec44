"""Run tasks and commands in fresh processes, each in the environment that it needs."""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from .corpus import Corpus
from .workload import Workload

ROOT = Path(__file__).parents[1]
# Peers get environments of their own: they are not dependencies, and medspaCy needs an older numpy.
PEERS = {"medspacy": ["medspacy==1.3.1", "numpy<2"], "crfsuite": ["python-crfsuite==0.9.12", "numpy>=2"]}


class Skipped(Exception):
    """Something that a measurement needs is missing. The tables give the reason."""


@dataclass
class Timing:
    """`processes` has the seconds of each whole process; `first` and `later` those of the passes inside."""

    processes: list[float] = field(default_factory=list)
    first: list[float] = field(default_factory=list)
    later: list[float] = field(default_factory=list)
    peak: float = 0  # MB, of the largest process
    notes: int = 0
    megabytes: float = 0
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # F1, by test set and measure
    remark: str = ""
    skipped: str = ""

    @property
    def repeats(self) -> list[float]:
        return self.later or self.first or self.processes

    @property
    def seconds(self) -> float:
        return median(self.repeats)

    @property
    def speed(self) -> float:
        return self.megabytes / self.seconds


Case = Callable[[], dict[str, Any]]  # runs one process
Timings = dict[str, dict[str, Timing]]  # by row and column


@dataclass(frozen=True)
class Task:
    """A function of `benchmarks.systems`, as "module:name", with its arguments."""

    function: str
    options: Mapping[str, Any] = field(default_factory=dict)
    needs: Sequence[str] = ()


class Bench:
    """`scratch` is for files that last one run, and `environments` for the peers' environments."""

    def __init__(
        self, corpus: Corpus, scratch: Path, environments: Path, quick: bool, leave_out: Sequence[str]
    ) -> None:
        self.corpus, self.scratch, self.quick = corpus.head(20) if quick else corpus, scratch, quick
        self._environments, self._leave_out = environments, [word.lower() for word in leave_out]
        self.workload = cache(lambda name: Workload(self.corpus.texts(name)))

    def scaled(self, size: int) -> int:
        return max(size // 500, min(size, 20)) if self.quick else size

    def repeated(self, times: int) -> int:
        return 1 if self.quick else times

    def measure(self, cases: Mapping[tuple[str, str], tuple[int, Case]]) -> Timings:
        """Each case comes with its number of processes. Cases take turns, so a slow spell hits them all."""
        timings: Timings = {}
        for turn in range(self.repeated(max(times for times, _ in cases.values()))):
            for (row, column), (times, case) in cases.items():
                timing = timings.setdefault(row, {}).setdefault(column, Timing())
                if turn >= times or timing.skipped:
                    continue
                try:
                    if any(word in row.lower() for word in self._leave_out):
                        raise Skipped("left out on request")
                    _add(timing, case())
                    outcome = f"{timing.seconds:.3g} s"
                except Skipped as reason:
                    timing.skipped, outcome = str(reason), f"skipped: {reason}"
                print(f"{row}, {column}: {outcome}", file=sys.stderr)
        return timings

    def command(self, *command: object, cores: int = 1) -> dict[str, Any]:
        run = subprocess.run(
            [sys.executable, "-I", ROOT / "benchmarks/stopwatch.py", str(cores), *map(str, command)],
            cwd=self.scratch,
            env={**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        if run.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{run.stderr[-3000:]}")
        process, peak = map(float, run.stdout.split())
        return {"process": process, "peak": peak}

    def task(self, task: Task, use: str = "", **arguments: Any) -> dict[str, Any]:
        """`use` names the function of `worker` that gets the task's system, with these arguments."""
        require(*task.needs)
        peer = task.function.partition(":")[0]
        python = _peer_python(self._environments / peer) if peer in PEERS else sys.executable
        if isinstance(python, Skipped):
            raise python
        given, result = self.scratch / "task.pickle", self.scratch / "result.pickle"
        given.write_bytes(pickle.dumps((task.function, task.options, use, arguments)))
        outside = self.command(python, "-m", "benchmarks.worker", given, result)
        return outside | (pickle.loads(result.read_bytes()) or {})


def require(*names: str) -> None:
    """Modules, or "java"."""
    for name in names:
        if not (shutil.which(name) if name == "java" else find_spec(name)):
            raise Skipped(f"{name} is not installed")


def _add(timing: Timing, found: dict[str, Any]) -> None:
    passes = found.pop("passes", [])
    timing.processes.append(found.pop("process"))
    timing.first += passes[:1]
    timing.later += passes[1:]
    timing.peak = max(timing.peak, found.pop("peak"))
    vars(timing).update(found)


@cache
def _peer_python(folder: Path) -> Path | Skipped:
    python, receipt, packages = folder / "bin/python", folder / "installed.txt", PEERS[folder.name]
    if not receipt.exists() or receipt.read_text().split() != packages:
        print(f"Installing {' '.join(packages)} in {folder}.", file=sys.stderr)
        for step in ([sys.executable, "-m", "venv", folder], [python, "-m", "pip", "install", *packages]):
            if (run := subprocess.run(list(map(str, step)), capture_output=True, text=True)).returncode:
                print(run.stderr[-1000:], file=sys.stderr)
                return Skipped(f"{packages[0]} could not be installed")
        receipt.write_text(" ".join(packages))
    return python
