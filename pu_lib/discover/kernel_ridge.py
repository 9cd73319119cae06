"""A smooth scorer that stays fast on many rows."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import gen_batches

from ..learn.kernel_map import median_gamma, squared_distances
from .balance import balancing_weights

CENTRES = 200


class MaternRidge(ClassifierMixin, BaseEstimator):
    """Kernel ridge regression, on centres taken from each side (Nyström's method).

    The Matérn-3/2 kernel has heavier tails than the Gaussian, so that one width serves: the median
    distance between the centres. Each side's rows must be in random order.
    """

    def __init__(self, lam: float, balance: float = 1) -> None:
        self.lam = lam
        self.balance = balance

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.centres_ = np.vstack([X[y == 1][: CENTRES // 2], X[y < 1][:CENTRES]])[:CENTRES]
        self.gamma_ = median_gamma(squared_distances(self.centres_, self.centres_))
        weight = balancing_weights(y, self.balance)
        features = self._kernel(X).astype(float)
        mean = weight @ features
        centred = (features - mean) * np.sqrt(weight)[:, None]
        # Equal centres would make the system singular but for the small multiple of the identity.
        penalty = self._kernel(self.centres_) + 1e-3 * np.eye(len(mean))
        self.coef_ = np.linalg.solve(
            centred.T @ centred + self.lam * penalty, centred.T @ (np.sqrt(weight) * y)
        )
        self.intercept_ = -mean @ self.coef_
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        blocks = gen_batches(len(X), 256)  # small enough to stay in the processor's cache
        return np.hstack([self._kernel(X[rows]) @ self.coef_ for rows in blocks]) + self.intercept_

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        r = np.sqrt(3 * self.gamma_ * squared_distances(X, self.centres_), dtype=np.float32)
        return (1 + r) * np.exp(-np.minimum(r, 50))  # subnormal numbers are very slow
