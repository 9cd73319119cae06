import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score
from sklearn.svm import LinearSVC

from pu_lib import Isotron, MetricClassifier, best_decision, pav

X, Y = make_classification(400, weights=[0.8], flip_y=0.1, random_state=0)


def test_the_link_is_clipped_outside_its_range():
    assert pav([-1, 0, 1, 2], [0, 1, 0, 1])([-5, 0.5, 9]).tolist() == [0, 0.5, 1]


def test_float32_integer_read_only_and_strided_input():
    scores = np.repeat(np.float32([0.1, 0.2, 0.3, 0.4]), 2)[::2]
    scores.flags.writeable = False
    assert pav(scores, np.array([0, 1, 0, 1]))(scores).tolist() == [0, 0.5, 0.5, 1]


@given(st.lists(st.tuples(st.integers(-4, 4), st.floats(0, 1)), min_size=1, max_size=20))
def test_pav_agrees_with_scikit_learn(rows):
    scores, y = np.array(rows).T
    grid, theirs = np.linspace(-5, 5, 41), IsotonicRegression(out_of_bounds="clip").fit(scores, y)
    assert pav(scores, y)(grid) == pytest.approx(theirs.predict(grid))


def test_pav_refuses_nan():
    with pytest.raises(ValueError, match="scores contains NaN"):
        pav([np.nan], [1])
    with pytest.raises(ValueError, match="NaN"):
        pav([0], [1])([np.nan])


def test_the_default_ignores_the_scale_and_shift_of_each_column():
    moved = X * 2.0 ** np.arange(-10, 10) + 3
    expected = Isotron().fit(X, Y).predict_proba(X)
    assert np.abs(Isotron().fit(moved, Y).predict_proba(moved) - expected).mean() < 1e-4


def test_no_signal_gives_the_base_rate():
    assert Isotron().fit(np.ones((400, 2)), Y).predict_proba([[5, 5]])[0, 1] == pytest.approx(
        Y.mean()
    )


def test_the_etu_rule_decides_for_the_batch():
    model = MetricClassifier(LogisticRegression(), "f2", "etu").fit(X, Y)
    assert (model.predict(X) == best_decision(model.predict_proba(X)[:, 1], "f2").selected).all()
    assert model.score(X, Y) == pytest.approx(fbeta_score(Y, model.predict(X), beta=2))


def test_the_stored_model_and_threshold_reproduce_the_stored_score():
    model = MetricClassifier(LogisticRegression(), cv=None).fit(X, Y)
    eta, chosen = model.predict_proba(X)[:, 1], model.predict(X)
    assert model.utility_ == pytest.approx(2 * eta @ chosen / (eta.sum() + chosen.sum()))


@pytest.mark.parametrize("rule", ["population", "etu"])
def test_pos_label_picks_the_class_to_find(rule):
    words = np.where(Y, "fraud", "honest")
    named = MetricClassifier(LogisticRegression(), rule=rule, pos_label="fraud").fit(X, words)
    plain = MetricClassifier(LogisticRegression(), rule=rule).fit(X, Y)
    assert ((named.predict(X) == "fraud") == plain.predict(X)).all()


def test_the_wrapped_model_needs_probabilities():
    with pytest.raises(ValueError, match="LinearSVC has no predict_proba"):
        MetricClassifier(LinearSVC()).fit(X, Y)
