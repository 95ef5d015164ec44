"""Put a note's findings in order of time: by their dates, then by their wording, then as they were told."""

from collections.abc import Mapping

from ..rules.meanings import Timing
from ..text.dates import is_before
from .records import Measurement


class Ordering:
    def __init__(self, timings: Mapping[int, Timing]) -> None:
        self._timings = timings

    def latest(self, now: list[Measurement], past: list[Measurement]) -> Measurement:
        """A historical value is the latest only if none is current, or if its date is later."""
        latest, *rest = now or past
        for value in rest:
            if self._replaces(value, latest):
                latest = value
        for value in past if now else ():
            if value.label == latest.label and is_before(latest.date, value.date):
                latest = value
        return latest

    def before(
        self, latest: Measurement, now: list[Measurement], past: list[Measurement]
    ) -> list[Measurement]:
        """The values known to have come before it. Two with nothing between them may be from one study."""
        if len(now) + len(past) == 1 or self._timing(latest) is Timing.UNDER_STRESS:
            return []
        told = now or past
        last_step = max((value.start for value in told if self._timing(value) >= Timing.LATER), default=-1)

        def came_before(value: Measurement) -> bool:
            if is_before(value.date, latest.date):
                return True
            if (
                value is latest
                or (value.date and value.date == latest.date)
                or is_before(latest.date, value.date)
            ):
                return False
            if now and value.status == "historical":
                return True
            return value.start < last_step or self._timing(value) is Timing.EARLIER < self._timing(latest)

        return [value for value in past + now if came_before(value)]

    def _timing(self, value: Measurement) -> Timing:
        return self._timings.get(value.start, Timing.UNMARKED)

    def _replaces(self, value: Measurement, told_earlier: Measurement) -> bool:
        if is_before(told_earlier.date, value.date):
            return True
        if is_before(value.date, told_earlier.date):
            return False
        timing, earlier_timing = self._timing(value), self._timing(told_earlier)
        # In a story, what is told next is later, unless the other is said to be today's.
        moves_on = timing is Timing.LATER or (timing is Timing.UNMARKED and earlier_timing is Timing.LATER)
        return moves_on or timing >= earlier_timing
