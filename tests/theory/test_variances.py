import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pu_lib import InputError, Risk, compare_variances

KINDS = ("positive", "negative", "unlabeled")
priors = st.integers(1, 99).map(lambda percent: percent / 100)
sizes = st.tuples(*[st.integers(1, 300)] * 3)
by_kind = st.fixed_dictionaries(dict.fromkeys(KINDS, st.floats(0.01, 100)))


@given(priors, sizes, by_kind, st.floats(-1, 1))
def test_the_variances_are_those_of_the_rows_weights_and_no_mix_has_less(prior, n, noise, other):
    def variance(risk, mix):
        weights = Risk.of(risk, np.repeat([1, -1, 0], n), prior, mix).fold().weight
        return weights**2 @ np.repeat([noise[kind] for kind in KINDS], n)

    plan = compare_variances(prior, *n, row_variances=noise)
    expected = {risk: variance(risk, plan.mix) for risk in ("pn", "pu", "nu", "pnu")}
    assert plan.variances == pytest.approx(expected)
    assert expected.pop("pnu") <= variance("pnu", other) * (1 + 1e-9)
    assert expected[plan.best] == pytest.approx(min(expected.values()))


@given(priors, sizes, by_kind)
def test_the_tipping_point_is_the_first_size_that_wins(prior, n, noise):
    def at(n_u):
        return compare_variances(prior, *n[:2], n_u, row_variances=noise)

    plan = at(n[2])
    assert at(math.inf).best == (plan.challenger or "pn")
    assume(plan.tipping_point and 1 < plan.tipping_point < 1e9)
    assert (at(plan.tipping_point - 1).best, at(plan.tipping_point).best) == ("pn", plan.challenger)


@given(priors, sizes, by_kind)
def test_a_small_sum_buys_most_of_the_kind_to_collect(prior, n, prices):
    plan, saved = compare_variances(prior, *n, prices=prices), {}
    for kind, step in zip(KINDS, 1e-5 * np.eye(3), strict=True):
        after = compare_variances(prior, *(n + step)).variances["pnu"]
        gain = (1 - after / plan.variances["pnu"]) / 1e-5
        assert plan.gains[kind] == pytest.approx(gain, rel=1e-3, abs=1e-9)
        saved[kind] = gain / prices[kind]
    assert saved[plan.collect] == pytest.approx(max(saved.values()), rel=1e-3)


def test_a_kind_that_cannot_be_had_is_never_advised():
    prices = {"positive": math.inf, "negative": math.inf}
    assert compare_variances(0.5, 9, 9, 9, prices=prices).collect == "unlabeled"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prior": 1}, "prior must lie"),
        ({"n_n": 0}, "n_n must be at least 1"),
        ({"n_u": math.nan}, "n_u must be at least 1"),
        ({"n_p": math.inf}, "must be finite"),
        ({"prices": (1, 2, 3)}, "prices must be a dict"),
        ({"prices": {"positives": 2}}, "Each key of prices"),
        ({"prices": {"negative": 0}}, r"prices\['negative'\] must be a number above 0"),
        ({"prices": dict.fromkeys(KINDS, math.inf)}, "one of the prices must be finite"),
        ({"row_variances": {"unlabeled": math.inf}}, "row_variances must be finite"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        compare_variances(**{"prior": 0.5, "n_p": 4, "n_n": 4, "n_u": 4} | change)
