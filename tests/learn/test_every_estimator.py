import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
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
    reasons = {}
    if estimator.takes_unlabeled:
        reasons["check_classifiers_classes"] = "Text labels need pos_label: 'unlabeled' sorts last."
    weights = "check_sample_weight_equivalence_on_dense_data"
    if getattr(estimator, "kernel", None) == "gaussian":
        reasons[weights] = "A repeated row is one more centre of the kernel map."
    if isinstance(estimator, pu_lib.ConvexPUClassifier | pu_lib.NonNegativePUClassifier):
        reasons[weights] = "L-BFGS stops short of its 7 digits; test_weights.py checks 4."
    return reasons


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


def output(fit, rows):
    return getattr(fit, "predict_proba", getattr(fit, "decision_function", None))(rows)


@every
def test_the_frame_library_and_the_output_setting_do_not_matter(estimator):
    expected = output(clone(estimator).fit(X, Y), X)
    frame = pl.DataFrame(X)
    assert output(clone(estimator).fit(frame, pl.Series(Y)), frame) == pytest.approx(expected)
    for library in "pandas", "polars":
        with config_context(transform_output=library):
            assert output(clone(estimator).fit(X, Y), X) == pytest.approx(expected)


@every
@pytest.mark.parametrize("names", [range(5), "abcde", [(0, c) for c in "abcde"]], ids=repr)
def test_reordered_columns_are_refused_whatever_their_names(estimator, names):
    frame = pd.DataFrame(X, columns=list(names))
    fit = clone(estimator).fit(frame, Y)
    assert (fit.predict(frame) == clone(estimator).fit(X, Y).predict(X)).all()
    with pytest.raises(ValueError, match="order"):
        fit.predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if e.takes_unlabeled], ids=repr)
def test_blanks_are_unlabeled_rows_once_the_positives_are_named(estimator):
    plain = clone(estimator).fit(X, Y)
    expected, score = plain.predict(X), plain.score(X, Y)
    words = np.where(Y, "yes", None)
    for y, positive, other in [
        (words, "yes", ""),
        (["yes" if label else np.nan for label in Y], "yes", ""),
        (pd.Series(words, dtype="string"), "yes", ""),
        (pd.Series(words, dtype="category"), "yes", ""),
        (pl.Series(words.tolist()), "yes", ""),
        (np.r_[words[:-9], ["no"] * 9], "yes", "no"),
        (np.where(Y, 1, np.nan), 1, 0),
        (np.where(Y, 0, np.nan), 0, 1),
        (pd.Series(np.where(Y, True, None), dtype="boolean"), True, False),
    ]:
        fit = clone(estimator).set_params(pos_label=positive).fit(X, y)
        assert (fit.predict(X) == np.where(expected, positive, other)).all()
        assert fit.score(X, y) == pytest.approx(score)
    with pytest.raises(pu_lib.InputError, match="pos_label"):
        clone(estimator).fit(X, words)


@pytest.mark.parametrize(
    "result",
    [
        lambda **seed: pu_lib.PUClassifier(**seed).fit(X, Y).auc_,
        lambda **seed: pu_lib.estimate_prior(X, Y, **seed).value,
        lambda **seed: pu_lib.shortlist(X, Y, **seed).utility,
        lambda **seed: pu_lib.Isotron(**seed).fit(X, Y).coef_[0],
        lambda **seed: (
            pu_lib.RampClassifierCV("pu", 0.4, "linear", **seed).fit(X, Y).cv_results_["ramp"][0]
        ),
    ],
)
def test_the_default_seed_is_0_and_none_is_the_global_generator(result, monkeypatch):
    monkeypatch.setattr(np.random.mtrand, "_rand", np.random.RandomState(1))
    assert result(random_state=None) == result(random_state=1) != result()
    assert result() == result(random_state=0)


@every
def test_bad_rows_and_labels_are_input_errors(estimator):
    for rows, y in (X[1:], Y), (X, np.arange(len(Y)) % 3), (X, np.where(Y, np.inf, 0)):
        with pytest.raises(pu_lib.InputError):
            clone(estimator).fit(rows, y)
    if not isinstance(estimator, pu_lib.MetricClassifier):  # its estimator checks the rows
        with pytest.raises(pu_lib.InputError, match="infinity"):
            clone(estimator).fit(np.where(X > 1, np.inf, X), Y)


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
        assert np.isfinite(output(fit, data[0])).all()
        assert set(fit.predict(data[0])) <= {False, True}


@every
def test_nothing_of_one_fit_outlives_the_next(estimator):
    frame = pd.DataFrame(X, columns=list("abcde"))
    refitted, fresh = clone(estimator).fit(frame, Y), clone(estimator)
    for name, value in ("kernel", "linear"), ("rule", "etu"):
        for model in refitted, fresh:
            if name in model.get_params():
                model.set_params(**{name: value})
    assert vars(refitted.fit(X, Y)).keys() == vars(fresh.fit(X, Y)).keys()
    with pytest.raises(pu_lib.InputError):
        refitted.fit(X[1:], Y)
    with pytest.raises(NotFittedError):
        refitted.predict(X)
