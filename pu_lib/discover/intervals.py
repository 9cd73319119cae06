"""90% intervals for a share: of rows that count alike, and of rows with weights."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

LEVEL = 0.95  # of each end


class Estimate(NamedTuple):
    """A number, and a 90% interval for it.

    Attributes
    ----------
    value : float
        The estimate.
    low, high : float
        The ends of the interval.

    Examples
    --------
    >>> from pu_lib import count_hidden
    >>> value, low, high = count_hidden([1, 0, 0, 1], [0.1, 0.1, 0.1, 0.1])
    >>> value, low < value < high
    (20.0, True)
    """

    value: float
    low: float
    high: float


def exact_share(hits: float, n: float) -> Estimate:
    """The interval of Clopper and Pearson, which never covers less than it says."""
    low = betaincinv(hits, n - hits + 1, 1 - LEVEL) if hits > 0 else 0
    high = betaincinv(hits + 1, n - hits, LEVEL) if hits < n else 1
    return Estimate(float(hits / n), float(low), float(high))


def upper_limit(hits: np.ndarray, weights: np.ndarray, variance: float) -> float:
    """For the sum of the weights of the hits, given an estimate of its variance.

    A sample can miss rare hits among heavy rows, and then shows no variance from them. So half a
    hit is added, with the mean weight of the misses, each counted by its part in the variance. The
    limit comes from the beta distribution with the resulting mean and variance. For equal weights
    that is nearly Jeffreys's interval.
    """
    total, misses = weights.sum(), weights[~hits]
    if not misses.any():
        return float(total)
    heavy = np.average(misses, weights=misses**2)
    share = (weights[hits].sum() + heavy / 2) / (total + heavy / 2)
    variance += (heavy * (1 - share)) ** 2 / 2
    size = max(share * (1 - share) * total**2 / variance - 1, 1)
    return float(total * betaincinv(share * size, (1 - share) * size, LEVEL))
