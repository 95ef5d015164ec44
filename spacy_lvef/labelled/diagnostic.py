"""A yes or no for each note, against its label: sensitivity, PPV, specificity and NPV."""

from itertools import product

import numpy as np

from .intervals import Design, Estimate, Mask, Numbers, Unseen, estimate, percentage

# Each is what the label says, and what the model does.
CELLS = {
    "true_positives": (True, True),
    "false_positives": (False, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
}
# Each is the share of its first cell in the two.
RATES = {
    "sensitivity": ("true_positives", "false_negatives"),
    "ppv": ("true_positives", "false_positives"),
    "specificity": ("true_negatives", "false_positives"),
    "npv": ("true_negatives", "false_negatives"),
}
Rates = dict[str, Estimate | None]


def cells(truth: Mask | bool, calls: Mask | bool) -> Mask:
    """[note, cell]"""
    return np.stack([(truth == label) & (calls == call) for label, call in CELLS.values()], -1)


def diagnose(truth: Mask, calls: Mask, design: Design) -> Rates:
    unseen = [Unseen(cells(label, call), calls == call) for label, call in CELLS.values()]
    rates = rates_of(design.totals(cells(truth, calls), unseen))
    return {name: estimate(rate) for name, rate in rates.items()}


def differences(truth: Mask, first: Mask, second: Mask, has_cue: Mask, design: Design) -> Rates:
    """The second model's rates less the first's. The two can only disagree on a note with a cue."""
    unseen = [
        Unseen(
            np.hstack([cells(label, one), cells(label, other)]),
            (first == one) & (second == other if one == other else has_cue),
        )
        for label, one, other in product((True, False), repeat=3)
    ]
    totals = design.totals(np.hstack([cells(truth, first), cells(truth, second)]), unseen)
    before, after = map(rates_of, np.hsplit(totals, 2))
    return {name: estimate(after[name] - before[name]) for name in RATES}


def rates_of(totals: Numbers) -> dict[str, Numbers]:
    cell = dict(zip(CELLS, totals.T, strict=True))
    return {
        name: percentage(cell[right], cell[right] + cell[wrong]) for name, (right, wrong) in RATES.items()
    }
