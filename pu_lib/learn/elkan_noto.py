"""The classical baseline of Elkan and Noto (2008)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..errors import InputError
from .folds import split
from .pu_model import PUModel, read_pu_labels
from .wrappers import holds_pu_model


class ElkanNotoClassifier(PUModel):
    """Learn s(x), the chance of being labelled, and divide by its mean c on held-out positives.

    This is the method of Elkan and Noto (2008). That mean is the labelling rate only if the
    classes do not overlap and s is calibrated. Otherwise it is too low, and ``prior_`` is too
    high. :class:`PUClassifier` is usually better.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, optional
        An ordinary classifier, as the model for s. By default, logistic regression on
        standardised columns.
    population : {"unlabeled", "all"}
        What the rows to be scored are like, as in :class:`PUClassifier`.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels and blanks
        need it.

    Attributes
    ----------
    estimator_ : classifier
        The model for s, fitted on all the rows.
    prior_ : float
        The estimated share of positives among the unlabeled rows.
    labelled_odds_ : float
        c/(1 − c): the number of labelled positives for each hidden one.
    training_proba_ : ndarray of shape (n_rows, 2)
        Like ``predict_proba`` of the training rows, but from models that did not see each row.
    in_population_ : ndarray of shape (n_rows,)
        Marks the training rows that ``population`` names.
    classes_ : ndarray of shape (2,)
        The two answers of ``predict``, sorted.

    Examples
    --------
    Twenty positives lie at 1, and half of them are labelled. Twenty negatives lie at −1.

    >>> X = [[1]] * 20 + [[-1]] * 20
    >>> model = ElkanNotoClassifier().fit(X, [1] * 10 + [0] * 30)
    >>> model.predict([[1], [-1]]).tolist()
    [1, 0]
    """

    def __init__(
        self, estimator: Any = None, population: str = "unlabeled", pos_label: Any = None
    ) -> None:
        self.estimator = estimator
        self.population = population
        self.pos_label = pos_label

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit s, and estimate c on five folds.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Finite numbers.
        y : array-like of shape (n_rows,)
            One value for the labelled positives, and another for the unlabeled rows.

        Returns
        -------
        self
        """
        self._start_fit()
        rows = self._numeric_rows(X, reset=True)
        labels, labelled = read_pu_labels(y, rows, self.pos_label)
        default = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        model = default if self.estimator is None else self.estimator
        self.estimator_ = clone(model).fit(rows, labelled)
        if holds_pu_model(self.estimator_):
            raise InputError(
                "estimator must be an ordinary classifier: a PU model has already corrected for "
                "the hidden positives, and would be corrected twice."
            )
        folds = split(5, rows, labelled)
        chance = cross_val_predict(model, rows, labelled, cv=folds, method="predict_proba")[:, 1]
        rate = np.clip(chance[labelled].mean(), 1e-9, 1 - 1e-9)
        labelled_odds = rate / (1 - rate)
        eta = _corrected(chance, labelled_odds)
        self.prior_ = float(np.clip(eta[~labelled].mean(), 1e-9, 1 - 1e-9))
        self._finish_fit(labels, eta, ~labelled, labelled_odds)
        return self

    def _posterior(self, X: ArrayLike) -> np.ndarray:
        chance = self.estimator_.predict_proba(self._numeric_rows(X, reset=False))[:, 1]
        return _corrected(chance, self.labelled_odds_)


def _corrected(chance: np.ndarray, labelled_odds: float) -> np.ndarray:
    """From the chance of being labelled to the chance that an unlabeled row is positive."""
    odds = chance / np.maximum(1 - chance, 1e-12)
    return np.minimum(odds / labelled_odds, 1)
