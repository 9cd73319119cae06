import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import GridSearchCV

from pu_lib import (
    InputError,
    MetricClassifier,
    PUClassifier,
    RampClassifier,
    WeakEvidenceWarning,
    draw_samples,
    estimate_prior,
    pu_score,
    pu_scorer,
    shortlist,
)
from pu_lib.discover import sample

DATA = draw_samples("twonorm", 0.3, 80, 1, 600)
X, Y = DATA.training_set("pu")
TRUTH = DATA.hidden == 1


@pytest.fixture(scope="module")
def model():
    return PUClassifier().fit(X, Y)


def test_it_finds_the_hidden_positives_among_its_own_rows(model):
    assert model.prior_estimate_.low < TRUTH.mean() < model.prior_estimate_.high
    assert model.prior_ == pytest.approx(TRUTH.mean(), abs=0.05)
    assert model.prior_ == estimate_prior(X, Y).value
    assert model.training_proba_[80:, 1].mean() == pytest.approx(model.prior_, abs=0.005)
    for proba in model.training_proba_[80:], model.predict_proba(X[80:]):
        assert np.mean((proba[:, 1] > 0.5) == TRUTH) > 0.93
    assert model.score(X, Y) > 0.9


def test_the_interval_covers_the_prior_in_most_draws():
    draws = [
        draw_samples(name, 0.3, 60, 1, 400, seed)
        for name in ("waveform", "banana")
        for seed in range(8)
    ]
    estimates = [estimate_prior(*draw.training_set("pu")) for draw in draws]
    assert sum(estimate.low < 0.3 < estimate.high for estimate in estimates) >= 12
    assert np.mean([estimate.high - estimate.low for estimate in estimates]) < 0.45


def test_probabilities_are_calibrated_on_new_rows():
    data = draw_samples("gaussians", 0.3, 400, 1, 3000)
    fit = PUClassifier(0.3).fit(*data.training_set("pu"))
    new = draw_samples("gaussians", 0.3, 1, 1, 5000, random_state=1).unlabeled
    eta = 1 / (1 + 0.7 / 0.3 * np.exp(-np.sqrt(2) * new.sum(axis=1)))
    guess = fit.predict_proba(new)[:, 1]
    assert np.abs(np.bincount((guess * 10).astype(int), guess - eta)).sum() / len(eta) < 0.05


def test_row_order_labels_shift_and_batch_do_not_matter(model):
    order = np.random.default_rng(0).permutation(len(Y))
    other = PUClassifier(pos_label="known").fit(
        X[order] + 5, np.where(Y, "known", "unknown")[order]
    )
    assert other.training_proba_[:, 0] == pytest.approx(model.training_proba_[order, 1], abs=1e-3)
    assert ((other.predict(X + 5) == "known") == model.predict(X)).all()
    assert model.predict_proba(X[7:8]) == pytest.approx(model.predict_proba(X)[7:8])


def test_the_whole_population_has_the_labelled_positives_too(model):
    whole = PUClassifier(population="all").fit(X, Y)
    share = (80 + 600 * model.prior_) / 680
    assert whole.prior_ == model.prior_
    assert whole.training_proba_[:, 1].mean() == pytest.approx(share, abs=0.01)


def test_tables_with_text_gaps_and_dates():
    rng, truth = np.random.default_rng(0), np.r_[np.ones(80, bool), TRUTH]
    table = pd.DataFrame(
        {
            "kind": np.where(truth ^ (rng.random(680) < 0.05), "a", rng.choice(["b", None], 680)),
            "size": pd.array(np.where(rng.random(680) < 0.2, None, 3), "Int64"),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, 680), "D"),
            "flag": pd.Categorical(rng.integers(0, 2, 680)),
            "empty": np.nan,
        }
    )
    fit = PUClassifier().fit(table, Y)
    assert roc_auc_score(TRUTH, fit.training_proba_[80:, 1]) > 0.9
    with pytest.warns(UserWarning, match="'kind', 680 of 680 rows"):
        assert np.isfinite(fit.predict_proba(table.assign(kind="new", day=pd.NaT))).all()
    with pytest.raises(ValueError, match="feature names"):
        fit.predict(table.iloc[:, ::-1])


def test_wide_sparse_input():
    rng, truth = np.random.default_rng(0), np.r_[np.ones(80, bool), TRUTH]
    rates = np.where(truth[:, None] & (np.arange(2000) < 100), 0.2, 0.01)
    words = sparse.coo_array(rng.random(rates.shape) < rates).astype(float)
    assert roc_auc_score(TRUTH, PUClassifier().fit(words, Y).predict_proba(words)[80:, 1]) > 0.95


def test_rows_beyond_those_that_it_learns_from(monkeypatch):
    monkeypatch.setattr(sample, "MOST_OTHER", 300)
    assert f1_score(TRUTH, shortlist(X, Y).selected[80:]) > 0.88


@pytest.mark.parametrize("seed", range(8))
def test_two_positives_are_enough_but_get_a_warning(seed):
    with pytest.warns(WeakEvidenceWarning, match="too few"):
        proba = PUClassifier(random_state=seed).fit(X[78:98], Y[78:98]).predict_proba(X)
    assert proba.min() >= 0
    assert proba.sum(axis=1) == pytest.approx(1)


def test_one_positive_is_an_error():
    with pytest.raises(ValueError, match="only one labelled positive"):
        PUClassifier().fit(X[79:], Y[79:])


@pytest.mark.parametrize("rows", [np.random.default_rng(0).normal(size=X.shape), 0 * X])
def test_the_interval_is_wide_when_the_data_cannot_tell(rows):
    with pytest.warns(WeakEvidenceWarning, match="look much like"):
        estimate = estimate_prior(rows, Y)
    assert estimate.high - estimate.low > 0.7


def test_the_shortlist_leaves_known_rows_out():
    negative = np.r_[np.zeros(80, bool), ~TRUTH & (np.arange(600) < 200)]
    result = shortlist(X, Y, known_negative=negative)
    assert result.probability[:80].tolist() == [1] * 80
    assert result.selected[:80].all()
    assert not (result.probability + result.selected)[negative].any()
    assert result.k == result.selected.sum() - 80
    assert result.hidden[1] < TRUTH.sum() < result.hidden[2]
    assert (
        result.under(0.1).k < result.under(result.model.prior_).k == result.k < result.under(0.7).k
    )


@pytest.mark.parametrize("value", [np.nan, "no", 2, None])
def test_known_negatives_are_true_or_false(value):
    with pytest.raises(InputError, match="true or false"):
        PUClassifier().fit(X, Y, known_negative=[False] * 679 + [value])


def test_the_shortlist_takes_blanks_for_unlabeled_rows(model):
    result = shortlist(X, pd.Series(np.where(Y, "yes", None)), pos_label="yes")
    assert result.unlabeled.tolist() == (Y == 0).tolist()
    assert result.probability[80:] == pytest.approx(model.training_proba_[80:, 1])


def test_scores_do_not_treat_the_unlabeled_as_negative():
    y, perfect = [1, 1] + [0] * 8, [1] * 4 + [0] * 6
    for metric in "f1", "accuracy", "auc":
        assert pu_score(y, perfect, metric, 2 / 8) == pytest.approx(1)
        assert all(0 <= pu_score(y, perfect, metric, prior) <= 1 for prior in (0.01, 0.99))


def test_scores_estimate_the_true_metrics():
    data = draw_samples("gaussians", 0.3, 20_000, 1, 20_000)
    rows, y = data.training_set("pu")
    fit = RampClassifier(prior=0.3, pos_label="a").fit(rows[::200], np.where(y, "a", "b")[::200])
    truth, guess = data.hidden == 1, fit.predict(data.unlabeled) == "a"
    expected = {
        "accuracy": np.mean(truth == guess),
        "f1": f1_score(truth, guess),
        "auc": roc_auc_score(truth, -fit.decision_function(data.unlabeled)),
    }
    for metric, value in expected.items():
        assert pu_scorer(metric)(fit, rows, np.where(y, "a", "b")) == pytest.approx(
            value, abs=0.015
        )


def test_a_grid_search_prefers_the_model_that_finds_positives():
    search = GridSearchCV(
        PUClassifier(), {"prior": [0.02, 0.3]}, scoring=pu_scorer("f1", 0.3), cv=2
    )
    assert search.fit(X, Y).best_params_ == {"prior": 0.3}


def test_a_metric_classifier_does_not_take_the_unlabeled_for_negatives():
    tuned = MetricClassifier(PUClassifier(0.3), "f1").fit(X, Y)
    assert f1_score(TRUTH, tuned.predict(X[80:])) > 0.9
    assert pu_scorer("f1")(tuned, X, Y) > 0.85
