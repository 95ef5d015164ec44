"""Run tasks and commands in fresh processes, each in the environment that it needs."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from .corpus import ROOT, Corpus
from .workload import Workload

_MEDSPACY = ["medspacy==1.3.1", "numpy<2"]  # in an environment of its own, as it needs older libraries


class Skipped(Exception):
    """Something that a measurement needs is missing. The tables give the reason."""


@dataclass
class Timing:
    repeats: list[float] = field(default_factory=list)  # seconds
    notes: int = 0
    megabytes: float = 0
    peak: float = 0  # MB, of a command
    scores: dict[str, float] = field(default_factory=dict)  # F1, by test set
    skipped: str = ""

    @property
    def seconds(self) -> float:
        return median(self.repeats)


Case = Callable[[], dict[str, Any]]  # runs one process, and gives fields of a `Timing`
Cases = dict[tuple[str, str], tuple[int, Case]]  # by system and input, each with its number of processes
Timings = dict[str, dict[str, Timing]]  # by system and input


@dataclass(frozen=True)
class Task:
    """A function of `benchmarks.systems`, as "module:name", with its arguments and the modules it needs."""

    function: str
    options: Mapping[str, Any] = field(default_factory=dict)
    needs: Sequence[str] = ()


class Bench:
    """`scratch` is for files that last one run, and `output` for those that are kept."""

    def __init__(
        self, corpus: Corpus, scratch: Path, output: Path, quick: bool, leave_out: Sequence[str]
    ) -> None:
        self.corpus, self.scratch, self.quick = corpus.head(20) if quick else corpus, scratch, quick
        self._output, self._leave_out = output, [word.lower() for word in leave_out]
        self.workload = cache(lambda name: Workload(self.corpus.texts(name)))

    def scaled(self, notes: int) -> int:
        return min(notes, 20) if self.quick else notes

    def measure(self, cases: Cases) -> Timings:
        """Cases take turns, so that a slow spell hits them all."""
        timings: Timings = {}
        for turn in range(1 if self.quick else max(times for times, _ in cases.values())):
            for (system, given), (times, case) in cases.items():
                timing = timings.setdefault(system, {}).setdefault(given, Timing())
                if turn >= times or timing.skipped:
                    continue
                print(f"{system}, {given}", file=sys.stderr)
                try:
                    if any(word in f"{system} {given}".lower() for word in self._leave_out):
                        raise Skipped("left out on request")
                    found = case()
                    vars(timing).update(found, repeats=timing.repeats + found.get("repeats", []))
                except Skipped as reason:
                    timing.skipped = str(reason)
        return timings

    def command(self, *command: object) -> dict[str, Any]:
        run = subprocess.run(
            [sys.executable, "-I", ROOT / "benchmarks/stopwatch.py", *map(str, command)],
            cwd=self.scratch,
            env={**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        if run.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{run.stderr[-3000:]}")
        seconds, peak = map(float, run.stdout.split())
        return {"repeats": [seconds], "peak": peak}

    def task(self, task: Task, use: str = "", **arguments: Any) -> dict[str, Any]:
        """`use` names the function of `worker` that gets the task's system, with these arguments."""
        require(*task.needs)
        is_medspacy = task.function.startswith("medspacy:")
        python = _medspacy_python(self._output / "medspacy") if is_medspacy else sys.executable
        if python is None:
            raise Skipped("medspaCy could not be installed")
        given, result = self.scratch / "task.pickle", self.scratch / "result.pickle"
        given.write_bytes(pickle.dumps((task.function, task.options, use, arguments)))
        self.command(python, "-m", "benchmarks.worker", given, result)
        return pickle.loads(result.read_bytes())


def require(*modules: str) -> None:
    for module in modules:
        if not find_spec(module):
            raise Skipped(f"{module} is not installed")


@cache
def _medspacy_python(folder: Path) -> Path | None:
    python, receipt = folder / "bin/python", folder / "installed.txt"
    if not receipt.exists() or receipt.read_text().split() != _MEDSPACY:
        print(f"Installing medspaCy in {folder}.", file=sys.stderr)
        for step in ([sys.executable, "-m", "venv", folder], [python, "-m", "pip", "install", *_MEDSPACY]):
            if (run := subprocess.run(list(map(str, step)), capture_output=True, text=True)).returncode:
                print(run.stderr[-1000:], file=sys.stderr)
                return None
        receipt.write_text(" ".join(_MEDSPACY))
    return python
