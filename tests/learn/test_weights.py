"""sample_weight means the same in every risk, learner and score."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold

from pu_lib import (
    LOSSES,
    ConvexPUClassifier,
    InputError,
    NonNegativePUClassifier,
    RampClassifier,
    RampClassifierCV,
    Risk,
    draw_samples,
    pu_score,
    pu_scorer,
)

DATA = draw_samples("gaussians", 0.4, 25, 20, 80)
X, Y = DATA.training_set("pu")
LINEAR = [
    *(RampClassifier(risk, 0.4, 0.1, mix=0.5) for risk in ("pn", "pu", "nu", "pnu")),
    RampClassifier("pu", 0.4, 0.1, solver="cvxpy"),
    *(ConvexPUClassifier(0.4, loss, 0.1) for loss in ("logistic", "squared", "double_hinge")),
    NonNegativePUClassifier(0.4, 0.1),
]


def counts(n_rows):
    return np.random.default_rng(0).integers(0, 4, n_rows)


@given(
    st.lists(st.tuples(st.sampled_from([1, -1, 0]), st.integers(-3, 3), st.integers(0, 3))),
    st.floats(-1, 1),
    st.lists(st.sampled_from([1e-300, 0.3, 1, 5e307]), min_size=3, max_size=3),
)
def test_a_weighted_risk_is_that_of_the_copies_in_any_units(rows, mix, units):
    samples, scores, copies = np.transpose([(1, 1, 1), (-1, 0, 2), (0, 2, 1), *rows])
    weighted = Risk.of("pnu", samples, 0.3, mix, copies * np.take(units, samples))
    repeated = Risk.of("pnu", samples.repeat(copies), 0.3, mix)
    expected = repeated(scores.repeat(copies), LOSSES["hinge"])
    assert weighted(scores, LOSSES["hinge"]) == pytest.approx(expected)


@pytest.mark.parametrize("model", LINEAR, ids=repr)
def test_a_weight_counts_as_that_many_copies_of_the_row(model):
    rows, y = DATA.training_set(model.risk)
    weights = counts(len(y))
    copies = rows.repeat(weights, axis=0), y.repeat(weights)
    expected, score = model.fit(*copies).decision_function(rows), model.score(*copies)
    assert model.fit(rows, y).decision_function(rows) != pytest.approx(expected, abs=0.01)
    assert model.fit(rows, y, weights).decision_function(rows) == pytest.approx(expected, abs=1e-4)
    assert model.score(rows, y, weights) == pytest.approx(score)


@pytest.mark.parametrize(
    ("model", "extra"),
    [
        (RampClassifier(prior=0.4, kernel="gaussian"), {}),
        (NonNegativePUClassifier(0.4, kernel="gaussian"), {}),
        (RampClassifierCV(prior=0.4, lams=[0.1, 0.01], cv=3), {}),
        (RampClassifierCV(prior=0.4, lams=[0.1, 0.01], cv=0.3), {}),
        (RampClassifierCV(prior=0.4, lams=[0.1, 0.01], cv=3), {"groups": np.arange(len(Y)) // 2}),
    ],
)
def test_a_row_without_weight_is_absent(model, extra):
    kept = counts(len(Y)) > 0
    absent = clone(model).fit(X[kept], Y[kept], **{k: v[kept] for k, v in extra.items()})
    weighted = clone(model).fit(np.where(kept[:, None], X, 50), Y, kept, **extra)
    assert weighted.gamma_ == pytest.approx(absent.gamma_)
    assert weighted.decision_function(X) == pytest.approx(absent.decision_function(X), abs=1e-4)
    for name, column in getattr(absent, "cv_results_", {}).items():
        assert weighted.cv_results_[name] == pytest.approx(column, abs=1e-5)


def test_the_search_weighs_its_held_out_rows_too():
    weights, folds = counts(len(Y)), np.arange(len(Y)) % 3
    search = RampClassifierCV("pu", 0.4, "linear", [0.1], cv=GroupKFold(3))
    search.fit(X.repeat(weights, axis=0), Y.repeat(weights), groups=folds.repeat(weights))
    expected = search.cv_results_["ramp"]
    assert search.fit(X, Y, weights, folds).cv_results_["ramp"] == pytest.approx(expected, abs=1e-5)


def test_the_search_counts_only_rows_with_weight():
    with pytest.raises(InputError, match="at least 5 positive rows, but there are 3"):
        RampClassifierCV(prior=0.4).fit(X, Y, np.arange(len(Y)) >= 22)


@pytest.mark.parametrize("metric", ["accuracy", "f1", "auc"])
def test_a_weighted_score_is_that_of_the_copies(metric):
    weights, scores = counts(len(Y)), X[:, 0]
    output = scores if metric == "auc" else (scores > 0.5).astype(int)
    expected = pu_score(Y.repeat(weights), output.repeat(weights), metric, 0.4)
    assert pu_score(Y, output, metric, 0.4) != pytest.approx(expected)
    assert pu_score(Y, output, metric, 0.4, sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["f1", "auc"])
def test_a_grid_search_hands_the_weights_to_the_scorer(metric):
    weights, model = counts(len(Y)), RampClassifier(prior=0.4)
    train, test = next(StratifiedKFold(2).split(X, Y))
    search = GridSearchCV(model, {}, scoring=pu_scorer(metric), cv=[(train, test)])
    search.fit(X, Y, sample_weight=weights)
    model.fit(X[train], Y[train], weights[train])
    copies = test.repeat(weights[test])
    assert search.best_score_ == pytest.approx(pu_scorer(metric)(model, X[copies], Y[copies]))


@pytest.mark.parametrize(
    "use",
    [
        lambda weights: Risk.of("pu", Y, 0.4, sample_weight=weights),
        lambda weights: RampClassifier(prior=0.4).fit(X, Y, weights),
        lambda weights: RampClassifierCV(prior=0.4).fit(X, Y, weights),
        lambda weights: pu_score(Y, Y, "f1", 0.4, sample_weight=weights),
    ],
    ids=["Risk", "fit", "search", "pu_score"],
)
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (np.where(Y, 1, -2), "not negative, but is -2 at position 25"),
        (np.where(Y, np.inf, 1), "finite.* inf at position 0"),
        (pd.Series(np.where(Y, 1, None), dtype="Float64"), "sample_weight"),
        (["heavy"] * len(Y), "array of numbers"),
        (np.ones(3), "one value a row, 105 in all"),
        (np.ones((len(Y), 1)), "one value a row"),
        (1 - Y, "Every positive row has a weight of zero"),
    ],
)
def test_bad_weights(use, weights, message):
    with pytest.raises(InputError, match=message):
        use(weights)
