"""The approximate expected utility of every top-k selection (Dembczyński et al., Lemmas 2 and 3).

Both functions take ``eta`` in decreasing order.
"""

import numpy as np

from .metrics import CORNERS, Metric

# How (tp, fp, fn, tn) move when a row turns positive inside the selection, and outside it.
_MOVES = np.array([[1, -1, 0, 0], [0, 0, 1, -1]])


def expected_cells(eta: np.ndarray) -> np.ndarray:
    """The expected counts (tp, fp, fn, tn) for k = 0..n."""
    (tp, fn), (fp, tn) = _split_sums(eta), _split_sums(1 - eta)
    return np.array([tp, fp, fn, tn])


def first_order(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """Φ of the expected confusion matrix."""
    return metric.of_counts(*expected_cells(eta))


def second_order(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """Add half of each count's variance times Φ's second derivative in that count."""
    cells = expected_cells(eta)
    value = metric.of_counts(*cells)
    curvature = _numerical_curvature if metric.fraction is None else _fraction_curvature
    with np.errstate(all="ignore"):
        terms = [
            np.where(variance > 1e-7, variance * curvature(metric, cells, value, move) / 2, 0)
            for move, variance in zip(_MOVES, _split_sums(eta * (1 - eta)), strict=True)
        ]
    return value + terms[0] + terms[1]


def _fraction_curvature(
    metric: Metric, cells: np.ndarray, value: np.ndarray, move: np.ndarray
) -> np.ndarray:
    """(A/B)″ = −2B′(A′ − ΦB′)/B² for linear A and B. For F_β this is the formula of C.4."""
    assert metric.fraction is not None
    top, bottom = metric.fraction @ CORNERS.T
    slope = bottom @ move
    return np.nan_to_num(-2 * slope * (top @ move - value * slope) / (bottom @ cells) ** 2)


def _numerical_curvature(
    metric: Metric, cells: np.ndarray, value: np.ndarray, move: np.ndarray
) -> np.ndarray:
    """A five-point difference, with a step that keeps every cell positive."""
    h = cells[move != 0].min(axis=0) / 100
    near, far = (
        sum(metric.of_counts(*(cells + np.outer(move, step * h))) for step in (size, -size))
        for size in (1, 2)
    )
    return (16 * near - far - 30 * value) / (12 * h**2)


def _split_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of the first k values, and of the rest."""
    return np.append(0, values.cumsum()), np.append(values[::-1].cumsum()[::-1], 0)
