"""What each column is taken for, and which are left out of the model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib.errors import InputError
from pu_tools.tables.features import features
from pu_tools.tables.labels import Labels
from pu_tools.tables.table import Table
from pu_tools.tables.values import Values

rng = np.random.default_rng(0)
ROWS = np.arange(600)
LABELLED = ROWS % 10 == 0
TRUTH = LABELLED | (ROWS % 10 == 1)
NOISE = rng.normal(size=600).round(3)
INCOME = rng.integers(20_000, 99_000, 600)


def values_of(separator=",", **columns):
    cells = pd.DataFrame(dict(enumerate(columns.values()))).astype(str).fillna("")
    return Values(Table(Path("in.csv"), list(columns), cells, separator))


def model_sees(cells, name="a", negative=ROWS < 0):
    """The model's columns for these cells, and the summary."""
    values = values_of(**{name: cells, "~noise": NOISE})
    X, notes = features(values, [0, 1], Labels(LABELLED, negative, ""), keep=[])
    return X.iloc[:, :-1], " ".join(notes)


def with_strays(cells, strays):
    return pd.Series(cells, dtype=object).mask(pd.Series(ROWS).isin(strays), pd.Series(strays))


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("income", np.sort(INCOME)),
        ("Body mass index", rng.integers(196, 535, 600)),
        ("Phone number", INCOME),
        ("Amount paid", INCOME),
        ("", INCOME),
        ("Pipe ID", INCOME),
        ("bore_id", ROWS % 7),
        ("northing", INCOME + 5_000_000),
        ("perfect", TRUTH + NOISE / 100),
    ],
)
def test_numbers_are_used_whatever_their_heading_or_order(name, numbers):
    assert model_sees(numbers, name)[0][0].tolist() == numbers.tolist()


def test_codes_are_categories_by_their_zeros_or_on_request():
    assert model_sees(["07", "12"] * 300)[0][0].tolist() == ["07", "12"] * 300
    labels = Labels(LABELLED, ROWS < 0, "")
    X, notes = features(values_of(shop=ROWS % 7, size=NOISE), [0, 1], labels, categories=[0])
    assert X[0].tolist() == [str(i % 7) for i in ROWS]
    assert notes == [
        "Columns used as numbers (1): 'size'.",
        "Columns used as categories (1): 'shop'.",
    ]


def test_codes_that_all_differ_are_not_called_a_leak():
    labels = Labels(LABELLED, ROWS < 0, "")
    _, notes = features(values_of(code=INCOME, size=NOISE), [0, 1], labels, categories=[0])
    assert "'code' (identifier or free text)" in notes[-1]


def test_long_names_are_categories():
    industries = [f"retail sale of goods type {i % 24}" for i in ROWS]
    assert model_sees(industries)[0][0].tolist() == industries


def test_na_is_a_country_among_words_and_a_gap_among_numbers():
    assert model_sees(["NA", "ZA", ""] * 200)[0][0].fillna("gap")[:3].tolist() == [
        "na",
        "za",
        "gap",
    ]
    assert model_sees(["NA", "7", ""] * 200)[0][0].fillna(-1)[:3].tolist() == [-1, 7, -1]


def test_bounds_and_recurring_words_stand_beside_the_numbers():
    X, summary = model_sees(
        np.select([ROWS % 3 == 0, ROWS % 6 == 1], ["<0.8", "high"], NOISE.astype(str))
    )
    assert X[0].fillna(-99)[:3].tolist() == [0.8, -99, NOISE[2]]
    assert X[1].fillna("")[:3].tolist() == ["<", "high", ""]
    assert "with '<', 'high' as categories" in summary


def test_a_slip_among_numbers_is_refused():
    with pytest.raises(InputError, match="row 7: '1O5' is not a usable number"):
        model_sees(with_strays(INCOME, {7: "1O5"}))


RECOVERED = np.where(LABELLED, INCOME / 100, np.nan)
STATUS = np.where(LABELLED, "closed", "open")


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (rng.permutation(600) + 1000, "identifier"),
        (ROWS * 37, "identifier"),
        (INCOME * 1000 + ROWS, "identifier"),
        ([f"c{i}" for i in ROWS], "identifier or free text"),
        (pd.date_range("2024-01-01", periods=600).strftime("%d %b %Y"), "date"),
        (["x"] * 600, "constant"),
        ([""] * 600, "empty"),
        (with_strays(RECOVERED, {0: ""}), "gives the label away"),
        (with_strays(RECOVERED, {0: "", 3: 500, 4: "ask"}), "gives the label away"),
        (with_strays(STATUS, {3: "closed"}), "gives the label away"),
        (with_strays(STATUS, {0: "open", 3: "closed", 4: ""}), "gives the label away"),
        (with_strays(LABELLED * NOISE, {3: 0.5}), "gives the label away"),
        (with_strays(LABELLED * 9 + NOISE, {0: -1, 3: 9}), "gives the label away"),
        (np.where(LABELLED, 2, 1) + 2 * rng.integers(3, size=600), "gives the label away"),
    ],
)
def test_a_column_is_left_out_for_its_values(cells, reason):
    X, summary = model_sees(cells)
    assert X.empty
    assert f"'a' ({reason})" in summary


def test_known_negatives_do_not_hide_a_leak():
    negative = ROWS % 10 == 5
    _, summary = model_sees(np.where(LABELLED | negative, "checked", ""), negative=negative)
    assert "gives the label away" in summary


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "\u00a0,", "'."]),
    st.sampled_from(["{}", "{} €", " {} "]),
)
def test_amounts_in_any_convention(cents, marks, form):
    spelled = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    values = values_of(";", a=list(map(form.format, spelled)))
    assert values.numbers(0).tolist() == [cent / 100 for cent in cents]


def test_other_spellings_of_numbers():
    values = values_of(a=["12%", "1e1%", "(5)", "5-", "−$5", "１２", "1,00,000.5"])
    assert values.numbers(0).tolist() == [0.12, 0.1, -5, -5, -5, 12, 100_000.5]
