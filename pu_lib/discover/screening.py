"""Which of many columns tell the positives from the rest."""

import numpy as np
from scipy.special import ndtr
from scipy.stats import false_discovery_control

FALSE_SHARE = 0.2  # of the columns kept, so many may be there by luck


def telling_columns(X: np.ndarray, positive: np.ndarray, most: int) -> np.ndarray:
    """Those whose mean or spread differs between the sides, by Benjamini and Hochberg's rule."""
    centred = X - X.mean(axis=0)
    z = np.abs([_difference(values, positive) for values in (centred, np.abs(centred))])
    z = z.max(axis=0)
    p_values = np.minimum(4 * ndtr(-z), 1)  # two tests, each with two tails
    found = np.count_nonzero(false_discovery_control(p_values) < FALSE_SHARE)
    return np.sort(np.argsort(-z)[: np.clip(found, 1, most)])


def _difference(values: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Between the two sides' means, in standard errors."""
    contrast = np.where(positive, 1 / positive.sum(), -1 / (~positive).sum()).astype(values.dtype)
    return contrast @ values / (values.std(axis=0) * np.linalg.norm(contrast) + 1e-9)
