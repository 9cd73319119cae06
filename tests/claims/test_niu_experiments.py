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
    found(
        f"In {len(gaps)} recomputed fits, test and exact errors differ by at most {max(gaps):.4f}."
    )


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
    found(
        f"A random search beats CCCP's minimum in {np.sum(np.array(gaps) > 1e-6)} of 30 draws. The"
    )
    found(
        f"mean penalty is {np.mean(penalties):.3f}, and the mean |b| is {np.mean(intercepts):.2f}."
    )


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


@pytest.mark.claim("niu-figure-2")
def test_where_the_curves_cross_in_figure_2(found):
    tie = tie_in_size(25)
    assert tie == pytest.approx(65.45, abs=0.01)
    crossings = each_benchmark("figure2", lambda rows: analysis.crossing(rows, "n_u").value)
    assert set(crossings) == set(BENCHMARKS)
    assert all(value < 300 for value in crossings.values())  # PU does overtake PN everywhere
    assert sum(value < tie for value in crossings.values()) >= 6
    near = [name for name, value in crossings.items() if tie / 2 <= value <= 2 * tie]
    found(
        f"PU overtakes PN on all nine, but within a factor of 2 of n_u = {tie:.0f} only on",
        len(near) == 9,
    )
    found(f"{listed(near)}. The median crossing is at {np.median(list(crossings.values())):.0f}.")


@pytest.mark.claim("niu-figure-3")
def test_where_the_curves_cross_in_figure_3(found):
    tie = tie_in_prior(25, 200)
    assert tie == pytest.approx(0.58173, abs=1e-5)
    crossings = each_benchmark("figure3", lambda rows: analysis.crossing(rows, "prior").value)
    assert np.median(list(crossings.values())) == pytest.approx(tie, abs=0.05)
    far = [name for name, value in crossings.items() if abs(value - tie) > 0.1]
    assert len(far) <= 3
    right = each_benchmark("figure3", lambda rows: analysis.agreement(rows, 25, 5))
    share = np.mean([(table["predicted"] == table["observed"]).mean() for table in right.values()])
    assert share > 0.85
    found(
        f"The crossings run from {min(crossings.values()):.2f} to {max(crossings.values()):.2f};",
        not far,
    )
    found(
        f"more than 0.1 from {tie:.2f}: {listed(far)}. α picks the winner at {share:.0%} of the points."
    )


@pytest.mark.claim("niu-pu-improves")
def test_pu_improves_with_unlabeled_rows(found):
    trends = each_benchmark("figure2", lambda rows: analysis.trend(rows, "pu"))
    assert all(slope < -3 * error for slope, error in trends.values())
    controls = each_benchmark("figure2", lambda rows: analysis.trend(rows, "pn"))
    assert all(abs(slope) < 3 * error for slope, error in controls.values())  # PN never sees U
    slopes = [-100 * slope for slope, _ in trends.values()]
    found(f"Tenfold n_u lowers its error by {min(slopes):.1f} to {max(slopes):.1f} points.")


@pytest.mark.claim("niu-nu-flat")
def test_whether_nu_is_flat(found):
    trends = each_benchmark("figure2", lambda rows: analysis.trend(rows, "nu"))
    falling = [name for name, (slope, error) in trends.items() if slope < -3 * error]
    assert "twonorm" in falling
    assert len(falling) <= 3
    found(f"NU falls by more than three standard errors on {listed(falling)}:", not falling)
    found(
        f"on twonorm, by {-100 * trends['twonorm'][0]:.1f} points for tenfold n_u. It is flat on the rest."
    )


@pytest.mark.claim("niu-crossings-merge")
def test_the_crossings_of_the_bounds_merge(found):
    def spread(n_p, n_u):
        nu = brentq(lambda prior: compare_bounds(prior, n_p, 5, n_u).alpha_nu - 1, 0.05, 0.95)
        return nu - tie_in_prior(n_p, n_u)

    spreads = [spread(45, 100), spread(25, 200), spread(25, 1e12)]
    assert spreads[0] > spreads[1] > 1e-5 > spreads[2] > 0
    found(
        "They span {:.3f} in Figure 1, {:.3f} in Figure 3, and {:.0e} at n_u = 1e12.".format(
            *spreads
        )
    )


@pytest.mark.claim("niu-curves-closer")
def test_whether_the_curves_are_closer_in_figure_3(found):
    def spread(rows):
        means = analysis.curves(rows.query("prior >= 0.6"), "prior")["mean"]
        assert means.shape == (8, 3)
        return (means.max(axis=1) - means.min(axis=1)).mean()

    artificial = spread(load_results("figure1"))
    spreads = each_benchmark("figure3", spread)
    closer = [name for name, value in spreads.items() if value < artificial]
    assert 0.02 < artificial < 0.06
    assert len(closer) < 9
    found(
        f"The mean spread is {artificial:.3f} in Figure 1(d), and {min(spreads.values()):.3f} to",
        len(closer) == 9,
    )
    found(f"{max(spreads.values()):.3f} on the benchmarks. It is smaller on: {listed(closer)}.")
