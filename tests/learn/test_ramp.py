from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold

from pu_lib import (
    InputError,
    RampClassifier,
    RampClassifierCV,
    compare_variances,
    draw_samples,
    estimate_risk,
)

DATA = draw_samples("banana", 0.4, 25, 8, 80)
X, Y = DATA.training_set("pu")


@pytest.mark.parametrize("risk", ["pn", "pu", "nu", "pnu"])
def test_objective_and_score_follow_their_definitions(risk):
    X, y = DATA.training_set(risk)
    fit = RampClassifier(risk, 0.4, 0.01, "gaussian", gamma=2, mix=0.5).fit(X, y)
    scores = rbf_kernel(X, gamma=2) @ fit.coef_ + fit.intercept_
    parts = {"positive": scores[y == 1], "negative": scores[y == -1], "unlabeled": scores[y == 0]}
    ramp_risk = estimate_risk(risk, 0.4, loss="ramp", mix=0.5, **parts)
    assert fit.decision_function(X) == pytest.approx(scores)
    assert fit.objective_ == pytest.approx(ramp_risk + 0.01 / 2 * fit.coef_ @ fit.coef_)
    assert fit.score(X, y) == pytest.approx(1 - estimate_risk(risk, 0.4, mix=0.5, **parts))
    assert set(fit.predict(X)) == set(fit.classes_) == {y.min(), y.max()}


@pytest.mark.parametrize("kind", [RampClassifier, RampClassifierCV])
def test_the_default_mix_is_that_of_least_variance(kind):
    X, y = DATA.training_set("pnu")
    a, b, c = 0.4**2 / 25, 0.6**2 / 8, 1 / 80
    auto, given, none = (
        kind("pnu", 0.4, kernel="linear", **mix).fit(X, y)
        for mix in ({}, {"mix": (b - a) / (a + b + c)}, {"mix": 0})
    )
    assert (auto.mix, auto.mix_) == ("auto", pytest.approx(given.mix))
    assert auto.coef_ == pytest.approx(given.coef_)
    assert auto.coef_ != pytest.approx(none.coef_, abs=0.01)
    assert auto.score(X[::2], y[::2]) == pytest.approx(given.score(X[::2], y[::2]))


def test_the_default_mix_counts_weighted_rows_for_what_they_are_worth():
    X, y = DATA.training_set("pnu")
    weights = np.ones(len(y))
    weights[y == -1] = 1e200 * np.array([3, 1, 1, 1, 0, 0, 0, 0])  # 6² / 12 = 3 rows' worth
    model = RampClassifier("pnu", 0.4).fit(X, y, weights)
    assert model.mix_ == pytest.approx(compare_variances(0.4, 25, 3, 80).mix)


def test_what_the_default_mix_refuses():
    X, y = DATA.training_set("pnu")
    with pytest.raises(InputError, match="needs negative rows, and got none"):
        RampClassifier("pnu", 0.4).fit(X[y >= 0], y[y >= 0])
    with pytest.raises(InputError, match="prior is required"):
        RampClassifier("pnu").fit(X, y)
    with pytest.raises(InputError, match='or be "auto"'):
        RampClassifier("pnu", 0.4, mix="best").fit(X, y)


@pytest.mark.parametrize(
    ("other", "positive", "pos_label"),
    [
        (-1, 1, None),
        (False, True, None),
        (2.0, 7.0, None),
        (1, 0, 0),
        ("unlabeled", "positive", "positive"),
    ],
)
def test_labels_are_answered_in_their_own_values(other, positive, pos_label):
    expected = RampClassifier(prior=0.4, kernel="gaussian").fit(X, Y)
    y = np.where(Y, positive, other)
    fit = RampClassifier(prior=0.4, kernel="gaussian", pos_label=pos_label).fit(X, y)
    assert fit.classes_.tolist() == sorted([other, positive])
    assert (fit.predict(X) == np.where(expected.predict(X), positive, other)).all()
    assert (fit.predict(X) == fit.classes_[(fit.decision_function(X) > 0).astype(int)]).all()
    assert fit.score(X, y) == expected.score(X, Y)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_row_order_shift_layout_and_batch_do_not_matter(kernel):
    model, order = (
        RampClassifier(prior=0.4, kernel=kernel),
        np.random.default_rng(0).permutation(len(X)),
    )
    expected = model.fit(X, Y).decision_function(DATA.test_positive)
    assert model.decision_function(DATA.test_positive[-1:]) == pytest.approx(expected[-1:])
    model.fit(np.asfortranarray(X[order] + 1e5), Y[order])
    assert model.decision_function(DATA.test_positive + 1e5) == pytest.approx(expected, abs=1e-4)


def test_reordered_columns_and_nan_are_refused_at_prediction():
    table = pd.DataFrame(X, columns=["a", "b"])
    fit = RampClassifier(prior=0.4).fit(table, Y)
    with pytest.raises(ValueError, match="feature names"):
        fit.predict(table[["b", "a"]])
    with pytest.raises(ValueError, match="NaN"):
        fit.predict(table * np.nan)
    with pytest.raises(ValueError, match="label 5"):
        fit.score(table, Y * 5)


@pytest.mark.parametrize(
    ("parameters", "x", "y", "message"),
    [
        ({"prior": None}, X, Y, "estimate_prior"),
        ({"prior": 1.0}, X, Y, "prior must lie strictly between 0 and 1"),
        ({"lam": 0}, X, Y, "lam must be"),
        ({"gamma": -1}, X, Y, "gamma must be"),
        ({"kernel": "rbf"}, X, Y, "kernel must be one of"),
        ({}, X * np.nan, Y, "NaN"),
        ({}, X * 1e200, Y, "Standardise"),
        ({}, X, np.where(Y, 1, np.nan), "NaN"),
        ({}, X, Y * 0, "needs both positive and unlabeled rows"),
        ({}, X, np.arange(len(X)) % 3, "must have two values"),
        ({}, X, np.where(Y, "positive", "unlabeled"), "set pos_label"),
        ({"pos_label": 3}, X, Y, "pos_label=3"),
        ({"risk": "pnu"}, X, Y, "needs negative rows"),
        ({"risk": "pnu"}, X, Y + 1, "takes the labels"),
        (
            {"kernel": "gaussian", "n_centres": "all"},
            np.zeros((200_000, 1)),
            np.arange(200_000) % 2,
            "GB of memory",
        ),
    ],
)
def test_bad_input(parameters, x, y, message):
    model = RampClassifier(prior=0.4).fit(X, Y).set_params(**parameters)
    with pytest.raises(ValueError, match=message):
        model.fit(x, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_the_kernel_limit_follows_the_free_memory(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(ValueError, match="3,000 rows needs about"):
        RampClassifierCV(prior=0.4, n_centres="all").fit(np.zeros((3000, 1)), np.arange(3000) % 2)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_the_search_equals_a_grid_search_of_cold_fits(kernel):
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    ours = RampClassifierCV("pu", 0.4, kernel, [1e-3, 0.1], [0.5, 3], random_state=3).fit(X, Y)
    grid = {"lam": [0.1, 1e-3]}, {"gamma": [0.5, 3] if kernel == "gaussian" else [None]}
    theirs = GridSearchCV(RampClassifier("pu", 0.4, kernel=kernel), grid[0] | grid[1], cv=folds)
    scores = theirs.fit(X, Y).cv_results_["mean_test_score"].reshape(-1, 2).T.ravel()
    assert 1 - ours.cv_results_["zero_one"] == pytest.approx(scores)
    refit = RampClassifier("pu", 0.4, ours.lam_, kernel, ours.gamma_).fit(X, Y)
    assert ours.decision_function(X) == pytest.approx(refit.decision_function(X))


def test_the_search_takes_groups():
    groups = np.arange(len(Y)) % 4
    ours = RampClassifierCV("pu", 0.4, lams=[0.01], gammas=[2], cv=GroupKFold(4))
    theirs = GridSearchCV(RampClassifier("pu", 0.4, 0.01, "gaussian", 2), {}, cv=GroupKFold(4))
    ours.fit(X, Y, groups=groups)
    assert 1 - ours.cv_results_["zero_one"] == pytest.approx(
        theirs.fit(X, Y, groups=groups).best_score_
    )


def test_ties_go_to_the_ramp_risk_then_the_smoother_model():
    x, y = np.repeat([[-1.0], [1.0]], 10, axis=0), np.repeat([0, 1], 10)
    fit = RampClassifierCV("pn", 0.5, lams=[1e-4, 1e-3, 100], gammas=[1, 2]).fit(x, y)
    assert fit.cv_results_["zero_one"] == pytest.approx(0)
    assert (fit.lam_, fit.gamma_) == (1e-3, 1)


def test_no_cv_means_five_stratified_folds_as_in_scikit_learn():
    default, stated = (
        RampClassifierCV("pu", 0.4, "linear", cv=cv).fit(X, Y) for cv in (None, StratifiedKFold(5))
    )
    assert (default.cv_results_["ramp"] == stated.cv_results_["ramp"]).all()


def test_the_search_names_the_side_that_is_too_small():
    with pytest.raises(
        ValueError, match="cv=10 folds need at least 10 negative rows, but there are 8"
    ):
        RampClassifierCV("nu", 0.4, cv=10).fit(*DATA.training_set("nu"))
    with pytest.raises(ValueError, match="lams must not be empty"):
        RampClassifierCV("pu", 0.4, lams=[]).fit(X, Y)
