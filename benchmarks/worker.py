"""`python -m benchmarks.worker TASK RESULT`: run one pickled task, perhaps in a peer's Python."""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from pkgutil import resolve_name
from time import process_time
from typing import Any

from .systems import System
from .workload import Workload


def time_passes(system: System, workload: Workload, notes: int, passes: int) -> dict[str, Any]:
    """Each pass reads new notes. One more goes before them, to warm up."""
    seconds = []
    for _ in range(1 + passes):
        texts = list(workload.take(notes))
        prepared, start = system.prepare(texts), process_time()
        deque(system.read(prepared), 0)
        seconds.append(process_time() - start)
    return {"repeats": seconds[1:], "notes": notes, "megabytes": len("".join(texts).encode()) / 1e6}


def time_reading(read: Callable[[], Iterable[str]], passes: int) -> dict[str, Any]:
    """`read` gives the text of each note in an input. Here too, one more pass warms up."""
    seconds = []
    for _ in range(1 + passes):
        start = process_time()
        notes = sum(1 for text in read() if text)
        seconds.append(process_time() - start)
    return {"repeats": seconds[1:], "notes": notes}


def predict(system: System, tests: dict[str, list[str]]) -> dict[str, Any]:
    assert system.spans
    return {name: list(map(system.spans, system.read(texts))) for name, texts in tests.items()}


if __name__ == "__main__":
    task_file, result_file = map(Path, sys.argv[1:])
    function, options, use, arguments = pickle.loads(task_file.read_bytes())
    result = resolve_name(f"benchmarks.systems.{function}")(**options)
    result_file.write_bytes(pickle.dumps(globals()[use](result, **arguments) if use else result))
