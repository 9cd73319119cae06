"""The exact expected utility of every top-k selection, for any metric.

The positives inside and outside a selection are independent Poisson-binomial counts. All but a
rounding error of each one's mass lies within O(√n) of its mean, so each k costs O(n), not O(n²).
"""

from collections.abc import Iterator

import numpy as np

from .metrics import Metric

MAX_ROWS = 50_000
_KEEP, _USE = 1e-19, 1e-15  # the least probability that is carried along, and that is summed
_BLOCK = 2**15  # values of the metric at a time, to stay in the processor's cache


def expected_utility(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """For ``eta`` in decreasing order."""
    n = len(eta)
    if n > MAX_ROWS:
        raise ValueError(
            f"The exact method takes at most {MAX_ROWS:,} rows for the metric {metric.name}, "
            f'and got {n:,}. Use the method "second-order".'
        )
    utility, outside = np.zeros(n + 1), list(_running_counts(eta[::-1], metric.smooth))
    for k, (counts, chances) in enumerate(_running_counts(eta, metric.smooth)):
        missed, weights = outside.pop()
        fn, height = np.arange(*missed, dtype=float), max(_BLOCK // len(weights), 1)
        column = np.arange(*counts, dtype=float)[:, None]
        for start in range(0, len(chances), height):
            tp, share = column[start : start + height], chances[start : start + height]
            utility[k] += share @ metric.of_counts(tp, k - tp, fn, n - k - fn) @ weights
    return utility


def _running_counts(eta: np.ndarray, smooth: bool) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """The likely numbers of positives among the first 0, 1, 2, ... rows, and their weights.

    The numbers are given as (start, stop, step). For a smooth metric, away from an empty cell,
    taking every m-th count errs by exp(−2π²σ²/m²), which is below rounding up to m = σ/1.5.
    """
    first, chances, variance = 0, np.ones(1), 0.0
    yield (0, 1, 1), chances
    for rows, p in enumerate(eta, 1):
        first, chances = _trimmed(first, np.convolve(chances, (1 - p, p)), _KEEP)
        variance += p * (1 - p)
        inside = smooth and first > 0 and first + len(chances) <= rows
        step = max(int(variance**0.5 / 1.5), 1) if inside else 1
        start, used = _trimmed(first, chances, _USE)
        yield (start, start + len(used), step), step * used[::step]


def _trimmed(first: int, chances: np.ndarray, floor: float) -> tuple[int, np.ndarray]:
    kept = np.flatnonzero(chances > floor)
    return first + kept[0], chances[kept[0] : kept[-1] + 1]
