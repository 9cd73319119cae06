"""What each column is taken for, and which are left out of the model."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib.errors import InputError
from pu_tools.tables.dates import dates
from pu_tools.tables.features import Choices, features
from pu_tools.tables.labels import Labels
from pu_tools.tables.stack import Stack
from pu_tools.tables.table import Table
from pu_tools.tables.values import Values

rng = np.random.default_rng(0)
ROWS = np.arange(600)
LABELLED = ROWS % 10 == 0
TRUTH = LABELLED | (ROWS % 10 == 1)
NOISE = rng.normal(size=600).round(3)
INCOME = rng.integers(20_000, 99_000, 600)
WORDS = ["late", "paid", "card", "refund", "called", "moved", "asked", "twice", "abroad", "cash"]
NOTES = [" ".join(rng.choice(WORDS, 5)) for _ in ROWS]
DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.permutation(600), "D")
MERCHANTS = [f"m{i}" for i in rng.integers(200, size=600)]


def values_of(separator=",", **columns):
    cells = pd.DataFrame(dict(enumerate(columns.values()))).astype(str).fillna("")
    return Values(Table(Path("in.csv"), list(columns), cells, separator))


def found_in(columns, labelled=LABELLED, negative=ROWS < 0, day_first=None, **choices):
    values = replace(values_of(**columns), day_first=day_first)
    labels = Labels(labelled, negative, "")
    return features(Stack([values]), range(len(columns)), labels, Choices(**choices))


def model_sees(cells, name="a", **options):
    """The model's columns for these cells, numbered from 0, and the summary."""
    found = found_in({name: cells, "~noise": NOISE}, **options)
    X = found.frame().drop(columns="~noise")
    return X.set_axis(range(X.shape[1]), axis=1), " ".join(found.notes)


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
    X, summary = model_sees(ROWS % 7, "shop", categories=[0])
    assert X[0].tolist() == [str(i % 7) for i in ROWS]
    assert "as categories (1): 'shop'." in summary


def test_codes_that_all_differ_are_not_called_a_leak():
    assert "'a' (identifier)" in model_sees(INCOME, categories=[0])[1]


def test_the_frame_has_the_columns_own_names_and_types():
    columns = {"Size": NOISE, "note": NOTES, "day": DAYS, "shop": MERCHANTS, "": INCOME}
    found = found_in(columns | {"dose": np.where(ROWS % 3, NOISE.astype(str), "<0.8")})
    assert found.frame().dtypes.astype(str).to_dict() == {
        "column 5": "float64",
        "day": "datetime64[us]",
        "dose": "float64",
        "dose (words)": "category",
        "note": "str",
        "shop": "category",
        "Size": "float64",
    }
    assert found.sources == [4, 2, 5, 5, 1, 3, 0]
    assert found.groups is None


@pytest.mark.parametrize(
    "cells",
    [
        NOTES,
        np.where(ROWS % 4 == 1, "", NOTES),
        rng.choice(NOTES[:150], 600),
        ["".join(rng.choice(list("東京大阪支払遅延確認電話"), 9)) for _ in ROWS],
        [f"https://{note.replace(' ', '/')}" for note in NOTES],
    ],
)
def test_phrases_are_free_text(cells):
    X, summary = model_sees(cells)
    assert X[0].fillna("").tolist() == list(cells)
    assert "as free text (1): 'a'" in summary


def test_a_category_may_have_a_long_tail():
    merchants = [f"m{i}" for i in np.where(ROWS % 3, ROWS + 9, rng.integers(9, size=600))]
    assert "as categories (1): 'a'" in model_sees(merchants)[1]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00Z"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%d-%m-%Y", "%Y-%b-%d"),
        *("%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%b. %dth %Y", "%A, %d. %B %Y"),
    ],
)
def test_a_day_in_any_spelling(spelling):
    assert model_sees(DAYS.strftime(spelling))[0][0].tolist() == DAYS.tolist()


@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S.%f", "%d/%m/%Y %H:%M:%S,%f", "%b %d, %Y at %I:%M:%S.%f %p"]
    ),
    st.sampled_from([("", 0), ("Z", 0), (" UTC", 0), ("+05:30", 330), (" -0800", -480)]),
)
def test_a_moment_in_any_spelling(moment, spelling, zone):
    words = pd.Series([moment.strftime(spelling) + zone[0]]).str.lower()
    error = dates(words, day_first=True)[0] - moment + timedelta(minutes=zone[1])
    assert abs(error) <= timedelta(microseconds=1)


def test_dates_that_could_be_read_both_ways_wait_for_an_option():
    months = pd.to_datetime([f"2024-{i % 11 + 1}-01" for i in ROWS])
    cells = months.strftime("%d/%m/%Y")
    X, summary = model_sees(cells)
    assert X.empty
    assert "'01/02/2024' could be two dates; give --day-first or --month-first" in summary
    assert model_sees(cells, day_first=True)[0][0].tolist() == months.tolist()
    assert model_sees(cells, day_first=False)[0][0].dt.day.tolist() == months.month.tolist()
    with pytest.raises(InputError, match="--day-first"):
        model_sees(cells, kept=[0])


def test_dates_in_both_orders_are_not_guessed_at():
    cells = with_strays(DAYS.strftime("%d/%m/%Y"), {5: "12/31/2024"})
    assert "some dates have the day first, and others the month" in model_sees(cells)[1]


def test_among_dates_a_spreadsheets_count_of_days_is_one():
    X, _ = model_sees(["2024-01-07", "45298", "45298.75"] * 200)
    assert X[0][:3].dt.strftime("%F %H").tolist() == ["2024-01-07 00"] * 2 + ["2024-01-07 18"]


def test_short_years():
    assert model_sees(["13/1/65", "2-Jan-49"] * 300)[0][0][:2].dt.year.tolist() == [1965, 2049]
    assert "may have the year first" in model_sees(DAYS.strftime("%y-%m-%d"))[1]


def test_what_is_no_date_is_named_and_stands_beside_the_dates():
    X, summary = model_sees(with_strays(DAYS.strftime("%Y-%m-%d"), {1: "soon", 2: "2023-02-30"}))
    assert X[0].isna().tolist() == [i in (1, 2) for i in ROWS]
    assert "with 'soon', '2023-02-30' as categories" in summary


def test_times_of_day_are_hours_and_versions_are_not_dates():
    assert model_sees(["12:30 am", "9:15", "1:45:00 PM"] * 200)[0][0][:3].tolist() == [
        0.5,
        9.25,
        13.75,
    ]
    assert "as categories" in model_sees(["1.2.10", "1.3.11", "2.0.12"] * 200)[1]


@pytest.mark.parametrize("marks", [",", ";"])
@given(
    st.lists(st.sampled_from(["1", "-2.5", "1.234", "1,234", "0,5", "", "NA", " 7", "1e3", "+3"]))
)
def test_the_quick_way_to_numbers_agrees_with_the_thorough_one(marks, cells):
    values = values_of(marks, a=["5", *cells])
    if (plain := values.plain_numbers(0)) is not None:
        np.testing.assert_array_equal(plain, values.numbers(0))


def test_long_names_are_categories():
    industries = [f"retail sale of goods type {i % 24}" for i in ROWS]
    assert model_sees(industries)[0][0].tolist() == industries


def test_na_is_a_country_among_words_and_a_gap_among_numbers():
    assert model_sees(["NA", "ZA", ""] * 200)[0][0].astype(str).fillna("gap")[:3].tolist() == [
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
    assert X[1].astype(str).fillna("")[:3].tolist() == ["<", "high", ""]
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
        ([f"c{i}" for i in ROWS], "identifier"),
        ([f"called on day {i} at noon" for i in ROWS], "identifier"),
        (
            [f"{rng.bytes(4).hex()}-{rng.bytes(2).hex()}-{rng.bytes(2).hex()}" for _ in ROWS],
            "identifier",
        ),
        (np.where(LABELLED, DAYS.astype(str), ""), "gives the label away"),
        (np.where(LABELLED, DAYS + pd.Timedelta(days=700), DAYS), "gives the label away"),
        (np.where(LABELLED, NOTES, ""), "gives the label away"),
        (np.where(ROWS % 20 == 0, NOTES, "none"), "gives the label away"),
        (np.where(ROWS % 20 == 0, INCOME, 0), "gives the label away"),
        (np.char.add(NOTES, np.where(LABELLED, " confirmed", "")), "gives the label away"),
        (np.where(ROWS % 100 == 0, NOTES, ""), "filled in only for rows that were looked at"),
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


CUSTOMER = ROWS // 3
BY_CUSTOMER = (rng.random(200) < 0.1)[CUSTOMER]
ALIKE = {name: rng.normal(size=200)[CUSTOMER] + rng.normal(0, 0.1, 600) for name in "xyz"}


@pytest.mark.parametrize(
    "names", [CUSTOMER, CUSTOMER + 10**18, [f"c-{i}" for i in CUSTOMER], CUSTOMER.astype(float)]
)
def test_an_identifier_whose_rows_share_their_label_is_the_group(names):
    found = found_in({"a": names, "x": NOISE}, BY_CUSTOMER)
    assert pd.factorize(found.groups)[0].tolist() == CUSTOMER.tolist()
    assert list(found.frame()) == ["x"]
    assert "same 'a' are one group (200 groups), since they share their label" in found.notes[-1]


def test_so_is_one_whose_rows_share_their_values():
    found = found_in({"a": CUSTOMER} | ALIKE)
    assert "since they share their values" in found.notes[-1]
    assert found_in({"a": CUSTOMER, "amount": NOISE} | ALIKE).groups is None


def test_a_measurement_is_no_group_though_its_rows_are_alike_or_copied():
    age = rng.integers(18, 90, 600)
    assert (
        found_in({"age": age} | {name: age + rng.normal(size=600) for name in "xyz"}).groups is None
    )
    twice = ROWS // 2
    assert found_in({"income": INCOME[twice], "x": NOISE[twice]}, LABELLED[twice]).groups is None


def test_a_category_stays_a_feature_even_if_it_tells_the_truth_exactly():
    labelled = (CUSTOMER < 50) & (rng.random(600) < 0.6)
    found = found_in({"merchant": [f"m{i}" for i in CUSTOMER], "x": NOISE}, labelled)
    assert found.groups is None
    assert list(found.frame()) == ["merchant", "x"]


def test_a_customers_own_numbers_stay_features():
    found = found_in({"id": CUSTOMER, "income": INCOME[CUSTOMER], "x": NOISE}, BY_CUSTOMER)
    assert list(found.frame()) == ["income", "x"]
    assert "same 'id'" in found.notes[-1]


@pytest.mark.parametrize(
    ("choices", "is_group", "is_feature"),
    [
        ({"find_group": False}, False, True),
        ({"kept": [0]}, False, True),
        ({"ignored": [0]}, True, False),
        ({"group": 0, "kept": [0]}, True, True),
    ],
)
def test_the_user_has_the_last_word_on_groups(choices, is_group, is_feature):
    found = found_in({"a": CUSTOMER, "x": NOISE}, BY_CUSTOMER, **choices)
    assert (found.groups is not None, "a" in found.frame()) == (is_group, is_feature)


def test_a_row_with_no_identifier_is_a_group_of_its_own():
    found = found_in({"a": np.where(ROWS < 6, "", CUSTOMER.astype(str)), "x": NOISE}, group=0)
    assert np.bincount(found.groups)[found.groups[:9]].tolist() == [1] * 6 + [3] * 3
