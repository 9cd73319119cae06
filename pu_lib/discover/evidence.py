"""What the known positives say about a ranking, whatever the number of hidden ones."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from .intervals import LEVEL, Estimate, exact_share

_BOTTOM = 0.1  # the share of the unlabeled rows, at least, that useful features can rule out
_RULED_OUT = 1 / 4  # they hold under this part of their fair share of the known positives
_ALIKE = 0.15  # how far from ½ the mean percentile of typical positives may be


def share_of_groups(hits: np.ndarray, groups: np.ndarray) -> Estimate:
    """The share of hits, with each group as one row."""
    means = pd.Series(hits).groupby(groups).mean()
    return exact_share(means.sum(), len(means))


def tells_little(known: np.ndarray, unlabeled: np.ndarray) -> bool:
    """Whether even the lowest-scoring unlabeled rows keep the company of known positives."""
    cut = np.quantile(unlabeled, _BOTTOM)
    return bool(np.mean(known <= cut) > _RULED_OUT * np.mean(unlabeled <= cut))


def are_alike(known: np.ndarray, drawn: np.ndarray, weights: np.ndarray) -> bool | None:
    """Whether the drawn positives, so weighted, score like the known ones. None if it is open."""
    if not len(drawn):
        return None
    percentiles = (rankdata(np.r_[drawn, known])[: len(drawn)] - rankdata(drawn)) / len(known)
    weights = weights / weights.sum()
    gap = abs(weights @ percentiles - 0.5)
    error = np.sqrt((weights @ weights + 1 / len(known)) / 12)  # percentiles are then uniform
    if gap > ndtri(0.975) * error:
        return False
    return True if gap + ndtri(LEVEL) * error < _ALIKE else None
