"""How often `evaluate`'s intervals hold the true figure: `python -m benchmarks.coverage`.

Each trial invents an export, draws from it as `sample` does, and reviews the draw without error. The true
figure is that of the process which made the export. A patient's notes share a stratum and most errors.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import typer

from spacy_lvef.labelled.diagnostic import RATES, cells, diagnose, differences, rates_of
from spacy_lvef.labelled.intervals import Design
from spacy_lvef.labelled.strata import STRATA, quotas


class Site(NamedTuple):
    """`shares` and `errors` have a figure for each stratum."""

    patients: int
    notes_each: float
    shares: tuple[float, ...]
    errors: tuple[float, ...]
    reviewed: int


SITES = {
    "echo reports, all reviewed": Site(200, 1, (0.3, 0.6, 0.07, 0.03), (0.08, 0.04, 0.1, 0.05), 200),
    "few patients with many notes": Site(60, 8, (0.25, 0.35, 0.15, 0.25), (0.15, 0.1, 0.15, 0.05), 200),
    "a clinic, with a term the model lacks": Site(
        2000, 3, (0.1, 0.2, 0.05, 0.65), (0.1, 0.05, 0.2, 0.08), 200
    ),
    "the same, with 600 notes reviewed": Site(2000, 3, (0.1, 0.2, 0.05, 0.65), (0.1, 0.05, 0.2, 0.08), 600),
    "a hospital, with rare misses": Site(8000, 3, (0.03, 0.07, 0.03, 0.87), (0.04, 0.02, 0.06, 0.005), 200),
}
_COPIED = 0.8  # the chance that a note has its patient's error, rather than its own luck
_MENDED, _BROKEN = 0.5, 0.01  # what a second model does to the errors, and the right answers, at a cue


def coverage(site: Site, trials: int, seed: int = 0) -> dict[str, float]:
    """In percent, for each rate and for its difference between two models."""
    chance, truths = np.random.default_rng(seed), _true_figures(site)
    covered = defaultdict(list)
    for _ in range(trials):
        truth, first, second, has_cue, design = _reviewed_sample(site, chance)
        gains = differences(truth, first, second, has_cue, design)
        found = diagnose(truth, first, design) | {f"{name} gain": gain for name, gain in gains.items()}
        for name, interval in found.items():
            if interval:
                covered[name].append(interval.low <= truths[name] <= interval.high)
    return {name: 100 * float(np.mean(hits)) for name, hits in covered.items()}


def _reviewed_sample(site: Site, chance: np.random.Generator) -> tuple:
    patients = np.repeat(np.arange(site.patients), chance.geometric(1 / site.notes_each, site.patients))
    strata = chance.choice(len(STRATA), site.patients, p=site.shares)[patients]

    def luck() -> np.ndarray:
        is_copied = chance.random(len(patients)) < _COPIED
        return np.where(is_copied, chance.random(site.patients)[patients], chance.random(len(patients)))

    first, has_cue = strata == 0, strata < 3
    is_wrong = luck() < np.take(site.errors, strata)
    changes = has_cue & (luck() < np.where(is_wrong, _MENDED, _BROKEN))
    sizes = np.bincount(strata, minlength=len(STRATA))
    wanted = quotas(site.reviewed, dict(zip(STRATA, sizes, strict=True)))
    counts = np.array([wanted[name] for name in STRATA])
    drawn = np.concatenate(
        [chance.choice(np.flatnonzero(strata == i), n, False) for i, n in enumerate(counts)]
    )
    design = Design(
        (sizes / np.maximum(counts, 1))[strata[drawn]], np.unique(patients[drawn], return_inverse=True)[1]
    )
    return *(column[drawn] for column in (first ^ is_wrong, first, first ^ changes, has_cue)), design


def _true_figures(site: Site) -> dict[str, float]:
    before, after = np.zeros((2, 4))
    for stratum, (share, error) in enumerate(zip(site.shares, site.errors, strict=True)):
        call = stratum == 0
        for truth, part, change in ((call, 1 - error, _BROKEN), (not call, error, _MENDED)):
            change *= stratum < 3
            before += share * part * cells(truth, call)
            after += share * part * ((1 - change) * cells(truth, call) + change * cells(truth, not call))
    first, second = rates_of(before), rates_of(after)
    return first | {f"{name} gain": second[name] - first[name] for name in RATES}


def main(trials: int = 1000) -> None:
    for name, site in SITES.items():
        print(f"{name}: {', '.join(f'{rate} {share:.1f}' for rate, share in coverage(site, trials).items())}")


if __name__ == "__main__":
    typer.run(main)
