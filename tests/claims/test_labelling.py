"""Part III: what biased labelling does, and what propensity weights repair."""

from itertools import product

import numpy as np
import pytest

from pu_lib import LOSSES, ConvexPUClassifier, RampClassifier, Risk, best_bin, estimate_risk
from pu_lib.book.style import number

# Four equally common kinds of row, their posteriors, and three labellers' propensities.
ETA = np.array([0.1, 0.4, 0.6, 1.0])
TYPICAL, OBVIOUS, UNEVEN = np.array([[0.4] * 4, [0.1, 0.1, 0.9, 0.9], [0.9, 0.8, 0.1, 0.3]])


def exact_table(eta, e, rows=10_000):
    """The kinds of the labelled and of the unlabeled rows, in exactly their expected numbers."""
    labelled = np.rint(rows * eta * e).astype(int)
    return np.arange(4).repeat(labelled), np.arange(4).repeat(rows - labelled)


def counted_hidden(eta, e):
    """The best bin's count, with the chance of a label as the score."""
    labelled, unlabeled = exact_table(eta, e, rows=100_000)
    return best_bin((eta * e)[labelled], (eta * e)[unlabeled]).value * len(unlabeled) / 100_000


@pytest.mark.claim("labelling-covariance")
def test_the_bias_of_the_risk_is_a_covariance(found):
    g, biases = np.array([-2, -0.5, 0.3, 1.5]), {}
    for (name, loss), (i, e) in product(LOSSES.items(), enumerate([TYPICAL, OBVIOUS, UNEVEN])):
        on_p = g[exact_table(ETA, e)[0]]
        estimate = estimate_risk("pu", ETA.mean(), positive=on_p, unlabeled=g, loss=name)
        biases[name, i] = estimate - np.mean(ETA * loss(g) + (1 - ETA) * loss(-g))
        covariance = np.cov(e, loss(g) - loss(-g), aweights=ETA, bias=True)[0, 1]
        c = np.average(e, weights=ETA)
        assert biases[name, i] == pytest.approx(ETA.mean() * covariance / c, abs=1e-12)
    assert biases["zero_one", 1] < -0.1 < 0.1 < biases["zero_one", 2]
    found(
        "The formula is exact for every loss and three labellers. The estimate of the error has "
        f"the bias {number(biases['zero_one', 1], 2)} when the obvious positives are favoured, and "
        f"{number(biases['zero_one', 2], 2)} when the doubtful ones are."
    )


@pytest.mark.claim("labelling-ranking")
def test_the_ranking_survives_only_some_labellers(found):
    def learned_order(e):
        labelled, _ = exact_table(ETA, e, rows=100)
        kinds, y = np.r_[labelled, 0:4], np.repeat([1, 0], [len(labelled), 4])
        model = ConvexPUClassifier(ETA.mean(), "squared", 1e-6).fit(np.eye(4)[kinds], y)
        return model.decision_function(np.eye(4)).argsort().tolist()

    def hidden_order(e):
        return np.argsort((1 - e) * ETA / (1 - e * ETA)).tolist()

    assert learned_order(TYPICAL) == learned_order(OBVIOUS) == hidden_order(TYPICAL) == [0, 1, 2, 3]
    assert learned_order(UNEVEN) == np.argsort(UNEVEN * ETA).tolist() != [0, 1, 2, 3]
    assert hidden_order(OBVIOUS) == [0, 2, 1, 3]
    found(
        "On four kinds of row, a PU learner finds the posterior's order under a constant and under "
        "a rising propensity, and loses it under an uneven one. The rising propensity does reverse "
        "two kinds' chances of hiding a positive."
    )


@pytest.mark.claim("labelling-ceiling")
def test_the_ceiling_assumes_the_most_thorough_labelling_everywhere(found):
    shares = []
    for e in TYPICAL, OBVIOUS, UNEVEN:
        f, c = e * ETA, np.average(e, weights=ETA)
        count, hidden = counted_hidden(ETA, e), np.sum((1 - e) * ETA)
        assert count == pytest.approx(f.sum() * (1 - f.max()) / f.max(), rel=0.05)
        assert (count < 0.999 * hidden) == (f.max() > c + 1e-9)
        shares.append(count / hidden)
    assert shares[0] == pytest.approx(1)
    assert shares[1] < 0.5
    found(
        "With a pure region and no sampling noise, the best bin counts {:.0%} of the hidden "
        "positives under typical labels, {:.0%} when the obvious ones are favoured, and {:.0%} when "
        "the doubtful ones are.".format(*shares)
    )


@pytest.mark.claim("labelling-invisible")
def test_a_biased_table_has_a_typical_twin(found, rng):
    def cells(eta, e, rows=400_000):
        """In a simulated table, the share of rows that are of each kind and labelled, and hidden."""
        kind = rng.integers(4, size=rows)
        positive = rng.random(rows) < eta[kind]
        labelled = positive & (rng.random(rows) < e[kind])
        return np.bincount(kind, labelled) / rows, np.mean(positive & ~labelled)

    f = OBVIOUS * ETA
    seen, hidden = cells(ETA, OBVIOUS)
    twin_seen, twin_hidden = cells(f / f.max(), np.full(4, f.max()))
    assert seen == pytest.approx(twin_seen, abs=0.003)
    assert hidden > 3 * twin_hidden
    assert counted_hidden(ETA, OBVIOUS) / 4 == pytest.approx(twin_hidden, abs=0.002)
    found(
        f"A biased table and its typical twin differ by at most {abs(seen - twin_seen).max():.4f} in "
        f"any share that can be seen. Hidden positives are {hidden:.1%} of the first and "
        f"{twin_hidden:.1%} of the second, and the best bin reports the second."
    )


@pytest.mark.claim("labelling-weights")
def test_mean_and_variance_over_every_labelling(found, rng):
    # Six positives, of which one is always labelled so that P is never empty, and 24 negatives.
    e, g, loss = np.array([1, 0.9, 0.7, 0.5, 0.3, 0.2]), rng.normal(size=30), LOSSES["logistic"]
    labellings = np.array([(True, *rest) for rest in product([True, False], repeat=5)])
    chances = np.where(labellings, e, 1 - e).prod(axis=1)
    correction = loss(g[:6]) - loss(-g[:6])

    def error_on_table(s, used):
        weights, marks = np.r_[1 / used[s], np.ones(30)], np.repeat([1, 0], [s.sum(), 30])
        risk = Risk.of("pu", marks, np.sum(s / used) / 30, sample_weight=weights)
        return risk(np.r_[g[:6][s], g], loss) - loss(np.r_[g[:6], -g[6:]]).mean()

    errors = np.array([error_on_table(s, e) for s in labellings])
    assert chances @ errors == pytest.approx(0, abs=1e-12)
    assert chances @ errors**2 == pytest.approx((1 - e) / e @ correction**2 / 30**2)
    bias = chances @ [error_on_table(s, np.full(6, 0.6)) for s in labellings]
    assert bias == pytest.approx((e / 0.6 - 1) @ correction / 30)
    assert abs(bias) > 0.001
    found(
        f"Summed over all {len(labellings)} labellings of a small table, the bias is "
        f"{number(abs(chances @ errors), 1)}, and the variance is the formula's. With the mean "
        f"propensity in the place of each, the bias is {number(bias, 2)}, as predicted."
    )


@pytest.mark.claim("labelling-weights")
def test_weights_recover_the_best_rule_for_the_unlabeled_rows(found):
    e = np.array([0.1, 0.1, 0.1, 0.8])
    labelled, unlabeled = exact_table(ETA, e, rows=100)
    X, y = np.eye(4)[np.r_[labelled, unlabeled]], np.repeat([1, 0], [len(labelled), len(unlabeled)])
    weights = np.r_[((1 - e) / e)[labelled], np.ones(len(unlabeled))]
    model = RampClassifier(prior=weights[y == 1].sum() / len(unlabeled), lam=1e-4)
    best = (1 - e) * ETA > 1 - ETA
    assert (model.fit(X, y, weights).predict(np.eye(4)) == best).all()
    assert (model.fit(X, y).predict(np.eye(4)) != best).any()
    found(
        "With the weights (1 − e)/e, the ramp learner finds the best rule for the unlabeled rows. "
        "Without them it does not, even with the right prior."
    )
