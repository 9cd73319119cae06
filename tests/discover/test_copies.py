"""Repeated records neither flatter the scores nor count twice. Equal rows by chance still count."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import roc_auc_score

from pu_lib import InputError, PUClassifier
from pu_lib.discover.bags import draw_bags
from pu_lib.discover.copies import fingerprints
from pu_lib.discover.sides import Sides

RNG = np.random.default_rng(0)
TRUTH, Y = np.arange(1100) < 400, np.arange(1100) < 100
X = RNG.normal(size=(1100, 6)) + 1.2 * TRUTH[:, None]


def width(model):
    return model.prior_estimate_.high - model.prior_estimate_.low


@pytest.fixture(scope="module")
def once():
    return PUClassifier().fit(X, Y)


def assert_as_without_repeats(model, once, source):
    hidden = ~Y[source]
    assert model.prior_ == pytest.approx(once.prior_, abs=0.05)
    assert model.auc_ == pytest.approx(once.auc_, abs=0.025)
    assert roc_auc_score(TRUTH[source][hidden], model.training_proba_[hidden, 1]) > 0.95


@pytest.mark.parametrize("repeated", [Y, np.ones_like(Y)], ids=["the positives", "every row"])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_repeats_give_the_answer_without_them(once, repeated, noise):
    source = np.r_[np.arange(1100), np.flatnonzero(repeated)]
    rows = X[source] + np.random.default_rng(1).normal(0, noise, (len(source), 6))
    model = PUClassifier().fit(rows, Y[source])
    assert once.prior_ == pytest.approx(0.3, abs=0.07)  # about two standard errors
    assert_as_without_repeats(model, once, source)
    assert np.mean(model.groups_[1100:] == model.groups_[source[1100:]]) > 0.98


def test_copies_count_once_as_evidence(once):
    model = PUClassifier().fit(np.tile(X, (8, 1)), np.tile(Y, 8))
    assert width(model) > 0.7 * width(once)


def test_copies_that_differ_in_a_time_stamp(once):
    source = np.tile(np.arange(1100), 2)
    table = pd.DataFrame(X[source]).add_prefix("x").assign(stamp=RNG.random(2200))
    assert_as_without_repeats(PUClassifier().fit(table, Y[source]), once, source)


def test_groups_keep_a_customers_rows_together(once):
    customer = np.repeat(np.arange(1100), 3)
    rows = X[customer] + RNG.normal(0, 0.2, (3300, 6))
    table = pd.DataFrame(rows).add_prefix("x").assign(account=pd.Categorical(customer))
    model = PUClassifier().fit(table, Y[customer], groups=[f"c{k}" for k in customer])
    assert_as_without_repeats(model, once, customer)
    assert len(set(model.groups_)) == 1100


def test_positives_from_one_group_are_refused():
    with pytest.raises(InputError, match="all in one group"):
        PUClassifier().fit(X, Y, groups=np.where(Y, 0, np.arange(1100)))


@pytest.mark.parametrize("columns", [3, 8])
def test_equal_rows_are_evidence_in_a_table_with_few_distinct_rows(columns):
    rng = np.random.default_rng(columns)
    flags = rng.random((3000, columns)) < 0.5
    truth = flags[:, 0] & flags[:, 1]
    y = truth & (rng.random(3000) < 0.2)
    model = PUClassifier().fit(flags, y)
    assert len(set(model.groups_)) > 2950
    assert model.prior_ == pytest.approx(truth[~y].mean(), rel=0.12)
    assert truth[~y].mean() < model.prior_estimate_.high + 0.005
    assert (model.predict(flags) == truth).all()


@given(
    st.lists(
        st.tuples(st.integers(-1, 1), st.integers(-1, 1), st.text("ab", max_size=1)), min_size=1
    )
)
def test_fingerprints_are_equal_just_for_equal_rows(rows):
    table = pd.DataFrame(rows)
    numbers = table[[0, 1]]
    assert (pd.factorize(fingerprints(table))[0] == pd.factorize(pd.Series(rows))[0]).all()
    assert (fingerprints(numbers) == fingerprints(numbers * 1.0)).all()
    from_sparse = fingerprints(sparse.csr_array(numbers.to_numpy(float)))
    assert (pd.factorize(from_sparse)[0] == pd.factorize(fingerprints(numbers))[0]).all()


@given(st.lists(st.tuples(st.integers(0, 12), st.booleans()), max_size=40), st.integers(0, 99))
def test_no_bag_holds_a_row_of_a_group_that_it_scores(rows, seed):
    groups, labelled = np.array([(20, 1), (20, 0), (21, 1), (21, 0), *rows]).T
    sides, counts = Sides.of(labelled == 1), np.ones(len(groups), bool)
    try:
        bags = draw_bags(sides, groups, counts, np.random.RandomState(seed))
    except InputError:  # all of one side fell in one fold
        return
    for fold, bag in enumerate(bags.rows):
        assert set(groups[bag]).isdisjoint(groups[bags.home == fold])
        assert set(groups[bag]).isdisjoint(groups[bags.unseen[fold]])
        assert bags.unseen[fold, bags.home == fold].all()
