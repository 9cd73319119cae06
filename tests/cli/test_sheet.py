"""The life of a sheet: predict, check, fill in with a spreadsheet, predict, and check again."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pu_lib import count_hidden

rng = np.random.default_rng(0)
TRUTH = pd.Series(rng.random(500) < 0.3, [f"r{i}" for i in range(500)])
TABLE = pd.DataFrame(
    {
        "id": TRUTH.index,
        "amount": np.exp(rng.normal(7 + TRUTH, 0.5)).round(-1),  # so that some rows tie
        "region": np.where(TRUTH ^ (rng.random(500) < 0.15), "North", "South"),
        "fraud": np.where(TRUTH & (rng.random(500) < 0.35), "yes", ""),
    }
)
HIDDEN = TRUTH.sum() - (TABLE["fraud"] == "yes").sum()
RESULTS = ["probability", "selected", "rank", "reasons"]
KEPT_SHEET = Path(__file__).with_name("sheet-format1.csv")


def read(source):
    return pd.read_csv(source, dtype={"fraud": str, "answer": str})


def filled_in(sheet):
    truth = sheet["id"].map(TRUTH).map({True: "yes", False: "no"})
    return sheet.assign(answer=sheet["answer"].fillna(truth.where(sheet["chance"].notna())))


@pytest.fixture(scope="module")
def run(pu, tmp_path_factory):
    """Run a command on a frame or a file. Gives what it wrote, or its exit status; and its words."""

    def run(command, table, *options):
        folder = tmp_path_factory.mktemp("run")
        if isinstance(table, pd.DataFrame):
            table.to_csv(folder / "in.csv", index=False)
            table = folder / "in.csv"
        result = pu(command, table, "--label", "fraud", "--out", folder / "out.csv", *options)
        return result.exit_code or read(folder / "out.csv"), result.stderr

    return run


@pytest.fixture(scope="module")
def scored(run):
    return run("predict", TABLE)[0]


@pytest.fixture(scope="module")
def sheet(run, scored):
    return run("check", scored, "--rows", 80)[0]


@pytest.fixture(scope="module")
def final(run, sheet):
    return run("predict", filled_in(sheet), "--answers", "answer", "--top", 25)[0]


def test_a_sheet_is_the_table_with_chances_and_room_for_answers(scored, sheet):
    assert sheet.drop(columns=["chance", "answer"]).equals(scored)
    assert sheet["answer"].isna().all()
    drawn = sheet[sheet["chance"].notna()]
    assert len(drawn) == 80
    assert drawn["fraud"].isna().all()
    assert (1 / drawn["chance"]).round().sum() == scored["fraud"].isna().sum()


def test_answers_settle_their_rows_and_the_count(sheet, final):
    assert list(final) == list(sheet)
    assert final.drop(columns=RESULTS).equals(filled_in(sheet).drop(columns=RESULTS))
    answered = final[final["answer"].notna()]
    assert answered["probability"].tolist() == answered["id"].map(TRUTH).tolist()
    assert answered["rank"].isna().all()
    assert final["reasons"].count() == 25
    count = count_hidden(answered["probability"], answered["chance"])
    assert count.value == pytest.approx(HIDDEN, rel=0.4)
    assert final["probability"][final["fraud"].isna()].sum() == pytest.approx(count.value, rel=0.1)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_spreadsheet_and_a_forgotten_option_change_nothing(run, sheet, final, tmp_path, suffix):
    saved = filled_in(sheet).sort_values(["chance", "amount"]).round({"probability": 2})
    spellings = {"yes": ["Y", 1, " Yes", True], "no": ["N", 0, "no.", False]}
    saved["answer"] = [spellings.get(a, [None] * 4)[i % 4] for i, a in enumerate(saved["answer"])]
    saved["comment"] = np.where(saved["chance"] > 0.2, "phoned", "")
    path = tmp_path / f"saved{suffix}"
    if suffix == ".csv":
        saved.to_csv(path, index=False, sep=";", decimal=",", float_format="%.10g")
    else:
        saved.to_excel(path, index=False)
    written = run("predict", path, "--top", 25)[0].set_index("id").loc[final["id"]]
    assert written[RESULTS[:3]].equals(final.set_index("id")[RESULTS[:3]])


def test_finds_may_be_recorded_in_the_label_column(run, sheet, final):
    saved = filled_in(sheet)
    saved = saved.assign(fraud=saved["fraud"].fillna(saved["answer"]), answer="")
    written, _ = run("predict", saved, "--negative", "no", "--top", 25)
    assert written[[*RESULTS, "answer"]].equals(final[[*RESULTS, "answer"]])


def test_a_further_round_keeps_the_first_and_narrows_the_interval(run, final, tmp_path):
    final.to_csv(tmp_path / "first.csv", index=False, sep=";", decimal=",")
    second, _ = run("check", tmp_path / "first.csv", "--rows", 120)
    first = final["chance"].notna()
    assert second["answer"].equals(final["answer"])
    assert second["chance"][first].equals(final["chance"][first])
    assert second["chance"].count() == 200
    before, after = (
        count_hidden(s["answer"].map({"yes": 1, "no": 0}), s["chance"])
        for s in (final, filled_in(second))
    )
    assert before.high - before.low > after.high - after.low
    assert after.value == pytest.approx(HIDDEN, rel=0.3)


def test_unanswered_rows_are_reported(run, sheet):
    saved, rows = filled_in(sheet), sheet.index[sheet["chance"].notna()][:2]
    saved.loc[rows, "answer"] = ["", "?"]
    written, summary = run("predict", saved)
    assert f"Drawn but not answered (2): row {rows[0] + 2}, {rows[1] + 2}." in summary
    assert written["rank"][rows].notna().all()


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("answer", "yse", "column 'answer', row {}: 'yse' is not an answer"),
        ("chance", 0.25, "column 'chance', row {}: '0.25' is not a chance as"),
        ("chance", "high", "column 'chance', row {}: 'high' is not a chance as"),
        ("chance", "", "a chance has been copied or deleted"),
        ("fraud", "yes", "column 'answer', row {}: 'no' contradicts the row's label"),
    ],
)
def test_a_slip_is_named(run, sheet, column, cell, message):
    saved = filled_in(sheet).astype(object)
    row = saved.index[saved["answer"] == "no"][3]
    saved.loc[row, column] = cell
    status, summary = run("predict", saved)
    assert status == 2
    assert message.format(row + 2) in summary


def test_follow_ups_in_the_label_column_do_not_empty_the_list(run, scored):
    table = scored
    for _ in range(2):  # the second time, the first round's rows no longer have a rank
        outcome = table["id"].map(TRUTH).map({True: "yes", False: "no"})
        table = table.assign(fraud=table["fraud"].mask(table["rank"] <= 25, outcome))
        table, _ = run("predict", table, "--negative", "no")
    assert table["answer"].count() == 50
    left = table[table["fraud"].isna()]
    assert left["probability"].sum() == pytest.approx(left["id"].map(TRUTH).sum(), rel=0.5)


def test_nor_do_they_in_a_table_that_shows_no_earlier_list(run, scored):
    outcome = TABLE["id"].map(TRUTH).map({True: "yes", False: "no"})
    table = TABLE.assign(fraud=TABLE["fraud"].mask(scored["rank"] <= 45, outcome))
    written, summary = run("predict", table, "--negative", "no")
    assert "That is a guess" in summary
    left = written[written["fraud"].isna()]
    assert 0.5 < left["probability"].sum() / left["id"].map(TRUTH).sum() < 3
    assert left["selected"][left["id"].map(TRUTH)].mean() > 0.5

    audited = TABLE.assign(fraud=TABLE["fraud"].mask(~TRUTH.to_numpy() & (TABLE.index < 60), "no"))
    assert "That is a guess" not in run("predict", audited, "--negative", "no")[1]


def test_outcomes_in_a_column_of_ones_own_are_never_a_feature(run, scored):
    outcome = scored["id"].map(TRUTH).map({True: "y", False: "n"}).where(scored["rank"] <= 30)
    written, summary = run("predict", scored.assign(outcome=outcome))
    assert written["probability"].equals(scored["probability"])
    assert "'outcome' looks like the outcomes of follow-ups" in summary
    sheet, _ = run("check", scored.assign(outcome=outcome), "--answers", "outcome", "--rows", 20)
    assert sheet["answer"].str[0].equals(sheet["outcome"])
    assert sheet["chance"][outcome.notna()].isna().all()


@pytest.mark.parametrize(
    "command", [["predict"], ["check", "--rows", 5], ["decide", "--probability", "amount"]]
)
@pytest.mark.parametrize("column", ["answer", "outcome", "fraud"])
def test_no_command_overwrites_an_answer(run, sheet, tmp_path, command, column):
    saved, path = sheet.astype(object), tmp_path / "sheet.xlsx"
    saved.loc[saved["rank"] == 1, column] = "yes"
    saved.to_excel(path, index=False)
    before = path.read_bytes()
    status, summary = run(command[0], TABLE, *command[1:], "--out", path)
    assert (status, path.read_bytes()) == (2, before)
    assert f"row {sheet['rank'].idxmin() + 2} holds an answer" in summary


def test_nor_one_that_was_set_aside_or_lies_beside_another_sheet(run, sheet, tmp_path):
    saved = filled_in(sheet)
    saved.loc[saved["rank"] == 1, "fraud"] = "yes"
    for command in ["predict"], ["check", "--rows", 5]:
        _, summary = run(command[0], saved, *command[1:], "--ignore", "answer")
        assert "already has a column 'answer'" in summary
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        saved.to_excel(book, sheet_name="checks")
        TABLE.to_excel(book, sheet_name="copy")
    assert "searched for answers" in run("predict", TABLE, "--out", tmp_path / "two.xlsx")[1]


def test_full_columns_that_happen_to_have_our_names_are_features(run):
    _, summary = run("predict", TABLE.rename(columns={"amount": "chance", "region": "answer"}))
    assert "numbers (1): 'chance'" in summary
    assert "categories (1): 'answer'" in summary


def test_an_output_that_only_repeats_the_answers_may_be_replaced(pu, tmp_path):
    read(KEPT_SHEET).rename(columns={"answer": "outcome"}).to_csv(tmp_path / "in.csv", index=False)
    options = "--label", "fraud", "--answers", "outcome", "--out", tmp_path / "out.xlsx"
    for rows in 3, 4:
        assert pu("check", tmp_path / "in.csv", *options, "--rows", rows).exit_code == 0
    assert pd.read_excel(tmp_path / "out.xlsx")["chance"].count() == 16 + 4


def test_a_sheet_in_the_first_format_still_counts_the_same(pu):
    result = pu("predict", KEPT_SHEET, "--label", "fraud", "--answers", "answer")
    written = read(io.StringIO(result.stdout))
    drawn = written[written["chance"].notna()]
    first, second = 2 + 2 + 2 + 3, 4 + 2 + 2 + 2  # the rows that each round's finds stand for
    count = count_hidden(drawn["probability"], drawn["chance"])
    assert count.value == pytest.approx((10 * first + 6 * second) / 16)
