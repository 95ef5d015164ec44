import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

from spacy_lvef.labelled import intervals
from spacy_lvef.labelled.diagnostic import RATES, diagnose


@pytest.mark.parametrize(("right", "notes"), [(50, 50), (47, 50), (10, 20), (190, 200)])
def test_without_weights_or_patients_it_is_the_mid_p_binomial_interval(right, notes):
    def limit(tail):
        def excess(p):
            return stats.binom.sf(right, notes, p) + stats.binom.pmf(right, notes, p) / 2 - tail

        return 100 * optimize.brentq(excess, 0, 1) if excess(1) > 0 else 100

    design = intervals.Design(np.ones(notes), np.arange(notes))
    ppv = diagnose(np.arange(notes) < right, np.ones(notes, bool), design)["ppv"]
    assert ppv == pytest.approx((100 * right / notes, limit(0.025), limit(0.975)), abs=0.7)


@pytest.mark.parametrize("site", ["few patients with many notes", "a clinic, with a term the model lacks"])
def test_intervals_cover_the_true_figure(site, monkeypatch):
    monkeypatch.setattr(intervals, "DRAWS", 1000)
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/coverage.py"))
    covered = simulation["coverage"](simulation["SITES"][site], 200)
    assert min(covered.values()) >= 92
    assert np.mean([covered[rate] for rate in RATES]) < 99
