"""The classical baseline of Elkan and Noto (2008)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

from .base import check_magnitude
from .pu_model import PUModel


class ElkanNotoClassifier(PUModel):
    """Learn s(x), the chance of being labelled, and divide by its mean c on held-out positives.

    That mean is the labelling rate only if the classes do not overlap and s is calibrated.
    Otherwise it is too low, and ``prior_`` is too high. :class:`PUClassifier` is usually better.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, optional
        The model for s. By default, logistic regression on standardised columns.
    population, pos_label
        As in :class:`PUClassifier`, whose ``prior_`` and ``training_proba_`` it also has.
    """

    def __init__(
        self, estimator: Any = None, population: str = "unlabeled", pos_label: Any = None
    ) -> None:
        self.estimator = estimator
        self.population = population
        self.pos_label = pos_label

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the rows ``X``, with ``y`` marking the labelled positives."""
        rows = check_magnitude(validate_data(self, X, dtype=np.float64))
        labelled = self._labelled(rows, y)
        default = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        model = default if self.estimator is None else self.estimator
        folds = StratifiedKFold(
            min(5, labelled.sum(), (~labelled).sum()), shuffle=True, random_state=0
        )
        chance = cross_val_predict(model, rows, labelled, cv=folds, method="predict_proba")[:, 1]
        rate = np.clip(chance[labelled].mean(), 1e-9, 1 - 1e-9)
        self.estimator_, self.labelled_odds_ = clone(model).fit(rows, labelled), rate / (1 - rate)
        eta = self._corrected(chance)
        self.prior_ = float(np.clip(eta[~labelled].mean(), 1e-9, 1 - 1e-9))
        self.training_proba_ = self._columns(eta)
        return self

    def _posterior(self, X: ArrayLike) -> np.ndarray:
        rows = check_magnitude(validate_data(self, X, dtype=np.float64, reset=False))
        return self._corrected(self.estimator_.predict_proba(rows)[:, 1])

    def _corrected(self, chance: np.ndarray) -> np.ndarray:
        return np.minimum(chance / np.maximum(1 - chance, 1e-12) / self.labelled_odds_, 1)
