"""The two ways to optimise a metric: for this batch of rows, or for the population."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, RowError
from ..theory.checks import as_numbers, check_choice
from . import counts, taylor
from .metrics import Metric, MetricLike, as_metric

METHODS = ("exact", "second-order", "first-order")
_TIE = 1e-13  # utilities this close to the best tie with it, and the shortest selection wins


@dataclass(frozen=True)
class Decision:
    """What :func:`best_decision` returns: the rows to select.

    Attributes
    ----------
    selected : ndarray of bool
        For each row, in input order, whether it is selected.
    k : int
        How many are selected. They are the k likeliest.
    utility : float
        The metric's expected value for this selection, if the probabilities are right.

    Examples
    --------
    >>> from pu_lib import best_decision
    >>> decision = best_decision([0.4, 0.9, 0.1, 0.6])
    >>> decision.selected.tolist(), decision.k, round(decision.utility, 3)
    ([False, True, False, True], 2, 0.734)
    """

    selected: np.ndarray
    k: int
    utility: float


@dataclass(frozen=True)
class Threshold:
    """What :func:`population_threshold` returns: where to cut the scores.

    Attributes
    ----------
    threshold : float
        Select the rows at or above it. Infinity selects nothing.
    utility : float
        The metric's value at this threshold, on the rows that chose it.

    Examples
    --------
    >>> from pu_lib import population_threshold
    >>> best = population_threshold([0.1, 0.2, 0.3, 0.4], y=[0, 0, 1, 1])
    >>> best
    Threshold(threshold=0.25, utility=1.0)
    >>> [score >= best.threshold for score in (0.22, 0.28)]
    [False, True]
    """

    threshold: float
    utility: float


def expected_utility(
    eta: ArrayLike, metric: MetricLike = "f1", method: str = "exact"
) -> np.ndarray:
    """Compute the expected test utility of selecting the k likeliest rows, for every k.

    Parameters
    ----------
    eta : array-like of shape (n,)
        Each row's probability of being positive. The labels are taken to be independent.
    metric : str, Metric or callable
        "f1", "f2", "f0.5" (any β), "jaccard", "accuracy", "am", "auc", "gmean", "precision",
        "recall", a :class:`Metric`, or a function of (u, v, p). It must not fall as u grows.
    method : {"exact", "second-order", "first-order"}
        "exact" is exact to rounding. Its time is nearly linear in n for F-measures, Jaccard,
        accuracy, precision and recall. For other metrics it can be quadratic, and then takes
        at most 50,000 rows. The two approximations (Lemmas 2 and 3 of Dembczyński et al. 2017)
        are linear, but can be far off when few positives are expected.

    Returns
    -------
    ndarray of shape (n + 1,)
        The expected metric for k = 0, 1, ..., n.

    Examples
    --------
    Selecting nothing scores 1 if neither row is positive, which has the chance 0.7 × 0.8:

    >>> from pu_lib import expected_utility
    >>> expected_utility([0.3, 0.2], "f1").round(4).tolist()
    [0.56, 0.28, 0.3133]
    """
    return _utilities(_decreasing(as_probabilities(eta)), metric, method)


def best_decision(eta: ArrayLike, metric: MetricLike = "f1", method: str = "exact") -> Decision:
    """Select the rows that maximise the expected metric on this very batch.

    Of equally good selections the shortest wins, and of equally likely rows the earlier.

    Parameters
    ----------
    eta : array-like of shape (n,)
        Each row's probability of being positive. The labels are taken to be independent.
    metric : str, Metric or callable
        What to maximise, as in :func:`expected_utility`.
    method : {"exact", "second-order", "first-order"}
        How to compute its expectation, as in :func:`expected_utility`.

    Returns
    -------
    Decision
        The selected rows, their number and the expected metric.

    Examples
    --------
    F2 weighs recall more than F1 does, so it selects more rows:

    >>> from pu_lib import best_decision
    >>> best_decision([0.4, 0.9, 0.1, 0.6], "f1").selected.tolist()
    [False, True, False, True]
    >>> best_decision([0.4, 0.9, 0.1, 0.6], "f2").selected.tolist()
    [True, True, False, True]
    """
    eta = as_probabilities(eta)
    ordered = _decreasing(eta)
    utilities = _utilities(ordered, metric, method)
    k = _first_best(utilities)
    last = ordered[k - 1] if k else np.inf
    selected = eta > last
    tied = np.flatnonzero(eta == last)
    places_left = k - np.count_nonzero(selected)
    selected[tied[:places_left]] = True
    return Decision(selected, k, float(utilities[k]))


def population_threshold(
    eta: ArrayLike, metric: MetricLike = "f1", y: ArrayLike | None = None
) -> Threshold:
    """Find the threshold with the best population utility, trying every cut.

    The rows stand for the population. The threshold lies midway between two scores, and equal
    scores are never split.

    Parameters
    ----------
    eta : array-like of shape (n,)
        Each row's probability of being positive. With ``y``, any finite scores.
    metric : str, Metric or callable
        What to maximise, as in :func:`expected_utility`.
    y : array-like of shape (n,), optional
        Held-out labels: 1 for positive, and 0 or −1 otherwise. Without them, the probabilities
        are trusted.

    Returns
    -------
    Threshold
        The best threshold, and the metric's value there.

    Examples
    --------
    For F1, the best threshold lies below ½:

    >>> from pu_lib import population_threshold
    >>> best = population_threshold([0.1, 0.2, 0.4, 0.6, 0.9], "f1")
    >>> round(best.threshold, 2), round(best.utility, 2)
    (0.3, 0.73)
    """
    if y is None:
        scores = positive = _decreasing(as_probabilities(eta))
    else:
        scores, positive = _ranked_labels(eta, y)
    utilities = np.array(taylor.first_order(positive, _monotone(metric)))
    splits_a_tie = np.flatnonzero(scores[1:] == scores[:-1]) + 1
    utilities[splits_a_tie] = -np.inf
    k = _first_best(utilities)
    return Threshold(_cut_after(k, scores), float(utilities[k]))


def _ranked_labels(eta: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The scores in decreasing order, and beside each 1.0 for a positive or 0.0."""
    scores, labels = _vector("eta", eta), _vector("y", y)
    _refuse("eta", scores, ~np.isfinite(scores), "a finite score")
    _refuse("y", labels, ~np.isin(labels, (1, 0, -1)), "1, 0 or -1")
    if len(labels) != len(scores):
        raise InputError(f"eta has {len(scores)} rows, but y has {len(labels)}.")
    order = np.argsort(scores)[::-1]
    return scores[order], (labels[order] == 1).astype(float)


def _cut_after(k: int, scores: np.ndarray) -> float:
    """A threshold that only the first k of these decreasing scores reach."""
    lowest_in = scores[k - 1] if k else np.inf
    if k in (0, len(scores)):
        return float(lowest_in)
    highest_out = scores[k]
    middle = lowest_in / 2 + highest_out / 2
    return float(middle if middle > highest_out else lowest_in)  # neighbouring floats have none


def _utilities(ordered: np.ndarray, metric: MetricLike, method: str) -> np.ndarray:
    check_choice("method", method, METHODS)
    metric = _monotone(metric)
    if method == "first-order" or _is_linear_in_labels(metric) or not len(ordered):
        return np.array(taylor.first_order(ordered, metric))
    if method == "second-order":
        return taylor.second_order(ordered, metric)
    from . import laplace  # numba is slow to import

    if laplace.applies(metric):
        return laplace.expected_utility(ordered, metric)
    return counts.expected_utility(ordered, metric)


def _is_linear_in_labels(metric: Metric) -> bool:
    """A fraction is, if they do not enter its denominator. The first order is then exact."""
    if metric.fraction is None:
        return False
    _, of_u, _, of_p = metric.fraction[1]
    return of_u == of_p == 0


def _monotone(metric: MetricLike) -> Metric:
    """Refuse a metric for which swapping a wrong pick for a right one can do harm."""
    if isinstance(metric, str):
        return as_metric(metric)
    metric = as_metric(metric)
    tp, fp, fn, tn = _confusion_matrices()
    before = metric.of_counts(tp, fp + 1, fn + 1, tn)
    after = metric.of_counts(tp + 1, fp, fn, tn + 1)
    if np.any(after < before - 1e-7 * np.abs(before).max()):
        raise InputError(
            f"The metric {metric.name} is not monotone: it can fall as the true-positive share u "
            "grows, so the likeliest rows need not be the best ones. If it is a loss, negate it."
        )
    return metric


@cache
def _confusion_matrices() -> np.ndarray:
    """Every combination of cells from a ladder of counts, from balanced to very lopsided."""
    ladder = [0, 1, 2, 3, 5, 8, 13, 21, 100, 1000]
    return np.array(list(product(ladder, repeat=4)), float).T


def _first_best(utilities: np.ndarray) -> int:
    best = utilities.max()
    return int(np.argmax(utilities >= best - _TIE * abs(best)))


def _decreasing(eta: np.ndarray) -> np.ndarray:
    return np.sort(eta)[::-1].copy()


def as_probabilities(eta: ArrayLike) -> np.ndarray:
    values = _vector("eta", eta)
    if len(values) and not (values.min() >= 0 and values.max() <= 1):
        _refuse("eta", values, ~((values >= 0) & (values <= 1)), "a probability from 0 to 1")
    return values


def _vector(name: str, values: ArrayLike) -> np.ndarray:
    array = as_numbers(name, values)
    if array.ndim != 1:
        raise InputError(f"{name} must have one value for each row, but has shape {array.shape}.")
    return array


def _refuse(name: str, values: np.ndarray, bad: np.ndarray, wanted: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        raise RowError(name, row, f"is {values[row]}, not {wanted}.")
