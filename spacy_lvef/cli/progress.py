"""The progress bar."""

import sys
from collections.abc import Generator, Iterable

from ..io.counts import counted
from ..io.run import Outcome


def with_progress(
    outcomes: Iterable[tuple[Outcome, int]], size: int, is_to_file: bool
) -> Generator[Outcome, None, None]:
    """Each outcome comes with the bytes read so far, out of `size`. With no size, notes are counted."""
    if not sys.stderr.isatty() or (sys.stdout.isatty() and not is_to_file):
        yield from (outcome for outcome, _ in outcomes)
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, because workers may be forked
    notes = 0
    with tqdm(total=size or None, unit="B" if size else "", unit_scale=True, leave=False) as bar:
        for outcome, position in outcomes:
            if outcome.failures:
                bar.clear()  # for the lines that list them
            yield outcome
            notes += outcome.notes
            bar.set_postfix_str(counted(notes, "note"), refresh=False)
            bar.update(max(0, position - bar.n) if size else outcome.notes)
