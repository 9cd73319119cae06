"""The two ways to optimise a metric: for this batch of rows, or for the population."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..theory.checks import check_choice
from . import counts, taylor
from .metrics import Metric, MetricLike, as_metric

METHODS = ("exact", "second-order", "first-order")
_TIE = 1e-13  # utilities this close to the best tie with it, and the shortest selection wins


@dataclass(frozen=True)
class Decision:
    """``selected`` marks, in input order, the ``k`` rows with the best expected ``utility``."""

    selected: np.ndarray
    k: int
    utility: float


@dataclass(frozen=True)
class Threshold:
    """Selecting the rows at or above ``threshold`` has this ``utility``. ∞ selects nothing."""

    threshold: float
    utility: float


def expected_utility(
    eta: ArrayLike, metric: MetricLike = "f1", method: str = "exact"
) -> np.ndarray:
    """The expected test utility of selecting the k likeliest rows, for k = 0..n.

    Parameters
    ----------
    eta : array-like of shape (n,)
        Each row's probability of being positive. The labels are taken to be independent.
    metric : str, Metric or callable
        "f1", "f2", "f0.5" (any β), "jaccard", "accuracy", "am", "auc", "gmean", "precision", a
        :class:`Metric`, or a function of (u, v, p). It must not fall as u grows.
    method : {"exact", "second-order", "first-order"}
        "exact" is exact to rounding. It takes about as long as sorting for F_β, Jaccard, accuracy
        and precision; for other metrics it is quadratic, and takes at most 50,000 rows. The two
        approximations are linear, but can be far off when few positives are expected.

    Examples
    --------
    >>> expected_utility([0.3, 0.2]).round(4).tolist()
    [0.56, 0.28, 0.3133]
    """
    return _utilities(_decreasing(_probabilities(eta)), metric, method)


def best_decision(eta: ArrayLike, metric: MetricLike = "f1", method: str = "exact") -> Decision:
    """Select the rows that maximise the expected metric on this very batch.

    It takes the arguments of :func:`expected_utility`. Of equally good selections the shortest
    wins, and of equally likely rows the earlier.

    Examples
    --------
    >>> best_decision([0.4, 0.9, 0.1, 0.6]).selected.tolist()
    [False, True, False, True]
    """
    eta = _probabilities(eta)
    ordered = _decreasing(eta)
    utilities = _utilities(ordered, metric, method)
    k = _first_best(utilities)
    last = ordered[k - 1] if k else np.inf
    selected = eta > last
    selected[np.flatnonzero(eta == last)[: k - np.count_nonzero(selected)]] = True
    return Decision(selected, k, float(utilities[k]))


def population_threshold(
    eta: ArrayLike, metric: MetricLike = "f1", y: ArrayLike | None = None
) -> Threshold:
    """Find the threshold with the best population utility, trying every cut.

    The rows stand for the population. Without ``y``, the probabilities ``eta`` are trusted. With
    held-out labels ``y`` (1 for positive; 0 or −1 otherwise), ``eta`` may be any finite scores.
    The threshold lies midway between two scores, and equal scores are never split.

    Examples
    --------
    >>> population_threshold([0.1, 0.2, 0.3, 0.4], y=[0, 0, 1, 1])
    Threshold(threshold=0.25, utility=1.0)
    """
    if y is None:
        scores = positive = _decreasing(_probabilities(eta))
    else:
        scores = _vector("eta", eta)
        _refuse("eta", scores, ~np.isfinite(scores), "a finite score")
        labels = _vector("y", y)
        _refuse("y", labels, ~np.isin(labels, (1, 0, -1)), "1, 0 or -1")
        if len(labels) != len(scores):
            raise ValueError(f"eta has {len(scores)} rows, but y has {len(labels)}.")
        order = np.argsort(scores)[::-1]
        scores, positive = scores[order], (labels[order] == 1).astype(float)
    utilities = np.array(taylor.first_order(positive, _monotone(metric)))
    utilities[1:-1][scores[1:] == scores[:-1]] = -np.inf
    k = _first_best(utilities)
    threshold = scores[k - 1] if k else np.inf
    if 0 < k < len(scores) and (middle := threshold / 2 + scores[k] / 2) > scores[k]:
        threshold = middle
    return Threshold(float(threshold), float(utilities[k]))


def _utilities(ordered: np.ndarray, metric: MetricLike, method: str) -> np.ndarray:
    check_choice("method", method, METHODS)
    metric = _monotone(metric)
    # If the labels do not enter its denominator, a fraction is linear in them.
    linear = metric.fraction is not None and not metric.fraction[1, [1, 3]].any()
    if method == "first-order" or linear or not len(ordered):
        return np.array(taylor.first_order(ordered, metric))
    if method == "second-order":
        return taylor.second_order(ordered, metric)
    from . import laplace  # numba is slow to import

    return (laplace if laplace.applies(metric) else counts).expected_utility(ordered, metric)


def _monotone(metric: MetricLike) -> Metric:
    """Refuse a metric for which swapping a wrong pick for a right one can do harm."""
    if isinstance(metric, str):
        return as_metric(metric)
    metric = as_metric(metric)
    tp, fp, fn, tn = _confusion_matrices()
    before, after = (
        metric.of_counts(tp, fp + 1, fn + 1, tn),
        metric.of_counts(tp + 1, fp, fn, tn + 1),
    )
    if np.any(after < before - 1e-7 * np.abs(before).max()):
        raise ValueError(
            f"The metric {metric.name} is not monotone: it can fall as the true-positive share u "
            "grows, so the likeliest rows need not be the best ones. If it is a loss, negate it."
        )
    return metric


@cache
def _confusion_matrices() -> np.ndarray:
    """Every combination of cells from a ladder of counts, from balanced to very lopsided."""
    ladder = [0, 1, 2, 3, 5, 8, 13, 21, 100, 1000]
    return np.array(np.meshgrid(*4 * [ladder]), float).reshape(4, -1)


def _first_best(utilities: np.ndarray) -> int:
    best = utilities.max()
    return int(np.argmax(utilities >= best - _TIE * abs(best)))


def _decreasing(eta: np.ndarray) -> np.ndarray:
    return np.sort(eta)[::-1].copy()


def _probabilities(eta: ArrayLike) -> np.ndarray:
    values = _vector("eta", eta)
    if len(values) and not (values.min() >= 0 and values.max() <= 1):
        _refuse("eta", values, ~((values >= 0) & (values <= 1)), "a probability from 0 to 1")
    return values


def _vector(name: str, values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, float)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one value for each row, but has shape {array.shape}.")
    return array


def _refuse(name: str, values: np.ndarray, bad: np.ndarray, wanted: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        raise ValueError(f"Row {row} of {name} (counting from 0) is {values[row]}, not {wanted}.")
