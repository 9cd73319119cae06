"""compare_learners: its rows, what it tells the learners, failures, and sharing out the work."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import ExtraTreeClassifier

from pu_lib import (
    InputError,
    LearnerError,
    RampClassifier,
    compare_learners,
    draw_samples,
    load_comparison,
    load_results,
)
from pu_lib.experiments.protocol import KEEP, RISKS, Minimiser

Y = np.arange(400) % 2
X = np.random.default_rng(0).normal(size=(400, 3)) + Y[:, None]
DESIGN = (0.3, 20, 10, 40)
TREE = {"tree": ("pn", ExtraTreeClassifier())}  # its fit is random


def compare(learners=TREE, datasets=None, designs=(DESIGN,), samplings=3, **options):
    datasets = {"mine": (X, Y)} if datasets is None else datasets
    return compare_learners(learners, datasets, designs, samplings, **{"jobs": 1} | options)


def errors(rows):
    return rows.groupby("learner")["error"].agg(list).to_dict()


class Spy(ExtraTreeClassifier):
    """It records what it was told and given."""

    def __init__(self, risk=None, prior=None, random_state=None):
        super().__init__(random_state=random_state)
        self.risk = risk
        self.prior = prior

    def fit(self, X, y):
        self.told_, self.letters_, self.seed_ = self.prior, len(self.risk), self.random_state
        self.ones_, self.zeros_, self.minus_ones_ = (np.sum(y == label) for label in (1, 0, -1))
        return super().fit(X, y)


class Fussy(BaseEstimator):
    def __init__(self, least=0):
        self.least = least

    def fit(self, X, y):
        if len(y) < self.least:
            raise ArithmeticError("too few rows")
        return self

    def predict(self, X):
        return X[:, 0] > 0.5


def test_the_papers_learners_give_the_stored_figure():
    learners = {risk: (risk, Minimiser()) for risk in RISKS}
    rows = compare(learners, ["german"], [(0.5, 25, 5, 30)], keep=KEEP)
    both = rows.merge(load_results("figure2"), on=["dataset", "prior", "n_u", "sampling", "risk"])
    same = np.isclose(both["error_x"], both["error_y"]) & (both["lam_x"] == both["lam_y"])
    assert same.sum() >= 8  # of 9: another processor's rounding may tip one near-tie


def test_the_table_is_tidy_and_errors_are_weighted_to_the_prior():
    learners = {
        "yes": ("pu", DummyClassifier(strategy="constant", constant=1)),
        "no": ("nu", DummyClassifier(strategy="constant", constant=0)),
    }
    designs = {"mine": [DESIGN, DESIGN], "renamed": [(0.8, 1, 2, 3)]}
    rows = compare(learners, {"mine": (X, Y), "renamed": "banana"}, designs, samplings=1)
    assert rows.to_csv(index=False).split() == [
        "dataset,prior,n_p,n_n,n_u,sampling,learner,risk,error",
        "mine,0.3,20,10,40,0,yes,pu,0.7",
        "mine,0.3,20,10,40,0,no,nu,0.3",
        "renamed,0.8,1,2,3,0,yes,pu,0.2",
        "renamed,0.8,1,2,3,0,no,nu,0.8",
    ]


def test_each_risk_gets_its_samples():
    learners = {risk: (risk, Spy()) for risk in ("pn", "pu", "nu", "pnu")}
    rows = compare(learners, samplings=1, keep=["ones_", "zeros_", "minus_ones_"])
    counts = rows[["ones", "zeros", "minus_ones"]].to_numpy().tolist()
    assert counts == [[20, 10, 0], [20, 40, 0], [40, 10, 0], [20, 40, 10]]


def test_wrapped_learners_are_told_the_risk_the_prior_and_the_seed():
    spy, slot = Spy(prior=0.9), Pipeline([("model", DummyClassifier())])
    learners = {
        "bare": ("pu", spy),
        "pipeline": ("pu", make_pipeline(StandardScaler(), spy)),
        "search": ("pu", GridSearchCV(make_pipeline(spy), {}, cv=2)),
        "in the grid": ("pu", GridSearchCV(slot, {"model": [spy]}, cv=2)),
    }
    rows = compare(learners, samplings=2, keep=["told_", "letters_", "seed_"])
    assert set(rows["told"]) == {0.3}
    assert set(rows["letters"]) == {2}
    assert rows["seed"].value_counts().tolist() == [4, 4]
    assert spy.get_params() == {"risk": None, "prior": 0.9, "random_state": None}


def test_a_frozen_model_is_left_as_it_is():
    fitted = RampClassifier("pn", prior=0.5).fit(X, Y)
    assert compare({"frozen": ("pu", FrozenEstimator(fitted))})["error"].max() < 0.3
    assert (fitted.risk, fitted.prior) == ("pn", 0.5)


def test_a_learner_that_works_in_place_spoils_no_other():
    plain = {"plain": ("pn", LogisticRegression())}
    meddler = {"meddler": ("pn", make_pipeline(StandardScaler(copy=False), LogisticRegression()))}
    assert errors(compare(meddler | plain))["plain"] == errors(compare(plain))["plain"]


@pytest.mark.parametrize(
    "data",
    [
        (pd.DataFrame(X, index=np.zeros(400)), pd.Series(Y == 1, index=np.arange(400)[::-1])),
        (pl.DataFrame(X), pl.Series(Y)),
        (sparse.coo_array(X), 2 * Y - 1),
        (X.tolist(), np.where(Y, "yes", "no")),
    ],
    ids=["pandas", "polars", "sparse", "lists"],
)
def test_every_kind_of_table_gives_the_same_rows(data):
    learners = {"plain": ("pn", LogisticRegression())}
    pd.testing.assert_frame_equal(compare(learners, {"mine": data}), compare(learners))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_pipeline_finds_its_columns_by_name(frame):
    table = frame({"noise": X[:, 0], "colour": np.where(Y, "red", "blue")})
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]))
    learners = {"ramp": ("pu", make_pipeline(encoder, RampClassifier()))}
    assert compare(learners, {"mine": (table, Y)})["error"].tolist() == [0, 0, 0]


@given(st.floats(0.01, 0.99), st.tuples(*[st.integers(0, 20)] * 3), st.integers(0, 99))
def test_each_of_your_rows_is_used_once_and_in_its_own_class(prior, sizes, seed):
    ids = np.arange(100)
    data = draw_samples((ids[:, None], np.where(ids % 2, "odd", "even")), prior, *sizes, seed)
    parts = data.positive, data.negative, data.unlabeled, data.test_positive, data.test_negative
    assert tuple(map(len, parts[:3])) == sizes
    assert sorted(np.concatenate(parts).ravel()) == ids.tolist()
    for part, odd in zip(parts, [1, 0, data.hidden == 1, 1, 0], strict=True):
        assert (part.ravel() % 2 == odd).all()


def test_a_rare_class_is_tested_on_enough_rows():
    ids = np.arange(100_000)
    data = draw_samples((ids[:, None], ids < 300), 0.5, 20, 0, 0)
    assert len(data.test_positive) == 280


def test_a_failure_is_named_and_loses_no_row(tmp_path, caplog):
    learners = {"fussy": ("pu", Fussy(least=50))} | TREE
    designs = [(0.3, 20, 10, 5), DESIGN]
    with pytest.raises(LearnerError) as caught:
        compare(learners, designs=designs, out=tmp_path)
    assert (
        "'fussy' failed on sampling 0 of mine at prior=0.3, n_p=20, n_n=10, n_u=5: "
        "ArithmeticError: too few rows (failed draws: 3)"
    ) in str(caught.value)
    assert caplog.text.count("'fussy' failed") == 1
    assert caught.value.rows["learner"].value_counts().to_dict() == {"tree": 6, "fussy": 3}
    assert errors(load_comparison(tmp_path)) == errors(caught.value.rows)

    totals = set()
    with pytest.raises(LearnerError):
        compare(learners, designs=designs, out=tmp_path, progress=lambda _, n: totals.add(n))
    assert totals == {3}


def test_progress_counts_the_draws_from_zero():
    calls = []
    compare(samplings=2, progress=lambda *call: calls.append(call))
    assert calls == [(0, 2), (1, 2), (2, 2)]
    with pytest.raises(InputError, match="progress must be a function"):
        compare(progress=True)


def test_a_learner_with_no_row_may_be_mended(tmp_path):
    with pytest.raises(LearnerError):
        compare({"fussy": ("pu", Fussy(least=999))} | TREE, out=tmp_path)
    mended = {"fussy": ("pu", Fussy(least=1))} | TREE
    pd.testing.assert_frame_equal(compare(mended, out=tmp_path), compare(mended))
    with pytest.raises(InputError, match="least was 1 and is 2"):
        compare({"fussy": ("pu", Fussy(least=2))} | TREE, out=tmp_path)


@pytest.mark.parametrize(
    ("model", "keep", "message"),
    [
        (LinearRegression(), [], "predict must give labels"),
        (LogisticRegression(), ["coef_"], r"coef_ has shape \(1, 3\)"),
    ],
)
def test_answers_that_are_no_result(model, keep, message):
    with pytest.raises(LearnerError, match=message):
        compare({"odd": ("pn", model)}, keep=keep)


def test_jobs_and_a_cluster_give_the_same_rows():
    from distributed import LocalCluster

    datasets = {"mine": (pd.DataFrame(X), Y), "banana": "banana"}
    serial = compare(datasets=datasets)
    assert serial["error"].nunique() == 6
    pd.testing.assert_frame_equal(compare(datasets=datasets, jobs=2), serial)
    quiet = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(
        1, threads_per_worker=1, processes=False, scheduler_kwargs=quiet, **local
    ) as cluster:
        rows = compare(datasets=datasets, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(rows, serial)


def test_a_killed_run_resumes(tmp_path):
    script = (
        "import os, signal, test_comparison as t\n"
        "def kill(done, total):\n"
        "    if done == 2: os.kill(os.getpid(), signal.SIGKILL)\n"
        f"t.compare(samplings=5, out={str(tmp_path)!r}, progress=kill)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent)
    assert run.returncode == -signal.SIGKILL
    assert len(load_comparison(tmp_path)) == 2

    totals = set()
    rows = compare(samplings=5, out=tmp_path, progress=lambda _, n: totals.add(n))
    assert totals == {3}
    pd.testing.assert_frame_equal(rows, compare(samplings=5))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learners": {}}, "learners must be a dict"),
        ({"learners": {"a": Fussy()}}, "'a' must be a pair"),
        ({"learners": {"a": ("up", Fussy())}}, "The risk of 'a' must be one of"),
        ({"learners": {"a": ("pu", Fussy)}}, "'a' cannot be cloned"),
        ({"learners": {"a": ("pu", StandardScaler())}}, "fit and predict"),
        ({"learners": {"a\nb": ("pu", Fussy())}}, "a line of text"),
        ({"datasets": ["bananas"]}, "must be one of 'gaussians', 'banana'"),
        ({"datasets": (X, Y)}, r"a dict \{name: \(X, y\)\}"),
        ({"datasets": {"mine": X}}, "mine must be a benchmark's name or a pair"),
        ({"datasets": {"mine": (X, Y[1:])}}, "mine has 400 rows in X"),
        ({"datasets": {"mine": (X, np.arange(400) % 3)}}, "two values in y, but has 3"),
        ({"datasets": {"mine": (X, np.where(Y, 1, np.nan))}}, "blank at position 0"),
        ({"designs": DESIGN}, "designs must be a list"),
        ({"designs": [(0.3, 20, 10)]}, "designs must be a list"),
        ({"designs": [(20, 10, 40, 0.3)]}, "prior must lie"),
        ({"designs": {"yours": [DESIGN]}}, "Each key of designs"),
        ({"designs": [DESIGN, (0.3, 20, 0, 40)]}, "'tree' needs negative rows"),
        ({"designs": [DESIGN, (0.9, 100, 10, 150)]}, "mine has 200 positive rows"),
        ({"samplings": 0}, "samplings must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"keep": ["prior_"]}, "keep takes fitted attributes"),
    ],
)
def test_bad_input_is_refused_before_any_work(change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        compare(out=tmp_path / "run", **change)
    assert not list(tmp_path.iterdir())
