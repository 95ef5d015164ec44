"""`python -m benchmarks.worker TASK RESULT`: run one pickled task, perhaps in a peer's Python."""

import pickle
import sys
from collections import deque
from pathlib import Path
from pkgutil import resolve_name
from time import perf_counter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .systems import System
    from .workload import Workload


def read_one(system: "System", text: str) -> None:
    deque(system.read(system.prepare([text])), 0)


def time_passes(system: "System", workload: "Workload", notes: int, passes: int) -> dict[str, Any]:
    """The first pass is cold. Making the notes is not timed."""
    seconds = []
    for _ in range(passes):
        workload.seconds = 0
        prepared = system.prepare(workload.take(notes))
        start = perf_counter() - workload.seconds
        deque(system.read(prepared), 0)
        seconds.append(perf_counter() - workload.seconds - start)
    return {"passes": seconds, "megabytes": workload.megabytes}


def time_calls(system: "System", workload: "Workload", notes: int, passes: int) -> dict[str, Any]:
    """The mean time of a call on one note, in each pass."""
    seconds = []
    for _ in range(passes):
        prepared = [system.prepare([text]) for text in workload.take(notes)]
        start = perf_counter()
        for one in prepared:
            deque(system.read(one), 0)
        seconds.append((perf_counter() - start) / notes)
    return {"passes": seconds}


def predict(system: "System", tests: dict[str, list[str]]) -> dict[str, Any]:
    assert system.spans
    return {name: list(map(system.spans, system.read(texts))) for name, texts in tests.items()}


if __name__ == "__main__":
    task_file, result_file = map(Path, sys.argv[1:])
    function, options, use, arguments = pickle.loads(task_file.read_bytes())
    result = resolve_name(f"benchmarks.systems.{function}")(**options)
    result_file.write_bytes(pickle.dumps(globals()[use](result, **arguments) if use else result))
