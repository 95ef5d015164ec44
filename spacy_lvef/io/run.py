"""Chunks through the engine and a writer, in this process or in several, in order."""

import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..clinical.extractor import Extractor
from ..clinical.records import NOTHING
from ..clinical.settings import Settings
from ..errors import LvefError
from .date_order import DateEvidence
from .notes import Chunk
from .writers.base import Writer


class Outcome(NamedTuple):
    """What came of one batch. `part` is the writer's share of the output."""

    part: Any
    notes: int
    with_ef: int
    failures: list[str]
    left_out: Counter[tuple[str, str]]
    dates: DateEvidence
    has_text: bool


@dataclass(frozen=True)
class Job:
    writer: Writer
    settings: Settings


def run(
    job: Job, chunks: Iterable[tuple[Chunk, int]], workers: int
) -> Generator[tuple[Outcome, int], None, None]:
    """The outcome of each batch, with the number that came with its chunk."""
    extractor = Extractor.load(job.settings)  # here too, so that a bad model is one clear error
    if workers > 1:
        yield from _in_workers(job, chunks, workers)
        return
    for chunk, position in chunks:
        for outcome in _process(chunk, extractor, job.writer):
            yield outcome, position


def _process(chunk: Chunk, extractor: Extractor, writer: Writer) -> Iterator[Outcome]:
    for notes in chunk():
        dates = DateEvidence.of(notes)
        notes.drop_unreadable()
        results = extractor(notes.texts)
        unread = len(notes.bad)
        part = writer.render(notes, results)
        refused = {row.number for row in notes.bad[unread:]}
        with_ef = sum(
            result.summary.lowest is not None and notes.numbers[index] not in refused
            for index, result in enumerate(results)
            if result is not NOTHING
        )
        failures = [row.message for row in sorted(notes.bad)]
        read = len(results) - len(refused)
        yield Outcome(part, read, with_ef, failures, notes.left_out, dates, any(notes.texts))


_worker: tuple[Extractor, Writer]


def _start_worker(job: Job) -> None:
    from multiprocessing import parent_process

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    global _worker
    _worker = Extractor.load(job.settings), job.writer


def _work(chunk: Chunk) -> list[Outcome]:
    return list(_process(chunk, *_worker))


def _in_workers(job: Job, chunks: Iterable[tuple[Chunk, int]], workers: int) -> Iterator[tuple[Outcome, int]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        min(workers, 61) if os.name == "nt" else workers,  # Windows' limit
        initializer=_start_worker,
        initargs=(job,),
    )
    pending: deque[tuple[Any, int]] = deque()

    def collect(leaving: int) -> Iterator[tuple[Outcome, int]]:
        while len(pending) > leaving:
            future, position = pending.popleft()
            yield from ((outcome, position) for outcome in future.result())

    try:
        for chunk, position in chunks:
            pending.append((pool.submit(_work, chunk), position))
            yield from collect(leaving=3 * workers)  # enough to keep them busy, and memory flat
        yield from collect(leaving=0)
    except BrokenProcessPool:
        raise LvefError("a worker process died, perhaps for lack of memory. Try fewer --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)
