"""Fewer centres, the shorter search, threads and progress."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel

from pu_lib import (
    LOSSES,
    ConvexPUClassifier,
    InputError,
    NonNegativePUClassifier,
    RampClassifier,
    RampClassifierCV,
    Risk,
    draw_samples,
)
from pu_lib.learn import kernel_map
from pu_lib.learn.solvers import cccp, near_kinks

X, Y = draw_samples("banana", 0.4, 120, 0, 400).training_set("pu")
LEARNERS = RampClassifier, ConvexPUClassifier, NonNegativePUClassifier
GRID = {"prior": 0.4, "lams": [1, 0.1, 0.01], "gammas": [0.01, 0.1, 1, 4], "n_centres": 40}


@given(st.lists(st.integers(-1, 1), min_size=1, max_size=60), st.integers(1, 70))
def test_each_sample_s_centres_stand_for_all_its_rows(marks, wanted):
    samples = np.array(marks)
    rows, factors = kernel_map.draw_centres(samples, kernel_map.count_centres(wanted, len(marks)))
    assert len(set(rows)) == len(rows) == min(wanted, len(marks))
    for sample in set(samples[rows]):
        assert np.sum(factors[samples[rows] == sample] ** 2) == pytest.approx(marks.count(sample))


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_taking_each_pair_once_gives_the_whole_map_and_its_median(seed, n):
    rows = np.random.default_rng(seed).integers(-2, 3, (n, 2)).astype(float)  # some coincide
    features, gamma = kernel_map.training_map(rows, rows, np.ones(n), None)
    assert gamma == pytest.approx(kernel_map.median_gamma(kernel_map.squared_distances(rows, rows)))
    assert features == pytest.approx(rbf_kernel(rows, gamma=gamma))


def test_a_few_positives_among_many_rows_get_centres():
    samples = np.arange(100_000) < 100
    assert samples[kernel_map.draw_centres(samples, 200)[0]].sum() >= 3  # 0.2 by chance alone


@pytest.mark.parametrize("kind", LEARNERS)
def test_the_penalty_keeps_its_meaning_with_fewer_centres(kind):
    exact, few, stronger = (
        kind(prior=0.4, lam=lam, kernel="gaussian", gamma=1, n_centres=n_centres).fit(X, Y)
        for lam, n_centres in [(0.1, "all"), (0.1, 104), (0.5, "all")]
    )
    assert (len(exact.centres_), len(few.centres_)) == (520, 104)
    shift = stronger.objective_ - exact.objective_  # as if the centres had no factors
    assert few.objective_ == pytest.approx(exact.objective_, abs=shift / 5)
    assert np.mean(few.predict(X) == exact.predict(X)) > 0.93


def test_the_objective_with_fewer_centres_follows_its_definition():
    fit = RampClassifier("pu", 0.4, 0.01, "gaussian", 2, n_centres=30).fit(X, Y)
    scores = rbf_kernel(X, fit.centres_, gamma=2) @ fit.coef_ + fit.intercept_
    is_positive = Y[kernel_map.draw_centres(Y, 30)[0]] == 1
    stands_for = np.where(is_positive, 120 / is_positive.sum(), 400 / (~is_positive).sum())
    penalty = 0.01 / 2 * np.sum(fit.coef_**2 / stands_for)
    assert fit.decision_function(X) == pytest.approx(scores)
    assert fit.objective_ == pytest.approx(Risk.of("pu", Y, 0.4)(scores, LOSSES["ramp"]) + penalty)


def test_the_default_is_exact_up_to_2000_rows():
    counts = [kernel_map.count_centres("auto", n) for n in (2000, 2001, 50_000, 50_001)]
    assert counts == [2000, 400, 400, 200]


def test_the_search_refits_with_more_centres_than_its_folds_had():
    X, y = draw_samples("gaussians", 0.5, 500, 0, 1600).training_set("pu")
    grid = {"prior": 0.5, "lams": [1, 0.1], "gammas": [1], "cv": 2}
    search, few = (RampClassifierCV(**grid, n_centres=n).fit(X, y) for n in ("auto", 200))
    assert search.cv_results_["ramp"] == pytest.approx(few.cv_results_["ramp"])
    refit = RampClassifier("pu", 0.5, search.lam_, "gaussian", 1, n_centres=400).fit(X, y)
    assert search.coef_ == pytest.approx(refit.coef_)


@pytest.mark.parametrize("kind", [*LEARNERS, RampClassifierCV])
def test_memory_grows_only_with_the_rows(kind, monkeypatch):
    monkeypatch.setattr(kernel_map, "_LONG", 4000)
    X, y = draw_samples("gaussians", 0.5, 1000, 0, 4000).training_set("pu")
    settings = {"lams": [1], "gammas": [1], "cv": 2} if kind is RampClassifierCV else {"lam": 1}
    model = kind(prior=0.5, kernel="gaussian", **settings)
    model.fit(X[::50], y[::50])  # loads the solver
    tracemalloc.start()
    try:
        model.fit(X, y)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10_000 * len(X)  # 1 GB for 100,000 rows
    assert model.predict([[2, 2], [-2, -2]]).tolist() == [1, 0]


def test_the_double_hinge_is_exact_on_a_long_table(monkeypatch):
    X, y = draw_samples("twonorm", 0.4, 500, 0, 2000).training_set("pu")
    model = ConvexPUClassifier(0.4, "double_hinge")
    assert near_kinks.pays(2 * len(X), X.shape[1])
    shortcut = model.fit(X, y).coef_
    monkeypatch.setattr(near_kinks, "_fewest_near", lambda n, width: n)
    assert shortcut == pytest.approx(model.fit(X, y).coef_, abs=1e-5)


def test_the_finalists_have_the_risks_of_the_exhaustive_search():
    short, whole = (RampClassifierCV(**GRID, exhaustive=flag).fit(X, Y) for flag in (False, True))
    kept = ~np.isnan(short.cv_results_["ramp"])
    assert kept.sum() == 8
    assert not np.isnan(whole.cv_results_["ramp"]).any()
    for risk in "zero_one", "ramp":
        assert short.cv_results_[risk][kept] == pytest.approx(whole.cv_results_[risk][kept])
    assert (short.lam_, short.gamma_) == (whole.lam_, whole.gamma_)
    assert whole.cv_results_["ramp"][~kept].min() > np.median(whole.cv_results_["ramp"][kept])


def test_up_to_500_rows_no_candidate_is_dropped():
    weights = np.arange(len(Y)) >= 20
    assert not np.isnan(RampClassifierCV(**GRID).fit(X, Y, weights).cv_results_["ramp"]).any()


def test_a_held_out_row_is_never_a_centre():
    test, train = np.flatnonzero(np.arange(520) % 3 == 0), np.flatnonzero(np.arange(520) % 3)
    search = RampClassifierCV("pu", 0.4, lams=[0.01], gammas=[2], cv=[(train, test)], n_centres=40)
    rows, factors = kernel_map.draw_centres(Y, 40)
    features = (rbf_kernel(X, X[rows], gamma=2) * factors)[:, np.isin(rows, train)]
    risk = Risk.of("pu", Y[train], 0.4).fold()
    (fit,) = cccp.minimise(features[train], risk, [0.01], "fast", 300, is_kernel_map=True)
    scores = features[test] @ fit.coef + fit.intercept
    expected = Risk.of("pu", Y[test], 0.4)(scores, LOSSES["ramp"])
    assert search.fit(X, Y).cv_results_["ramp"] == pytest.approx([expected], abs=1e-6)


def test_a_fold_with_no_centre_is_a_constant():
    search = RampClassifierCV("pu", 0.4, lams=[0.1], gammas=[1], n_centres=1).fit(X, Y)
    assert search.cv_results_["zero_one"] == pytest.approx([0.4], abs=0.1)


def test_threads_change_no_result_and_progress_counts_every_fit():
    calls = []
    one = RampClassifierCV(**GRID).fit(X, Y)
    three = RampClassifierCV(**GRID, n_jobs=3).fit(X, Y, progress=lambda *call: calls.append(call))
    np.testing.assert_equal(three.cv_results_, one.cv_results_)
    np.testing.assert_equal(three.coef_, one.coef_)
    total = 12 + 4 * 8 + 1
    assert calls == [(done, total) for done in range(1, total + 1)]


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_fit_reports_each_step(kind):
    calls = []
    fit = kind(prior=0.4, kernel="gaussian", n_centres=40)
    fit.fit(X, Y, progress=lambda *call: calls.append(call))
    assert fit.n_iter_ > 1
    assert calls == [(step + 1, None) for step in range(fit.n_iter_)]


def test_the_memory_check_counts_the_threads(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(InputError, match="Lower n_centres or n_jobs"):
        RampClassifierCV(prior=0.4, n_jobs=10).fit(X, Y)


@pytest.mark.parametrize(
    "setting", [{"n_centres": 0}, {"n_centres": 0.5}, {"n_centres": None}, {"n_jobs": 0}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))} must be"):
        RampClassifierCV(prior=0.4, **setting).fit(X, Y)


def test_progress_must_be_a_function():
    with pytest.raises(InputError, match="progress must be a function"):
        RampClassifier(prior=0.4).fit(X, Y, progress=True)
