"""A linear scorer that uses few columns."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC


class Lasso(ClassifierMixin, BaseEstimator):
    """A standardised column gets a weight once the sides' means differ by ``z`` standard errors."""

    def __init__(self, z: float) -> None:
        self.z = z

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        # At zero, the loss's slope in a weight is C × rows × that difference, and the penalty's is 1.
        C = 1 / (len(y) * self.z * np.sqrt(1 / y.sum() + 1 / (~y).sum()))
        self.model_ = LinearSVC(
            C=C, penalty="l1", class_weight="balanced", tol=1e-3, max_iter=10_000, random_state=0
        ).fit(X, y)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.model_.decision_function(X)
