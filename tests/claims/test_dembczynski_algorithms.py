"""Dembczyński et al., Appendices C to E: the approximations, a wrong model, and Isotron."""

from itertools import product

import cvxpy as cp
import numpy as np
import pytest
import sympy
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pu_lib import Isotron, Metric, best_decision, expected_utility, pav

U, V, P = sympy.symbols("u v p")
SIZES = [100, 400, 1600]


def largest_derivative(expression, order):
    """Of this order in u and p, over all confusion matrices."""
    rates = np.array(list(product(np.linspace(0, 1, 21), repeat=3))).T
    p, u = rates[0], rates[0] * rates[1]
    point = u, u + (1 - p) * rates[2], p
    derivatives = (sympy.diff(expression, U, k, P, order - k) for k in range(order + 1))
    return max(np.abs(sympy.lambdify((U, V, P), d)(*point)).max() for d in derivatives)


# A padded F-measure, whose derivatives are bounded everywhere, as the lemmas require.
SMOOTH = Metric.linear_fractional((0, 2, 0, 0), (0.5, 0, 1, 1))
SMOOTH_FORMULA = 2 * U / (sympy.Rational(1, 2) + V + P)


def errors(metric, method, n):
    eta = np.linspace(0.05, 0.95, n)
    return np.abs(expected_utility(eta, metric, method) - expected_utility(eta, metric))


@pytest.mark.claim("dkkn-lemma-2")
def test_first_order(found, slope):
    worst = np.array([errors(SMOOTH, "first-order", n).max() for n in SIZES])
    bounds = largest_derivative(SMOOTH_FORMULA, 2) / (2 * np.array(SIZES))
    assert np.all(worst < bounds)
    assert slope(SIZES, worst) == pytest.approx(-1, abs=0.02)
    known = errors("f1", "first-order", 100)[50]
    assert known == pytest.approx(5.03e-4, rel=2e-3)
    found(
        f"The slope is {slope(SIZES, worst):.2f}, and the bound {np.mean(bounds / worst):.0f} times the error."
    )
    found(f"For F1 at n = 100 and k = 50, the error is {known:.2e}.")


@pytest.mark.claim("dkkn-lemma-3")
def test_second_order_and_its_regret(found, rng, slope):
    b = largest_derivative(SMOOTH_FORMULA, 3)
    worst = np.array([errors(SMOOTH, "second-order", n).max() for n in SIZES])
    assert np.all(worst < b / (3 * np.array(SIZES) ** 1.5))
    assert slope(SIZES, worst) == pytest.approx(-2, abs=0.05)
    regrets = []
    for eta in rng.random((500, 6)):
        exact, rough = (expected_utility(eta, SMOOTH, m) for m in ("exact", "second-order"))
        regrets.append(exact.max() - exact[best_decision(eta, SMOOTH, "second-order").k])
        assert regrets[-1] <= 2 * np.abs(exact - rough).max() <= 2 * b / (3 * 6**1.5)
    known = errors("f1", "second-order", 100)[50]
    assert known == pytest.approx(9.44e-6, rel=2e-3)
    found(
        f"The slope is {slope(SIZES, worst):.2f}, and the worst regret on 6 rows {max(regrets):.1e}."
    )
    found(f"For F1 at n = 100 and k = 50, the error is {known:.2e}.")


@pytest.mark.claim("dkkn-f-beta")
def test_the_closed_form_is_the_general_formula(found, rng):
    b, s_u, s_p = sympy.symbols("b s_u s_p")  # b is β²
    phi, d = (1 + b) * U / (b * P + V), b * P + V
    general = phi + ((phi.diff(U, U) + 2 * phi.diff(U, P)) * s_u + phi.diff(P, P) * s_p) / 2
    printed = (1 + b) * (U / d - b * s_u / d**2 + b**2 * U * s_p / d**3)
    assert sympy.simplify(general - printed) == 0
    eta, n = np.sort(rng.random(40))[::-1], 40
    spread = (eta * (1 - eta)).cumsum() / n**2
    point = eta.cumsum() / n, np.arange(1, n + 1) / n, eta.mean(), 4, spread, spread[-1]
    values = sympy.lambdify((U, V, P, b, s_u, s_p), printed)(*point)
    gap = np.abs(values - expected_utility(eta, "f2", "second-order")[1:]).max()
    assert gap < 1e-13
    found(f"They agree symbolically, and with the library to {gap:.0e}.")


@pytest.mark.claim("dkkn-f-beta", erratum=8)
def test_the_rate_fails_for_rare_positives(found):
    def both(n):
        eta = np.r_[0.5, np.full(n - 1, 0.5 / (n - 1))]
        return expected_utility(eta, "f1", "second-order")[1], expected_utility(eta)[1]

    assert both(1000) == pytest.approx((0.4687, 0.4261), abs=1e-4)
    assert np.subtract(*both(100_000)) > 0.04
    found("At n = 1,000 it gives {:.4f} for a true {:.4f}, and at n = 100,000".format(*both(1000)))
    found(f"the gap is still {np.subtract(*both(100_000)):.4f}.")


def regret_and_bias(eta, guess, metric):
    """For a large batch in decreasing order of ``guess``; the bias is U·b_u + P·b_p."""
    n, cuts = len(eta), np.r_[True, guess[1:] != guess[:-1], True]
    truth = metric(np.r_[0, eta.cumsum()] / n, np.arange(n + 1) / n, eta.mean())
    bias = np.abs(np.r_[0, (eta - guess).cumsum()])[cuts] / n
    constant_u, _, constant_p = metric.lipschitz(eta.mean())
    regret = truth[cuts].max() - truth[best_decision(guess, metric).k]
    return regret, constant_u * bias.max() + constant_p * bias[-1]


@pytest.mark.claim("dkkn-wrong-model")
def test_regret_before_and_after_calibration(found, rng):
    eta = np.linspace(0.9, 0.01, 50_000)
    y = rng.random(len(eta)) < eta
    for wrong in eta**0.3, eta**4:
        calibrated = pav(wrong, y)(wrong)
        before, after = (regret_and_bias(eta, g, Metric.f_beta(1)) for g in (wrong, calibrated))
        assert 0.01 < before[0] <= 2 * before[1]
        assert after[0] <= 2 * after[1] < before[1] / 10
        assert after[0] < before[0] / 20
    found(f"Calibration takes the regret from {before[0]:.3f} to {after[0]:.4f},")
    found(f"and the bound from {2 * before[1]:.2f} to {2 * after[1]:.3f}.")


@pytest.mark.claim("dkkn-wrong-model", erratum=9)
def test_the_factor_two_is_needed(found):
    eta, guess = np.repeat([[0.8, 0.31, 0.3], [0.7, 0.51, 0.2]], 1000, axis=1)
    regret, printed = regret_and_bias(eta, guess, Metric.accuracy())
    assert (regret, printed) == pytest.approx((0.1267, 0.0667), abs=1e-4)
    assert printed < regret <= 2 * printed
    found(
        f"The regret is {regret:.4f}, the printed bound {printed:.4f}, and twice that {2 * printed:.4f}."
    )


@pytest.mark.claim("dkkn-pav")
def test_pav_solves_the_quadratic_program(found, rng):
    gaps = []
    for decimals in 1, 9:  # with tied scores, and without
        scores = np.sort(rng.random(80).round(decimals))
        y = rng.random(80) < scores
        values, tied = cp.Variable(80), np.diff(scores) == 0
        steps = cp.diff(values)
        constraints = [steps >= 0, cp.multiply(tied, steps) == 0]
        cp.Problem(cp.Minimize(cp.sum_squares(values - y)), constraints).solve(solver=cp.CLARABEL)
        shuffle = rng.permutation(80)
        gaps.append(np.abs(pav(scores[shuffle], y[shuffle])(scores) - values.value).max())
    assert max(gaps) < 1e-3
    found(f"It is within {max(gaps):.0e} of cvxpy's solution.")


def shelf(rng, n):
    X = rng.normal(size=(n, 4))
    eta = 0.1 + 0.8 * expit(10 * (X @ [0.8, -0.6, 0, 0] - 1))
    return X, rng.random(n) < eta, eta


@pytest.mark.claim("dkkn-isotron")
def test_isotron_recovers_a_link_that_logistic_regression_cannot(found, rng):
    (X, y, _), (X_new, _, eta) = shelf(rng, 8000), shelf(rng, 8000)
    printed, default, logistic = (
        np.mean((model.fit(X, y).predict_proba(X_new)[:, 1] - eta) ** 2)
        for model in (Isotron(as_printed=True), Isotron(), LogisticRegression())
    )
    assert printed < logistic / 2
    assert default < logistic / 10
    first = Isotron(max_iter=1, as_printed=True).fit(X, y).coef_
    assert first == pytest.approx((y - 1.0) @ X / len(X))
    found(
        f"The squared error in η is {printed:.4f} as printed and {default:.4f} by default, "
        f"against {logistic:.4f} for logistic regression."
    )


@pytest.mark.claim("dkkn-isotron", erratum=10)
def test_the_printed_algorithm_needs_scaled_input_and_a_chosen_iterate(found, rng):
    (X, y, _), (X_new, _, eta) = shelf(rng, 4000), shelf(rng, 4000)

    def error(model, scale=(1, 3, 10, 30), shift=5):
        model.fit(X * scale + shift, y)
        return np.mean((model.predict_proba(X_new * scale + shift)[:, 1] - eta) ** 2)

    printed, default = error(Isotron(as_printed=True)), error(Isotron())
    assert default < printed / 10
    path = [error(Isotron(max_iter=t, as_printed=True), (1, 1, 2, 2), 0) for t in range(1, 16)]
    assert np.any(np.diff(path) > min(path) / 10)  # it does not improve steadily
    same = [error(Isotron(max_iter=5, as_printed=True), scale, 0) for scale in (1 / 64, 64)]
    assert same[0] == pytest.approx(same[1])
    found(
        f"On unscaled columns the error is {printed:.4f} as printed and {default:.4f} by default."
    )
    found(f"On others, iterate {np.argmin(path) + 1} of 15 is the best.")
