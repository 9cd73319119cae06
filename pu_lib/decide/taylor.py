"""The approximate expected utility of every top-k selection.

These are Lemmas 2 and 3 of Dembczyński et al. (2017). The functions take ``eta`` in decreasing
order.
"""

import numpy as np

from .metrics import CORNERS, Metric

# How (tp, fp, fn, tn) move when a row turns positive inside the selection, and outside it.
_MOVES = np.array([[1, -1, 0, 0], [0, 0, 1, -1]])


def expected_cells(eta: np.ndarray) -> np.ndarray:
    """The expected counts (tp, fp, fn, tn) for k = 0..n."""
    tp, fn = _split_sums(eta)
    fp, tn = _split_sums(1 - eta)
    return np.array([tp, fp, fn, tn])


def first_order(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """Φ of the expected confusion matrix."""
    return metric.of_counts(*expected_cells(eta))


def second_order(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """Add half of each count's variance times Φ's second derivative in that count."""
    cells = expected_cells(eta)
    value = metric.of_counts(*cells)
    curvature = _numerical_curvature if metric.fraction is None else _fraction_curvature
    terms = []
    for move, variance in zip(_MOVES, _split_sums(eta * (1 - eta)), strict=True):
        with np.errstate(all="ignore"):  # a count that is certain may have no derivative
            term = variance * curvature(metric, cells, value, move) / 2
        terms.append(np.where(variance > 1e-7, term, 0))
    return value + terms[0] + terms[1]


def _fraction_curvature(
    metric: Metric, cells: np.ndarray, value: np.ndarray, move: np.ndarray
) -> np.ndarray:
    """(A/B)″ = −2B′(A′ − ΦB′)/B² for linear A and B. For F_β this is Appendix C.4."""
    assert metric.fraction is not None
    top, bottom = metric.fraction @ CORNERS.T
    slope = bottom @ move
    return np.nan_to_num(-2 * slope * (top @ move - value * slope) / (bottom @ cells) ** 2)


def _numerical_curvature(
    metric: Metric, cells: np.ndarray, value: np.ndarray, move: np.ndarray
) -> np.ndarray:
    """A five-point difference, with a step that keeps every cell positive."""
    h = cells[move != 0].min(axis=0) / 100

    def both_sides(steps: int) -> np.ndarray:
        shift = np.outer(move, steps * h)
        return metric.of_counts(*(cells + shift)) + metric.of_counts(*(cells - shift))

    return (16 * both_sides(1) - both_sides(2) - 30 * value) / (12 * h**2)


def _split_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For k = 0..n, the sums of the first k values, and of the rest."""
    first = np.cumulative_sum(values, include_initial=True)
    last = np.cumulative_sum(values[::-1], include_initial=True)
    return first, last[::-1]
