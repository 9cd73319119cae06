"""The exact expected utility of every top-k selection, for a metric with a linear denominator.

For Φ = A/B, the identity 1/B = ∫ exp(−Bt) dt turns E[A/B] into an integral of E[A·exp(−Bt)],
which factorises over the independent rows. Selecting one more row changes one factor, so a few
dozen quadrature nodes carry every k at once. The error is that of rounding.
"""

import numpy as np

from ..compiling import compiled
from .metrics import Metric

_STEP = 0.25  # of the trapezoid rule, whose error falls as exp(−π²/step)
_DEAD = 1e-30  # a node whose integrand is below this is dropped for good


def applies(metric: Metric) -> bool:
    """The denominator must never fall as rows are selected, or turn out positive."""
    if metric.fraction is None:
        return False
    top, bottom = metric.fraction
    constant, of_u, of_v, of_p = bottom
    rising = min(of_v, of_p, of_u + of_v, of_u + of_p) >= 0
    positive_once_selecting = constant + of_v > 0
    like_recall = of_u == 0 and top[3] == 0  # B counts the positives alone, and A leaves them out
    return bool(rising and (positive_once_selecting or like_recall))


def expected_utility(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """For ``eta`` in decreasing order, and a metric to which this method applies."""
    assert metric.fraction is not None
    n = len(eta)
    top, bottom = metric.fraction
    constant, of_u, of_v, of_p = bottom

    # Take a multiple of B out of A, so that A no longer depends on the positives left out.
    # If B does not depend on them either, they enter through their mean.
    offset = top[3] / of_p if of_p else 0.0
    top = top - offset * bottom
    least_positive = n * constant or of_v or of_p
    t, weight = _nodes(least_positive, n * np.abs(bottom).sum())

    # B = n·constant + of_v·k + (of_u + of_p)·(positives inside) + of_p·(positives outside)
    start = np.exp(-n * constant * t)
    decay = -np.expm1(-np.outer([of_v, of_u + of_p, of_p], t))
    utility = np.empty(n + 1)
    _sweep(eta, start, weight, decay, top * [n, 1, 1, 1], offset, utility)

    if constant == 0:  # with nothing selected, B is 0 when there is no positive
        with np.errstate(divide="ignore"):
            none = np.exp(np.log1p(-eta).sum()) if eta.sum() < 50 else 0.0
        if of_v == 0:  # and, as for recall, with anything selected
            utility[1:] += none * metric.at_zero
        utility[0] = none * metric.at_zero + (1 - none) * metric.of_counts(0, 0, 1, 0)
    return utility


def _nodes(smallest: float, largest: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights that integrate exp(−Bt) for every B in this range.

    Substituting t = exp(x − exp(−x)) makes the integrand vanish doubly exponentially at both ends.
    """
    x = np.arange(-3.5, np.log(40 * largest / smallest) + _STEP, _STEP)
    t = np.exp(x - np.exp(-x)) / largest
    return t, _STEP * t * (1 + np.exp(-x))


@compiled
def _sweep(
    eta: np.ndarray,
    transform: np.ndarray,
    weight: np.ndarray,
    decay: np.ndarray,
    top: np.ndarray,
    offset: float,
    utility: np.ndarray,
) -> None:
    """Keep, at each node, E[exp(−Bt)] and the tilted mean of the positives inside.

    ``decay`` holds 1 − exp(−rate·t) for a selected row, a positive inside and a positive outside.
    Factors near 1 are applied as small decrements, so that rounding does not build up.
    """
    selected, inside, outside = decay[0], decay[1], decay[2]
    top_constant, top_of_u, top_of_v, top_of_p = top
    live, left_out = len(weight), 0.0
    for p in eta:
        left_out += p
        for j in range(live):
            transform[j] -= transform[j] * (p * outside[j])
        while live > 1 and transform[live - 1] < _DEAD:
            live -= 1

    tilted = np.zeros(live)
    utility[0] = offset + (top_constant + top_of_p * left_out) * (weight * transform)[:live].sum()
    for k in range(1, len(eta) + 1):
        p, inverse, positives = eta[k - 1], 0.0, 0.0
        for j in range(live):
            factor_in, factor_out = 1 - p * inside[j], 1 - p * outside[j]
            scale = 1 / max(factor_in * factor_out, 1e-300)
            loss = selected[j] * factor_in + p * (inside[j] - outside[j])
            transform[j] -= transform[j] * (loss * factor_in * scale + (factor_in == 0))
            tilted[j] += p * (1 - inside[j]) * factor_out * scale
            inverse += weight[j] * transform[j]
            positives += weight[j] * transform[j] * tilted[j]
        left_out -= p
        constant = top_constant + top_of_v * k + top_of_p * left_out
        utility[k] = offset + constant * inverse + (top_of_u + top_of_p) * positives
        while live > 1 and transform[live - 1] < _DEAD:
            live -= 1
