"""Dembczyński et al., Appendices C to E: the approximations, a wrong model, and Isotron."""

from itertools import product

import cvxpy as cp
import numpy as np
import pytest
import sympy
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from pu_lib import Isotron, Metric, best_decision, expected_utility, pav
from pu_lib.book.style import number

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
        f"For a smooth F-measure, the error has slope {number(slope(SIZES, worst), 2)}, "
        f"and the bound is {np.mean(bounds / worst):.0f} times as large."
    )


@pytest.mark.claim("dkkn-lemma-2")
def test_the_first_order_bound_is_attained(found):
    def square(u, v, p):
        return (u + p) ** 2

    n, eta = 50, np.full(50, 0.5)
    error = expected_utility(eta, square)[n] - expected_utility(eta, square, "first-order")[n]
    bound = largest_derivative(square(U, V, P), 2) / (2 * n)
    assert error == pytest.approx(bound)
    found(f"For (u + p)² on fair coins, the error is {error / bound:.0%} of the bound.")


@pytest.mark.claim("dkkn-lemma-3")
def test_second_order(found, slope):
    def bound(n):
        return largest_derivative(SMOOTH_FORMULA, 3) / (3 * np.power(n, 1.5))

    worst = np.array([errors(SMOOTH, "second-order", n).max() for n in SIZES])
    assert np.all(worst < bound(SIZES))
    assert slope(SIZES, worst) == pytest.approx(-2, abs=0.05)
    assert errors("f1", "second-order", 100)[50] == pytest.approx(9.44e-6, rel=2e-3)
    n = 100_000
    first, second = (errors(SMOOTH, order, n).max() for order in ("first-order", "second-order"))
    assert second < bound(n) < first
    found(
        f"For a smooth F-measure, the error has slope {number(slope(SIZES, worst), 2)}. On {n:,} "
        f"rows it is {number(second, 2)}, within the bound of {number(bound(n), 2)}, which the "
        f"first-order error of {number(first, 2)} breaks."
    )


@pytest.mark.claim("dkkn-lemma-3")
def test_the_regret_of_the_second_order_decision(found, rng):
    n, regrets, at_half = 100, [], []
    bound = 2 * largest_derivative(SMOOTH_FORMULA, 3) / (3 * n**1.5)
    for eta in rng.beta(1, 4, (200, n)):
        exact = expected_utility(eta, SMOOTH)
        regrets.append(exact.max() - exact[best_decision(eta, SMOOTH, "second-order").k])
        at_half.append(exact.max() - exact[np.sum(eta > 0.5)])
    assert max(regrets) <= bound < min(at_half)
    found(
        f"In {len(regrets)} batches of {n} rows, its decision loses at most "
        f"{number(max(regrets), 2)}. The bound is {bound:.3f}, which a threshold of ½ breaks in each."
    )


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
    found(
        "The printed formula equals the general one by symbolic algebra, "
        f"and is within {number(gap, 1)} of the library's."
    )


@pytest.mark.claim("dkkn-f-beta")
def test_the_rate_does_not_cover_rare_positives(found):
    def both(n):
        eta = np.r_[0.5, np.full(n - 1, 0.5 / (n - 1))]
        return expected_utility(eta, "f1", "second-order")[1], expected_utility(eta)[1]

    assert both(1000) == pytest.approx((0.4687, 0.4261), abs=1e-4)
    assert np.subtract(*both(100_000)) > 0.04
    rough, exact = both(1000)
    found.note(
        8,
        f"With one positive expected among 1,000 rows, it gives {rough:.4f} for a true {exact:.4f}. "
        f"Among 100,000 rows, the gap is still {np.subtract(*both(100_000)):.4f}.",
    )


def regret_and_bias(eta, guess, metric):
    """For a large batch in decreasing order of ``guess``; the bias is U·b_u + P·b_p."""
    n, cuts = len(eta), np.r_[True, guess[1:] != guess[:-1], True]
    truth = metric(np.r_[0, eta.cumsum()] / n, np.arange(n + 1) / n, eta.mean())
    bias = np.abs(np.r_[0, (eta - guess).cumsum()])[cuts] / n
    constant_u, _, constant_p = metric.lipschitz(eta.mean())
    regret = truth[cuts].max() - truth[best_decision(guess, metric).k]
    return regret, constant_u * bias.max() + constant_p * bias[-1]


@pytest.mark.claim("dkkn-wrong-model")
def test_the_regret_of_slightly_wrong_models(found, rng):
    """Slightly wrong, because a large bias gives a bound above any possible regret."""
    shares = []
    for _ in range(1000):
        guess = np.sort(rng.uniform(0.4, 0.6, 3))[::-1]
        eta = guess + rng.uniform(-0.15, 0.15, 3)
        regret, bias = regret_and_bias(eta, guess, Metric.accuracy())  # linear, so n is immaterial
        shares.append(regret / (2 * bias))
    assert 0.5 < max(shares) <= 1
    found(
        f"For accuracy under {len(shares):,} wrong models, the regret reaches "
        f"{max(shares):.0%} of the corrected bound."
    )


@pytest.mark.claim("dkkn-wrong-model")
def test_regret_before_and_after_calibration(found, rng):
    eta = np.linspace(0.9, 0.01, 50_000)
    y = rng.random(len(eta)) < eta
    for wrong in eta**0.3, eta**4:
        before, _ = regret_and_bias(eta, wrong, Metric.f_beta(1))
        after, bias = regret_and_bias(eta, pav(wrong, y)(wrong), Metric.f_beta(1))
        assert after <= 2 * bias < before
        assert after < before / 20
    found.ours(
        f"Does calibration help? For a model that ranks the rows rightly, it takes the F1 regret "
        f"from {before:.3f} to {after:.4f}, and the bound to {2 * bias:.3f}."
    )


@pytest.mark.claim("dkkn-wrong-model")
def test_the_factor_two_is_needed(found):
    eta, guess = np.repeat([[0.8, 0.31, 0.3], [0.7, 0.51, 0.2]], 1000, axis=1)
    regret, printed = regret_and_bias(eta, guess, Metric.accuracy())
    assert (regret, printed) == pytest.approx((0.1267, 0.0667), abs=1e-4)
    found.error(
        9,
        f"In one example the regret is {regret:.4f}. The printed bound is {printed:.4f}, "
        f"and twice that is {2 * printed:.4f}.",
        printed=regret <= printed,
        corrected=regret <= 2 * printed,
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
    found(
        f"With tied scores and without, PAV is within {number(max(gaps), 1)} of cvxpy's solution."
    )


def shelf(rng, n):
    X = rng.normal(size=(n, 4))
    eta = 0.1 + 0.8 * expit(10 * (X @ [0.8, -0.6, 0, 0] - 1))
    return X, rng.random(n) < eta, eta


@pytest.mark.claim("dkkn-isotron")
def test_algorithm_2_step_by_step(found, rng):
    X, y, _ = shelf(rng, 2000)
    w = np.zeros(4)
    fitted = np.clip(2 * X @ w + 1, 0, 1)
    for _ in range(30):
        w = w + (y - fitted) @ X / len(X)
        fitted = IsotonicRegression().fit_transform(X @ w, y)
    model = Isotron(max_iter=30, as_printed=True).fit(X, y)
    assert model.coef_ == pytest.approx(w)
    assert model.predict_proba(X)[:, 1] == pytest.approx(fitted)
    cosine = w @ [0.8, -0.6, 0, 0] / np.linalg.norm(w)
    assert cosine > 0.9
    found(
        "The library follows the printed steps. After 30 of them, "
        f"the cosine between its weights and the true ones is {cosine:.3f}."
    )


@pytest.mark.claim("dkkn-isotron")
def test_isotron_recovers_a_link_that_logistic_regression_cannot(found, rng):
    (X, y, _), (X_new, _, eta) = shelf(rng, 8000), shelf(rng, 8000)
    printed, default, logistic = (
        np.mean((model.fit(X, y).predict_proba(X_new)[:, 1] - eta) ** 2)
        for model in (Isotron(as_printed=True), Isotron(), LogisticRegression())
    )
    assert printed < logistic / 2
    assert default < logistic / 10
    found.ours(
        "Does it beat logistic regression where the link is not logistic? The squared error in η "
        f"is {printed:.4f} as printed and {default:.4f} with our defaults, against {logistic:.4f}."
    )


@pytest.mark.claim("dkkn-isotron")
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
    found.note(
        10,
        f"On columns of very different scales, the squared error is {printed:.4f} as printed and "
        f"{default:.4f} with our defaults. In another run, iterate {np.argmin(path) + 1} of "
        f"{len(path)} is the best.",
    )
