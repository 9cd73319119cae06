"""Niu et al., §1 and §2: the settings, the estimators, and calibration."""

from itertools import product

import numpy as np
import pytest

from pu_lib import LOSSES, Risk, estimate_risk, excess_risk_bound
from pu_lib.book.style import number
from pu_lib.experiments import gaussians

# A distribution on three points, and a classifier's score at each.
PRIOR = 0.3
POSITIVE, NEGATIVE = np.array([0.6, 0.3, 0.1]), np.array([0.1, 0.2, 0.7])
MARGINAL = PRIOR * POSITIVE + (1 - PRIOR) * NEGATIVE
SCORES = np.array([1.7, 0.4, -0.8])


def true_risk(loss):
    return PRIOR * POSITIVE @ loss(SCORES) + (1 - PRIOR) * NEGATIVE @ loss(-SCORES)


def expectation(estimator):
    """Over every possible draw of two positives, one negative and two unlabeled rows."""
    total = 0.0
    for draw in product(range(3), repeat=5):
        p, n, u = list(draw[:2]), list(draw[2:3]), list(draw[3:])
        chance = POSITIVE[p].prod() * NEGATIVE[n].prod() * MARGINAL[u].prod()
        total += chance * estimator(positive=SCORES[p], negative=SCORES[n], unlabeled=SCORES[u])
    return total


@pytest.mark.claim("niu-symmetry")
def test_which_losses_are_symmetric(found):
    z = np.linspace(-5, 5, 1001)
    defects = {name: np.abs(loss(z) + loss(-z) - 1).max() for name, loss in LOSSES.items()}
    symmetric = {name for name, defect in defects.items() if defect < 1e-12}
    assert symmetric == {"zero_one", "ramp", "sigmoid"}
    assert LOSSES["ramp"](np.array([-3, -1, 0, 0.5, 1, 3])).tolist() == [1, 1, 0.5, 0.25, 0, 0]
    found(
        f"For margins from −5 to 5, the sum differs from 1 by at most {number(defects['ramp'], 1)} "
        f"for the ramp, and by up to {defects['hinge']:.0f} for the hinge."
    )


@pytest.mark.claim("niu-unbiased")
def test_expectations_equal_the_risk_by_enumeration(found):
    cases = [("pn", 0), ("pu", 0), ("nu", 0), ("pnu", 0.4), ("pnu", -0.7)]
    biases = [
        expectation(lambda r=risk, m=mix, f=loss, **s: estimate_risk(r, PRIOR, mix=m, loss=f, **s))
        - true_risk(loss)
        for (risk, mix), loss in product(cases, LOSSES.values())
    ]
    assert np.abs(biases).max() < 1e-12
    wrong = expectation(lambda **s: estimate_risk("pu", 0.4, loss="ramp", **s))
    assert abs(wrong - true_risk(LOSSES["ramp"])) > 0.01
    found(
        "Summed over every possible draw of five rows, the largest bias of any estimator "
        f"is {number(np.abs(biases).max(), 1)}."
    )


@pytest.mark.claim("niu-unbiased")
def test_the_folded_form_needs_symmetry(found):
    def bias(risk, loss):
        def folded(positive, negative, unlabeled):
            estimator = Risk.of(risk, np.array([1, 1, -1, 0, 0]), PRIOR).fold()
            return estimator(np.concatenate([positive, negative, unlabeled]), LOSSES[loss])

        return expectation(folded) - true_risk(LOSSES[loss])

    sign, weight, constant = Risk.of("pu", np.array([1, 1, 0, 0, 0, 0]), PRIOR).fold()
    assert sign * weight == pytest.approx([PRIOR] * 2 + [-1 / 4] * 4)
    assert constant == pytest.approx(-PRIOR)
    assert [bias("pu", "ramp"), bias("nu", "ramp")] == pytest.approx([0, 0], abs=1e-12)
    assert bias("pu", "hinge") > 0.1
    found(
        f"The form of eq. 3 needs symmetry: with the hinge, its bias is {bias('pu', 'hinge'):.3f}."
    )


@pytest.mark.claim("niu-unbiased")
def test_errors_fall_as_root_n(found, rng, slope):
    sizes, ramp = [16, 128, 1024], LOSSES["ramp"]
    densities = {"positive": POSITIVE, "negative": NEGATIVE, "unlabeled": MARGINAL}
    rates = []
    for risk in "pn", "pu", "nu":
        rmse = []
        for n in sizes:
            draws = (
                {k: rng.choice(SCORES, n, p=p) for k, p in densities.items()} for _ in range(400)
            )
            estimates = np.array([estimate_risk(risk, PRIOR, loss=ramp, **draw) for draw in draws])
            rmse.append(np.sqrt(np.mean((estimates - true_risk(ramp)) ** 2)))
        rates.append(slope(sizes, rmse))
    assert rates == pytest.approx([-0.5] * 3, abs=0.05)
    found("The errors of PN, PU and NU have slopes {}, {} and {}.".format(*map(number, rates)))


@pytest.mark.claim("niu-settings")
def test_one_sample_needs_the_prior_of_the_unlabeled_rows(found, rng):
    prior, c = 0.4, 0.5
    truth = np.where(rng.random(400_000) < prior, 1, -1)
    scores = gaussians.rows(truth, rng) @ gaussians.MEAN
    labelled = (truth == 1) & (rng.random(len(truth)) < c)
    samples = {"positive": scores[labelled], "unlabeled": scores[~labelled]}
    error = np.mean(np.sign(scores[~labelled]) != truth[~labelled])
    right = estimate_risk("pu", (1 - c) * prior / (1 - c * prior), **samples) - error
    wrong = estimate_risk("pu", prior, **samples) - error
    assert labelled.mean() == pytest.approx(c * prior, abs=0.003)
    assert abs(right) < 0.004
    assert wrong < -0.09
    found(f"With cπ = {c * prior}, the labelled share of a large sample is {labelled.mean():.3f}.")
    found.ours(
        "May one sample be treated as two? The PU estimate of the error on the unlabeled rows is "
        f"then off by {abs(wrong):.3f}. With those rows' own prior it is off by {abs(right):.3f}."
    )


@pytest.mark.claim("niu-theorem-1")
def test_conditional_minimiser_and_psi_transform(found):
    t, eta = np.linspace(-3, 3, 601), np.linspace(0, 1, 100)[:, None]
    theta = np.abs(2 * eta - 1).ravel()

    def psi(loss):
        risk = eta * loss(t) + (1 - eta) * loss(-t)
        wrong_sign = np.where(t * (2 * eta - 1) <= 0, risk, np.inf)
        return wrong_sign.min(axis=1) - risk.min(axis=1), t[risk.argmin(axis=1)]

    transform, minimiser = psi(LOSSES["ramp"])
    assert np.clip(minimiser, -1, 1) == pytest.approx(np.sign(2 * eta - 1).ravel())
    assert transform == pytest.approx(theta / 2)
    assert psi(LOSSES["hinge"])[0] != pytest.approx(theta / 2)
    assert excess_risk_bound(transform / 3, 2 * transform / 3) == pytest.approx(theta)
    found(f"At each of {len(eta)} values of η, the score sign(2η − 1) has the least ramp risk.")
    found.ours(
        "What is the ramp's ψ-transform? Computed from its definition, it differs from θ/2 by "
        f"{number(np.abs(transform - theta / 2).max(), 1)} at most."
    )


@pytest.mark.claim("niu-theorem-1")
def test_excess_error_is_at_most_twice_excess_risk(found, rng):
    scale = 10 ** rng.uniform(-2, 2, 5000)
    w, b = scale[:, None] * rng.normal(size=(5000, 2)), scale * rng.normal(size=5000)
    bayes = gaussians.bayes_error(0.5)
    ratio = (gaussians.error(w, b, 0.5) - bayes) / (gaussians.ramp_risk(w, b, 0.5) - bayes)
    assert 1.9 < ratio.max() <= excess_risk_bound(1.0)
    found(
        f"Over {len(w):,} lines on the artificial data, the excess error is at most "
        f"{ratio.max():.3f} times the excess ramp risk."
    )
