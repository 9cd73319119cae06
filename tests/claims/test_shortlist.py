"""The results of the chapter on checks, by enumeration and by simulation."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import binom

from pu_lib import count_hidden
from pu_lib.discover.drawing import draw
from pu_lib.discover.intervals import exact_share
from pu_lib.discover.stamps import stamp


def every_count(labels, sizes):
    """The library's count for each of the equally likely draws from these blocks."""
    blocks, chances = np.split(labels, np.cumsum(sizes)[:-1]), stamp(np.array(sizes), 1)
    return np.array([count_hidden(answers, chances).value for answers in product(*blocks)])


@pytest.mark.claim("shortlist-recall")
def test_the_interval_for_the_recall_is_exact(found):
    recalls, least, usual = np.linspace(0.01, 0.99, 197), 1, 1
    for n in 5, 20, 45, 200:
        hits = np.arange(n + 1)[:, None]
        chance = binom.pmf(hits, n, recalls)
        _, low, high = np.transpose([exact_share(h, n) for h in range(n + 1)])[:, :, None]
        least = min(least, np.sum(chance * ((low <= recalls) & (recalls <= high)), 0).min())
        error = 1.645 * np.sqrt(hits * (n - hits) / n**3)
        usual = min(usual, np.sum(chance * (abs(hits / n - recalls) <= error), 0).min())
    assert usual < 0.5 < 0.9 <= least < 0.92
    found(
        f"With 5 to 200 known positives, the exact interval holds the recall with a chance of at least "
        f"{least:.3f}. The usual normal interval falls to {usual:.3f}."
    )


@pytest.mark.claim("shortlist-unbiased")
def test_the_count_has_the_stated_mean_and_variance(found, rng):
    sizes = np.array([1, 2, 3, 5])
    for labels in rng.integers(0, 2, (10, sizes.sum())):
        counts = every_count(labels, sizes)
        shares = np.add.reduceat(labels, sizes.cumsum() - sizes) / sizes
        assert counts.mean() == pytest.approx(labels.sum())
        assert counts.var() == pytest.approx(sizes**2 @ (shares * (1 - shares)))
    found(
        "Over all 30 draws from each of ten random tables, the mean and the variance are as stated."
    )


@pytest.mark.claim("shortlist-unbiased")
def test_each_row_is_drawn_with_its_chance(found, rng):
    eta, times = rng.random(30) ** 8, 4000
    stands_for = np.zeros(30)
    for _ in range(times):
        rows, blocks = draw(eta, 10, rng)
        stands_for[rows] += blocks / times
    assert stands_for == pytest.approx(1, abs=0.15)
    found(
        f"In {times:,} draws, each of 30 rows stands on average for {stands_for.min():.2f} to "
        f"{stands_for.max():.2f} rows, where 1 is right."
    )


@pytest.mark.claim("shortlist-chances")
def test_the_best_chances_follow_the_doubt(found, rng):
    eta, sizes = np.array([0.5, 0.5, 0.2, 0.2, 0.2]), [2, 3]
    mean = sum(
        np.where(labels, eta, 1 - eta).prod() * every_count(np.array(labels), sizes).var()
        for labels in product((0, 1), repeat=5)
    )
    assert mean == pytest.approx((np.repeat(sizes, sizes) - 1) @ (eta * (1 - eta)))

    eta, n = rng.uniform(0.01, 0.99, 12), 3
    doubt = np.sqrt(eta * (1 - eta))
    best = minimize(
        lambda q: (1 / q - 1) @ doubt**2,
        np.full(12, n / 12),
        bounds=[(1e-3, 1)] * 12,
        constraints={"type": "eq", "fun": lambda q: q.sum() - n},
        tol=1e-12,
    )
    assert best.fun == pytest.approx(doubt.sum() ** 2 / n - doubt @ doubt)
    assert best.x == pytest.approx(n * doubt / doubt.sum(), abs=1e-4)
    found(
        "The mean variance over all labellings of five rows is the formula's. A numerical search "
        f"over twelve rows' chances ends at the stated ones, and at the bound, {best.fun:.3f}."
    )


@pytest.mark.claim("shortlist-rounds")
def test_a_round_may_depend_on_the_one_before(found):
    labels, counts, pooled = np.array([1, 0, 1, 0, 0, 1, 1, 0]), [], []
    for first in product(range(3), range(3, 8)):
        rest = np.delete(np.arange(8), first)
        cut = 2 if labels[first[0]] else 4  # either way, there are eight second draws
        for second in product(rest[:cut], rest[cut:]):
            rows, blocks = [*first, *second], np.array([3, 5, cut, 6 - cut])
            counts.append(count_hidden(labels[rows], stamp(blocks, np.array([1, 1, 2, 2]))).value)
            pooled.append(labels[rows] @ blocks / 2)
    assert np.mean(counts) == pytest.approx(4)
    assert np.mean(pooled) < 3.6
    found(
        f"Over all {len(counts)} pairs of draws, with the second's blocks set by the first's answers, "
        f"the mean count is the true 4. Forgetting what the first round found gives {np.mean(pooled):.2f}."
    )
