"""Part III: what positives and unlabeled rows can say about the prior."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog, minimize_scalar
from scipy.special import logit

from pu_lib import best_bin
from pu_lib.book.style import number
from pu_lib.experiments import gaussians


def uniform_scores(rng, n, prior):
    """Positives on [1, 3] and negatives on [0, 2], so the bin from 2 up is pure."""
    return rng.uniform(0, 2, n) + (rng.random(n) < prior)


def noise(n, delta=0.1):
    return np.sqrt(np.log(4 / delta) / (2 * n))


@pytest.mark.claim("prior-ceiling")
def test_the_largest_compatible_prior_is_the_least_ratio(found, rng):
    regions = np.array(list(product([0, 1], repeat=4)))[1:]
    for prior, pure in product([0.1, 0.3, 0.7], [True, False]):
        positive, negative = rng.dirichlet([8] * 4, 2)
        negative[0] *= not pure
        unlabeled = prior * positive + (1 - prior) * negative / negative.sum()
        # The most of the positives' density that can be taken from U's, and leave none below 0.
        largest = linprog([-1], A_ub=positive[:, None], b_ub=unlabeled).x[0]
        assert largest == pytest.approx(min(regions @ unlabeled / (regions @ positive)))
        assert largest == pytest.approx(prior) if pure else largest > prior + 0.05

        posterior = prior * positive / unlabeled
        on_p, on_u = (posterior.repeat((2e5 * p).astype(int)) for p in (positive, unlabeled))
        assert best_bin(on_p, on_u).value == pytest.approx(largest, abs=0.02)
    found(
        "On six problems with four kinds of row, a linear program for the largest compatible prior "
        "gives the least ratio over all regions. It is the true prior on just the three that have "
        "a pure region."
    )


@pytest.mark.claim("prior-ceiling")
def test_a_floor_that_suits_one_problem_fails_on_its_twin(found, rng):
    def floor(prior, look_alikes):
        """The estimate, less twice its distance from the 90% ceiling."""
        imitating = rng.random(20_000) < look_alikes
        on_u = uniform_scores(rng, 20_000, np.where(imitating, 1, prior))
        result = best_bin(uniform_scores(rng, 20_000, 1), on_u)
        return 3 * result.value - 2 * result.ceiling

    plain = np.array([floor(0.44, 0) for _ in range(20)])
    twin = np.array([floor(0.3, 0.2) for _ in range(20)])
    assert twin.mean() == pytest.approx(plain.mean(), abs=0.01)
    assert plain.max() < 0.44
    assert twin.min() > 0.3
    found(
        f"A cautious floor averages {plain.mean():.2f} on a problem whose prior is 0.44, and never "
        f"exceeds that prior. On a problem with the same P and U and a prior of 0.3, it averages "
        f"{twin.mean():.2f}, and is wrong in all {len(twin)} draws."
    )


@pytest.mark.claim("prior-sample-ceiling")
def test_the_ceiling_from_samples_holds(found, rng):
    # With no overlap every bin is pure, so the noise has the most chances to do harm.
    draws = [(rng.random(100), rng.random(100) - (rng.random(100) > 0.6)) for _ in range(1000)]
    results = [best_bin(*draw, delta=0.5) for draw in draws]
    ceilings, values = np.array([(result.ceiling, result.value) for result in results]).T
    assert np.mean(ceilings < 0.6) <= 0.5 < np.mean(values < 0.6)
    assert ceilings.mean() <= (0.6 + noise(100, 0.5)) / (1 - noise(100, 0.5))
    found(
        f"With δ = 0.5 and 100 rows in each sample, the limit is below the prior in "
        f"{np.mean(ceilings < 0.6):.1%} of {len(draws):,} draws. The estimate itself is below it in "
        f"{np.mean(values < 0.6):.0%}."
    )


@pytest.mark.claim("prior-best-bin")
def test_a_pure_bin_gives_the_root_n_rate(found, rng, slope):
    sizes, rmse, worst = [400, 2500, 16_000], [], 0
    for n in sizes:
        draws = ((uniform_scores(rng, n, 1), uniform_scores(rng, n, 0.3)) for _ in range(150))
        errors = np.array([best_bin(*draw).value - 0.3 for draw in draws])
        bound = 4.02 * 2 * noise(n) / 0.5
        worst = max(worst, abs(errors).max() / bound)
        rmse.append(np.sqrt(np.mean(errors**2)))
    assert worst < 1
    assert slope(sizes, rmse) == pytest.approx(-0.5, abs=0.07)
    found(
        f"When half of the positives lie above every negative, the error has the slope "
        f"{number(slope(sizes, rmse), 2)}, and never exceeds {worst:.0%} of the upper bound."
    )


@pytest.mark.claim("prior-shift")
def test_a_new_prior_moves_only_the_intercept(found):
    w, old = 2 * gaussians.MEAN, 0.3
    for new in 0.05, 0.6, 0.9:
        best = minimize_scalar(lambda b, new=new: gaussians.error(w, b, new), bounds=(-9, 9))
        factor = new / (1 - new) / (old / (1 - old))
        assert best.x == pytest.approx(logit(old) + np.log(factor), abs=1e-3)
        assert best.fun == pytest.approx(gaussians.bayes_error(new))
        assert gaussians.error(w, logit(old), new) > best.fun + 0.03
    found("For three new priors, a numerical search finds the intercept that the odds predict.")


@pytest.mark.claim("prior-shift")
def test_any_region_gives_the_change_in_the_share_of_negatives(found, rng):
    def factor(cut, look_alikes=0):
        old = uniform_scores(rng, 400_000, 0.3)
        new = uniform_scores(rng, 400_000, np.where(rng.random(400_000) < look_alikes, 1, 0.65))
        recall = np.mean(uniform_scores(rng, 400_000, 1) > cut)
        return (recall - np.mean(new > cut)) / (recall - np.mean(old > cut))

    factors, changed = [factor(cut) for cut in (0.8, 1.5, 2.2)], factor(1.5, look_alikes=0.4)
    assert factors == pytest.approx([0.5] * 3, abs=0.015)
    assert changed < 0.4
    found(
        "When the share of negatives halves, three regions give the factors "
        "{:.2f}, {:.2f} and {:.2f}. If the negatives change too, the formula gives {:.2f}.".format(
            *factors, changed
        )
    )
