import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.isotonic import IsotonicRegression

from pu_lib import Isotron, pav

X, Y = make_classification(400, weights=[0.8], flip_y=0.1, random_state=0)


def test_the_link_is_clipped_outside_its_range():
    assert pav([-1, 0, 1, 2], [0, 1, 0, 1])([-5, 0.5, 9]).tolist() == [0, 0.5, 1]


def test_float32_integer_read_only_and_strided_input():
    scores = np.repeat(np.float32([0.1, 0.2, 0.3, 0.4]), 2)[::2]
    scores.flags.writeable = False
    assert pav(scores, np.array([0, 1, 0, 1]))(scores).tolist() == [0, 0.5, 0.5, 1]


@given(st.lists(st.tuples(st.integers(-4, 4), st.floats(0, 1)), min_size=1, max_size=20))
def test_pav_agrees_with_scikit_learn(rows):
    scores, y = np.array(rows).T
    grid, theirs = np.linspace(-5, 5, 41), IsotonicRegression(out_of_bounds="clip").fit(scores, y)
    assert pav(scores, y)(grid) == pytest.approx(theirs.predict(grid))


def test_the_link_is_linear_between_knots_that_are_very_near_or_very_far():
    link = pav([0, 1e-320, 2e-320, 1], [0, 0, 1, 1])
    assert link([0.5e-320, 1.5e-320, 0.5]) == pytest.approx([0, 0.5, 1], abs=1e-3)
    assert pav([-1e308, 1e308], [0, 1])([0, 5e307, np.inf]).tolist() == [0.5, 0.75, 1]


@given(
    st.lists(st.tuples(st.floats(-1e306, 1e306), st.booleans()), min_size=1, max_size=8),
    st.lists(st.floats(allow_nan=False), max_size=8),
)
def test_the_link_never_falls_and_stays_a_probability(rows, new):
    scores, y = np.array(rows).T
    values = pav(scores, y)(np.sort(np.r_[scores, new]))
    assert (np.diff(values, prepend=0, append=1) >= 0).all()


def test_pav_refuses_nan():
    with pytest.raises(ValueError, match="scores contains NaN"):
        pav([np.nan], [1])
    with pytest.raises(ValueError, match="NaN"):
        pav([0], [1])([np.nan])


def test_the_default_ignores_the_scale_and_shift_of_each_column():
    moved = X * 2.0 ** np.arange(-10, 10) + 3
    expected = Isotron().fit(X, Y).predict_proba(X)
    assert np.abs(Isotron().fit(moved, Y).predict_proba(moved) - expected).mean() < 1e-4


def test_no_signal_gives_the_base_rate():
    assert Isotron().fit(np.ones((400, 2)), Y).predict_proba([[5, 5]])[0, 1] == pytest.approx(
        Y.mean()
    )
