"""Repeated rows, many categories, thousands of columns, free text and dates, through the command."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def predict(pu, tmp_path):
    """The unlabeled rows as they were written, and the summary."""

    def run(table, *options):
        table.to_csv(tmp_path / "in.csv", index=False)
        result = pu("predict", tmp_path / "in.csv", "--label", "y", "--ignore", "truth", *options)
        assert result.exit_code == 0, result.stderr
        return pd.read_csv(io.StringIO(result.stdout), low_memory=False).query(
            "y == 0"
        ), result.stderr

    return run


def labelled(columns, truth, rng):
    y = truth & (rng.random(len(truth)) < 0.35)
    return pd.DataFrame(columns).assign(y=y.astype(int), truth=truth.astype(int))


def people(rng):
    truth = rng.random(600) < 0.27
    X = rng.normal(size=(600, 5)) + 1.3 * truth[:, None]
    return labelled(dict(zip("abcde", X.round(2).T, strict=True)), truth, rng)


def auc(written):
    return roc_auc_score(written["truth"], written["probability"])


def count_ratio(written):
    return written["probability"].sum() / written["truth"].sum()


def test_a_table_that_holds_every_row_twice(predict, rng):
    written, _ = predict(pd.concat([people(rng)] * 2))
    assert 0.7 < count_ratio(written) < 1.5
    assert auc(written) > 0.93


def test_three_rows_for_each_customer(predict, rng):
    table = people(rng).reset_index(names="customer").loc[np.arange(1800) // 3]
    table[list("abcde")] += rng.normal(0, 0.2, (1800, 5)).round(2)
    written, summary = predict(table)
    assert "Rows with the same 'customer' are one group (600 groups)" in summary
    assert 0.7 < count_ratio(written) < 1.5
    assert auc(written) > 0.93


def test_a_thousand_merchants_that_carry_the_signal(predict, rng):
    merchant = rng.integers(1000, size=10_000)
    truth = rng.random(10_000) < np.where(merchant % 5, 0.005, 0.97)
    columns = {"merchant": [f"m{i}" for i in merchant], "x": rng.normal(size=10_000).round(3)}
    written, summary = predict(labelled(columns, truth, rng))
    assert "one group" not in summary
    assert 0.7 < count_ratio(written) < 1.5
    assert auc(written) > 0.93


def test_two_useful_columns_among_five_thousand(predict, rng):
    truth = rng.random(400) < 0.35
    X = rng.normal(size=(400, 5000))
    X[:, [17, 4321]] += 2.5 * truth[:, None]
    written, _ = predict(labelled(X.round(1), truth, rng), "--top", 10)
    assert auc(written) > 0.93
    assert written["reasons"].dropna().str.match("(17|4321) = ").mean() >= 0.8


def test_the_only_useful_column_is_text(predict, rng):
    usual = ["the", "customer", "called", "about", "her", "order", "and", "asked", "when", "home"]
    telling = ["stolen", "chargeback", "unknown", "disputed", "foreign", "urgent"]
    truth = rng.random(1100) < 0.3
    words = ([*rng.choice(usual, 6), *rng.choice(telling if t else usual, 2)] for t in truth)
    notes = [" ".join(rng.permutation(note)) for note in words]
    written, _ = predict(labelled({"id": range(1100), "note": notes}, truth, rng))
    assert auc(written) > 0.9


def test_the_only_useful_column_is_a_date(predict, rng):
    day = rng.integers(700, size=600)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    written, _ = predict(labelled({"day": days.strftime("%d/%m/%Y")}, abs(day - 400) < 90, rng))
    assert auc(written) > 0.93
