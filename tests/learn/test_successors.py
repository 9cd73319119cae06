import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, ClassifierMixin

from pu_lib import (
    ConvexPUClassifier,
    ElkanNotoClassifier,
    NonNegativePUClassifier,
    draw_samples,
    estimate_risk,
    load_benchmark,
)

DATA = draw_samples("twonorm", 0.4, 60, 1, 300)
X, Y = DATA.training_set("pu")
AS_NEGATIVE = {
    "logistic": cp.logistic,
    "squared": lambda g: cp.square(1 + g) / 4,
    "double_hinge": lambda g: cp.maximum(g, 0, (1 + g) / 2),
}


@pytest.mark.parametrize("loss", AS_NEGATIVE)
def test_the_convex_learner_agrees_with_cvxpy(loss):
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    g = X @ w + b
    objective = (
        -0.4 * cp.mean(g[:60]) + cp.mean(AS_NEGATIVE[loss](g[60:])) + 0.05 * cp.sum_squares(w)
    )
    best = cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
    fit = ConvexPUClassifier(0.4, loss, lam=0.1).fit(X, Y)
    assert fit.objective_ == pytest.approx(best, abs=1e-6)
    assert fit.coef_ == pytest.approx(w.value, abs=1e-3)


@pytest.mark.parametrize(("stretch", "lam"), [(1, 1e-3), (1, 1e-8), (1e4, 1e-3)])
def test_the_double_hinge_reaches_the_minimum_on_unscaled_columns(stretch, lam):
    X, truth = load_benchmark("german")
    X = X * np.where(X.std(axis=0) > 100, stretch, 1)  # the amount of credit
    known = (truth == 1) & (np.arange(len(X)) % 3 == 0)
    scale = X.std(axis=0)
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    g = (X - X.mean(axis=0)) / scale @ w + b
    risk = -0.2 * cp.mean(g[known]) + cp.mean(AS_NEGATIVE["double_hinge"](g[~known]))
    best = cp.Problem(cp.Minimize(risk + lam / 2 * cp.sum_squares(w / scale))).solve(cp.CLARABEL)

    fit = ConvexPUClassifier(0.2, "double_hinge", lam, max_iter=1).fit(X, known)
    scores = fit.decision_function(X)
    parts = {"positive": scores[known], "unlabeled": scores[~known], "loss": "double_hinge"}
    reached = estimate_risk("pu", 0.2, **parts) + lam / 2 * fit.coef_ @ fit.coef_
    assert fit.converged_
    assert (reached, fit.objective_) == pytest.approx((best, best), abs=1e-6)


def test_a_small_convex_problem_without_an_intercept():
    def objective(w):
        rows = {"positive": w * np.array([1, 2]), "unlabeled": w * np.array([-2, -1, 1, 2])}
        return estimate_risk("pu", 0.5, loss="logistic", **rows) + 0.05 * w**2

    best = minimize_scalar(objective)
    assert (best.x, best.fun) == pytest.approx((1.4578, 0.237259), abs=1e-4)
    fit = ConvexPUClassifier(0.5, lam=0.1).fit([[1], [2], [-2], [-1], [1], [2]], [1, 1, 0, 0, 0, 0])
    assert (*fit.coef_, fit.intercept_) == pytest.approx((best.x, 0), abs=1e-4)  # 0 by symmetry


def test_a_loss_that_is_not_convex_is_refused():
    with pytest.raises(ValueError, match=r"convex PU risk.*got 'hinge'"):
        ConvexPUClassifier(0.4, "hinge").fit(X, Y)


def test_the_clip_stops_the_overfitting():
    unbiased = ConvexPUClassifier(0.4, lam=1e-4, kernel="gaussian").fit(X, Y)
    clipped = NonNegativePUClassifier(0.4, lam=1e-4, kernel="gaussian").fit(X, Y)
    scores = clipped.decision_function(X)
    parts = {"positive": scores[:60], "unlabeled": scores[60:], "loss": "sigmoid"}
    penalty = 1e-4 / 2 * clipped.coef_ @ clipped.coef_
    risk = estimate_risk("pu", 0.4, non_negative=True, **parts)
    assert unbiased.objective_ < 0 < clipped.objective_
    assert clipped.objective_ == pytest.approx(risk + penalty, abs=2e-3)
    assert np.mean((scores[60:] > 0) == (DATA.hidden == 1)) > 0.85


class FirstColumn(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return X[:, 0] > 0.5

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, 0], X[:, 0]])


def test_elkan_noto_never_exceeds_one():
    fit = ElkanNotoClassifier(FirstColumn(), population="all")
    fit.fit([[0.2], [0.6], [0.1], [0.3]], [1, 1, 0, 0])
    assert fit.predict_proba([[0.1], [0.3], [0.6]])[:, 1] == pytest.approx([0.25, 0.75, 1])


def test_elkan_noto_on_separable_classes():
    rows = np.r_[np.ones(60), DATA.hidden][:, None]
    fit = ElkanNotoClassifier().fit(rows, Y)
    assert fit.prior_ == pytest.approx(np.mean(DATA.hidden == 1), abs=0.05)
    assert (fit.predict(rows) == (rows[:, 0] == 1)).all()
