"""Niu et al., §3.1 and §3.4: the bounds, on a class small enough to search."""

from itertools import product

import numpy as np
import pytest
import sympy

import pu_lib
from pu_lib import LOSSES, Risk, rademacher_complexity
from pu_lib.book.style import number

RISKS, SIZES, DELTA, PRIOR = ("pn", "pu", "nu"), (20, 160, 1280), 0.05, 0.4
ramp = LOSSES["ramp"]

# Twelve points on the unit circle, and 120 lines with ‖w‖ = 1.5. Every true risk is a finite sum.
ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
POINTS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
POSITIVE, NEGATIVE = (p / p.sum() for p in (np.exp(np.cos(ANGLES)), np.exp(-np.cos(ANGLES - 0.5))))
DENSITY = {1: POSITIVE, -1: NEGATIVE, 0: PRIOR * POSITIVE + (1 - PRIOR) * NEGATIVE}
RADIUS = 1.5
SCORES = RADIUS * np.cos(np.linspace(0, 2 * np.pi, 120, endpoint=False)[:, None] - ANGLES)
ETA = PRIOR * POSITIVE / DENSITY[0]


def true_risks(loss):
    return loss(SCORES) @ (PRIOR * POSITIVE) + loss(-SCORES) @ ((1 - PRIOR) * NEGATIVE)


@pytest.fixture(scope="module")
def experiment():
    """For each risk and size: the bound's arguments, 200 deviations, and the 200 minimisers."""
    rng, outcomes = np.random.default_rng(0), {}
    for n in SIZES:
        complexities = {
            key: rademacher_complexity(
                lambda g, n=n, s=sample: g.choice(POINTS, n, p=DENSITY[s]), RADIUS, draws=300
            )
            for key, sample in zip("pnu", DENSITY, strict=True)
        }
        arguments = {"n_p": n, "n_n": n, "n_u": n, "rademacher": complexities, "delta": DELTA}
        for risk in RISKS:
            estimator = Risk.of(risk, np.repeat(list(DENSITY), n), PRIOR)
            estimates = np.empty((200, len(SCORES)))
            for row in estimates:
                drawn = np.concatenate([rng.choice(12, n, p=p) for p in DENSITY.values()])
                merged = (
                    np.bincount(drawn, w, 12) for w in (estimator.positive, estimator.negative)
                )
                row[:] = Risk(*merged)(SCORES, ramp)
            deviations = np.abs(estimates - true_risks(ramp)).max(axis=1)
            outcomes[risk, n] = arguments, deviations, estimates.argmin(axis=1)
    return outcomes


@pytest.mark.claim("niu-rademacher")
def test_monte_carlo_against_enumeration_and_the_bound(found):
    X = POINTS[[0, 1, 1, 2, 3, 5, 8, 8]]
    signs = np.array(list(product([-1, 1], repeat=len(X))))
    exact = (signs @ SCORES[:, [0, 1, 1, 2, 3, 5, 8, 8]].T).max(axis=1).mean() / len(X)
    assert rademacher_complexity(X, RADIUS, draws=5000) == pytest.approx(exact, rel=0.03)
    shares = [
        rademacher_complexity(lambda g, n=n: g.choice(POINTS, n, p=POSITIVE), RADIUS)
        / (RADIUS / np.sqrt(n))
        for n in SIZES
    ]
    assert all(0.8 < share < 1 for share in shares)  # so half the constant would not do
    found(
        f"On {SIZES[0]} to {SIZES[-1]:,} rows, the complexity is "
        f"{min(shares):.0%} to {max(shares):.0%} of its bound."
    )


@pytest.mark.claim("niu-lemma-8")
def test_uniform_deviation_coverage_and_rate(found, experiment, slope):
    for risk in RISKS:
        deviations = np.array([experiment[risk, n][1] for n in SIZES])
        bounds = np.array(
            [pu_lib.deviation_bound(risk, PRIOR, **experiment[risk, n][0]) for n in SIZES]
        )
        slack = bounds / np.quantile(deviations, 1 - DELTA, axis=1)
        rate = slope(SIZES, deviations.mean(axis=1))
        assert np.all((slack > 1) & (slack < 8))
        assert rate == pytest.approx(slope(SIZES, bounds), abs=0.05)
        found(
            f"For {risk.upper()}, the largest deviation has slope {number(rate, 2)}, "
            f"and the bound is {slack.mean():.1f} times its 95% quantile."
        )


@pytest.mark.claim("niu-lemma-8")
def test_symmetry_alone_does_not_bound_the_loss(found, rng):
    """A class of one function has no complexity, so the bound is only the McDiarmid terms."""

    def linear(z):
        return (1 - z) / 2

    def coverage(loss):
        bound = pu_lib.deviation_bound("pu", 0.5, n_p=50, n_u=50, rademacher={"p": 0, "u": 0})
        scores = rng.choice([-100.0, 100.0], (500, 100))  # independent of the class: the risk is ½
        estimates = Risk.of("pu", np.repeat([1, 0], 50), 0.5)(scores, loss)
        return np.mean(np.abs(estimates - 0.5) <= bound)

    unbounded, bounded = coverage(linear), coverage(ramp)
    found.error(
        3,
        f"With the symmetric loss (1 − z)/2, the 95% bound holds in {unbounded:.0%} of draws. "
        f"With the ramp, which is also never negative, it holds in {bounded:.0%}.",
        printed=unbounded >= 1 - DELTA,
        corrected=bounded >= 1 - DELTA,
    )


@pytest.mark.claim("niu-theorems-2-4")
def test_estimation_error_coverage_and_rate(found, experiment, slope):
    regret, n = true_risks(ramp) - true_risks(ramp).min(), SIZES[-1]
    for risk in RISKS:
        errors = np.array([regret[experiment[risk, size][2]] for size in SIZES])
        arguments = [experiment[risk, size][0] for size in SIZES]
        bounds = [pu_lib.estimation_error_bound(risk, PRIOR, **each) for each in arguments]
        # Coverage means something only where the bound rules out many of the lines.
        ruled_out = np.mean(regret > bounds[-1])
        assert ruled_out > 1 / 3
        assert np.quantile(errors[-1], 1 - DELTA) <= bounds[-1]
        rate = slope(SIZES, errors.mean(axis=1))
        assert rate < slope(SIZES, bounds)
        found(
            f"For {risk.upper()}, the error has slope {number(rate, 2)}. On {n:,} rows the bound "
            f"rules out {ruled_out:.0%} of the lines, and is "
            f"{bounds[-1] / errors[-1].mean():,.0f} times the mean error."
        )


@pytest.mark.claim("niu-eq-8")
def test_the_excess_error_of_the_pu_minimiser(found, experiment):
    bayes, best = DENSITY[0] @ np.minimum(ETA, 1 - ETA), true_risks(ramp).min()
    excess_errors = true_risks(LOSSES["zero_one"]) - bayes
    chosen = np.concatenate([experiment["pu", n][2] for n in SIZES])
    estimation_errors = true_risks(ramp)[chosen] - best
    shares = excess_errors[chosen] / pu_lib.excess_risk_bound(estimation_errors, best - bayes)
    assert 0.5 < shares.max() <= 1  # so φ could not be halved
    assert np.any(excess_errors[chosen] > pu_lib.excess_risk_bound(estimation_errors))
    found(
        f"For {len(chosen)} PU minimisers of the ramp risk, the excess error is at most "
        f"{shares.max():.0%} of φ applied to the sum of the estimation and approximation errors."
    )


def printed_bounds(prior, n_p, n_n, n_u, r_p, r_n, r_u, lipschitz, delta):
    """Eqs. 7, 9 and 10, term by term."""
    t_p, t_n, t_u = (sympy.sqrt(2 * sympy.log(4 / delta)) / sympy.sqrt(n) for n in (n_p, n_n, n_u))
    rest = 1 - prior
    return {
        "pu": 8 * prior * lipschitz * r_p + 4 * lipschitz * r_u + 2 * prior * t_p + t_u,
        "pn": 4 * prior * lipschitz * r_p + 4 * rest * lipschitz * r_n + prior * t_p + rest * t_n,
        "nu": 4 * lipschitz * r_u + 8 * rest * lipschitz * r_n + t_u + 2 * rest * t_n,
    }


@pytest.mark.claim("niu-theorems-2-4")
def test_the_bounds_are_the_printed_ones(found):
    arguments = {"n_p": 45, "n_n": 5, "n_u": 100, "lipschitz": 0.25, "delta": 0.1}
    complexities = {"p": 0.11, "n": 0.37, "u": 0.05}
    for risk, value in printed_bounds(0.3, 45, 5, 100, 0.11, 0.37, 0.05, 0.25, 0.1).items():
        bound = pu_lib.estimation_error_bound(risk, 0.3, rademacher=complexities, **arguments)
        assert bound == pytest.approx(float(value))
    found("The library's one formula gives each of eqs. 7, 9 and 10, written out term by term.")


@pytest.mark.claim("niu-corollary-5")
def test_substituting_the_assumption(found, experiment):
    symbols = prior, n_p, n_n, n_u, c, lipschitz, delta = sympy.symbols(
        "p a b u c L d", positive=True
    )
    root = sympy.sqrt
    general = printed_bounds(
        prior, n_p, n_n, n_u, c / root(n_p), c / root(n_n), c / root(n_u), lipschitz, delta
    )
    f = 4 * lipschitz * c + root(2 * sympy.log(4 / delta))
    braces = {
        "pn": prior / root(n_p) + (1 - prior) / root(n_n),
        "pu": 2 * prior / root(n_p) + 1 / root(n_u),
        "nu": 1 / root(n_u) + 2 * (1 - prior) / root(n_n),
    }
    point = dict(zip(symbols, (0.3, 45, 5, 100, 1.5, 0.5, DELTA), strict=True))
    for risk in RISKS:
        assert sympy.expand(general[risk] - f * braces[risk]) == 0
        bound = pu_lib.simplified_bound(risk, 0.3, n_p=45, n_n=5, n_u=100, complexity=1.5)
        assert bound == pytest.approx(float(general[risk].subs(point)))
    tighter = pu_lib.estimation_error_bound("pu", PRIOR, **experiment["pu", 160][0])
    simple = pu_lib.simplified_bound("pu", PRIOR, n_p=160, n_u=160, complexity=RADIUS)
    assert tighter <= simple
    found(
        "Putting eq. 5 into eqs. 7, 9 and 10 gives eqs. 11 to 13, by symbolic algebra. "
        f"On our class of lines, that loosens the PU bound by {simple / tighter - 1:.0%}."
    )


@pytest.mark.claim("niu-decomposition")
def test_the_earlier_decomposition(found):
    def halved(t, y):
        return 2 / (y + 3) * ramp(t * y)

    def decomposition(eta):
        on_u = (eta * halved(SCORES, 1) + (1 - eta) * halved(SCORES, -1)) @ DENSITY[0]
        return PRIOR * halved(SCORES, 1) @ POSITIVE + on_u

    assert decomposition(ETA) == pytest.approx(true_risks(ramp))
    gap = np.abs(decomposition(0 * ETA) - true_risks(ramp)).max()
    assert gap > 0.1
    found(
        f"It equals the risk for each of {len(SCORES)} lines. "
        f"If the unlabeled rows are taken to be negative, it is off by up to {gap:.2f}."
    )
