"""Dembczyński et al., Appendices A and B: p-Lipschitz metrics, and the two utilities."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, norm
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score

from pu_lib import Metric, best_decision, expected_utility, population_threshold, utility_gap_bound
from pu_lib.book.style import number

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
        f"For each of {len(metrics)} metrics, the worst of many random pairs of confusion matrices "
        f"uses {min(shares):.0%} to {max(shares):.0%} of the bound with our constants."
    )


@pytest.mark.claim("dkkn-proposition-1")
def test_precision_needs_its_alpha(found):
    plain, padded = Metric.precision(), Metric.precision(0.05)
    slopes = [(phi(1e-8, 1e-8, 0.1) - phi(0, 1e-8, 0.1)) / 1e-8 for phi in (plain, padded)]
    assert plain.lipschitz(0.1) is None
    assert slopes == pytest.approx([1e8, padded.lipschitz(0.1)[0]])
    found(
        "The denominator must be bounded from below. At v = 10⁻⁸, the "
        f"slope in u is {slopes[0]:,.0f} for u/v, and {slopes[1]:.0f} for u/(v + 0.05)."
    )


def random_classifier(rng):
    """Labels, selections, and the shares (u, v, p) that they give."""
    y = rng.random(500) < 0.3
    selected = rng.random(500) < np.where(y, 0.8, 0.25)
    return y, selected, (np.mean(y & selected), selected.mean(), y.mean())


@pytest.mark.claim("dkkn-proposition-1")
def test_the_printed_am(found, rng):
    y, selected, shares = random_classifier(rng)
    textbook, printed = balanced_accuracy_score(y, selected), printed_am(*shares)
    assert Metric.am()(*shares) == pytest.approx(textbook)
    assert 0.5 < share_of_bound(printed_am, Metric.am().lipschitz(0.2), 0.2, rng) <= 1
    found.error(
        4,
        f"Where the mean of the two rates is {textbook:.3f}, the printed AM is {printed:.3f}. "
        "The correction subtracts ½, which changes no constant.",
        printed=np.isclose(printed, textbook),
        corrected=np.isclose(printed - 0.5, textbook),
    )


@pytest.mark.claim("dkkn-proposition-1")
def test_the_printed_gmean_and_auc(found, rng):
    for phi, p in product((printed_gmean, printed_auc), (0.05, 0.5)):  # products of two rates
        assert 0.5 < share_of_bound(phi, 2 * np.array(Metric.am().lipschitz(p)), p, rng) <= 1
    steepness = Metric.gmean()(1e-12, 0.2, 0.3) / 1e-12
    assert steepness > 1e6
    assert Metric.gmean().lipschitz(0.3) is None

    y, selected, shares = random_classifier(rng)
    specificity, recall = recall_score(y, selected, average=None)
    gmean, auc = np.sqrt(recall * specificity), roc_auc_score(y, selected)
    assert Metric.gmean()(*shares) == pytest.approx(gmean)
    found.error(
        5,
        f"Where the G-mean is {gmean:.3f} and the AUC is {auc:.3f}, the printed formulas give "
        f"{printed_gmean(*shares):.3f} and {printed_auc(*shares):.3f}. The correction renames "
        "them: they are the squared G-mean and the product of the error rates, and both are "
        f"p-Lipschitz. The G-mean itself is not, with a slope of {steepness:,.0f} near u = 0.",
        printed=np.allclose([printed_gmean(*shares), printed_auc(*shares)], [gmean, auc]),
        corrected=np.allclose(
            [printed_gmean(*shares), printed_auc(*shares)],
            [gmean**2, (1 - recall) * (1 - specificity)],
        ),
    )


def population_utility(metric, threshold):
    """When η is uniform on [0, 1]."""
    return metric((1 - threshold**2) / 2, 1 - threshold, 0.5)


def uniform_gap(metric, eta):
    """The largest gap between the two utilities, over all thresholds."""
    edges = np.r_[1, np.sort(eta)[::-1], 0]
    ends = population_utility(metric, edges[:-1]), population_utility(metric, edges[1:])
    return np.abs(ends - expected_utility(eta, metric)).max()


@pytest.mark.claim("dkkn-lemma-1")
def test_the_uniform_gap_falls_as_root_n(found, rng, slope):
    sizes = [30, 300, 3000]
    gaps = [np.mean([uniform_gap(F1, rng.random(n)) for _ in range(200)]) for n in sizes]
    rate = slope(sizes, gaps)
    assert rate == pytest.approx(-0.5, abs=0.05)
    assert rate < slope(sizes, [utility_gap_bound(4, n) for n in sizes])
    found(f"For F1, the largest gap over all thresholds has slope {number(rate, 2)}.")


@pytest.mark.claim("dkkn-lemma-1")
def test_the_bound_on_a_batch_large_enough_to_break_it(found, rng):
    """No F1 gap exceeds 1, so the bound says nothing until it is well below that."""
    n, lipschitz = 100_000, max(F1.lipschitz(0.5))
    bound = utility_gap_bound(lipschitz, n, 0.05)
    printed = 4 * np.sqrt(2 * np.log(n + 1) / n) + 3 * np.sqrt(np.log(80) / (2 * n)) + n**-0.5
    assert bound == pytest.approx(4 * printed)
    gaps = [uniform_gap(F1, rng.random(n)) for _ in range(10)]
    other_population = uniform_gap(F1, rng.random(n) ** 8)
    assert max(gaps) <= bound < other_population
    found(
        f"On {n:,} rows the bound is {bound:.2f}, and the largest gap in {len(gaps)} batches is "
        f"{max(gaps):.4f}. A batch from another population breaks it, with {other_population:.2f}."
    )


@pytest.mark.claim("dkkn-lower-bound")
def test_the_lower_bound(found):
    """Φ = u, every row is selected, and each η is 0 or 1 by a fair coin. Summed exactly."""
    true_positives = Metric.linear_fractional((0, 1, 0, 0), (1, 0, 0, 0))
    for n in 21, 201:
        utilities = [expected_utility(np.arange(n) < k, true_positives)[n] for k in range(n + 1)]
        chances = binom.pmf(range(n + 1), n, 0.5)
        scaled_gaps = np.sqrt(n) * np.abs(0.5 - np.array(utilities))
        c = chances @ scaled_gaps
        often = chances[scaled_gaps >= c / 2].sum()
        assert c == pytest.approx(1 / np.sqrt(2 * np.pi), rel=0.02)
        assert often >= c**2
        assert often == pytest.approx(2 * norm.sf(c), abs=0.05)
    found(
        f"On {n} rows, the mean gap is c/√n with c = {c:.3f}. The gap is at least half of that "
        f"with probability {often:.2f}, where the proof promises c² = {c**2:.2f}."
    )


@pytest.mark.claim("dkkn-lemma-1")
def test_two_steps_of_the_proof(found):
    n = 1000
    counts = np.arange(n + 1)

    def deviation(eta):
        return binom.pmf(counts, n, eta) @ np.abs(counts / n - eta)

    # With η = ½ and Φ = |p − ½|, the gap comes from the labels alone.
    constant_u, constant_v, constant_p = 0, 0, 1
    gap = expected_utility(np.full(n, 0.5), lambda u, v, p: np.abs(p - 0.5))[0]
    assert gap == pytest.approx(deviation(0.5))
    printed = (constant_u + constant_v) / (2 * np.sqrt(n))
    corrected = (constant_u + constant_p) / (2 * np.sqrt(n))
    found.error(
        6,
        f"A metric of p alone has a gap of {gap:.4f}. The proof's last term allows {printed:g} "
        f"as printed, and {corrected:.4f} with P in the place of V.",
        printed=gap <= printed,
        corrected=gap <= corrected,
    )
    printed, corrected = np.sqrt(0.01 / (4 * n)), np.sqrt(1 / (4 * n))
    found.error(
        6,
        f"At η = 0.01, the mean deviation of û is {deviation(0.01):.4f}. The proof bounds it by "
        f"√(u/4n) = {printed:.4f}, but needs only √(1/4n) = {corrected:.4f}.",
        printed=deviation(0.01) <= printed,
        corrected=deviation(0.01) <= corrected,
    )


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
    # A metric that falls as u grows picks the unlikeliest rows instead.
    falling = sets[((v - 2 * u) @ chances).argmax()].astype(bool)
    assert eta[falling].max() < eta[~falling].min()
    found(
        f"Of all {len(sets)} selections from eight rows, the best under either utility is a set "
        f"of likeliest rows, for each of {len(metrics)} metrics on ten random batches."
    )


@pytest.mark.claim("dkkn-theorem-1")
def test_the_optima_converge(found, rng, slope):
    best = (3 - np.sqrt(5)) / 2  # the root of t = F(t)/2
    on_a_grid = population_threshold(np.linspace(0, 1, 20_001)).threshold
    assert on_a_grid == pytest.approx(best, abs=1e-4)

    def losses(eta, threshold):
        """What the ETU rule loses on the population, and what a threshold loses on the batch."""
        decision = best_decision(eta)
        return (
            population_utility(F1, best) - population_utility(F1, eta[decision.selected].min()),
            decision.utility - expected_utility(eta)[np.sum(eta >= threshold)],
        )

    sizes = [20, 200, 2000]
    draws = np.array([[losses(rng.random(n), best) for _ in range(200)] for n in sizes])
    means = draws.mean(axis=1)
    rates = slope(sizes, means[:, 0]), slope(sizes, means[:, 1])
    at_half = losses(rng.random(sizes[-1]), 0.5)[1]
    assert draws.min() > -1e-12
    assert max(rates) < -0.5  # faster than the bound
    assert at_half > 20 * draws[-1].max()
    found(
        f"For F1, the ETU rule's loss in population utility has slope {number(rates[0], 2)}, and "
        f"the population rule's loss in ETU has slope {number(rates[1], 2)}. On {sizes[-1]:,} rows "
        f"neither exceeds {number(draws[-1].max(), 2)}, while a threshold of ½ loses {at_half:.3f}."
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


@pytest.mark.claim("dkkn-theorem-2")
def test_the_missing_condition_and_the_empty_case(found, rng):
    def takes_second(alpha, epsilon, counts):
        eta = np.repeat([1, 1 - epsilon, 0], counts)
        return population_threshold(eta, Metric.precision(alpha)).threshold <= 1 - epsilon

    # With α = 0.01 the condition is a mass above √α − α = 0.09.
    assert [takes_second(0.01, 0.1, [m, 500, 500 - m]) for m in (89, 91)] == [True, False]
    for alpha in 10 ** rng.uniform(-4, 0, 200):
        assert takes_second(alpha, rng.random() * alpha / (1 + alpha), rng.integers(1, 50, 3))
    least = next(m for m in range(1, 500) if not takes_second(0.01, 0.1, [m, 500, 500 - m]))
    found.note(
        7,
        f"At α = 0.01, Proposition 2 holds once the first region has a mass of {least / 1000}. In "
        "each of 200 instances of Corollary 1's second case, the population optimum selects the "
        "second region too.",
    )
