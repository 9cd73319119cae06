"""What scores on P and U say about the prior, with no model of their shape."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .checks import as_numbers, check_fraction, check_positive


@dataclass(frozen=True)
class BestBin:
    """What :func:`best_bin` returns. It has no lower limit, since P and U give none.

    Attributes
    ----------
    value : float
        The share of U in the best bin, over the share of P in it. This estimates the prior if the
        bin holds only positives, and more than the prior otherwise.
    ceiling : float
        A number that the prior exceeds with a chance of at most ``delta``.
    threshold : float
        The best bin holds the scores from this one up.

    Examples
    --------
    With few rows, the ceiling is well above the estimate:

    >>> from pu_lib import best_bin
    >>> found = best_bin([1] * 50, [1] * 30 + [0] * 70)
    >>> found.value, round(found.ceiling, 2)
    (0.3, 0.54)
    """

    value: float
    ceiling: float
    threshold: float


def best_bin(
    positive: ArrayLike, unlabeled: ArrayLike, delta: float = 0.1, gamma: float = 0.01
) -> BestBin:
    """Estimate the prior from the highest scores, by the method of Garg et al. (2021).

    Above any threshold, the share of U is at least the prior times the share of P. This takes
    the threshold at which the ratio of the two, plus a bound on its noise, is least. The
    positives must be typical ones, and the model that scores the rows must not have seen them.

    Parameters
    ----------
    positive, unlabeled : array-like
        The scores on each sample, higher for likelier positives. Only their order matters.
    delta : float
        The chance that the bound on the noise may fail.
    gamma : float
        The noise counts 1 + gamma times, so a larger value prefers larger bins.

    Returns
    -------
    BestBin
        The estimate, a ceiling on the prior, and the bin.

    Examples
    --------
    Half of the positives score 2, and so do 15% of the unlabeled rows:

    >>> from pu_lib import best_bin
    >>> found = best_bin([2, 1] * 500, [2] * 150 + [1] * 350 + [0] * 500)
    >>> found.value, found.threshold
    (0.3, 2.0)
    """
    on_p, on_u = _sorted_scores("positive", positive), _sorted_scores("unlabeled", unlabeled)
    confidence = math.log(4 / check_fraction("delta", delta))
    noise_p, noise_u = (math.sqrt(confidence / (2 * len(scores))) for scores in (on_p, on_u))
    thresholds = np.unique(on_p)  # any other has the same rows of P as one of these, and more of U
    share_p, share_u = _share_from(on_p, thresholds), _share_from(on_u, thresholds)

    penalty = (1 + check_positive("gamma", gamma)) * (noise_p + noise_u)
    best = np.argmin((share_u + penalty) / share_p)
    clear = share_p > noise_p
    ceiling = np.min((share_u[clear] + noise_u) / (share_p[clear] - noise_p), initial=1)
    return BestBin(float(share_u[best] / share_p[best]), float(ceiling), float(thresholds[best]))


def _sorted_scores(name: str, values: ArrayLike) -> np.ndarray:
    scores = as_numbers(name, values)
    if scores.ndim != 1 or not scores.size:
        raise InputError(f"{name} needs one score for each row, but has shape {scores.shape}.")
    if np.isnan(scores).any():
        raise InputError(f"The scores in {name} contain NaN.")
    return np.sort(scores)


def _share_from(ordered: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The share of the scores that are at or above each threshold."""
    return (len(ordered) - np.searchsorted(ordered, thresholds)) / len(ordered)
