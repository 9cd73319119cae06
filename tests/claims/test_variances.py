"""The end of Part I: the variance of every mix, and what it predicts."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from pu_lib import (
    LOSSES,
    RampClassifierCV,
    Risk,
    compare_bounds,
    compare_learners,
    compare_variances,
    draw_samples,
    estimate_risk,
)
from pu_lib.book.style import number
from pu_lib.experiments import gaussians
from pu_lib.experiments.leading_term import leading_term
from pu_lib.learn.solvers.descent import quasi_newton
from pu_lib.paths import DATA

KINDS, PURE = ("positive", "negative", "unlabeled"), ["pn", "pu", "nu"]
DESIGN = ["dataset", "prior", "n_p", "n_n", "n_u"]


def random_designs(rng, count):
    return [(rng.uniform(0.05, 0.95), *10 ** rng.uniform(0, 3, 3)) for _ in range(count)]


@pytest.mark.claim("variances-parabola")
def test_the_variance_over_every_possible_sample(found, rng):
    # Each row scores +1 or −1. These are the chances of +1, and the sizes of the samples.
    prior, sizes = 0.3, [2, 1, 3]
    high = np.array([0.8, 0.4, 0.3 * 0.8 + 0.7 * 0.4])
    outcomes = np.array(list(product([1, -1], repeat=sum(sizes))))
    chances = np.where(outcomes == 1, high.repeat(sizes), 1 - high.repeat(sizes)).prod(axis=1)

    def exact(risk, mix):
        samples = (dict(zip(KINDS, np.split(row, [2, 3]), strict=True)) for row in outcomes)
        values = [estimate_risk(risk, prior, mix=mix, **scores) for scores in samples]
        return np.cov(values, aweights=chances, bias=True).item()

    noise = dict(zip(KINDS, high * (1 - high), strict=True))
    plan = compare_variances(prior, *sizes, row_variances=noise)
    assert plan.variances == pytest.approx({risk: exact(risk, plan.mix) for risk in plan.variances})
    assert plan.variances["pnu"] < min(exact("pnu", plan.mix + step) for step in (-0.01, 0.01))

    savings = []
    for design in random_designs(rng, 2000):
        plan = compare_variances(*design)
        assert plan.best == ["nu", "pn", "pu"][round(plan.mix) + 1]
        savings.append(1 - plan.variances["pnu"] / min(plan.variances[risk] for risk in PURE))
    assert 0 <= min(savings) <= max(savings) <= 0.5
    found(
        "The formula is exact over all 64 outcomes of six rows. On 2,000 random designs, the best "
        f"mix saves from {min(savings):.0%} to {max(savings):.0%} of the best pure learner's variance."
    )


@pytest.mark.claim("variances-leading-term")
def test_the_leading_term_predicts_the_excess_risk_and_error(found, rng):
    loss, lam, sizes = LOSSES["sigmoid"], 0.03, (240, 80, 300)
    scores, chances = np.polynomial.hermite_e.hermegauss(40)

    def objective(w, b, prior):
        spread = np.linalg.norm(w) * scores
        on_p, on_n = (chances @ loss(w @ gaussians.MEAN + y * b + spread) for y in (1, -1))
        return (prior * on_p + (1 - prior) * on_n) / chances.sum() + lam / 2 * w @ w

    ratios = {}
    for prior, figure in (0.4, "risk"), (0.5, "error"):
        term = leading_term(loss, lam, prior)
        constants = getattr(term, f"{figure}_constants")
        plan = compare_variances(prior, *sizes, row_variances=constants)
        measure = objective if figure == "risk" else gaussians.error
        for risk, predicted in plan.variances.items():
            excess = []
            for _ in range(150):
                X, y = draw_samples("gaussians", prior, *sizes, rng).training_set(risk)
                fit = quasi_newton(X, Risk.of(risk, y, prior, plan.mix), "sigmoid", lam, False, 200)
                excess.append(measure(fit.coef, fit.intercept, prior) - getattr(term, figure))
            ratios[figure, risk] = np.mean(excess) / predicted
    ratios = pd.Series(ratios)
    assert ratios.between(0.7, 1.4).all()  # each has a standard error near 0.1
    assert ratios.groupby(level=0).mean().between(0.85, 1.2).all()
    found(
        "For PN, PU, NU and PNU with the sigmoid loss, the mean excess risk over 150 draws is "
        f"{ratios['risk'].min():.2f} to {ratios['risk'].max():.2f} times the prediction, and the "
        f"mean excess error {ratios['error'].min():.2f} to {ratios['error'].max():.2f} times."
    )


@pytest.mark.claim("variances-boundary")
def test_a_steep_ramp_has_the_boundary_constants(found):
    gaps = []
    for lam in 1e-3, 1e-4, 1e-5:
        term = leading_term(LOSSES["ramp"], lam, prior=0.3)
        closed = np.linalg.norm(term.w) / 2 / np.array([2 * 0.3, 2 * 0.7, 1])
        gaps.append(np.abs([term.error_constants[kind] for kind in KINDS] / closed - 1).max())
    assert gaps[2] < gaps[1] < gaps[0] < 0.1
    assert gaps[2] < 0.04
    found(
        f"At the prior 0.3, the closed form is within {gaps[0]:.0%} of all three integrals at "
        f"λ = 10⁻³, and within {gaps[2]:.0%} at λ = 10⁻⁵."
    )


@pytest.mark.claim("variances-band")
def test_pn_keeps_a_band(found, rng):
    inside = 0
    for *labelled, _ in random_designs(rng, 2000):
        bounds, plan = compare_bounds(*labelled, np.inf), compare_variances(*labelled, np.inf)
        in_band = 3**-0.5 <= bounds.alpha_star <= 3**0.5
        assert bounds.best != "pn"
        assert plan.best == ("pn" if in_band else bounds.best)
        assert plan.variances["pnu"] < plan.variances["pn"]
        inside += in_band
    assert inside > 100
    found(
        f"With unlimited unlabeled rows, PN has the least variance on just those {inside} of 2,000 "
        "random designs that lie in the band. It has the tightest bound on none."
    )


@pytest.mark.claim("variances-budget")
def test_a_budget_buys_two_kinds_of_row(found, rng):
    budget, unbought = 1e12, {"pn": 2, "pu": 1, "nu": 0}

    def variance(logs, prior, prices):
        sizes = 1 + budget * np.exp(logs) / np.exp(logs).sum() / prices
        return np.log(compare_variances(prior, *sizes).variances["pnu"])

    chosen, waste = [], []
    for prior, *rows_per_coin in random_designs(rng, 20):
        prices, alpha = 1 / np.array(rows_per_coin), compare_bounds(prior, *rows_per_coin)
        best = minimize(variance, np.zeros(3), (prior, prices), bounds=[(-15, 15)] * 3, tol=1e-12)
        assert np.exp(best.fun) * budget == pytest.approx(alpha.bounds[alpha.best] ** 2, rel=1e-3)
        waste.append(np.exp(best.x[unbought[alpha.best]]) / np.exp(best.x).sum())
        chosen.append(alpha.best)
    assert set(chosen) == set(PURE)
    assert max(waste) < 0.01
    found(
        "For 20 random priors and prices, a numerical search over all ways to spend the budget "
        f"gives the third kind of row a share of at most {number(max(waste), 1)}."
    )


def mean_errors(rows):
    """Each design's mean errors, in points."""
    return 100 * rows.drop(columns=["half", "sampling"], errors="ignore").groupby(DESIGN).mean()


def reporting_half():
    return pd.read_csv(DATA / "results" / "designs.csv").query("half == 'report'")


def with_noise(values):
    return f"{values.mean():z.2f} ± {values.sem():.2f}".replace("-", "−")


@pytest.mark.claim("variances-rule")
def test_the_two_rules_on_stored_designs(found):
    def regret(rule, errors):
        picked = errors.apply(lambda row: row[rule(*row.name[1:]).best], axis=1)
        return picked - errors[PURE].min(axis=1)

    disputed = mean_errors(pd.read_csv(DATA / "results" / "disputes.csv"))
    assert all(compare_bounds(*d).best != compare_variances(*d).best for _, *d in disputed.index)
    cases = {"the random designs": mean_errors(reporting_half()), "the disputed designs": disputed}
    sentences, agrees = [], {}
    for case, errors in cases.items():
        ours, alpha = regret(compare_variances, errors), regret(compare_bounds, errors)
        sentences.append(
            f"On {case}, the regret is {with_noise(ours)} points, against α's {with_noise(alpha)}."
        )
        agrees[case] = ours.mean() <= 2 / 3 * alpha.mean()
    found.experiment(" ".join(sentences), agrees)


@pytest.mark.claim("variances-mix")
def test_the_mix_on_stored_designs(found):
    rows = reporting_half()
    few = rows.query("dataset == 'banana' and sampling == 0").head(4)
    designs = list(few[DESIGN[1:]].itertuples(index=False))
    again = compare_learners({"pnu": ("pnu", RampClassifierCV())}, ["banana"], designs, 1, jobs=1)
    assert np.isclose(again["error"], few["pnu"], atol=1e-4).sum() >= 3  # rounding may tip a tie

    errors = mean_errors(rows)
    lead = errors[PURE].min(axis=1) - errors["pnu"]
    found.experiment(
        f"On the {len(errors)} designs that were kept for reporting, PNU leads the best of the three "
        f"by {with_noise(lead)} points, and PN by {with_noise(errors['pn'] - errors['pnu'])}.",
        (lead.groupby("dataset").mean() > 0).to_dict(),
    )
