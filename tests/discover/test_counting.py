"""The count from checks, with rankings that are given and no model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from pu_lib import InputError, count_hidden
from pu_lib.discover.drawing import draw
from pu_lib.discover.stamps import MOST_ROUNDS, edited, shortened, stamp, unstamp

N = 2000
ETA = 1 / (1 + np.exp(np.linspace(-2, 14, N)))
TRUTH = np.random.default_rng(0).random(N) < ETA + 0.01


class Sheet:
    def __init__(self, seed=0):
        self.answers, self.chances = np.full((2, N), np.nan)
        self.rng, self.round = np.random.default_rng(seed), 0

    def check(self, n, eta=ETA):
        rows, self.round = np.flatnonzero(np.isnan(self.answers)), self.round + 1
        drawn, blocks = draw(eta[rows], n, self.rng)
        self.chances[rows[drawn]] = stamp(blocks, self.round)
        self.answers[rows[drawn]] = TRUTH[rows[drawn]]
        return self

    def follow_up(self, n):
        rows = np.flatnonzero(np.isnan(self.answers))[:n]
        self.answers[rows] = TRUTH[rows]
        return self

    def count(self):
        return count_hidden(self.answers, self.chances)


@given(st.integers(1, 10**6) | st.integers(1, 1200), st.integers(1, MOST_ROUNDS))
def test_a_chance_keeps_its_block_and_round_through_text(block, number):
    (chance,) = stamp(np.array([block]), number)
    text = f"{chance:.9f}" if block <= 1000 else f"{chance:.15g}"
    assert np.ravel(unstamp(np.array([float(text)]))).tolist() == [block, number]
    assert chance <= 1
    assert chance * block == pytest.approx(1, abs=1e-3 + block / 1e6)


def test_only_long_blocks_are_shortened_and_by_little():
    assert all(0 <= w - shortened(w) <= w**2 // 10**6 for w in range(1, 20_000))


def test_a_large_table_gets_chances_that_a_spreadsheet_keeps():
    _, blocks = draw(np.linspace(0, 1, 300_000) ** 30, 100, np.random.default_rng(0))
    assert (blocks.sum(), blocks.max() > 5000) == (300_000, True)
    assert unstamp(stamp(blocks, 1).round(9))[0].tolist() == blocks.tolist()


def test_edits_show():
    chances = stamp(np.arange(1, 500), 1)
    assert not edited(np.r_[chances, np.nan]).any()
    for changed in chances * 2, chances / 2, chances.round(4), chances + 1e-9, -chances:
        assert edited(changed).all()
    assert edited(np.array([0, 0.5, 1, 7, np.inf, 1e-320])).all()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.integers(1, 40))
def test_the_blocks_share_out_all_the_rows(eta, n):
    n = min(n, len(eta))
    drawn, blocks = draw(np.array(eta), n, np.random.default_rng(0))
    assert (len(set(drawn)), blocks.sum()) == (n, len(eta))
    assert blocks.min() >= 1


PLANS = {
    "one round": lambda sheet: sheet.check(200),
    "a useless ranking": lambda sheet: sheet.check(200, ETA[::-1]),
    "follow-ups first": lambda sheet: sheet.follow_up(150).check(100),
    "follow-ups last": lambda sheet: sheet.check(200).follow_up(100),
    "follow-ups between rounds": lambda sheet: sheet.check(50).follow_up(100).check(150),
}


@pytest.mark.parametrize("plan", PLANS)
def test_the_count_is_unbiased_and_its_interval_covers(plan):
    values, lows, highs = np.transpose([PLANS[plan](Sheet(seed)).count() for seed in range(200)])
    assert abs(values.mean() - TRUTH.sum()) < 3 * values.std() / np.sqrt(len(values))
    assert np.mean((lows <= TRUTH.sum()) & (TRUTH.sum() <= highs)) >= 0.88
    assert np.mean(highs - lows) < 6 * values.std()


def test_follow_ups_on_both_sides_of_a_draw_stay_covered():
    counts = [Sheet(seed).follow_up(60).check(200).follow_up(60).count() for seed in range(50)]
    assert np.mean([low <= TRUTH.sum() <= high for _, low, high in counts]) >= 0.9


def test_further_rounds_narrow_the_interval_down_to_the_truth():
    sheet = Sheet()
    widths = [np.ptp(sheet.check(n).count()) for n in (100, 300, 600, 1000)]
    assert (np.diff(widths) < 0).all()
    assert sheet.count() == (TRUTH.sum(),) * 3


def test_sorting_changes_nothing():
    sheet, order = Sheet().follow_up(9).check(80).check(40), np.random.default_rng(0).permutation(N)
    assert count_hidden(sheet.answers[order], sheet.chances[order]) == pytest.approx(sheet.count())


def test_the_drawn_rows_are_enough():
    sheet = Sheet().check(80).check(40)
    drawn = sheet.chances > 0
    assert count_hidden(sheet.answers[drawn], sheet.chances[drawn]) == pytest.approx(sheet.count())


@pytest.mark.parametrize("skipped", [0, 1])
def test_unanswered_rows_widen_the_interval_whatever_they_were(skipped):
    sheet = Sheet().check(200)
    whole = sheet.count()
    sheet.answers[np.flatnonzero(sheet.answers == skipped)[::3]] = np.nan
    partial = sheet.count()
    assert partial.low < whole.value < partial.high
    assert np.ptp(partial) > 1.25 * np.ptp(whole)


@pytest.mark.parametrize("hits", [0, 3, 50, 100])
def test_a_plain_sample_gets_about_the_usual_interval(hits):
    value, low, high = count_hidden(np.arange(100) < hits, np.full(100, 1e-4))
    usual = beta(hits + 0.5, 100 - hits + 0.5).ppf([0.05, 0.95])
    assert value == pytest.approx(hits * 1e4)
    assert np.array([low, high]) / 1e6 == pytest.approx(usual, abs=0.006)


def test_blanks_may_be_of_any_kind():
    expected = count_hidden([1, 0, np.nan, 1], [0.5, 0.5, np.nan, np.nan])
    answers = pd.Series([True, False, pd.NA, True], dtype="boolean")
    assert expected.value == 3
    assert count_hidden(answers, [0.5, 0.5, None, None]) == expected


@pytest.mark.parametrize(
    ("answers", "chances", "message"),
    [
        ([1, 2], [0.5, 0.5], "Row 1 of answers"),
        ([1, "yse"], [0.5, 0.5], "Row 1 of answers"),
        ([1, 0], [0, 0.5], "Row 0 of chances"),
        ([1, 0], [0.5, 1.5], "Row 1 of chances"),
        ([1, 0], [0.040000019, 0.04], "Row 1 of chances .* edited"),
        ([1, 0], [0.5], "each of the 2 rows"),
        ([1, np.nan], [np.nan, 0.5], "nothing to count"),
    ],
)
def test_faults_are_named(answers, chances, message):
    with pytest.raises(InputError, match=message):
        count_hidden(answers, chances)
