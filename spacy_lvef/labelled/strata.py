"""A stratified random sample, and the weights that make its reviewed notes stand for all the notes.

Most notes hold no EF, so a plain random sample would have few findings to check. One of findings alone
could show no miss.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from math import inf
from operator import itemgetter
from typing import NamedTuple

from ..errors import LvefError
from ..model.notes import LabelledNote
from .files import SAMPLE
from .sample import Candidate, Drawn


class Stratum(NamedTuple):
    description: str
    share: float  # of a sample, if it has that many notes


NO_CUE = "no_cue"
STRATA = {
    "low": Stratum("a low EF", 0.3),
    "finding": Stratum("another finding", 0.25),
    "cue": Stratum("a cue but no finding", 0.2),
    NO_CUE: Stratum("no cue", 0.25),
}

_Shortlist = dict[str, tuple[int, list[tuple[bytes, Candidate]]]]  # a stratum's size, and its first notes


@dataclass(frozen=True)
class Stratified:
    """Each stratum gives its notes with the lowest hashes, so their order and the workers change nothing."""

    size: int
    seed: int

    def shortlist(self, candidates: list[Candidate]) -> _Shortlist:
        members = defaultdict(list)
        for note in candidates:
            lot = blake2b(f"{self.seed} {note.id} {note.text}".encode(), digest_size=8).digest()
            members[_stratum_of(note)].append((lot, note))
        return {name: (len(notes), self._first(notes)) for name, notes in members.items()}

    def choose(self, shortlists: Iterable[_Shortlist]) -> list[Drawn]:
        sizes = dict.fromkeys(STRATA, 0)
        kept: dict[str, list[tuple[bytes, Candidate]]] = {name: [] for name in STRATA}
        for shortlist in shortlists:
            for name, (size, notes) in shortlist.items():
                sizes[name] += size
                kept[name] = self._first(kept[name] + notes)
        # The strata are dealt out evenly, so that a review which stops early is still a fair sample.
        chance, placed = random.Random(self.seed), []
        for name, quota in quotas(self.size, sizes).items():
            how = {"stratum": name, "weight": sizes[name] / quota, "strata": sizes}
            for rank, (_, note) in enumerate(kept[name][:quota]):
                placed.append(((rank + chance.random()) / quota, Drawn(note, how)))
        return [drawn for _, drawn in sorted(placed, key=itemgetter(0))]

    def describe(self, drawn: Sequence[Drawn]) -> str:
        counts, sizes = Counter(each.how["stratum"] for each in drawn), drawn[0].how["strata"]
        parts = (f"{counts[name]:,} of {sizes[name]:,} with {STRATA[name].description}" for name in STRATA)
        return f"Drew {', '.join(parts)}."

    def _first(self, notes: list[tuple[bytes, Candidate]]) -> list[tuple[bytes, Candidate]]:
        return sorted(notes, key=itemgetter(0))[: self.size]


def _stratum_of(note: Candidate) -> str:
    if note.result.summary.quality_measure:
        return "low"
    if note.result.summary.lowest:
        return "finding"
    return "cue" if note.has_cue else NO_CUE


def quotas(total: int, sizes: Mapping[str, int]) -> Counter[str]:
    """By their shares. What a small stratum can't fill goes to the others."""
    taken: Counter[str] = Counter()
    for _ in range(min(total, sum(sizes.values()))):
        unfilled = (name for name in STRATA if taken[name] < sizes[name])
        taken[min(unfilled, key=lambda name: taken[name] / STRATA[name].share)] += 1
    return taken


class Weighting(NamedTuple):
    weights: list[float]  # how many notes each stands for
    strata: dict[
        str, tuple[int, int]
    ]  # each one's notes, and how many were reviewed; empty if not stratified
    is_fair: bool = True  # False for notes that were picked for what they teach

    @property
    def unreviewed_strata(self) -> list[str]:
        return [name for name, (size, reviewed) in self.strata.items() if size and not reviewed]


def stratum_of_labelled(note: LabelledNote) -> str:
    return note.meta[SAMPLE]["stratum"]


def weigh(notes: Sequence[LabelledNote]) -> Weighting:
    """A stratum's reviewed notes share its whole weight, however many others were drawn."""
    hows = [how if isinstance(how := note.meta.get(SAMPLE), dict) else {} for note in notes]
    if not any("weight" in how for how in hows):
        return Weighting([1.0] * len(notes), {}, is_fair=not any(SAMPLE in note.meta for note in notes))
    for note, how in zip(notes, hows, strict=True):
        if "weight" not in how:
            raise _not_one_sample(note)
    weights, all_sizes = zip(*map(_weight_and_sizes, notes), strict=True)
    sizes = all_sizes[0]
    for note, others in zip(notes, all_sizes, strict=True):
        if others != sizes:
            raise _not_one_sample(note)
    if not sizes:
        lightest = min(weights)
        return Weighting([weight / lightest for weight in weights], {})
    names = list(map(stratum_of_labelled, notes))
    reviewed = Counter(names)
    return Weighting(
        [sizes[name] / reviewed[name] for name in names],
        {name: (sizes[name], reviewed[name]) for name in STRATA},
    )


def _weight_and_sizes(note: LabelledNote) -> tuple[float, dict[str, int]]:
    how = note.meta[SAMPLE]
    with suppress(LookupError, OverflowError, TypeError, ValueError):
        weight = float(how["weight"])
        sizes = {name: int(how["strata"][name]) for name in STRATA} if how.get("strata") else {}
        if 0 < weight < inf and (not sizes or sizes[how["stratum"]] > 0):
            return weight, sizes
    raise LvefError(f"Document {note.id}: its meta.{SAMPLE} has a damaged weight, stratum or strata.")


def _not_one_sample(note: LabelledNote) -> LvefError:
    return LvefError(
        f"Document {note.id}: the notes are not all from one random sample, so they can't be weighed "
        "together. Evaluate each file on its own."
    )
