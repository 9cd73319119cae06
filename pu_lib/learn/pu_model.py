"""What the probabilistic PU classifiers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError
from ..theory.checks import check_choice
from ..theory.risks import P
from .base import BinaryClassifier
from .labels import Labels, one_per_row
from .scoring import pu_score
from .wrappers import announce


class PUModel(BinaryClassifier):
    """A subclass says how likely an unlabeled row is to be positive."""

    population: str
    pos_label: Any
    prior_: float

    @property
    def takes_unlabeled(self) -> bool:
        return True

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate the probability of each true class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            One column for each of ``classes_``. The unlabeled rows' label here means negative.
        """
        check_is_fitted(self, "training_proba_")
        probabilities = self._columns(self._posterior(X))
        announce(self, probabilities)
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Predict the likelier true class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows,)
            The positive label where its probability exceeds ½, and the other label elsewhere.
        """
        positive = self.predict_proba(X)[:, self.labels_.positive_index] > 0.5
        return self.labels_.decode(positive)

    def score(self, X: Any, y: ArrayLike) -> float:
        """Estimate the accuracy on the unlabeled rows' true classes, by :func:`pu_score`.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.
        y : array-like of shape (n_rows,)
            Marks the labelled positives, as in ``fit``.

        Returns
        -------
        float
            The estimate under ``prior_``. It is never the accuracy against ``y``.
        """
        predicted = self.predict(X)
        labelled = self.labels_.encode(one_per_row(y, predicted)) == P
        selected = self.labels_.encode(predicted) == P
        return pu_score(labelled, selected, "accuracy", self.prior_)

    def _posterior(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _start_fit(self) -> None:
        self._forget_fit()
        check_choice("population", self.population, ("unlabeled", "all"))

    def _finish_fit(
        self, labels: Labels, eta: np.ndarray, unlabeled: np.ndarray, labelled_odds: float
    ) -> None:
        """Keep ``eta``, each training row's out-of-sample probability if it were unlabeled."""
        self.labels_, self.classes_ = labels, labels.classes
        self.labelled_odds_ = labelled_odds  # labelled positives for each hidden one
        self.in_population_ = unlabeled | (self.population == "all")
        self.training_proba_ = self._columns(eta)

    def _columns(self, eta: np.ndarray) -> np.ndarray:
        if self.population == "all":
            eta = with_labelled(eta, self.labelled_odds_)
        return np.column_stack([1 - eta, eta] if self.labels_.positive_index else [eta, 1 - eta])


def with_labelled(eta: np.ndarray, labelled_odds: float) -> np.ndarray:
    """The probabilities, once so many labelled positives for each hidden one are put back."""
    return 1 - (1 - eta) / (1 + labelled_odds * eta)


def read_pu_labels(y: ArrayLike, rows: Any, pos_label: Any) -> tuple[Labels, np.ndarray]:
    """What ``y``'s values mean, and which rows are labelled positives. Each side needs two."""
    marks = one_per_row(y, rows)
    labels = Labels.of(marks, "pu", pos_label)
    labelled = labels.encode(marks) == P
    for name, side in ("labelled positive", labelled), ("unlabeled row", ~labelled):
        if side.sum() < 2:
            raise InputError(f"There is only one {name}; at least two are needed.")
    return labels, labelled
