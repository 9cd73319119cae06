"""Tables on which a plain model ranks badly, and users' own classifiers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pu_lib import InputError, PUClassifier, WeakEvidenceWarning

pytestmark = pytest.mark.filterwarnings("error::FutureWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def some_of(truth, rng):
    return truth & (rng.random(len(truth)) < 0.35)


def auc(model, truth, y):
    return roc_auc_score(truth[~y], model.training_proba_[~y, 1])


def notes(truth, rng):
    common = [f"{a}{b}{c}" for a in "bdgklm" for b in "aeiou" for c in "nrst"]
    telling = ["refund", "stolen", "urgent", "blocked"], ["thanks", "address", "hours", "receipt"]
    return [
        " ".join([*rng.choice(common, 6), rng.choice(telling[not positive])]) for positive in truth
    ]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_only_useful_column_is_text(frame, rng):
    truth = rng.random(1100) < 0.3
    y = some_of(truth, rng)
    model = PUClassifier().fit(frame({"note": notes(truth, rng), "x": rng.random(1100)}), y)
    assert auc(model, truth, y) > 0.98
    new = frame({"note": ["My card was STOLEN", "what are your hours"], "x": [0.5, 0.5]})
    stolen, hours = model.predict_proba(new)[:, 1]
    assert stolen > 0.5 > hours


def test_a_thousand_categories(rng):
    merchant = rng.integers(0, 1000, 15_000)
    truth = rng.random(15_000) < np.where(merchant % 10 == 0, 0.9, 0.003)
    y = some_of(truth, rng)
    model = PUClassifier().fit(pd.DataFrame({"merchant": [f"m{k}" for k in merchant]}), y)
    assert auc(model, truth, y) > 0.95
    assert model.prior_ == pytest.approx(truth[~y].mean(), rel=0.35)


def test_two_useful_columns_among_thousands(rng):
    truth = rng.random(800) < 0.3
    X, y = rng.normal(size=(800, 3000)), some_of(truth, rng)
    X[truth, 1500:1502] += 2
    best = roc_auc_score(truth[~y], X[~y, 1500:1502].sum(axis=1))
    assert auc(PUClassifier().fit(X, y), truth, y) > best - 0.015


def test_the_weekday_of_a_date(rng):
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 2000, 1000), "D")
    truth = day.day_of_week >= 5
    y = some_of(truth, rng)
    assert auc(PUClassifier().fit(pd.DataFrame({"day": day}), y), truth, y) > 0.99


def test_a_class_that_a_few_thresholds_decide(rng):
    X = rng.lognormal(size=(3000, 12))
    truth = (X[:, 0] > 2) & (X[:, 1] < 1) | (abs(X[:, 2] - 0.5) < 0.03)
    y = some_of(truth, rng)
    scores = PUClassifier().fit(X, y).training_proba_[~y, 1]
    assert average_precision_score(truth[~y], scores) > 0.9


def test_noise_gives_no_signal_in_either_round(rng):
    y = np.arange(600) < 150
    with pytest.warns(WeakEvidenceWarning):
        aucs = [PUClassifier().fit(rng.normal(size=(600, 30)), y).auc_ for _ in range(4)]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(), SVC(), GaussianNB(), DecisionTreeClassifier(min_samples_leaf=25)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_users_classifier_gets_encoded_rows(estimator, rng):
    truth = rng.random(1000) < 0.4
    table = pd.DataFrame({"kind": np.where(truth, "a", rng.choice(["b", None], 1000))})
    table["x"], y = np.where(rng.random(1000) < 0.1, np.nan, rng.random(1000)), some_of(truth, rng)
    model = PUClassifier(estimator=estimator).fit(table, y)
    assert model.prior_ == pytest.approx(truth[~y].mean(), abs=0.05)
    assert np.mean(model.predict(table) == truth) > 0.95
    assert not hasattr(estimator, "classes_")


def test_a_users_classifier_replaces_ours(rng):
    truth = rng.random(500) < 0.4
    with pytest.warns(WeakEvidenceWarning):
        model = PUClassifier(estimator=DummyClassifier()).fit(truth[:, None], some_of(truth, rng))
    assert model.auc_ == pytest.approx(0.5, abs=0.02)


def test_a_pipeline_with_its_own_encoder_gets_the_table(rng):
    truth = rng.random(800) < 0.3
    own = make_pipeline(make_column_transformer((CountVectorizer(), "note")), MultinomialNB())
    table, y = pd.DataFrame({"note": notes(truth, rng)}), some_of(truth, rng)
    assert auc(PUClassifier(estimator=own).fit(table, y), truth, y) > 0.9


def test_a_regressor_is_refused():
    with pytest.raises(InputError, match="must be a scikit-learn classifier"):
        PUClassifier(estimator=LinearRegression()).fit(np.eye(20), np.arange(20) < 10)
