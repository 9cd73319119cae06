import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib import Goal, InputError, best_decision

ETA = st.lists(st.sampled_from([0, 0.05, 0.25, 0.3, 0.5, 0.9, 1]), min_size=1, max_size=7)


@given(ETA, st.integers(1, 20), st.integers(1, 20))
def test_no_other_list_has_a_higher_profit(eta, gain, cost):
    profits = np.array(eta) * gain - cost
    best = max(profits @ rows for rows in itertools.product((0, 1), repeat=len(eta)))
    decision = Goal(gain=gain, cost=cost).decide(eta)
    assert decision.utility == pytest.approx(best)
    assert profits[decision.selected].sum() == pytest.approx(best)


@given(ETA, st.integers(1, 9))
def test_a_budget_takes_the_likeliest_rows_and_the_earlier_of_a_tie(eta, top):
    decision = Goal("precision", top=top).decide(eta)
    wanted = sorted(range(len(eta)), key=lambda row: -eta[row])[:top]
    assert np.flatnonzero(decision.selected).tolist() == sorted(wanted)
    assert decision.utility == pytest.approx(np.mean([eta[row] for row in wanted]))


@given(ETA)
def test_a_metric_gives_the_best_decision(eta):
    assert Goal("f2").decide(eta).selected.tolist() == best_decision(eta, "f2").selected.tolist()


@given(ETA, st.sampled_from(["f1", "gmean", "accuracy", "recall"]))
def test_a_decision_has_its_entry_of_the_utilities(eta, metric):
    decision = Goal(metric).decide(eta)
    assert decision.utility == Goal(metric).utilities(eta)[decision.k]


@pytest.mark.parametrize("eta", [[0.1, 0.05], [0, 0], []])
def test_an_empty_list_is_no_success(eta):
    assert best_decision(eta).utility > 0.85
    decision = Goal().decide(eta)
    assert (decision.k, decision.utility) == (0, 0)


def test_an_empty_list_keeps_its_accuracy():
    assert Goal("accuracy").decide([0.1, 0.3]).utility == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"top": 0}, "top must be"),
        ({"top": 2.5}, "top must be"),
        ({"gain": 3}, "together"),
        ({"gain": 3, "cost": -1}, "cost must be"),
        ({"gain": np.nan, "cost": 1}, "gain must be"),
        ({"top": 3, "gain": 3, "cost": 1}, "either"),
        ({"metric": "f"}, "metric must be"),
    ],
)
def test_bad_goals_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Goal(**settings)
