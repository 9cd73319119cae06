"""The blend of the scorers, and the second round's targets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from pu_lib.discover.balance import balancing_weights
from pu_lib.discover.blending import Blend
from pu_lib.discover.ranking import _relabelled
from pu_lib.discover.sample import draw_sample
from pu_lib.discover.sides import Sides


@given(st.integers(0, 1000), st.floats(0.01, 100), st.floats(-100, 100))
def test_a_blend_owes_nothing_to_left_out_labels_or_to_units(seed, unit, shift):
    rng = np.random.default_rng(seed)
    positive, rows = np.arange(200) < 50, np.arange(200) % 5 > 0
    scores = rng.normal(size=(200, 3)) + positive[:, None] * [1, 0.5, 0]
    blended = Blend.learn(scores, positive, rows)(scores)
    rescaled = scores * [unit, 1, 1] + shift
    assert Blend.learn(rescaled, positive ^ ~rows, rows)(rescaled) == pytest.approx(
        blended, abs=1e-3
    )
    assert (blended.mean(), blended.std()) == pytest.approx((0, 1), abs=1e-9)


def test_a_blend_weighs_independent_scorers_by_their_signal():
    rng = np.random.default_rng(0)
    positive = np.arange(20_000) < 5000
    scores = rng.normal(size=(20_000, 3)) + positive[:, None] * [1, 0.5, -0.5]
    weights = Blend.learn(scores, positive, np.ones(20_000, bool)).weights
    assert weights / weights[0] == pytest.approx([1, 0.5, 0], abs=0.06)


def test_a_perfect_scorer_relabels_each_row_with_its_true_probability():
    rng = np.random.default_rng(0)
    labelled = np.arange(3000) < 600
    truth = labelled | (rng.random(3000) < 0.5)
    X = rng.normal(size=(3000, 1)) + np.where(truth, 1.5, -1.5)[:, None]
    sample = draw_sample(X, Sides.of(labelled, None), None, np.random.RandomState(0))
    x = X[sample.rows, 0]
    for bag, target in zip(sample.bags.rows, _relabelled(sample, np.tile(x, (5, 1))), strict=True):
        known = labelled[sample.rows][bag]
        assert (target[known] == 1).all()
        assert np.abs(target - expit(3 * x[bag]))[~known].mean() < 0.04


@pytest.mark.parametrize(("balance", "share"), [(1, 0.5), (0.5, 0.25), (0, 0.1)])
def test_the_known_positives_share_of_the_weight(balance, share):
    weights = balancing_weights(np.r_[1, np.linspace(0, 0.9, 9)], balance)
    assert (weights[0], weights.sum()) == pytest.approx((share, 1))
