"""The exact expected utility of every top-k selection, for any metric.

The positives inside and outside a selection are independent Poisson-binomial counts. All but a
rounding error of each one's mass lies within O(√n) of its mean, so each k costs O(n), not O(n²).
"""

from collections.abc import Iterator

import numpy as np

from .metrics import Metric

MAX_ROWS = 50_000
_KEEP, _USE = 1e-19, 1e-15  # the least probability that is carried along, and that is summed
_BLOCK = 2**14  # values of the metric at a time, to stay in the processor's cache

Window = tuple[int, np.ndarray]  # the smallest count, and the probabilities from there on


def expected_utility(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """For ``eta`` in decreasing order."""
    n = len(eta)
    if n > MAX_ROWS:
        raise ValueError(
            f"The exact method takes at most {MAX_ROWS:,} rows for the metric {metric.name}, "
            f'and got {n:,}. Use the method "second-order".'
        )
    utility, outside = np.zeros(n + 1), list(_running_counts(eta[::-1]))
    for k, (first, inside) in enumerate(_running_counts(eta)):
        fewest, missed = outside.pop()
        fn = fewest + np.arange(len(missed), dtype=float)
        height = max(_BLOCK // len(missed), 1)
        for start in range(0, len(inside), height):
            chances = inside[start : start + height]
            tp = (first + start + np.arange(len(chances), dtype=float))[:, None]
            utility[k] += chances @ metric.of_counts(tp, k - tp, fn, n - k - fn) @ missed
    return utility


def _running_counts(eta: np.ndarray) -> Iterator[Window]:
    """The distribution of the number of positives among the first 0, 1, 2, ... rows."""
    first, chances = 0, np.ones(1)
    yield first, chances
    for p in eta:
        first, chances = _trimmed(first, np.convolve(chances, (1 - p, p)), _KEEP)
        yield _trimmed(first, chances, _USE)


def _trimmed(first: int, chances: np.ndarray, floor: float) -> Window:
    kept = np.flatnonzero(chances > floor)
    return first + kept[0], chances[kept[0] : kept[-1] + 1]
