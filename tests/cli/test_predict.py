import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

rng = np.random.default_rng(0)
TRUTH = np.arange(400) < 140
TABLE = pd.DataFrame(
    {
        "amount": np.exp(rng.normal(7 + TRUTH, 0.5)).round(2),
        "region": np.where(TRUTH ^ (rng.random(400) < 0.1), "North", "South"),
        "score": np.where(rng.random(400) < 0.1, np.nan, rng.normal(2 * TRUTH, 1).round(2)),
        "fraud": np.where(np.arange(400) < 50, "yes", ""),
    }
)


@pytest.fixture
def predict(pu, tmp_path):
    def run(table, *options, **format):
        table.to_csv(tmp_path / "in.csv", index=False, **format)
        result = pu("predict", tmp_path / "in.csv", "--label", "fraud", *options)
        return result.exit_code or pd.read_csv(io.StringIO(result.stdout)), result.stderr

    return run


def test_the_shortlist(predict):
    written, _ = predict(TABLE)
    assert list(written) == [*TABLE, "probability", "selected"]
    assert (written.loc[:49, ["probability", "selected"]] == 1).all(axis=None)
    assert f1_score(TRUTH[50:], written["selected"][50:]) > 0.8


def test_columns_that_would_leak_the_label_are_left_out(predict):
    extras = {
        "n": np.arange(400) * 37,
        "customerID": rng.integers(10**7, 10**8, 400),
        "code": [f"{i:03d}" for i in range(400)],
        "note": [f"called on day {i} at noon" for i in range(400)],
        "opened": pd.date_range("2024-01-01", periods=400).strftime("%d/%m/%Y"),
        "case": np.where(np.arange(400) < 50, rng.random(400), np.nan),
    }
    written, summary = predict(TABLE.assign(truth=TRUTH, **extras), "--ignore", "Truth")
    assert written["probability"].equals(predict(TABLE)[0]["probability"])
    assert all(f"'{name}' (" in summary for name in extras)
    table = TABLE.assign(shop=np.arange(400) % 7, **extras)
    _, summary = predict(table, "--keep", "customerID", "--category", "shop")
    assert "numbers (3): 'amount', 'score', 'customerID'." in summary
    assert "categories (2): 'region', 'shop'." in summary


def test_a_total_is_written_out_but_not_learned_from(predict):
    total = {"amount": TABLE["amount"].sum(), "score": TABLE["score"].sum()}
    table = pd.concat([TABLE, pd.DataFrame([total])]).assign(name=[*range(400), "Total"])
    written, _ = predict(table[["name", *TABLE]])
    assert written["probability"][:400].equals(predict(TABLE)[0]["probability"])
    assert written.iloc[400].dropna().index.tolist() == ["name", "amount", "score"]


def test_order_and_spelling_do_not_matter(predict):
    order = rng.permutation(400)
    untidy = TABLE.iloc[order, ::-1].assign(
        amount=lambda t: (
            t["amount"].map("{:_.2f} €".format).str.replace(".", ",").str.replace("_", ".")
        ),
        region=lambda t: t["region"].mask(order % 2 == 0, t["region"].str.upper() + " "),
        fraud=lambda t: t["fraud"].mask(order < 9, " YES"),
    )
    written, _ = predict(untidy, sep=";", decimal=",", na_rep="?")
    expected = predict(TABLE)[0]["probability"].to_numpy()[order]
    assert written["probability"].to_numpy() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.assign(probability=0), [], "--prefix"),
        (TABLE[49:], [], "at least two known positives"),
        (TABLE[["fraud"]].assign(a=1), [], "no column to learn from"),
        (TABLE.assign(amount=["12 kg", *TABLE["amount"][1:]]), [], "column 'amount', row 2"),
        (TABLE, ["--positive", "true"], "has no value 'true'"),
        (TABLE, ["--ignore", "amuont"], "no column 'amuont'"),
        (TABLE, ["--prior", 25], "prior must lie"),
        (TABLE, ["--metric", "f0"], "beta"),
        (TABLE, ["--method", "quick"], "method must be"),
        (pd.concat([TABLE] * 150), ["--metric", "gmean"], "at most 50,000 rows"),
        (TABLE, ["--report", "mine.csv"], "--report must end in"),
        (TABLE.assign(note="x" * 40_000)[40:60], ["--out", "out.xlsx"], "column 'note', row 2"),
    ],
)
def test_bad_input_is_refused_before_the_fit(
    predict, monkeypatch, tmp_path, table, options, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "pu_lib.discover.shortlisting.shortlist", lambda *_, **__: pytest.fail("fitted")
    )
    code, text = predict(table, *options)
    assert code == 2
    assert message in text.splitlines()[-1]
