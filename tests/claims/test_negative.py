"""The end of Part I: the non-negative correction of the PU risk."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import brute
from scipy.special import expit, ndtr
from scipy.stats import binom

from pu_lib import LOSSES, NonNegativePUClassifier, Risk, deviation_bound, draw_samples
from pu_lib.book.style import number
from pu_lib.experiments import gaussians

ZERO_ONE, RAMP = LOSSES["zero_one"], LOSSES["ramp"]


def pu_risk(n_p, n_u, prior):
    return Risk.of("pu", np.repeat([1, 0], [n_p, n_u]), prior)


@pytest.mark.claim("negative-memorising")
def test_the_memoriser_attains_both_floors(found):
    scores = np.array(list(product([-1, 0, 1], repeat=7)))
    memoriser = np.repeat([1, -1], [3, 4])
    for prior, loss in product([0.2, 0.5, 0.7], [ZERO_ONE, RAMP]):
        risk = pu_risk(3, 4, prior)
        unbiased, clipped = risk(scores, loss), risk(scores, loss, non_negative=True)
        assert [unbiased.min(), risk(memoriser, loss)] == pytest.approx([-prior, -prior])
        assert [clipped.min(), risk(memoriser, loss, non_negative=True)] == pytest.approx([0, 0])
        # Only the unbiased estimate prefers the memoriser to every other function.
        assert np.isclose(unbiased, -prior).sum() == 1 < np.isclose(clipped, 0).sum()
    assert pu_risk(3, 4, 0.5)(10 * memoriser, LOSSES["hinge"]) < -5
    found(
        f"Among all {len(scores):,} ways to score seven rows −1, 0 or 1, the least estimates are −π "
        "and 0, and the memoriser attains both. Under the hinge loss, which is unbounded, it falls "
        "through the floor of −π."
    )


@pytest.mark.claim("negative-learner")
def test_the_learner_finds_the_least_clipped_objective(found, rng):
    def objective(line, on_p, on_u, floor):
        w, b = line
        accepted_p, accepted_u = expit(w * on_p + b).mean(), expit(w * on_u + b).mean()
        negative_part = accepted_u - 0.5 * accepted_p
        return 0.5 * (1 - accepted_p) + max(floor, negative_part) + 0.01 / 2 * w**2

    gaps, unclipped_gaps = [], []
    for _ in range(5):
        # U has too few positives, so the clip acts.
        on_p, on_u = rng.normal(2, 1, 30), rng.normal(np.repeat([2, -2], [20, 40]))
        X, y = np.concatenate([on_p, on_u])[:, None], np.repeat([1, 0], [30, 60])
        model = NonNegativePUClassifier(0.5, lam=0.01).fit(X, y)
        best, unclipped = (
            brute(objective, [(-6, 6)] * 2, args=(on_p, on_u, floor)) for floor in (0, -np.inf)
        )
        least = objective(best, on_p, on_u, 0)
        assert model.objective_ == pytest.approx(least, abs=0.002)
        gaps.append(objective((model.coef_[0], model.intercept_), on_p, on_u, 0) - least)
        unclipped_gaps.append(objective(unclipped, on_p, on_u, 0) - least)
    assert max(gaps) < 0.002 < min(unclipped_gaps)
    found(
        f"On five problems with one column, its line is within {number(max(gaps), 2)} of the least "
        "objective that a search over all lines finds. The minimiser of the unbiased estimate "
        f"misses it by at least {number(min(unclipped_gaps), 2)}."
    )


def exact_clip(prior, error, n_p, n_u):
    """The chance that the clip acts, and the bias, if a share ``error`` of each class is wrong."""
    in_p, in_u = np.arange(n_p + 1), np.arange(n_u + 1)
    accepted = prior * (1 - error) + (1 - prior) * error
    chances = np.outer(binom.pmf(in_p, n_p, 1 - error), binom.pmf(in_u, n_u, accepted)).ravel()
    is_accepted = [np.r_[in_p[1:] <= i, in_u[1:] <= j] for i, j in product(in_p, in_u)]
    scores, risk = np.where(is_accepted, 1, -1), pu_risk(n_p, n_u, prior)
    clipped = risk(scores, ZERO_ONE, non_negative=True)
    acts = clipped > risk(scores, ZERO_ONE) + 1e-12
    return chances[acts].sum(), chances @ clipped - error


@pytest.mark.claim("negative-bias")
def test_the_exact_bias_is_within_its_bounds(found):
    cases = list(product([0.2, 0.5, 0.8], [0, 0.05, 0.3], [(3, 5), (20, 10), (40, 80)]))
    too_small = 0
    for prior, error, (n_p, n_u) in cases:
        chance, bias = exact_clip(prior, error, n_p, n_u)
        noise = prior**2 / n_p + 1 / n_u
        delta = np.exp(-2 * ((1 - prior) * error) ** 2 / noise)
        assert 0 < chance <= delta
        assert 1e-12 < bias <= min(prior * chance, np.sqrt(noise) / 4) + 1e-12
        too_small += chance > np.exp(-2 * error**2 / noise)
    assert too_small
    found(
        f"In {len(cases)} cases, summed exactly over all samples, the chance and the bias are above "
        "0 and within their bounds. Without the factor 1 − π in the negative part, the bound on the "
        f"chance fails in {too_small} of them."
    )


@pytest.mark.claim("negative-bias")
def test_the_bias_falls_exponentially_unless_the_negative_part_is_zero(found, slope):
    sizes = np.array([15, 30, 60, 120])
    noisy, perfect = ([exact_clip(0.5, error, n, n)[1] for n in sizes] for error in (0.3, 0))
    exponents = -2 * 0.15**2 * sizes / (0.5**2 + 1)  # log Δ
    assert (np.diff(np.log(noisy)) < np.diff(exponents)).all()
    assert slope(sizes, perfect) == pytest.approx(-0.5, abs=0.02)
    found(
        "From 15 rows in each sample to 120, the bias for a classifier with an error of 0.3 falls "
        f"from {number(noisy[0], 2)} to {number(noisy[-1], 2)}, faster than Δ. For a perfect "
        f"classifier it falls only as the power {number(slope(sizes, perfect), 2)} of the size."
    )


@pytest.mark.claim("negative-consistency")
def test_the_clipped_estimate_converges_uniformly(found, rng, slope):
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    lines = 2 * np.column_stack([np.cos(angles), np.sin(angles)])
    truth = gaussians.ramp_risk(lines, 0, 0.5)  # by symmetry, each part is half of this

    def measure(n, given_prior=0.5):
        X, _ = draw_samples("gaussians", 0.5, n, 0, n, rng).training_set("pu")
        scores = lines @ X.T
        clipped = pu_risk(n, n, given_prior)(scores, RAMP, non_negative=True)
        on_p, on_u = RAMP(scores[:, :n]).mean(axis=1), RAMP(-scores[:, n:]).mean(axis=1)
        allowed = np.abs(on_p - truth) + np.abs(on_u - 0.5)  # 2π·deviation on P + that on U
        deviations = np.abs(clipped - truth)
        excess = truth[clipped.argmin()] - truth.min()
        return deviations.max(), excess, (deviations - allowed).max()

    sizes = np.array([10, 100, 1000, 4000])
    deviation, excess, overshoot = np.array([[measure(n) for _ in range(40)] for n in sizes]).T
    assert overshoot.max() < 1e-12
    assert (excess <= 2 * deviation).all()
    bounds = [
        deviation_bound("pu", 0.5, n_p=n, n_u=n, rademacher=dict.fromkeys("pu", np.sqrt(12 / n)))
        for n in sizes
    ]
    slack = (bounds / deviation).min()
    assert slack > 1
    rates = [slope(sizes, values.mean(axis=0)) for values in (deviation, excess)]
    assert rates[0] == pytest.approx(-0.5, abs=0.07)
    assert rates[1] < -0.5
    wrong, _, wrong_overshoot = measure(4000, given_prior=0.7)
    assert wrong > 3 * deviation[:, -1].max()
    assert wrong_overshoot > 0.05
    found(
        f"On {deviation.size} draws and {len(lines)} lines, the clipped estimate is never further "
        "from the closed-form risk than the two samples' own deviations allow. The uniform deviation "
        f"falls as the power {number(rates[0], 2)} of the size, and the estimation error as "
        f"{number(rates[1], 2)}. The bound is loose, by a factor of at least {slack:.0f}. With a "
        f"wrong prior the deviation is still {wrong:.2f} on the largest samples."
    )


@pytest.mark.claim("negative-prior")
def test_too_high_a_prior_caps_the_precision(found):
    # Fine bins along the line between two Gaussian classes stand for unlimited rows.
    edges = np.linspace(-6, 6, 1201)
    positive, negative = np.diff(ndtr(edges - 2)), np.diff(ndtr(edges + 2))
    bins = np.arange(len(positive))
    accepted = bins >= bins[:, None]  # one row for each threshold
    scores = np.tile(np.where(accepted, 1, -1), 2)
    marks = np.repeat([1, 0], len(bins))
    unbiased_precisions = []
    for prior, given in (0.5, 0.6), (0.5, 0.8), (0.2, 0.3), (0.2, 0.5):
        unlabeled = prior * positive + (1 - prior) * negative
        precision = prior * (accepted @ positive) / (accepted @ unlabeled)
        risk = Risk.of("pu", marks, given, sample_weight=np.r_[positive, unlabeled])
        unbiased, clipped = risk(scores, ZERO_ONE), risk(scores, ZERO_ONE, non_negative=True)
        assert ((clipped > unbiased + 1e-12) == (precision > prior / given)).all()
        assert precision[clipped.argmin()] == pytest.approx(prior / given, abs=0.005)
        unbiased_precisions.append(precision[unbiased.argmin()])
        assert unbiased_precisions[-1] > prior / given + 0.1
    found(
        "For four pairs of a true and a given prior, on Gaussians at a distance of 4, the clip acts "
        "on just the thresholds whose precision is above the ratio of the priors. The best "
        "threshold has that precision, to within 0.005. Without the clip it has at least "
        f"{min(unbiased_precisions):.2f}."
    )
