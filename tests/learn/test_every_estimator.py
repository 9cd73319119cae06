import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import pu_lib

pytestmark = pytest.mark.filterwarnings("ignore::pu_lib.WeakEvidenceWarning")

ESTIMATORS = [
    pu_lib.RampClassifier(prior=0.4),
    pu_lib.RampClassifier("pn", 0.5, kernel="gaussian"),
    pu_lib.RampClassifierCV(prior=0.4, lams=(0.1, 1e-3), cv=2),
    pu_lib.ConvexPUClassifier(0.4),
    pu_lib.NonNegativePUClassifier(0.4),
    pu_lib.ElkanNotoClassifier(),
    pu_lib.PUClassifier(),
    pu_lib.Isotron(),
    pu_lib.MetricClassifier(LogisticRegression()),
    pu_lib.MetricClassifier(LogisticRegression(), rule="etu"),
]
X, Y = pu_lib.draw_samples("phoneme", 0.4, 30, 1, 90).training_set("pu")
every = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)


def exceptions(estimator):
    if isinstance(estimator, pu_lib.MetricClassifier):
        reasons = {"check_classifiers_train": "Its purpose is to cut somewhere other than at ½."}
        batch = {"check_methods_subset_invariance": "The ETU rule decides for a whole batch."}
        return reasons | (batch if estimator.rule == "etu" else {})
    if isinstance(estimator, pu_lib.Isotron) or getattr(estimator, "risk", "pu") == "pn":
        return {}
    return {"check_classifiers_classes": "Text labels need pos_label: 'unlabeled' sorts last."}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=exceptions)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_no_estimator_is_left_out():
    public = [getattr(pu_lib, name) for name in pu_lib.__all__]
    classes = {c for c in public if isinstance(c, type) and issubclass(c, BaseEstimator)}
    assert classes == set(map(type, ESTIMATORS))


@every
def test_pipeline_search_pickle_and_jobs(estimator):
    pipeline, grid = (
        make_pipeline(StandardScaler(), estimator),
        {"standardscaler__with_std": [True, False]},
    )
    serial, parallel = (
        GridSearchCV(pipeline, grid, cv=2, n_jobs=jobs).fit(X, Y) for jobs in (1, 2)
    )
    assert parallel.cv_results_["mean_test_score"] == pytest.approx(
        serial.cv_results_["mean_test_score"]
    )
    assert (pickle.loads(pickle.dumps(serial)).predict(X) == serial.predict(X)).all()


@every
@settings(max_examples=4)
@given(
    st.sampled_from([(-1, 1), (False, True), (2.0, 9.0)]),
    st.sampled_from(["f4", "i8"]),
    st.sampled_from("CF"),
)
def test_label_spelling_dtype_and_layout_do_not_matter(estimator, labels, dtype, order):
    rows = (4 * X).round()
    expected = clone(estimator).fit(rows, Y).predict(rows)
    rows = np.array(rows, dtype, order=order)
    answers = clone(estimator).fit(rows, np.take(labels, Y)).predict(rows)
    assert (answers == np.take(labels, expected)).all()


@st.composite
def awkward(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**30)))
    n, d = draw(st.sampled_from([12, 40, 5, 25, 2, 1])), draw(st.sampled_from([1, 2, 7, 60]))
    rows = rng.normal(size=(n, d))[rng.integers(0, draw(st.sampled_from([1, n // 3 + 1, n])), n)]
    rows *= 10.0 ** rng.choice(
        draw(st.sampled_from([[0], [-300], [-9, 0, 9], [-3, 5], [40], [0, 300]])), d
    )
    rows[:, rng.random(d) < 0.2] = draw(st.sampled_from([0, 1e9]))
    positives = draw(st.sampled_from([n // 2, 2, n - 2, n // 3, 1]))
    return rows, rng.permutation(n) < positives


@every
@settings(max_examples=settings.default.max_examples * 2 // 5)
@given(awkward())
def test_awkward_input_gets_an_answer_or_one_of_our_errors(estimator, data):
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = clone(estimator).fit(*data)
        except ValueError as error:
            causes = "only one", "single row", "folds need", "Standardise"
            assert any(cause in str(error) for cause in causes), error  # noqa: PT017
            return
        method = getattr(fit, "predict_proba", None) or fit.decision_function
        assert np.isfinite(method(data[0])).all()
        assert set(fit.predict(data[0])) <= {False, True}
