"""The exact expected utility of every top-k selection, for any metric.

The positives inside and outside a selection are independent Poisson-binomial counts. All but a
rounding error of each one's mass lies within O(√n) of its mean, so each k costs O(n), not O(n²).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .metrics import Metric

MAX_ROWS = 50_000
_KEEP, _USE = 1e-19, 1e-15  # the least probability that is carried along, and that is summed
_BLOCK = 2**15  # values of the metric at a time, to stay in the processor's cache


class _Count(NamedTuple):
    """The likely values of a number of positives, and the weight of each in an expectation."""

    support: range
    weights: np.ndarray

    def values(self) -> np.ndarray:
        return np.arange(self.support.start, self.support.stop, self.support.step, dtype=float)


def expected_utility(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """For ``eta`` in decreasing order."""
    n = len(eta)
    if n > MAX_ROWS:
        raise InputError(
            f"The exact method takes at most {MAX_ROWS:,} rows for the metric {metric.name}, "
            f'and got {n:,}. Use the method "second-order".'
        )
    utility = np.zeros(n + 1)
    among_last = list(_running_counts(eta[::-1], metric.smooth))
    for k, inside in enumerate(_running_counts(eta, metric.smooth)):
        outside = among_last.pop()  # the last n − k rows
        found, fn = inside.values(), outside.values()
        height = max(_BLOCK // len(fn), 1)
        for start in range(0, len(found), height):
            block = slice(start, start + height)
            tp = found[block, None]
            table = metric.of_counts(tp, k - tp, fn, n - k - fn)
            utility[k] += inside.weights[block] @ table @ outside.weights
    return utility


def _running_counts(eta: np.ndarray, smooth: bool) -> Iterator[_Count]:
    """The number of positives among the first 0, 1, 2, ... rows.

    For a smooth metric, away from an empty cell, taking every m-th value errs by exp(−2π²σ²/m²),
    which is below rounding up to m = σ/1.5.
    """
    first, chances, variance = 0, np.ones(1), 0.0
    yield _Count(range(1), chances)
    for rows, p in enumerate(eta, 1):
        first, chances = _trimmed(first, np.convolve(chances, (1 - p, p)), _KEEP)
        variance += p * (1 - p)
        no_empty_cell = first > 0 and first + len(chances) <= rows
        step = max(int(variance**0.5 / 1.5), 1) if smooth and no_empty_cell else 1
        start, used = _trimmed(first, chances, _USE)
        yield _Count(range(start, start + len(used), step), step * used[::step])


def _trimmed(first: int, chances: np.ndarray, floor: float) -> tuple[int, np.ndarray]:
    """Drop both tails below ``floor`` from the chances of the counts first, first + 1, ..."""
    kept = np.flatnonzero(chances > floor)
    return first + kept[0], chances[kept[0] : kept[-1] + 1]
