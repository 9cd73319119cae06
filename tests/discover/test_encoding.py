"""The same table gives the same answer, however it is typed, spelt or stored."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import config_context

from pu_lib import InputError, PUClassifier, estimate_prior, shortlist
from pu_lib.discover.categories import Categories
from pu_lib.discover.encoding import Encoder

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RNG = np.random.default_rng(0)
TRUTH = np.arange(300) < 120
Y = np.arange(300) < 50
TABLE = pd.DataFrame(
    {
        "code": pd.Categorical(np.where(TRUTH, 3, RNG.choice([1, 2, 4], 300))),
        "agreed": np.where(TRUTH ^ (RNG.random(300) < 0.1), "yes", "no"),
        "size": RNG.integers(0, 9, 300),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 99, 300), "D"),
    }
)


@pytest.fixture(scope="module")
def model():
    return PUClassifier().fit(TABLE, Y)


@pytest.mark.parametrize(
    "drift",
    [
        {"code": TABLE.code.astype(float)},
        {"code": TABLE.code.astype(float).astype("category")},
        {"code": TABLE.code.astype(str)},
        {"code": TABLE.code.cat.reorder_categories([4, 3, 2, 1])},
        {"agreed": TABLE.agreed.str.title()},
        {"agreed": (TABLE.agreed + " ").astype("category")},
        {"size": TABLE["size"].astype(str)},
        {"size": TABLE["size"].astype("category")},
        {"day": TABLE.day.dt.date},
    ],
)
def test_a_column_may_drift_in_type_or_spelling(model, drift):
    assert (model.predict_proba(TABLE.assign(**drift)) == model.predict_proba(TABLE)).all()


def test_one_blank_does_not_move_the_other_rows(model):
    batch = TABLE.assign(code=[np.nan, *TABLE.code[1:]])
    assert batch.code.dtype == float
    assert (model.predict_proba(batch)[1:] == model.predict_proba(TABLE)[1:]).all()
    assert (model.predict(batch)[1:] == TRUTH[1:]).mean() > 0.95


def test_a_category_written_another_way_is_reported(model):
    batch = TABLE.assign(agreed=TABLE.agreed.replace("yes", "Y"))
    count = (batch.agreed == "Y").sum()
    with pytest.warns(UserWarning, match=f"'agreed', {count} of 300 rows .* such as 'Y'"):
        model.predict(batch)


def test_new_values_are_no_surprise_in_a_column_of_rare_ones():
    old, new = (pd.Series(RNG.zipf(1.3, 2000)) for _ in range(2))
    assert (~new.isin(old)).sum() > 200
    Categories(old).warn_if_unfamiliar(new)
    with pytest.warns(UserWarning, match="2,000 of 2,000"):
        Categories(old).warn_if_unfamiliar(-new)


@pytest.mark.parametrize(
    ("drift", "message"),
    [
        ({"day": 20240101}, "'day' held dates"),
        ({"day": "01/02/2024"}, "'day' held dates"),
        ({"size": TABLE.day}, "'size' held numbers"),
        ({"size": "large"}, "'size' should hold numbers"),
    ],
)
def test_another_kind_of_quantity_is_refused(model, drift, message):
    with pytest.raises(InputError, match=message):
        model.predict(TABLE.assign(**drift))


@given(st.lists(st.text("aA 01.", max_size=3), min_size=1))
def test_values_that_differ_in_training_are_never_merged(words):
    assert Categories(pd.Series(words))(pd.Series(words)).tolist() == words


def test_a_spelling_that_fits_two_categories_is_refused():
    with pytest.raises(InputError, match=r"any of the training values \['03', '3'\]"):
        Categories(pd.Series(["3", "03"]))(pd.Series([3.0]))


def test_a_spelling_outside_the_rows_that_it_learns_from_is_still_its_own_category():
    table = pd.DataFrame({"word": ["yes"] * 3 + ["Yes"] * 3 + ["YES"]})
    encoder = Encoder()
    encoder.learn(table, np.arange(6))
    encoded = encoder(table).dense
    assert encoded[[0, 3, 6], -2:].tolist() == [[0, 1], [1, 0], [0, 0]]


def test_long_codes_are_not_rounded_into_each_other():
    codes = Categories(pd.Series([2**60]))
    assert codes(pd.Series([f"0{2**60}", f"0{2**60 + 1}"])).tolist() == [
        f"{2**60}",
        f"0{2**60 + 1}",
    ]


def test_arrow_backed_columns_are_read_as_plain_ones(model):
    table = pa.Table.from_pandas(TABLE.assign(day=TABLE.day.dt.as_unit("ns")))
    backed = table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(range(300, 0, -1))
    assert (PUClassifier().fit(backed, Y).predict_proba(backed) == model.predict_proba(TABLE)).all()
    assert all(isinstance(dtype, pd.ArrowDtype) for dtype in backed.dtypes)


def test_dates_of_any_century_keep_their_order():
    table = pd.DataFrame({"day": [date(1500, 1, 1), date(2024, 1, 1), date(9999, 12, 31)]})
    assert (np.diff(Encoder().learn(table, np.arange(3)).dense[:, 0]) > 0).all()


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_libraries_frames_are_read_as_pandas_ones(convert):
    table = TABLE.assign(
        code=TABLE.code.cat.rename_categories(str), gaps=TABLE.agreed.where(TABLE["size"] > 1)
    )
    expected = shortlist(table, Y)
    result = shortlist(convert(table), Y)
    assert (result.probability == expected.probability).all()
    assert estimate_prior(convert(table), Y).value == expected.model.prior_
    assert (result.model.predict_proba(table) == expected.model.predict_proba(convert(table))).all()


def test_the_output_setting_does_not_reach_sparse_input_or_text():
    rates = np.where(TRUTH[:, None] & (np.arange(600) < 50), 0.3, 0.01)
    for rows in sparse.csr_array(RNG.random(rates.shape) < rates).astype(float), TABLE:
        expected = PUClassifier().fit(rows, Y).predict_proba(rows)
        with config_context(transform_output="pandas"):
            assert (PUClassifier().fit(rows, Y).predict_proba(rows) == expected).all()
