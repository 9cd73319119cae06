"""Each sentence of the summary, beside the output file and the truth."""

import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib import count_hidden
from pu_tools.report.phrases import phrases
from pu_tools.report.wording import excerpt, percent


def hidden(table):
    return table["truth"][table["fraud"] != "yes"].sum()


def last_command(summary):
    program, *words = shlex.split(summary.splitlines()[-1])
    assert program == "pu"
    return words


def test_what_is_known_comes_first_and_is_true(analyst):
    run = analyst.predict()
    file, listed = run.file, run.listed
    marks = ["Ranked the", "catches", "times as likely", "ceiling", "At best", "Next:"]
    places = [run.summary.index(mark) for mark in marks]
    assert places == sorted(places)
    assert places[0] == 0

    rows, k = run.figures("Ranked the # unlabeled rows, and listed the top #")
    assert (rows, k) == (file["rank"].count(), len(listed))
    recall = 100 * listed["truth"].sum() / hidden(file)
    assert run.figures("catches about #%")[0] == pytest.approx(recall, abs=8)
    low, high = run.figures("90% interval #% to #%")
    assert low <= recall <= high
    assert run.figures("is # times as likely")[0] == pytest.approx(recall / 100 * rows / k, rel=0.1)


def test_the_count_is_a_ceiling_and_the_precision_a_best_case(analyst):
    run = analyst.predict()
    ceiling, limit = run.figures("at most about # positives like the known ones (#")
    assert ceiling == round(run.file["probability"][run.file["rank"].notna()].sum())
    assert hidden(run.file) <= limit
    assert run.figures("At best, about # of the")[0] == round(run.listed["probability"].sum())
    assert run.figures("precision at best #%")[0] > 100 * run.listed["truth"].mean()


def test_the_next_steps_run_as_they_are_printed(analyst):
    words = last_command(analyst.predict().summary)
    drawing = analyst.says(*words)
    sheet = pd.read_csv(words[-1], dtype=str)
    drawn = sheet["chance"].notna()
    assert f"about {drawn.sum()} " in analyst.predict().summary
    assert f"Drew {drawn.sum()} of" in drawing
    sheet.assign(answer=sheet["truth"].where(drawn)).to_csv(words[-1], index=False)
    assert f"by {drawn.sum()} random checks" in analyst.says(*last_command(drawing))
    assert last_command(analyst.predict("--top", 6).summary)[-1].endswith("May-checks-2.csv")


def test_with_checks_the_count_and_the_promise_hold(analyst):
    run = analyst.predict(table=analyst.checked())
    count, low, high = run.figures("about # positives (90% interval # to #), by 200 random checks")
    sheet = run.file[run.file["fraud"].isna()]
    expected = count_hidden(sheet["answer"], sheet["chance"])
    assert [count, low, high] == pytest.approx(expected, abs=0.5)
    assert abs(count - hidden(run.file)) < high - low  # a 90% interval itself misses one run in ten
    found = (run.file["answer"] == 1).sum()
    assert run.figures("Found so far: #. Still to find: about #") == [found, count - found]
    real, k, precision = run.figures("About # of the # listed rows will be real (precision #%)")
    assert (real, k) == (round(run.listed["probability"].sum()), len(run.listed))
    # Two in three unlabeled suspects are frauds. So short a list's own share is mostly luck.
    suspect = (run.listed["amount"] > 880) | run.listed["<b>shop</b>"].str.contains("script")
    assert precision == pytest.approx(100 * 2 / 3 * suspect.mean(), abs=15)  # two standard errors
    assert run.figures("catches about #%")[0] == pytest.approx(100 * real / (count - found), abs=2)
    assert not [word for word in ("Warning", "at best", "ceiling") if word in run.summary]


def test_obvious_labels_and_unanswered_rows_are_warned_of(analyst):
    table = analyst.table
    obvious = table.assign(fraud=table["fraud"].where(table["amount"] > 880, ""))
    run = analyst.predict(table=analyst.checked(analyst.save(obvious, "obvious"), blanks=7))
    first, second = run.summary.splitlines()[:2]
    assert first.startswith("Warning: The known positives were not typical")
    assert second.startswith("Warning: Of the 200 rows drawn for checking, 7 have no answer")
    assert "Next: Answer the 7 drawn rows" in run.summary


def test_rows_followed_up_by_choice_are_counted_as_themselves(analyst):
    first = analyst.predict().file
    table = analyst.table.assign(outcome=first["truth"].where(first["rank"] <= 30))
    run = analyst.predict("--answers", "outcome", table=analyst.save(table, "followed"))
    assert run.figures("so far: # rows, with # positives") == [30, table["outcome"].sum()]
    assert run.figures("more positives like the known ones (#")[0] >= run.listed["truth"].sum()
    assert "--answers outcome" in run.summary


def test_useless_columns_are_said_first_and_nothing_is_promised(analyst):
    run = analyst.predict(table=analyst.weak)
    assert run.summary.startswith("Warning: The columns tell almost nothing")
    assert not [word for word in ("precision", "at most", "F1") if word in run.summary]
    assert run.file["reasons"].isna().all()


def test_an_empty_list_is_no_success(analyst):
    run = analyst.predict("--gain", 10, "--cost", 11)
    assert run.summary.startswith("Warning: The list is empty")
    assert not [word for word in ("precision", "profit", "catches") if word in run.summary]
    assert run.text("h1") == "No row made the list"


def test_labels_that_follow_a_rule_lead_to_a_first_round_of_usual_size(analyst):
    by_rule = analyst.table.assign(fraud=np.where(analyst.table["amount"] > 900, "yes", ""))
    by_rule.loc[by_rule["fraud"] == "yes", "amount"] += 1000
    run = analyst.predict("--keep", "amount", table=analyst.save(by_rule, "by rule"))
    assert run.summary.startswith("Warning: The list is empty")
    assert run.figures("can tell how many are hidden. Start with #:") == [200]


def test_a_profit_is_that_of_the_listed_rows(analyst):
    run = analyst.predict("--gain", 500, "--cost", 100)
    profit = (500 * run.listed["probability"] - 100).sum()
    expected = [round(profit), 100 * len(run.listed)]
    assert run.figures("Expected profit: at best #, after costs of #") == expected
    assert run.figures("a loss if under #%") == [20]


def test_a_given_prior_is_called_an_assumption_and_doubted_if_too_high(analyst):
    run = analyst.predict("--prior", 0.6)
    assert "Warning: The given prior of 0.6 is more than the table allows" in run.summary
    count = round(0.6 * run.file["rank"].count())
    assert run.figures("Hidden: # positives, if the given prior of 0.6 is right") == [count]
    assert run.text("h1").endswith("if the given prior is right")


def test_another_table_is_described_by_its_own_rows(analyst):
    june = analyst.save(analyst.table.drop(columns="fraud")[:300].assign(age=40), "june")
    run = analyst.predict("--apply", june)
    assert run.figures("the # unlabeled rows of june.csv, and listed the top #") == [
        300,
        len(run.listed),
    ]
    assert run.figures("At best, about # of the")[0] == round(run.listed["probability"].sum())
    assert "Hidden in claims of May.csv:" in run.summary
    assert run.text(".subject") == "Shortlist for june.csv"


def test_each_listed_row_has_its_own_cause_in_the_users_words(analyst):
    run = analyst.predict()
    file, shop = run.file, run.file.columns[2]
    assert set(file["reasons"].dropna().index) <= set(run.listed.index)
    large, suspect = run.listed["amount"] > 890, run.listed[shop].str.contains("script")
    by_amount, by_shop = (
        run.listed[large & ~suspect],
        run.listed[suspect & (run.listed["amount"] < 800)],
    )
    assert min(len(by_amount), len(by_shop)) > 30
    assert (
        np.mean(by_amount["reasons"] == by_amount["amount"].map("amount = {} (high)".format)) > 0.9
    )
    assert np.mean(by_shop["reasons"] == f"{shop} = " + by_shop[shop]) > 0.9


def test_a_phrase_shows_what_stands_out_in_the_cell():
    def said(cells, values, usual, known=()):
        return phrases("x", *(pd.Series(part) for part in (cells, values, usual, known)))

    assert said(["1,5", "50", "99 €", ""], [1.5, 50, 99, np.nan], range(100)) == [
        "x = 1,5 (low)",
        "x = 50",
        "x = 99 € (high)",
        "x is blank",
    ]
    days = pd.date_range("2024-01-01", periods=100)
    assert said(["9 April"], days[-1:], days) == ["x = 9 April (late)"]
    assert said(["1"], [1], [0, 0, 0, 1]) == ["x = 1"]
    story = "the car was hit while it was parked " * 4
    texts = [story + "Cash only " + story]
    (phrase,) = said(texts, texts, [story] * 50, [story + "cash"] * 5)
    assert phrase == "x = …while it was parked Cash only the car was hit while it was…"


@given(st.floats(0, 1))
def test_a_share_is_never_rounded_to_none_or_all(share):
    assert (percent(share) == "0%") == (share == 0)
    assert (percent(share) == "100%") == (share == 1)


@given(st.text("ab \n\t\u2028é", max_size=200))
def test_an_excerpt_is_one_short_line(text):
    assert len(excerpt(text)) <= 60
    assert len(excerpt(text).splitlines()) <= 1
    assert " ".join(text.split()).startswith(excerpt(text).removesuffix("…"))
