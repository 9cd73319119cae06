"""Isotonic links, and Isotron (Kalai and Sastry 2009; Dembczyński et al. 2017, Appendix E)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from sklearn.covariance import ledoit_wolf
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError
from ..theory.checks import check_count
from .base import BinaryClassifier, as_input_error
from .folds import Seed
from .labels import Labels, one_per_row

_HELD_OUT = 5  # one row in this many chooses the iterate
_PATIENCE = 25  # iterations without a better held-out score


@dataclass(frozen=True)
class Link:
    """A non-decreasing, piecewise linear function through the knots, and constant beyond them.

    :func:`pav` returns one. Call it on scores.

    Attributes
    ----------
    knots : ndarray of shape (n_knots,)
        The scores at which it bends, in increasing order.
    values : ndarray of shape (n_knots,)
        Its value at each knot.

    Examples
    --------
    >>> link = pav([-1, 0, 1, 2], [0, 1, 0, 1])
    >>> link.knots.tolist(), link.values.tolist()
    ([-1.0, 0.0, 1.0, 2.0], [0.0, 0.5, 0.5, 1.0])
    >>> link([1.5]).tolist()
    [0.75]
    """

    knots: np.ndarray
    values: np.ndarray

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        """Evaluate the link.

        Parameters
        ----------
        scores : array-like
            Any numbers but NaN.

        Returns
        -------
        ndarray
            The link's value at each score, in the shape of ``scores``.
        """
        scores = np.asarray(scores, float)
        if np.isnan(scores).any():
            raise InputError("The scores contain NaN.")
        scores = scores.clip(self.knots[0], self.knots[-1])
        left = np.searchsorted(self.knots, scores, side="right") - 1
        right = np.minimum(left + 1, len(self.knots) - 1)
        # np.interp goes by the slope, which overflows between knots that nearly coincide.
        share = _share_of_the_way(scores, self.knots[left], self.knots[right])
        low, high = self.values[left], self.values[right]
        return np.minimum(low + share * (high - low), high)


def _share_of_the_way(x: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    unit = np.where(end > 1, 2, 1)  # the gap between two huge numbers is finite once halved
    gone, gap = x / unit - start / unit, end / unit - start / unit
    return gone / np.where(gap > 0, gap, 1)


def pav(scores: ArrayLike, y: ArrayLike) -> Link:
    """Fit the least-squares non-decreasing link from ``scores`` to ``y``.

    This is the algorithm that pools adjacent violators (PAV). Rows with equal scores are pooled
    first, so their order does not matter.

    Parameters
    ----------
    scores : array-like of shape (n_rows,)
        Finite numbers that tend to rise with ``y``.
    y : array-like of shape (n_rows,)
        The targets. With 1 for positives and 0 for negatives, the link gives probabilities.

    Returns
    -------
    Link
        Call it on new scores.

    Examples
    --------
    >>> pav([-1, 0, 1, 2], [0, 1, 0, 1])([-5, 0.5, 9]).tolist()
    [0.0, 0.5, 1.0]
    """
    with as_input_error():
        x = check_array(scores, dtype=np.float64, ensure_2d=False, input_name="scores")
        targets = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
    if x.ndim != 1 or targets.shape != x.shape:
        raise InputError("scores and y must each have one value for each row.")
    return _isotonic_fit(x, targets)[0]


def _isotonic_fit(scores: np.ndarray, y: np.ndarray) -> tuple[Link, np.ndarray]:
    """The link, and its value at each row."""
    distinct, position, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    means = np.bincount(position, y) / sizes
    fit = isotonic_regression(means, weights=sizes)
    block_ends = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return Link(distinct[block_ends], fit.x[block_ends]), fit.x[position]


def iterates(X: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, Link]]:
    """Yield w and the link after each step of Algorithm 2 of Dembczyński et al. (2017).

    ``y`` is 0 or 1. A step is a perceptron update of w, then an isotonic fit of the link.
    """
    w, fitted = np.zeros(X.shape[1]), np.ones(len(X))  # the first link is 1 at a score of 0
    while True:
        w = w + (y - fitted) @ X / len(X)
        link, fitted = _isotonic_fit(X @ w, y)
        yield w, link


class Isotron(BinaryClassifier):
    """Learn P(positive | x) = link(⟨w, x⟩), where the link is any non-decreasing function.

    The algorithm is Kalai and Sastry's (2009), as in Appendix E of Dembczyński et al. (2017).
    By default the columns are centred and decorrelated, and a fifth of the rows is held out to
    choose the iterate with the least Brier score, since the guarantee is only for *some* iterate.
    Up to that many iterations are then run on all the rows, and the best fit is kept.

    Parameters
    ----------
    max_iter : int
        The most iterations.
    as_printed : bool
        Run Algorithm 2 of Dembczyński et al. (2017) as it stands: on the raw columns, and keeping
        the last iterate.
    random_state : int, RandomState or None
        Seeds the choice of held-out rows. None draws from NumPy's global generator.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        w, for the columns as they were given.
    link_ : Link
        From ``X @ coef_`` to the probability of ``classes_[1]``.
    n_iter_ : int
        How many iterations ran.
    best_iter_ : int
        Which of them did best on the held-out rows.
    classes_ : ndarray of shape (2,)
        The two labels, sorted.

    Examples
    --------
    The share of positives is 10%, 20% and 90% at 0, 1 and 2, which no logistic curve fits.

    >>> X = [[0]] * 10 + [[1]] * 10 + [[2]] * 10
    >>> y = [1] + [0] * 9 + [1] * 2 + [0] * 8 + [1] * 9 + [0]
    >>> Isotron().fit(X, y).predict_proba([[0], [1], [2]])[:, 1].round(2).tolist()
    [0.1, 0.2, 0.9]
    """

    def __init__(
        self, max_iter: int = 200, as_printed: bool = False, random_state: Seed = 0
    ) -> None:
        self.max_iter = max_iter
        self.as_printed = as_printed
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit w and the link.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Finite numbers.
        y : array-like of shape (n_rows,)
            The true classes, in any two values.

        Returns
        -------
        self
        """
        self._forget_fit()
        check_count("max_iter", self.max_iter)
        rows = self._numeric_rows(X, reset=True)
        labels = one_per_row(y, rows)
        self.classes_ = Labels.of(labels, "pn").classes
        target = (labels == self.classes_[1]).astype(float)
        if self.as_printed:
            self.coef_, self.link_ = next(islice(iterates(rows, target), self.max_iter - 1, None))
            self.n_iter_ = self.best_iter_ = self.max_iter
        else:
            self.coef_ = self._best_iterate(rows, target)
            self.link_, _ = _isotonic_fit(self._scores(rows), target)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            One column for each of ``classes_``.
        """
        check_is_fitted(self, "link_")
        positive = self.link_(self._scores(self._numeric_rows(X, reset=False)))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the likelier class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows,)
            One of ``classes_`` for each row.
        """
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """X @ w, but rounded the same way in any batch, since the link can be very steep."""
        return np.einsum("ij,j->i", np.ascontiguousarray(X), self.coef_)

    def _best_iterate(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Iterate on centred, decorrelated columns, and return w for the columns as given."""
        scaler = StandardScaler().set_output(transform="default")
        standard = scaler.fit_transform(X)
        covariance, _ = ledoit_wolf(standard, assume_centered=True)
        variances, axes = np.linalg.eigh(covariance)
        whitening = axes / np.sqrt(np.maximum(variances, 1e-9))
        white = standard @ whitening

        self.best_iter_, self.n_iter_ = self._count_iterations(white, y)
        candidates = islice(iterates(white, y), self.best_iter_)
        w, _ = min(candidates, key=lambda iterate: _brier_score(iterate, white, y))
        return whitening @ w / scaler.scale_

    def _count_iterations(self, X: np.ndarray, y: np.ndarray) -> tuple[int, int]:
        """Iterate on most rows until the others' score stalls. Return the best and the last count."""
        shuffled = check_random_state(self.random_state).permutation(len(y))
        by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
        test = by_class[::_HELD_OUT]
        train = np.delete(by_class, np.s_[::_HELD_OUT])
        if min(y.sum(), len(y) - y.sum()) < _HELD_OUT:  # too few to spare
            train = test = by_class
        centre = X[train].mean(axis=0)
        unseen = X[test] - centre
        least, best = np.inf, 0
        for count, iterate in enumerate(iterates(X[train] - centre, y[train]), 1):
            score = _brier_score(iterate, unseen, y[test])
            if score < least:
                least, best = score, count
            if count == min(self.max_iter, best + _PATIENCE):
                break
        return best, count


def _brier_score(iterate: tuple[np.ndarray, Link], X: np.ndarray, y: np.ndarray) -> float:
    w, link = iterate
    return float(np.mean((link(X @ w) - y) ** 2))
