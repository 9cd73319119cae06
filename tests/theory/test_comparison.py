import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pu_lib import InputError, compare_bounds, deviation_bound, rademacher_complexity

sizes = st.integers(1, 2000)


@given(st.integers(1, 99), sizes, sizes)
def test_the_tipping_point_is_the_first_size_that_wins(percent, n_p, n_n):
    plan = compare_bounds(percent / 100, n_p, n_n, 1)
    assume(plan.tipping_point and plan.tipping_point < 1e9)
    assert compare_bounds(percent / 100, n_p, n_n, plan.tipping_point).best == plan.challenger
    assert compare_bounds(percent / 100, n_p, n_n, plan.tipping_point - 1).best == "pn"


@pytest.mark.parametrize(
    ("design", "best", "collect"),
    [
        ((0.5, 45, 5, 45), "pn", "unlabeled"),
        ((0.5, 45, 5, 46), "pu", "positive"),
        ((0.1, 500, 5, 46), "pu", "unlabeled"),
        ((0.5, 5, 45, 999), "nu", "negative"),
        ((0.25, 10, 90, 5), "pn", "positive"),
    ],
)
def test_what_to_collect(design, best, collect):
    plan = compare_bounds(*design)
    assert (plan.best, plan.collect) == (best, collect)


def test_bad_input():
    with pytest.raises(InputError, match="n_n must be at least 1"):
        compare_bounds(0.5, 4, 0, 4)
    with pytest.raises(InputError, match="n_u must be at least 1"):
        compare_bounds(0.5, 4, 4, float("nan"))
    with pytest.raises(InputError, match="must be finite"):
        compare_bounds(0.5, float("inf"), 4, 4)
    with pytest.raises(InputError, match=r"rademacher\['u'\]"):
        deviation_bound("pu", 0.5, n_p=4, n_u=4, rademacher={"p": 0.1})
    with pytest.raises(InputError, match="NaN"):
        rademacher_complexity([[float("nan")]])
    with pytest.raises(InputError, match="X must be an array of numbers"):
        rademacher_complexity([[1, 2], [3]])


def test_the_seed_is_0_by_default_and_fresh_for_none():
    X = np.random.default_rng(0).normal(size=(50, 3))
    assert rademacher_complexity(X) == rademacher_complexity(X, random_state=0)
    assert len({rademacher_complexity(X, random_state=None) for _ in range(2)}) == 2
