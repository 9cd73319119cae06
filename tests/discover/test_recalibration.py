import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from pu_lib.discover.recalibration import (
    fitted_to,
    fitted_warily,
    link_through,
    raised,
    shifted,
    with_total,
)

ETA = st.lists(st.floats(0, 1), min_size=1, max_size=20).map(np.sort)


@given(ETA, st.floats(0, 1), st.sampled_from([shifted, raised]))
def test_any_probabilities_can_meet_any_total_in_their_order(eta, share, move):
    scaled = with_total(eta, share * len(eta), move=move)
    assert scaled.mean() == pytest.approx(share, abs=1e-6)
    assert (np.diff(scaled) >= 0).all()


@given(ETA)
def test_the_link_passes_through_its_points_and_never_falls(scores):
    link = link_through(scores, scores / 3)
    assert link(scores) == pytest.approx(scores / 3)
    assert (np.diff(link(np.linspace(0, 1, 101))) >= -1e-12).all()


def test_a_new_row_above_all_the_others_ranks_first_but_is_not_made_sure():
    link = link_through(np.array([0.1, 0.999]), np.array([0.01, 0.3]))
    assert link([0.9995]) == pytest.approx(6 / 13, abs=0.02)  # twice the odds of 0.3


def test_many_checks_recover_the_true_curve_and_few_only_nudge_it():
    rng = np.random.default_rng(0)
    odds = rng.normal(-3, 3, 20_000)
    eta, truth = expit(odds), expit(2 + 0.6 * odds)
    answers = rng.random(len(eta)) < truth
    assert fitted_to(eta, rng.random(len(eta)) < eta**0.3, answers) == pytest.approx(
        truth, abs=0.02
    )
    one_miss = fitted_to(np.array([0.5, 0.9]), np.array([True, False]), np.zeros(2))
    assert 0.2 < one_miss[0] < 0.5 < one_miss[1]


def test_follow_ups_by_choice_can_lower_the_probabilities_but_not_raise_them():
    eta, drawn = np.full(1000, 0.5), np.arange(1000) < 100
    answers = np.where(drawn, np.arange(1000) % 2, np.nan)
    answers[100:200] = 1
    assert fitted_warily(eta, drawn, answers) == pytest.approx(0.5, abs=0.01)
    answers[100:200] = 0
    assert fitted_warily(eta, drawn, answers) == pytest.approx(0.25, abs=0.01)
