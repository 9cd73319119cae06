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
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ..theory.checks import check_count
from .base import BinaryClassifier, check_magnitude
from .labels import Labels

_HELD_OUT = 5  # one row in this many chooses the iterate
_PATIENCE = 25  # iterations without a better held-out score


@dataclass(frozen=True)
class Link:
    """A non-decreasing, piecewise linear function through the knots, and constant beyond them."""

    knots: np.ndarray
    values: np.ndarray

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        scores = np.asarray(scores, float)
        if np.isnan(scores).any():
            raise ValueError("The scores contain NaN.")
        return np.interp(scores, self.knots, self.values)


def pav(scores: ArrayLike, y: ArrayLike) -> Link:
    """Fit the least-squares non-decreasing link from ``scores`` to ``y``; call it on new scores.

    Rows with equal scores are pooled first, so their order does not matter.

    Examples
    --------
    >>> pav([-1, 0, 1, 2], [0, 1, 0, 1])([-5, 0.5, 9]).tolist()
    [0.0, 0.5, 1.0]
    """
    x, target = (
        check_array(values, dtype=np.float64, ensure_2d=False, input_name=name)
        for name, values in (("scores", scores), ("y", y))
    )
    check_consistent_length(x, target)
    if x.ndim != 1 or target.ndim != 1:
        raise ValueError("scores and y must each have one value for each row.")
    return _isotonic_fit(x, target)[0]


def _isotonic_fit(scores: np.ndarray, y: np.ndarray) -> tuple[Link, np.ndarray]:
    """The link, and its value at each row."""
    order = np.argsort(scores)
    scores = scores[order]
    starts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
    sizes = np.diff(starts, append=len(scores))
    fit = isotonic_regression(np.add.reduceat(y[order], starts) / sizes, weights=sizes)
    ends = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    fitted = np.empty(len(scores))
    fitted[order] = np.repeat(fit.x, sizes)
    return Link(scores[starts[ends]], fit.x[ends]), fitted


def iterates(X: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, Link]]:
    """Algorithm 2, for ``y`` in {0, 1}: a perceptron step on w, then an isotonic fit of the link."""
    w, fitted = np.zeros(X.shape[1]), np.ones(len(X))  # the first link is 1 at a score of 0
    while True:
        w = w + (y - fitted) @ X / len(X)
        link, fitted = _isotonic_fit(X @ w, y)
        yield w, link


class Isotron(BinaryClassifier):
    """Learn P(positive | x) = link(⟨w, x⟩), where the link is any non-decreasing function.

    By default the columns are centred and decorrelated, and a fifth of the rows is held out to
    choose the iterate with the least Brier score, since the guarantee is only for *some* iterate.
    Up to that many iterations are then run on all the rows, and the best fit is kept.

    Parameters
    ----------
    max_iter : int
        The most iterations.
    as_printed : bool
        Run Algorithm 2 as it stands: on the raw columns, and keeping the last iterate.
    random_state : int, optional
        Seeds the choice of held-out rows. Without it they are chosen the same way every time.

    Attributes
    ----------
    coef_ : ndarray
        w, for the columns as they were given.
    link_ : callable
        From ``X @ coef_`` to the probability of ``classes_[1]``.
    n_iter_, best_iter_ : int
        How many iterations ran, and which did best on the held-out rows.
    """

    def __init__(
        self, max_iter: int = 200, as_printed: bool = False, random_state: int | None = None
    ) -> None:
        self.max_iter = max_iter
        self.as_printed = as_printed
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the rows ``X`` and two-valued labels ``y``."""
        check_count("max_iter", self.max_iter)
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        self.classes_ = Labels.of(labels, "pn").classes
        target = (labels == self.classes_[1]).astype(float)
        if self.as_printed:
            last = islice(iterates(check_magnitude(rows), target), self.max_iter - 1, None)
            self.coef_, self.link_ = next(last)
            self.n_iter_ = self.best_iter_ = self.max_iter
        else:
            self.coef_ = self._best_iterate(check_magnitude(rows), target)
            self.link_ = _isotonic_fit(self._scores(rows), target)[0]
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each of ``classes_``."""
        check_is_fitted(self, "link_")
        rows = check_magnitude(validate_data(self, X, dtype=np.float64, reset=False))
        positive = self.link_(self._scores(rows))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """X @ w, but rounded the same way in any batch, since the link can be very steep."""
        return np.einsum("ij,j->i", np.ascontiguousarray(X), self.coef_)

    def _best_iterate(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        scaler = StandardScaler().fit(X)
        X = scaler.transform(X)
        spread, axes = np.linalg.eigh(ledoit_wolf(X, assume_centered=True)[0])
        whitening = axes / np.sqrt(np.maximum(spread, 1e-9))
        X = X @ whitening

        shuffled = check_random_state(self.random_state or 0).permutation(len(y))
        by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
        test = by_class[::_HELD_OUT]
        train = np.delete(by_class, np.s_[::_HELD_OUT])
        if min(y.sum(), len(y) - y.sum()) < _HELD_OUT:  # too few to spare
            train = test = by_class
        centre = X[train].mean(axis=0)
        unseen, least = X[test] - centre, np.inf
        for count, (w, link) in enumerate(iterates(X[train] - centre, y[train]), 1):
            if (brier := np.mean((link(unseen @ w) - y[test]) ** 2)) < least:
                least, self.best_iter_ = brier, count
            if count == min(self.max_iter, self.best_iter_ + _PATIENCE):
                break
        self.n_iter_ = count
        again = islice(iterates(X, y), self.best_iter_)
        best, _ = min(again, key=lambda step: np.mean((step[1](X @ step[0]) - y) ** 2))
        return whitening @ best / scaler.scale_
