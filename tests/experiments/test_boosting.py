"""The manual's objectives for LightGBM learn. The class is read from the page itself."""

import re

import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import BaseEstimator

from pu_lib import LOSSES, Risk, compare_learners, draw_samples
from pu_lib.paths import ROOT


@pytest.fixture(scope="module")
def boosted():
    page = (ROOT / "docs/comparing.md").read_text("utf-8")
    names = {each.__name__: each for each in (BaseEstimator, LGBMRegressor, Risk)}
    names["LOSSES"] = LOSSES
    exec(re.search(r"(?s)class BoostedPU.*?\n\n\n", page)[0], names)
    return names["BoostedPU"]


def test_both_beat_a_constant_and_taking_the_unlabeled_rows_as_negative(boosted):
    learners = {
        "uPU": ("pu", boosted(non_negative=False, trees=60)),
        "nnPU": ("pu", boosted(trees=60)),
        "naive": ("pu", LGBMClassifier(n_estimators=60, num_leaves=6, n_jobs=1, verbose=-1)),
    }
    rows = compare_learners(learners, ["spambase"], [(0.5, 100, 0, 600)], samplings=3, jobs=1)
    worst = rows.groupby("learner")["error"].max()
    assert max(worst["uPU"], worst["nnPU"]) < 0.25  # a constant has 0.5
    assert rows.query("learner == 'naive'")["error"].min() > 0.35


def test_only_the_unbiased_risk_goes_negative_and_overfits(boosted):
    data = draw_samples("twonorm", 0.5, 100, 0, 600)
    X, y = data.training_set("pu")
    risk, loss = Risk.of("pu", y, 0.5), LOSSES["sigmoid"]
    upu, nnpu = (boosted(0.5, non_negative, 400).fit(X, y) for non_negative in (False, True))
    assert risk(upu.booster_.predict(X), loss) < -0.1
    assert risk(nnpu.booster_.predict(X), loss) > -0.02

    def error(model):
        missed = 1 - model.predict(data.test_positive).mean()
        return (missed + model.predict(data.test_negative).mean()) / 2

    assert error(nnpu) < error(upu) - 0.05
