"""What the known positives say about a ranking, whatever the number of hidden ones."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from .intervals import LEVEL, Estimate, exact_share

_NOISE = ndtri(0.975)  # standard errors that a difference must exceed to be believed
_WORTH = 0.5  # of a known positive: close ones raise each other's scores, and hidden ones vary too
_HIGH_CEILING = 0.4  # from about here, the list with the best F1 is most of the table
_STRAYS = 0.02  # of the known positives, in the lowest tenth: good features leave fewer there
_ALIKE = 0.15  # how far from ½ the mean percentile may be, among positives that are called typical


def share_of_groups(hits: np.ndarray, groups: np.ndarray) -> Estimate:
    """The known positives' share of hits, with each group as one row, and the hidden ones' range."""
    means = pd.Series(hits).groupby(groups).mean()
    return exact_share(_WORTH * means.sum(), _WORTH * len(means))


def auc_noise(n_p: int, n_u: int) -> float:
    """The standard error of the AUC of P against U, when the scores say nothing."""
    return float(np.sqrt((1 / n_p + 1 / n_u) / 12))


def tells_little(known: np.ndarray, unlabeled: np.ndarray, ceiling: float) -> bool:
    """Whether the scores of the known positives are much like those of the unlabeled rows.

    A high ceiling on the prior does not settle it, since good features also give one when most rows
    are positive. But they then leave hardly any known positives at the bottom of the ranking.
    """
    places = _percentiles(known, unlabeled)
    error = auc_noise(len(known), len(unlabeled))
    rules_out_nothing = ceiling > _HIGH_CEILING and np.mean(places < 0.1) > _STRAYS
    return bool(places.mean() < 0.5 + _NOISE * error or rules_out_nothing)


def are_alike(known: np.ndarray, drawn: np.ndarray, weights: np.ndarray) -> bool | None:
    """Whether the drawn positives, so weighted, score like the known ones. None if it is open."""
    if not len(drawn):
        return None
    weights = weights / weights.sum()
    gap = abs(weights @ _percentiles(drawn, known) - 0.5)
    error = np.sqrt((weights @ weights + 1 / len(known)) / 12)
    if gap > _NOISE * error:
        return False
    return True if gap + ndtri(LEVEL) * error < _ALIKE else None


def _percentiles(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of the others below each score. If both are alike, its variance is 1/12."""
    others = np.sort(others)
    below = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
    return below / (2 * len(others))
