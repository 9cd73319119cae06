"""Dembczyński et al., Appendices A and B: p-Lipschitz metrics, and the two utilities."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom

from pu_lib import Metric, best_decision, expected_utility, population_threshold, utility_gap_bound

F1 = Metric.f_beta(1)


def printed_am(u, v, p):
    return 1 - (v * p - u) / (2 * p * (1 - p))


def printed_gmean(u, v, p):
    return u * (1 - v - p + u) / (p * (1 - p))


def printed_auc(u, v, p):
    return (v - u) * (p - u) / (p * (1 - p))


def confusion(p, recall, false_alarms):
    return np.array(np.broadcast_arrays(p * recall, p * recall + (1 - p) * false_alarms, p))


def share_of_bound(phi, constants, p, rng):
    """The most of the p-Lipschitz bound that any pair uses, near or far, at corners or inside."""
    here = confusion(p, *rng.beta(0.2, 0.2, (2, 40_000)))
    other_p = np.where(rng.random(40_000) < 0.3, p, rng.uniform(0.001, 0.999, 40_000))
    far = confusion(other_p, *rng.beta(0.2, 0.2, (2, 40_000)))
    there = here + 10 ** rng.uniform(-3, 0, 40_000) * (far - here)
    return np.max(np.abs(phi(*here) - phi(*there)) / (constants @ np.abs(here - there) + 1e-9))


@pytest.mark.claim("dkkn-proposition-1")
def test_the_constants_hold_and_cannot_be_halved(found, rng):
    metrics = [Metric.accuracy(), F1, Metric.f_beta(2), Metric.jaccard(), Metric.am()]
    metrics += [Metric.precision(0.1), Metric.linear_fractional((1, 3, -1, 0), (0.5, 1, 2, 1))]
    shares = []
    for metric in metrics:
        shares.append(
            max(share_of_bound(metric, metric.lipschitz(p), p, rng) for p in (0.05, 0.5, 0.9))
        )
        assert 0.5 < shares[-1] <= 1
    assert Metric.accuracy().lipschitz(0.3) == (2, 1, 1)
    assert Metric.f_beta(2).lipschitz(0.1) == pytest.approx((12.5, 2.5, 10))
    assert Metric.jaccard().lipschitz(0.1) == pytest.approx((20, 10, 10))
    assert Metric.am().lipschitz(0.2) == pytest.approx((3.125, 0.625, 3.125))
    found(
        f"For {len(metrics)} metrics the worst pair uses {min(shares):.0%} to {max(shares):.0%} of the bound."
    )


@pytest.mark.claim("dkkn-proposition-1")
def test_precision_needs_its_alpha(found):
    plain, padded = Metric.precision(), Metric.precision(0.05)
    slopes = [(phi(1e-8, 1e-8, 0.1) - phi(0, 1e-8, 0.1)) / 1e-8 for phi in (plain, padded)]
    assert plain.lipschitz(0.1) is None
    assert slopes == pytest.approx([1e8, padded.lipschitz(0.1)[0]])
    found(
        f"At v = 1e-8 the slope in u is {slopes[0]:.0e} for u/v, and {slopes[1]:.0f} for u/(v + 0.05)."
    )


@pytest.mark.claim("dkkn-proposition-1", erratum=4)
def test_the_printed_am_is_shifted(found, rng):
    points = confusion(*rng.uniform(0.01, 0.99, (3, 1000)))
    assert printed_am(*points) == pytest.approx(Metric.am()(*points) + 0.5)
    assert share_of_bound(printed_am, Metric.am().lipschitz(0.2), 0.2, rng) <= 1
    found(f"A perfect classifier has a printed AM of {printed_am(0.3, 0.3, 0.3):.1f}.")


@pytest.mark.claim("dkkn-proposition-1", erratum=5)
def test_the_printed_gmean_and_auc(found, rng):
    p, recall, false_alarms = rng.uniform(0.01, 0.99, (3, 1000))
    points = confusion(p, recall, false_alarms)
    assert printed_gmean(*points) == pytest.approx(Metric.gmean()(*points) ** 2)
    assert printed_auc(*points) == pytest.approx(false_alarms * (1 - recall))
    for phi, p in product((printed_gmean, printed_auc), (0.05, 0.5)):  # products of two rates
        assert share_of_bound(phi, 2 * np.array(Metric.am().lipschitz(p)), p, rng) <= 1
    steepness = Metric.gmean()(1e-12, 0.2, 0.3) / 1e-12
    assert steepness > 1e6
    assert Metric.gmean().lipschitz(0.3) is None
    found(
        f"The printed forms are p-Lipschitz. The true G-mean has slope {steepness:.0e} at u = 1e-12,"
    )
    found(f"and a perfect classifier has a printed AUC of {printed_auc(0.3, 0.3, 0.3):g}.")


def population_f1(threshold):
    """When η is uniform on [0, 1]."""
    return F1((1 - threshold**2) / 2, 1 - threshold, 0.5)


@pytest.mark.claim("dkkn-lemma-1")
def test_the_uniform_gap(found, rng, slope):
    sizes, gaps = [30, 300, 3000], np.empty((3, 200))
    for i, j in np.ndindex(gaps.shape):
        edges = np.r_[1, np.sort(rng.random(sizes[i]))[::-1], 0]
        ends = population_f1(edges[:-1]), population_f1(edges[1:])
        gaps[i, j] = np.abs(ends - expected_utility(edges[1:-1])).max()
    bounds = np.array([utility_gap_bound(max(F1.lipschitz(0.5)), n, 0.05) for n in sizes])
    printed = (
        16 * np.sqrt(2 * np.log(301) / 300) + 12 * np.sqrt(np.log(80) / 600) + 4 / np.sqrt(300)
    )
    slack = bounds / np.quantile(gaps, 0.95, axis=1)
    assert bounds[1] == pytest.approx(printed)
    assert slack.min() > 1
    assert slope(sizes, gaps.mean(axis=1)) == pytest.approx(-0.5, abs=0.05)
    found(
        f"The gap has slope {slope(sizes, gaps.mean(axis=1)):.2f}; "
        f"the bound is {slack.mean():.0f} times its 95% quantile."
    )


@pytest.mark.claim("dkkn-lemma-1")
def test_the_lower_bound(found):
    true_positives = Metric.linear_fractional((0, 1, 0, 0), (1, 0, 0, 0))
    for n in 20, 200:
        utilities = [expected_utility(np.arange(n) < k, true_positives)[n] for k in range(n + 1)]
        scaled = np.sqrt(n) * binom.pmf(range(n + 1), n, 0.5) @ np.abs(0.5 - np.array(utilities))
        assert scaled == pytest.approx(1 / np.sqrt(2 * np.pi), rel=0.02)
    found(f"For Φ = u, √n times the mean gap is {scaled:.3f} at n = {n}.")


@pytest.mark.claim("dkkn-lemma-1", erratum=6)
def test_two_steps_of_the_proof(found):
    n = 1000
    counts = np.arange(n + 1)

    def deviation(eta):
        return binom.pmf(counts, n, eta) @ np.abs(counts / n - eta)

    assert np.sqrt(0.01 / (4 * n)) < deviation(0.01) < np.sqrt(1 / (4 * n))
    # With η = ½ and Φ = |p − ½|, only P_p is not 0, and the gap comes from the labels alone.
    gap = expected_utility(np.full(n, 0.5), lambda u, v, p: np.abs(p - 0.5))[0]
    assert gap == pytest.approx(deviation(0.5))
    assert 0 < gap <= 1 / (2 * np.sqrt(n))
    found(
        f"At η = 0.01, E|u − û| = {deviation(0.01):.4f} exceeds √(u/4n) = {np.sqrt(0.01 / 4 / n):.4f}."
    )
    found(f"A metric with U = V = 0 has a gap of {gap:.4f}, where the printed term allows none.")


@pytest.mark.claim("dkkn-thresholds")
def test_every_selection_of_eight_rows(found, rng):
    sets = np.array(list(product([0, 1], repeat=8)))
    u, v, p = sets @ sets.T / 8, sets.mean(axis=1)[:, None], sets.mean(axis=1)
    metrics = [
        F1,
        Metric.f_beta(3),
        Metric.jaccard(),
        Metric.am(),
        Metric.gmean(),
        Metric.accuracy(),
    ]
    for metric, eta in product(metrics, rng.beta(0.6, 1, (10, 8))):
        chances = np.where(sets, eta, 1 - eta).prod(axis=1)
        test = metric(u, v, p) @ chances
        best_of_size = [test[sets.sum(axis=1) == k].max() for k in range(9)]
        assert expected_utility(eta, metric) == pytest.approx(best_of_size)
        decision = best_decision(eta, metric)
        assert decision.selected.tolist() == sets[test.argmax()].tolist()
        population = metric(sets @ eta / 8, v.ravel(), eta.mean())
        best = population_threshold(eta, metric)
        assert best.utility == pytest.approx(population.max())
        assert (eta >= best.threshold).tolist() == sets[population.argmax()].tolist()
    falling = sets[((v - 2 * u) @ chances).argmax()].astype(
        bool
    )  # not monotone: it picks the unlikeliest
    assert eta[falling].max() < eta[~falling].min()
    found(f"Of all {len(sets)} selections, a top k is best in each of {10 * len(metrics)} cases.")


@pytest.mark.claim("dkkn-theorem-1")
def test_the_optima_converge(found, rng, slope):
    threshold = (3 - np.sqrt(5)) / 2  # the root of t = F(t)/2
    assert population_threshold(np.linspace(0, 1, 20_001)).threshold == pytest.approx(
        threshold, abs=1e-4
    )
    sizes, losses = [20, 200, 2000], np.empty((3, 200, 2))
    for i, j in np.ndindex(losses.shape[:2]):
        eta = rng.random(sizes[i])
        decision = best_decision(eta)
        losses[i, j] = (
            population_f1(threshold) - population_f1(eta[decision.selected].min()),
            decision.utility - expected_utility(eta)[np.sum(eta >= threshold)],
        )
        assert (
            -1e-12 <= losses[i, j].min() <= losses[i, j].max() <= 2 * utility_gap_bound(4, sizes[i])
        )
    slopes = [slope(sizes, loss) for loss in losses.mean(axis=1).T]
    assert max(slopes) < -0.5
    found(
        f"The losses have slopes {slopes[0]:.2f} in population utility and {slopes[1]:.2f} in ETU."
    )


def three_regions(alpha, counts):
    return np.repeat([1, 1 - np.sqrt(alpha), 0], counts)


@pytest.mark.claim("dkkn-theorem-2")
def test_the_finite_sample_split(found):
    alpha, precision = 1e-4, Metric.precision(1e-4)
    threshold = population_threshold(three_regions(alpha, [2, 50, 48]), precision).threshold
    assert 1 - np.sqrt(alpha) < threshold <= 1
    gaps = []
    for counts in [0, 10, 10], [1, 10, 9], [1, 60, 59], [3, 0, 17]:
        eta = three_regions(alpha, counts)
        decision = best_decision(eta, precision)
        takes_second = counts[0] / len(eta) < np.sqrt(alpha) - alpha
        assert decision.selected.tolist() == np.repeat([True, takes_second, False], counts).tolist()
        gaps.append(decision.utility - expected_utility(eta, precision)[np.sum(eta >= threshold)])
    assert gaps[0] > 0.98
    assert gaps[1] == gaps[3] == 0
    found(f"On a batch without a sure positive, the ETU rule is ahead by {gaps[0]:.3f}.")


@pytest.mark.claim("dkkn-theorem-2", erratum=7)
def test_the_missing_condition_and_the_empty_case(found, rng):
    def takes_second(alpha, epsilon, counts):
        eta = np.repeat([1, 1 - epsilon, 0], counts)
        return population_threshold(eta, Metric.precision(alpha)).threshold <= 1 - epsilon

    # With α = 0.01 the condition is a mass above √α − α = 0.09.
    assert [takes_second(0.01, 0.1, [m, 500, 500 - m]) for m in (89, 91)] == [True, False]
    for alpha in 10 ** rng.uniform(-4, 0, 200):
        assert takes_second(alpha, rng.random() * alpha / (1 + alpha), rng.integers(1, 50, 3))
    least = next(m for m in range(1, 500) if not takes_second(0.01, 0.1, [m, 500, 500 - m]))
    found(
        f"At α = 0.01, Proposition 2 holds only from a mass of {least / 1000}. In all 200 instances"
    )
    found("of Corollary 1's second case, the population optimum selects the second region too.")
