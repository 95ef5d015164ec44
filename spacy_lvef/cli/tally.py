"""What a run read, and what it left out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..errors import LvefError
from ..io.counts import counted
from ..io.readers import Inputs
from ..io.readers.formats import NOT_READ
from ..io.run import Outcome
from .messages import say


def stop_or_skip(failures: Iterable[str], skip_bad: bool) -> None:
    for failure in failures:
        if not skip_bad:
            raise LvefError(f"{failure}. To go on past bad rows, give --skip-bad.")
        say(f"Skipped {failure}.")


@dataclass
class Tally:
    notes: int = 0
    with_ef: int = 0
    has_text: bool = False
    failures: int = 0
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, outcome: Outcome, skip_bad: bool) -> None:
        stop_or_skip(outcome.failures, skip_bad)
        self.notes += outcome.notes
        self.has_text |= outcome.has_text
        self.with_ef += outcome.with_ef
        self.failures += len(outcome.failures)
        self.left_out += outcome.left_out

    def report(self, inputs: Inputs, remarks: Iterable[str]) -> None:
        if passed_over := inputs.passed_over:
            kinds, files = sorted(passed_over)[:10], counted(passed_over.total(), "file")
            advice = [f" {kind}: {NOT_READ[kind]}." for kind in kinds if kind in NOT_READ]
            advice += [" See --input-format."] * (len(advice) < len(kinds))
            say(f"Left out {files} of other types ({', '.join(kinds)}).{''.join(advice)}")
        for (noun, why), count in sorted((inputs.left_out + self.left_out).items()):
            say(f"Left out {counted(count, noun)} {why}.")
        for remark in (*inputs.remarks, *remarks):
            say(remark)
        if self.notes and not self.has_text:
            say("Every note is empty.")
        say(f"{counted(self.notes, 'note')} read, {self.with_ef:,} with an EF, {self.failures:,} failed.")
