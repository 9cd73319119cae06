"""Niu et al., §3.1 and §3.4: beyond a fixed class of hyperplanes, and beyond the ramp."""

from itertools import product

import numpy as np
import pytest

from pu_lib import LOSSES, Risk, excess_risk_bound, rademacher_complexity
from pu_lib.book.style import number

ramp = LOSSES["ramp"]


def tree_complexity(signs, leaves):
    """For trees with values ±1 on one feature, whose sorted rows have these signs. Exact."""
    sums = np.pad(signs.cumsum(axis=1), [(0, 0), (1, 0)])
    best = np.abs(sums)  # the best fit to each prefix of the rows, with the leaves so far
    for _ in range(leaves - 1):
        best = np.maximum(
            np.maximum.accumulate(best - sums, axis=1) + sums,
            np.maximum.accumulate(best + sums, axis=1) - sums,
        )
    return best[:, -1].mean() / signs.shape[1]


@pytest.mark.claim("niu-eq-5-classes")
def test_trees_of_bounded_size(found, rng, slope):
    signs = np.array(list(product([-1, 1], repeat=8)))
    trees = signs[np.count_nonzero(np.diff(signs), axis=1) < 4]
    assert tree_complexity(signs, 4) == pytest.approx((signs @ trees.T).max(axis=1).mean() / 8)

    sizes = [256, 1024, 4096]
    rate = slope(sizes, [tree_complexity(rng.choice([-1, 1], (200, n)), 4) for n in sizes])
    unlimited = tree_complexity(rng.choice([-1, 1], (20, 256)), leaves=256)
    assert rate == pytest.approx(-0.5, abs=0.05)
    assert unlimited == 1
    found(f"For trees with four leaves on one feature, the complexity has slope {number(rate, 2)}.")
    found.ours(
        f"Must the size be bounded? With a leaf for each row, the complexity is {unlimited:g}."
    )


@pytest.mark.claim("niu-eq-5-classes")
def test_networks_with_bounded_weights(found, rng, slope):
    """One ReLU layer of any width: the outer weights have ℓ₁ norm 1, so one unit is best."""

    def circle(n):
        angles = rng.uniform(0, 2 * np.pi, n)
        return np.column_stack([np.cos(angles), np.sin(angles)])

    sizes, units, complexities = [64, 256, 1024], circle(200), []
    for n in sizes:
        X, signs = circle(n), rng.choice([-1, 1], (400, n))
        complexities.append(np.abs(signs @ np.maximum(X @ units.T, 0)).max(axis=1).mean() / n)
        # A line is the difference of two units, and the contraction lemma bounds the other side.
        assert 1 / 2 < complexities[-1] / rademacher_complexity(X, draws=400) < 2
    assert slope(sizes, complexities) == pytest.approx(-0.5, abs=0.05)
    found(
        "For networks with one hidden layer and bounded weights, the complexity has "
        f"slope {number(slope(sizes, complexities), 2)}."
    )


@pytest.mark.claim("niu-eq-8")
def test_each_calibrated_loss_has_its_own_phi(found, rng):
    scores, theta = np.linspace(-20, 20, 801), np.linspace(0, 1, 201)

    def conditional_risk(loss, eta, t):
        return eta * loss(t) + (1 - eta) * loss(-t)

    def psi(loss):
        risks = conditional_risk(loss, (1 + theta[:, None]) / 2, scores)
        return risks[:, scores <= 0].min(axis=1) - risks.min(axis=1)

    eta = rng.uniform(0.05, 0.95, (2000, 2))  # distributions on two equally likely points
    g = rng.normal(size=eta.shape) * 10 ** rng.uniform(-2, 1, eta.shape)
    excess_error = (np.abs(2 * eta - 1) * (np.sign(g) != np.sign(2 * eta - 1))).mean(axis=1)
    shares = {}
    for name in "ramp", "sigmoid", "hinge", "logistic", "squared":
        loss = LOSSES[name]
        least = conditional_risk(loss, eta[..., None], scores).min(axis=2)
        excess_risk = (conditional_risk(loss, eta, g) - least).mean(axis=1)
        phi = np.interp(excess_risk, psi(loss), theta)
        shares[name] = np.max(excess_error[phi > 0.1] / phi[phi > 0.1])
    assert all(0.95 < share < 1.01 for share in shares.values())
    assert excess_risk_bound(psi(ramp) / 3, 2 * psi(ramp) / 3) == pytest.approx(theta)
    assert not psi(lambda z: 1 - ramp(z)).any()  # symmetric but not calibrated: no φ exists
    found(
        f"For each of {len(shares)} calibrated losses, φ is computed by inverting ψ. Over "
        f"{len(eta):,} random problems, the excess error stays within φ of the excess risk, "
        f"and reaches at least {min(shares.values()):.0%} of it."
    )


def histogram_excess_error(bins, n, rng):
    """Of the PU minimiser over step functions into [−1, 1], with x uniform and η(x) = x²."""
    x = np.r_[rng.random(n) ** (1 / 3), rng.random(n)]
    sign, weight, _ = Risk.of("pu", np.repeat([1, 0], n), 1 / 3).fold()
    selected = np.bincount((x * bins).astype(int), sign * weight, bins) > 0
    edges = np.linspace(0, 1, bins + 1)
    gain, best = 2 * edges**3 / 3 - edges, 2 / 3 / np.sqrt(2) - 1 / 3  # integrals of 2η − 1
    return best - np.diff(gain)[selected].sum()


@pytest.mark.claim("niu-consistency")
def test_a_growing_class_approaches_the_bayes_error(found, rng, slope):
    def mean_excess(bins):
        return [
            np.mean([histogram_excess_error(bins(n), n, rng) for _ in range(30)]) for n in sizes
        ]

    sizes = [100, 1000, 30_000]
    growing = mean_excess(lambda n: round(n ** (1 / 3)))
    fixed, too_fast = mean_excess(lambda n: 2), mean_excess(lambda n: n)
    assert slope(sizes, growing) < -1 / 3  # the rate of the bound, √(bins/n)
    assert 0 < 20 * growing[-1] < min(fixed[-1], too_fast[-1])
    found(
        f"For step functions with ∛n steps, the excess error falls from {growing[0]:.3f} on "
        f"{sizes[0]} rows to {growing[-1]:.4f} on {sizes[-1]:,}. It is then still {fixed[-1]:.3f} "
        f"for a fixed class of two steps, and {too_fast[-1]:.3f} for a class of n steps."
    )
