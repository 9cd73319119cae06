import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from pu_lib import InputError, PUClassifier, Reasons, explain, shortlist
from pu_lib.discover.column_stats import alike_groups, chance_of_crowding
from pu_lib.discover.walks import Walks


class Rule:
    """A model that is a known function, and counts the rows that it scores."""

    def __init__(self, probability):
        self.probability, self.scored = probability, 0

    def predict_proba(self, X):
        self.scored += X.shape[0]
        p = np.asarray(self.probability(X), float).ravel()
        return np.column_stack([1 - p, p])


def claims(n, seed=0):
    rng = np.random.default_rng(seed)
    return (
        pd.DataFrame(rng.normal(size=(n, 5)))
        .add_prefix("noise")
        .assign(
            amount=rng.lognormal(size=n),
            shop=rng.choice(list("abcdefghijklmnopqrst"), n),
            age=rng.random(n),
            opened=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 360, n), "D"),
            note=[
                " ".join(words) + " cash" * (rng.random() < 0.05)
                for words in rng.choice(["hit", "door", "rear", "parked", "van", "rain"], (n, 6))
            ],
        )
    )


def causes(X):
    return pd.DataFrame(
        {
            "amount": X["amount"] > 5,
            "shop": X["shop"] == "c",
            "age opened": (X["age"] < 0.25) & (X["opened"] > "2024-10-01"),
            "note": X["note"].str.contains("cash"),
        }
    )


def any_cause(X):
    return 0.02 + 0.9 * causes(X).any(axis=1)


def with_one_cause(X):
    """Those rows, and the columns of each one's cause."""
    rows = X[causes(X).sum(axis=1) == 1]
    return rows, [set(cause.split()) for cause in causes(rows).idxmax(axis=1)]


def share_right(reasons, planted):
    return np.mean([set(row) == cause for row, cause in zip(reasons.by_row, planted, strict=True)])


@pytest.mark.parametrize("n", [2000, 30_000])
def test_each_row_gets_its_own_cause_whatever_the_kind_of_column(n):
    X = claims(n)
    rows, planted = with_one_cause(X)
    reasons = explain(Rule(any_cause), rows, X)
    assert share_right(reasons, planted) > 0.995
    assert set(reasons.overall) == {"amount", "shop", "age", "opened", "note"}
    assert sum(reasons.overall.values()) == pytest.approx(0.9, abs=0.02)


def test_the_fitted_model_finds_the_causes_and_no_noise():
    X = claims(3000).assign(
        note=lambda X: np.where(causes(X)["note"], "cash", "card"), opened=pd.Timestamp("2024")
    )
    y = causes(X).any(axis=1) & (X.index % 2 == 0)
    rows, planted = with_one_cause(X[~y])
    reasons = explain(shortlist(X, y).model, rows, X[~y], X[y])
    assert share_right(reasons, planted) > 0.95
    assert set(reasons.overall) == {"amount", "shop", "note"}


def test_the_known_positives_rule_out_what_a_model_overfitted():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 10))
    y = rng.random(1500) < expit(X[:, 0] - 2)
    model = ExtraTreesClassifier(30, min_samples_leaf=3, random_state=0).fit(X, y)
    rows = X[~y][np.argsort(-model.predict_proba(X[~y])[:, 1])[:100]]
    assert len(explain(model, rows, X[~y]).overall) > 3
    assert list(explain(model, rows, X[~y], X[y]).overall) == [0]


def test_a_few_positives_at_random_bear_out_no_reason():
    X = np.random.default_rng(0).normal(size=(300, 10))
    y = np.arange(300) < 8
    model = ExtraTreesClassifier(30, random_state=0).fit(X, y)
    assert explain(model, X[y], X[~y]).overall
    assert not explain(model, X[y], X[~y], X[y]).overall


def test_columns_that_count_only_together_are_not_ruled_out():
    X = np.random.default_rng(0).normal(size=(2000, 6))
    y = X[:, 1] * X[:, 4] > 0
    reasons = explain(Rule(lambda X: X[:, 1] * X[:, 4] > 0), X[y][:50], X, X[y])
    assert share_right(reasons, [{1, 4}] * 50) > 0.9


def test_copies_of_a_column_neither_hide_it_nor_crowd_out_another():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 3)), columns=[*"abc"])
    copies = [f"a{i}" for i in range(8)]
    X[copies] = np.exp(np.outer(X.pop("a"), np.linspace(1, 2, 8)))
    rule = Rule(lambda X: 0.5 * (X[copies].max(axis=1) > 8) + 0.4 * (X["b"] > 1))
    reasons = explain(rule, X[(X["a0"] > 8) & (X["b"] > 1)], X)
    leader = next(iter(reasons.overall))
    assert all(list(row) == [leader, "b"] for row in reasons.by_row)
    assert reasons.overall[leader] == pytest.approx(0.5, abs=0.05)
    assert {leader, *reasons.alike[leader]} <= set(copies)


def test_a_code_and_its_name_are_alike_and_two_texts_are_not():
    X = claims(500).assign(name=lambda X: "shop " + X["shop"], other=claims(500, 1)["note"])
    groups = alike_groups(X[["shop", "note", "name", "other", "age"]])
    assert [list(group) for group in groups] == [[0, 2], [1], [3], [4]]


@pytest.mark.parametrize("name", ["age", "shop", "opened"])
def test_crowding_is_a_valid_p_value(name):
    column, rng = claims(400)[name], np.random.default_rng(0)
    chances = [chance_of_crowding(column, rng.random(400) < 0.1) for _ in range(200)]
    assert np.mean(np.less(chances, 0.1)) <= 0.1
    assert chance_of_crowding(column, (column.rank(pct=True) > 0.9).to_numpy()) < 1e-9


def test_a_minor_text_is_a_reason_although_its_phrases_repeat():
    X = claims(1800).assign(note=np.tile(claims(600)["note"], 3))
    large, cash = X["amount"] > 2, X["note"].str.contains("cash")
    rule = Rule(lambda X: 0.7 * (X["amount"] > 2) + 0.3 * X["note"].str.contains("cash"))
    reasons = explain(rule, X[large & cash], X, X[large | cash][::8])
    assert list(reasons.overall) == ["amount", "note"]


def test_a_model_with_nothing_to_say_gives_no_reason():
    X = claims(300)
    for rule in (lambda X: np.full(len(X), 0.1)), (lambda X: 0.5 + 0.02 * X["age"]):
        assert explain(Rule(rule), X[:20], X) == Reasons([{}] * 20, {}, {})
    assert explain(Rule(any_cause), X[:0], X) == Reasons([], {}, {})


def test_the_order_of_the_rows_changes_nothing():
    X = claims(6000)
    rule = Rule(lambda X: expit(X["noise0"] * X["age"] + X["noise1"] + 2 * any_cause(X)))
    first = explain(rule, X[:30], X, X[causes(X)["shop"]])
    X, rows = X.sample(frac=1, random_state=0, ignore_index=True), X[:30][::-1]
    second = explain(rule, rows, X, X[causes(X)["shop"]])
    assert any(first.by_row)
    assert first == Reasons(second.by_row[::-1], second.overall, second.alike)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_few_causes_among_thousands_of_columns_take_few_predictions(form):
    X = np.random.default_rng(0).random((600, 2000), np.float32)
    X[X < 0.95] = 0
    columns, weights = [3, 700, 701, 1400, 1999], np.zeros(2000)
    weights[columns] = 0.2
    rows = X[np.count_nonzero(X[:, columns], axis=1) == 1]
    rule = Rule(lambda X: X @ weights)
    reasons = explain(rule, form(rows), form(X))
    assert share_right(reasons, [{j} for j in (rows * weights).argmax(axis=1)]) == 1
    assert rule.scored < len(rows) * 2000 / 4  # far from one for each row and column


def test_a_long_list_takes_few_predictions_a_row_and_is_still_right():
    X = np.random.default_rng(0).normal(size=(120_000, 12))
    hits = X[:, :8] > 1.8
    rows = X[hits.sum(axis=1) == 1]
    rule = Rule(lambda X: expit(8 * (X[:, :8] > 1.8).sum(axis=1) + 0.2 * X[:, 8:].sum(axis=1) - 4))
    reasons = explain(rule, rows, X)
    assert share_right(reasons, [{j} for j in rows[:, :8].argmax(axis=1)]) > 0.99
    assert rule.scored < 3 * len(rows)


def test_the_positive_class_may_sort_first_and_the_model_be_wrapped():
    X = pl.DataFrame({"a": np.linspace(0, 1, 400), "b": np.arange(400) % 7})
    y = np.where((X["a"].to_numpy() > 0.7) & (np.arange(400) % 2 == 0), "fraud", "unknown")
    model = make_pipeline(PUClassifier(pos_label="fraud")).fit(X, y)
    assert [list(row) for row in explain(model, X[-3:], X).by_row] == [["a"]] * 3


@given(st.lists(st.floats(0, 1), min_size=16, max_size=16))
def test_walks_in_every_order_give_the_shapley_values(values):
    def worth(X):
        return np.array(values)[X @ [1, 2, 4, 8]]

    turns = np.array(list(itertools.permutations(range(4))))
    walks = Walks(worth, np.array([[0] * 4, [1] * 4]))
    blocks = [np.array([2]), np.array([0]), np.array([3])]
    effects = walks.effects(blocks, np.zeros(24, int), np.ones(24, int), turns).mean(axis=0)
    for (column,), effect in zip(blocks, effects, strict=True):
        without = np.array([row for row in itertools.product([0, 1], repeat=4) if not row[column]])
        rises = worth(without + np.eye(4, dtype=int)[column]) - worth(without)
        weights = np.array([1 / 4, 1 / 12, 1 / 12, 1 / 4])[without.sum(axis=1)]
        assert effect == pytest.approx(weights @ rises, abs=1e-12)


def test_bad_input_is_named():
    X = claims(50)[["age", "amount"]]
    model = LogisticRegression().fit(X, X["age"] > 0.5)
    for arguments, message in [
        ((model, X, X[["amount", "age"]]), "background must"),
        ((model, X, X, X.to_numpy()), "positives must"),
        ((model, X, X, None, 0), "most must"),
        ((shortlist, X, X), "predict_proba"),
        ((LogisticRegression().fit(X, np.arange(50) % 3), X, X), "two classes"),
    ]:
        with pytest.raises(InputError, match=message):
            explain(*arguments)
