import io
import re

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


@pytest.fixture(scope="module")
def plain(pu, tmp_path_factory):
    """The result for TABLE as it is."""
    path = tmp_path_factory.mktemp("plain") / "in.csv"
    TABLE.to_csv(path, index=False)
    return pd.read_csv(io.StringIO(pu("predict", path, "--label", "fraud").stdout))


def test_a_terminal_shows_progress_and_gets_the_same_table(predict, plain, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    written, messages = predict(TABLE)
    assert re.search(r"Learning .*\d:\d\d:\d\d", messages)
    assert written.equals(plain)


def test_the_shortlist_its_ranks_and_its_reasons(plain):
    assert list(plain) == [*TABLE, "probability", "selected", "rank", "reasons"]
    known, rest = plain[:50], plain[50:].sort_values("rank")
    assert (known[["probability", "selected"]] == 1).all(axis=None)
    assert known[["rank", "reasons"]].isna().all(axis=None)
    assert f1_score(TRUTH[rest.index], rest["selected"]) > 0.8
    assert rest["rank"].tolist() == list(range(1, 351))
    assert rest["probability"].is_monotonic_decreasing
    assert rest["selected"].is_monotonic_decreasing
    assert rest["reasons"].notna().equals(rest["selected"] == 1)
    with_region = rest[rest["reasons"].str.contains("region")]
    assert with_region["reasons"].str.contains("region = North").mean() > 0.9


def test_columns_that_would_leak_the_label_are_left_out(predict, plain):
    extras = {
        "n": np.arange(400) * 37,
        "customerID": rng.integers(10**7, 10**8, 400),
        "code": [f"{i:03d}" for i in range(400)],
        "note": [f"called on day {i} at noon" for i in range(400)],
        "opened": pd.date_range("2024-01-01", periods=400).strftime("%d/%m/%Y"),
        "case": np.where(np.arange(400) < 50, rng.random(400), np.nan),
    }
    written, summary = predict(TABLE.assign(truth=TRUTH, **extras), "--ignore", "Truth")
    assert written["probability"].equals(plain["probability"])
    assert all(f"'{name}' (" in summary for name in extras)
    table = TABLE.assign(shop=np.arange(400) % 7, **extras)
    _, summary = predict(table, "--keep", "customerID", "--category", "shop")
    assert "numbers (3): 'amount', 'score', 'customerID'." in summary
    assert "categories (2): 'region', 'shop'." in summary


def test_a_budget_and_a_profit(predict, plain):
    written, _ = predict(TABLE, "--top", 12)
    assert written["selected"][50:].eq(1).equals(plain["rank"][50:] <= 12)
    written, _ = predict(TABLE, "--gain", 200, "--cost", 30)
    assert written["selected"].eq(1).equals(plain["probability"] > 0.15)


def test_our_own_output_is_renewed_and_not_learnt_from(predict, plain):
    written, _ = predict(plain.assign(f2_selected=plain["selected"]))
    assert written.drop(columns="f2_selected").equals(plain)
    written, _ = predict(plain.drop(columns=["rank", "reasons"]), "--prefix", "new_")
    assert written["new_probability"].equals(plain["probability"])


def test_two_files_give_the_same_as_one_table(pu, tmp_path, plain):
    features = TABLE.drop(columns="fraud")
    features[50:].to_csv(tmp_path / "rest.csv", index=False)
    known = features.iloc[:50, ::-1].rename(columns=str.upper).assign(officer="A")
    text = "Confirmed cases\n" + known.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "known.csv").write_text(text)
    files = tmp_path / "rest.csv", "--positives", tmp_path / "known.csv"
    result = pu("predict", *files)
    written = pd.read_csv(io.StringIO(result.stdout))
    assert np.array_equal(written[["probability", "rank"]], plain[["probability", "rank"]][50:])

    assert "rest.csv lacks them: 'officer'" in result.stderr
    assert "also holds" not in result.stderr
    features[48:].to_csv(tmp_path / "rest.csv", index=False)
    assert "also holds 2 of the known positives (row 2, 3)" in pu("predict", *files).stderr
    (tmp_path / "known.csv").write_text(text.replace("SCORE", "POINTS"))
    assert "known.csv lacks 'score', which" in pu("predict", *files).stderr
    assert "--positives FILE" in pu("predict", files[0], files[2]).stderr
    assert "--positives FILE" in pu("predict", files[0]).stderr
    assert "is an input" in pu("predict", *files, "--out", files[2]).stderr


def test_another_file_is_scored_as_its_own_columns_and_spelling_say(predict, tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(
        rng.integers(200, size=400) + 100 * TRUTH, "D"
    )
    table = TABLE.assign(day=days.strftime("%d/%m/%Y"))
    new = pd.DataFrame(
        {
            "DAY": ["01/10/2024", "10/01/2024", "01/10/2024", "10/01/2024"],
            "Score": ["2,5", "-1", "", "0"],
            "Region": ["NORTH", "south", "North", "South"],
            "Amount": ["4000", "700", "1800", "900"],
            "Fraud": ["", "", "", "Yes"],
        }
    )
    new.to_csv(tmp_path / "new.csv", index=False, sep=";")
    written, _ = predict(table, "--apply", tmp_path / "new.csv", "--top", 1)
    assert list(written) == [*new, "probability", "selected", "rank", "reasons"]
    assert written["rank"].fillna(0).tolist() == [1, 3, 2, 0]
    assert written["selected"].tolist() == [1, 0, 0, 1]
    assert written["probability"][0] > 0.7 > 0.1 > written["probability"][1]

    new.assign(Amount=["1", "much", "2", "3"]).to_csv(tmp_path / "new.csv", index=False)
    assert "'Amount', row 3: 'much'" in predict(table, "--apply", tmp_path / "new.csv")[1]
    new.drop(columns="Score").to_csv(tmp_path / "new.csv", index=False)
    assert "new.csv lacks 'score'" in predict(table, "--apply", tmp_path / "new.csv")[1]


def test_a_list_of_the_whole_file_quotes_each_rows_own_cells(predict, tmp_path):
    new = pd.DataFrame({"amount": [2000, 3000, 9000], "region": "North", "score": [1.5, 2, 3.5]})
    new.to_csv(tmp_path / "new.csv", index=False)
    report = tmp_path / "report.html"
    written, _ = predict(TABLE, "--apply", tmp_path / "new.csv", "--top", 3, "--report", report)
    assert not written["rank"].is_monotonic_increasing
    for row in written.itertuples():
        quoted = re.findall(r"(amount|score) = ([\d.]+)", row.reasons)
        assert quoted
        assert all(float(cell) == getattr(row, column) for column, cell in quoted)
    in_the_file = 2 + written.sort_values("rank").index
    shown = re.findall(r'class="number place">(\d+)', report.read_text("utf-8"))
    assert list(map(int, shown)) == in_the_file.tolist()


def test_a_total_is_written_out_but_not_learned_from(predict, plain):
    total = {"amount": TABLE["amount"].sum(), "score": TABLE["score"].sum()}
    table = pd.concat([TABLE, pd.DataFrame([total])]).assign(name=[*range(400), "Total"])
    written, _ = predict(table[["name", *TABLE]])
    assert written["probability"][:400].equals(plain["probability"])
    assert written.iloc[400].dropna().index.tolist() == ["name", "amount", "score"]


def test_order_and_spelling_do_not_matter(predict, plain):
    order = rng.permutation(400)
    untidy = TABLE.iloc[order, ::-1].assign(
        amount=lambda t: (
            t["amount"].map("{:_.2f} €".format).str.replace(".", ",").str.replace("_", ".")
        ),
        region=lambda t: t["region"].mask(order % 2 == 0, t["region"].str.upper() + " "),
        fraud=lambda t: t["fraud"].mask(order < 9, " YES"),
    )
    written, _ = predict(untidy, sep=";", decimal=",", na_rep="?")
    expected = plain["probability"].to_numpy()[order]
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
        (TABLE, ["--top", 5, "--gain", 9, "--cost", 1], "either top"),
        (TABLE, ["--gain", 9], "together"),
        (TABLE, ["--group", "region", "--no-group"], "contradict"),
        (TABLE, ["--population", "all"], "--apply"),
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
