"""Niu et al., §4: the stored results against the paper's words about its figures.

The assertions guard the measurements. Agreement with the paper is recorded, and never asserted.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import spearmanr

from pu_lib import BENCHMARKS, compare_bounds, load_results
from pu_lib.book.claims import listed
from pu_lib.book.style import number
from pu_lib.experiments import analysis, gaussians

# Our readings of the paper's words. chapters/claims.md states each.
NEAR_IN_SIZE = 2  # a factor
NEAR_IN_PRIOR = 0.1
CLEAR_TREND = 3  # standard errors
ENOUGH_ROWS = 200
MOVES_WITH = 0.5  # a rank correlation


@cache
def stored(figure):
    rows = load_results(figure)
    assert set(rows.groupby(["dataset", "prior", "n_u", "risk"]).size()) == {100}
    assert rows["error"].between(0, 1).all()
    return rows


def each_benchmark(figure, summary):
    rows = stored(figure)
    return {name: summary(rows[rows["dataset"] == name]) for name in BENCHMARKS}


def span(values, form):
    """The least and the greatest value, as "a to b"."""
    least, greatest = (f"{end(values):{form}}".replace("-", "−") for end in (min, max))
    return least if least == greatest else f"{least} to {greatest}"


def tie_in_size(n_p):
    return brentq(lambda n_u: compare_bounds(0.5, n_p, 5, n_u).alpha_pu - 1, 5, 500)


def tie_in_prior(n_p, n_u):
    return brentq(lambda prior: compare_bounds(prior, n_p, 5, n_u).alpha_pu - 1, 0.05, 0.95)


def is_near_in_size(n_u, tie):
    return tie / NEAR_IN_SIZE <= n_u <= tie * NEAR_IN_SIZE


def trend(rows, risk):
    """The change in error for tenfold n_u, in points, and its size in standard errors."""
    change, error = analysis.trend(rows, risk)
    own = rows[rows["risk"] == risk]
    design = np.vander(np.log10(own["n_u"]), 2)
    weights = np.linalg.pinv(design)
    line = weights @ own["error"]
    residuals = own["error"] - design @ line
    assert change == pytest.approx(line[0])
    assert error == pytest.approx(np.linalg.norm(weights[0] * residuals))  # for unequal variances
    return 100 * change, change / error


@pytest.mark.claim("niu-figure-1")
def test_where_the_curves_cross_in_figure_1(found):
    by_size = stored("figure1").query("prior == 0.5")
    by_prior = stored("figure1").query("n_u == 100")
    least = analysis.curves(by_prior, "prior")["mean"].min(axis=1)
    assert (least > [gaussians.bayes_error(prior) for prior in least.index]).all()
    size_tie, prior_tie = tie_in_size(45), tie_in_prior(45, 100)
    assert (size_tie, prior_tie) == pytest.approx((45, 0.58229), abs=1e-5)

    size, prior = analysis.crossing(by_size, "n_u"), analysis.crossing(by_prior, "prior")
    found.experiment(
        f"The errors cross at $n_u$ = {size} and at π = {prior}. "
        f"The bounds cross at {size_tie:.0f} and at {prior_tie:.2f}.",
        {
            "panel (b)": is_near_in_size(size.value, size_tie),
            "panel (d)": abs(prior.value - prior_tie) <= NEAR_IN_PRIOR,
        },
    )
    inside = int(size.low <= size_tie <= size.high) + int(prior.low <= prior_tie <= prior.high)
    found.ours(f"Are the places the same, within noise? They are in {inside} of the 2 panels.")


@pytest.mark.claim("niu-figure-1")
def test_a_planted_crossing_is_recovered(found, rng):
    def measured(axis, points, excess):
        index = pd.MultiIndex.from_product([points, range(100)], names=[axis, "sampling"])
        pn = rng.uniform(0.2, 0.4, len(index))
        pu = pn + np.repeat(excess, 100) + rng.normal(0, 0.01, len(index))
        errors = pd.DataFrame({"pn": pn, "pu": pu}, index).reset_index()
        rows = errors.melt([axis, "sampling"], var_name="risk", value_name="error")
        return analysis.crossing(rows, axis).value

    sizes, priors = np.arange(10, 100, 10), np.linspace(0.1, 0.9, 9)
    size = measured("n_u", sizes, (37 - sizes) / 500)
    prior = measured("prior", priors, (priors - 0.63) / 5)
    assert (size, prior) == pytest.approx((37, 0.63), rel=0.04)
    found(
        f"In made-up errors that cross at 37 and 0.63, the method finds {size:.0f} and {prior:.2f}."
    )


@pytest.mark.claim("niu-figure-1-nu")
def test_whether_nu_improves_in_figure_1(found):
    change, score = trend(stored("figure1").query("prior == 0.5"), "nu")
    found.experiment(
        f"Tenfold $n_u$ changes the NU error by {number(change, 2)} points, "
        f"which is {abs(score):.1f} standard errors.",
        {"panel (b)": score < -CLEAR_TREND},
    )


@pytest.mark.claim("niu-pu-beats-pn")
def test_whether_pu_beats_pn_given_enough_unlabeled_rows(found):
    def lead(rows):
        """PN's error less PU's on the same draws, in points, and its standard error."""
        rows = rows[rows["n_u"] >= ENOUGH_ROWS]
        errors = rows.pivot(index=["n_u", "sampling"], columns="risk", values="error")
        paired = errors["pn"] - errors["pu"]
        means = analysis.curves(rows, "n_u")["mean"].mean()
        assert paired.mean() == pytest.approx(means["pn"] - means["pu"])
        return 100 * paired.mean(), 100 * paired.sem()

    leads = {"the artificial data": lead(stored("figure1"))} | each_benchmark("figure2", lead)
    points = {name: mean for name, (mean, _) in leads.items()}
    found.experiment(
        f"From $n_u$ = {ENOUGH_ROWS} on, PU's lead is {span(points.values(), '.1f')} points, "
        "over the artificial data and the benchmarks.",
        {name: mean > 0 for name, mean in points.items()},
    )
    unclear = [name for name, (mean, error) in leads.items() if abs(mean) < 2 * error]
    found.ours(
        f"Is the lead beyond doubt? It is within two standard errors of 0 on {listed(unclear)}."
    )


def consistency(rows):
    """How often α names the winner of PU and of NU against PN, and how PU's gap follows α."""
    errors = rows.pivot_table("error", ["prior", "n_u"], "risk")
    alphas = [compare_bounds(prior, 25, 5, n_u) for prior, n_u in errors.index]
    alphas = {"pu": [a.alpha_pu for a in alphas], "nu": [a.alpha_nu for a in alphas]}
    shares = {}
    for risk, alpha in alphas.items():
        shares[risk] = np.mean(np.less(alpha, 1) == (errors[risk] < errors["pn"]))
        points = analysis.agreement(rows, 25, 5, risk)
        assert shares[risk] == pytest.approx(np.mean(points["predicted"] == points["observed"]))
    return shares | {"follows": spearmanr(alphas["pu"], errors["pu"] - errors["pn"]).statistic}


def report_consistency(found, figure):
    sets = pd.DataFrame(each_benchmark(figure, consistency)).T
    found.experiment(
        f"Over the benchmarks, α names the better of PU and PN at {span(sets['pu'], '.0%')} of the "
        f"points, and the better of NU and PN at {span(sets['nu'], '.0%')}. The rank correlation "
        f"of PU's α with its gap to PN is {span(sets['follows'], '.2f')}.",
        dict((sets["pu"] > 0.5) & (sets["nu"] > 0.5) & (sets["follows"] > MOVES_WITH)),
    )


@pytest.mark.claim("niu-figure-2")
def test_whether_figure_2_follows_the_theory(found):
    report_consistency(found, "figure2")
    tie = tie_in_size(25)
    assert tie == pytest.approx(65.45, abs=0.01)
    crossings = each_benchmark("figure2", lambda rows: analysis.crossing(rows, "n_u").value)
    near = [name for name, n_u in crossings.items() if is_near_in_size(n_u, tie)]
    found.ours(
        f"Does PU overtake PN near $n_u$ = {tie:.0f}, where the bounds cross? It does on "
        f"{len(near)} of the {len(crossings)} sets ({listed(near)}). "
        f"The median crossing is at {number(np.median(list(crossings.values())), 2)}."
    )


@pytest.mark.claim("niu-figure-3")
def test_whether_figure_3_follows_the_theory(found):
    report_consistency(found, "figure3")
    tie = tie_in_prior(25, 200)
    assert tie == pytest.approx(0.58173, abs=1e-5)
    crossings = each_benchmark("figure3", lambda rows: analysis.crossing(rows, "prior").value)
    near = [name for name, prior in crossings.items() if abs(prior - tie) <= NEAR_IN_PRIOR]
    found.ours(
        f"Does PU lose its lead near π = {tie:.2f}, where the bounds cross? It does on {len(near)} "
        f"of the {len(crossings)} sets. The crossings run from {span(crossings.values(), '.2f')}."
    )


@pytest.mark.claim("niu-pu-improves")
def test_whether_pu_improves_in_figure_2(found):
    controls = each_benchmark("figure2", lambda rows: trend(rows, "pn"))
    assert all(abs(score) < 4 for _, score in controls.values())  # PN never sees the unlabeled rows
    trends = each_benchmark("figure2", lambda rows: trend(rows, "pu"))
    changes = [change for change, _ in trends.values()]
    found.experiment(
        f"Tenfold $n_u$ changes the PU error by {span(changes, '.1f')} points.",
        {name: score < -CLEAR_TREND for name, (_, score) in trends.items()},
    )


@pytest.mark.claim("niu-nu-flat")
def test_whether_nu_is_flat_in_figure_2(found):
    trends = each_benchmark("figure2", lambda rows: trend(rows, "nu"))
    changes = [change for change, _ in trends.values()]
    found.experiment(
        f"Tenfold $n_u$ changes the NU error by {span(changes, '.1f')} points.",
        {name: abs(score) <= CLEAR_TREND for name, (_, score) in trends.items()},
    )
    falling = sum(change < 0 for change in changes)
    found.ours(
        f"Do the trends lean one way? On {falling} of the {len(changes)} sets, NU's is down."
    )


@pytest.mark.claim("niu-curves-closer")
def test_whether_the_curves_are_closer_in_figure_3(found):
    def spread(rows):
        rows = rows.query("prior >= 0.6")
        means = analysis.curves(rows, "prior")["mean"]
        assert means.shape == (8, 3)
        assert means.to_numpy().mean() == pytest.approx(rows["error"].mean())
        return 100 * (means.max(axis=1) - means.min(axis=1)).mean()

    artificial, spreads = spread(stored("figure1")), each_benchmark("figure3", spread)
    found.experiment(
        f"The highest and the lowest curve are on average {artificial:.1f} points apart in our "
        f"Figure 1(d), and {span(spreads.values(), '.1f')} points apart on the benchmarks.",
        {name: value < artificial for name, value in spreads.items()},
    )
