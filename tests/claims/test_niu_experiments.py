"""Niu et al., §4. The assertions hold what was found; the verdicts judge the paper's words.

"Near" means within a factor of two in n_u, and within 0.1 in π.
"""

import numpy as np
import pytest
from scipy.optimize import brentq

from pu_lib import (
    BENCHMARKS,
    LOSSES,
    RampClassifier,
    Risk,
    compare_bounds,
    load_benchmark,
    load_results,
)
from pu_lib.experiments import analysis, gaussians
from pu_lib.experiments.protocol import FIGURES, Draw, run_draw


def tie_in_size(n_p):
    return brentq(lambda n_u: compare_bounds(0.5, n_p, 5, n_u).alpha_pu - 1, 5, 500)


def tie_in_prior(n_p, n_u):
    return brentq(lambda prior: compare_bounds(prior, n_p, 5, n_u).alpha_pu - 1, 0.05, 0.95)


def each_benchmark(figure, summary):
    return {name: summary(rows) for name, rows in load_results(figure).groupby("dataset")}


def listed(names):
    return ", ".join(name for name in BENCHMARKS if name in names) or "none"


@pytest.mark.claim("niu-figure-1")
def test_figure_1(found):
    rows = load_results("figure1")
    assert set(rows.groupby(["prior", "n_u", "risk"]).size()) == {100}
    assert gaussians.bayes_error(0.5) == pytest.approx(0.158655, abs=1e-6)
    assert (tie_in_size(45), tie_in_prior(45, 100)) == pytest.approx((45, 0.58229), abs=1e-5)
    by_size, by_prior = rows.query("prior == 0.5"), rows.query("n_u == 100")
    means = analysis.curves(by_prior, "prior")["mean"]
    assert (means.min(axis=1) > [gaussians.bayes_error(prior) for prior in means.index]).all()
    assert list(means.idxmin(axis=1)[[0.2, 0.95]]) == ["pu", "nu"]
    size, prior = analysis.crossing(by_size, "n_u"), analysis.crossing(by_prior, "prior")
    assert 10 < size.value < 150
    assert 0.4 < prior.value < 0.8
    near = 45 / 2 <= size.value <= 45 * 2 and abs(prior.value - tie_in_prior(45, 100)) <= 0.1
    found(f"The errors cross at n_u = {size} and π = {prior}; the bounds, at", reproduced=near)
    found(f"{tie_in_size(45):.0f} and {tie_in_prior(45, 100):.2f}.")


@pytest.mark.claim("niu-figure-1")
def test_a_million_test_points_agree_with_the_closed_form(found):
    stored = load_results("figure1").set_index(["prior", "n_u", "sampling", "risk"])["error"]
    gaps = []
    for draw in FIGURES["figure1"].draws()[::97]:
        for row in run_draw(draw):
            assert row.error == pytest.approx(stored[*row[1:3], row.sampling, row.risk], abs=1e-4)
            line = RampClassifier(row.risk, draw.prior).fit(*draw.samples().training_set(row.risk))
            gaps.append(abs(row.error - gaussians.error(line.coef_, line.intercept_, draw.prior)))
    assert max(gaps) < 0.002  # four standard errors
    found(f"In {len(gaps)} recomputed fits, test and exact errors differ by at most {max(gaps):.4f}.")


@pytest.mark.claim("niu-section-4", erratum=3)
def test_the_experiments_are_outside_the_theory(found, rng):
    gaps, intercepts, penalties = [], [], []
    for i in range(30):
        X, y = Draw("gaussians", 0.5, 45, 5, 100, i).samples().training_set("pu")
        fit, risk = RampClassifier("pu", 0.5).fit(X, y), Risk.of("pu", y, 0.5).fold()
        w, b = rng.normal(0, 4, (5000, 2)), rng.normal(0, 3, (5000, 1))
        searched = risk(w @ X.T + b, LOSSES["ramp"]) + 1e-3 / 2 * (w**2).sum(axis=1)
        gaps.append(fit.objective_ - searched.min())
        intercepts.append(abs(fit.intercept_))
        penalties.append(fit.objective_ - risk(fit.decision_function(X), LOSSES["ramp"]))
        assert penalties[-1] == pytest.approx(1e-3 / 2 * fit.coef_ @ fit.coef_)
    assert max(gaps) > 1e-3
    assert np.median(gaps) < 0
    found(f"A random search beats CCCP's minimum in {np.sum(np.array(gaps) > 1e-6)} of 30 draws. The")
    found(f"mean penalty is {np.mean(penalties):.3f}, and the mean |b| is {np.mean(intercepts):.2f}.")


@pytest.mark.claim("niu-table-2")
def test_table_2(found):
    printed = {
        "banana": (5300, 2, 0.448),
        "phoneme": (5404, 5, 0.293),
        "magic": (19020, 10, 0.648),
        "image": (2086, 18, 0.570),
        "german": (1000, 20, 0.300),
        "twonorm": (7400, 20, 0.500),
        "waveform": (5000, 21, 0.329),
        "spambase": (4597, 57, 0.394),
        "coil2": (1500, 241, 0.500),
    }
    ours = {name: load_benchmark(name) for name in BENCHMARKS}
    assert {k: (*X.shape, round(np.mean(y == 1), 3)) for k, (X, y) in ours.items()} == printed
    found(f"All {len(ours)} match, {sum(len(y) for _, y in ours.values()):,} rows in all.")
