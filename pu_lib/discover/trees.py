"""A small forest. On bags this small, scikit-learn's own spends most of its time around the trees."""

from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from ..learn.folds import Seed
from .balance import balancing_weights

MOST_ROWS = 6000  # for one tree, for speed


class Trees(ClassifierMixin, BaseEstimator):
    """The mean of regression trees, each grown on a ``share`` of the rows.

    With ``splitter="best"`` it is a random forest, and with ``"random"`` extra trees.
    """

    def __init__(
        self,
        count: int,
        splitter: str,
        leaf: int,
        share: float,
        balance: float = 1,
        random_state: Seed = None,
    ) -> None:
        self.count = count
        self.splitter = splitter
        self.leaf = leaf
        self.share = share
        self.balance = balance
        self.random_state = random_state

    @config_context(skip_parameter_validation=True)
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        rng, weight = check_random_state(self.random_state), balancing_weights(y, self.balance)
        X, self.trees_ = np.ascontiguousarray(X, np.float32), []
        for _ in range(self.count):
            rows = rng.permutation(len(y))[: min(int(np.ceil(self.share * len(y))), MOST_ROWS)]
            tree = DecisionTreeRegressor(
                splitter=self.splitter,
                min_samples_leaf=self.leaf,
                max_features="sqrt",
                random_state=rng,
            )
            self.trees_.append(
                tree.fit(X[rows], y[rows].astype(float), weight[rows], check_input=False)
            )
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X, np.float32)
        return np.mean([tree.tree_.predict(X)[:, 0] for tree in self.trees_], axis=0)
