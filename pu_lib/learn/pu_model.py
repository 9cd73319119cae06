"""What the probabilistic PU classifiers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from ..theory.checks import check_choice
from ..theory.risks import P
from .base import BinaryClassifier
from .labels import Labels
from .scoring import pu_score


class PUModel(BinaryClassifier):
    """A subclass says how likely an unlabeled row is to be positive."""

    population: str
    pos_label: Any
    prior_: float
    labelled_odds_: float  # labelled positives for each hidden one

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of ``classes_``, in which the other label means negative."""
        check_is_fitted(self, "training_proba_")
        return self._columns(self._posterior(X))

    def predict(self, X: Any) -> np.ndarray:
        """The positive label where the probability exceeds ½, and the other label elsewhere."""
        positive = self.predict_proba(X)[:, self.labels_.positive_index] > 0.5
        return self.labels_.decode(positive)

    def score(self, X: Any, y: ArrayLike) -> float:
        """The accuracy on the unlabeled rows' true classes, estimated by :func:`pu_score`."""
        return pu_score(y, self.predict(X), "accuracy", self.prior_, self.pos_label)

    def _posterior(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _columns(self, eta: np.ndarray) -> np.ndarray:
        if self.population == "all":  # put the labelled positives back among the rows
            eta = 1 - (1 - eta) / (1 + self.labelled_odds_ * eta)
        return np.column_stack([1 - eta, eta] if self.labels_.positive_index else [eta, 1 - eta])

    def _labelled(self, X: Any, y: ArrayLike) -> np.ndarray:
        """Check ``y``, and mark the labelled positives."""
        self.__dict__.pop("training_proba_", None)  # a failed fit must not leave half of a model
        check_choice("population", self.population, ("unlabeled", "all"))
        marks = column_or_1d(y, warn=True)
        assert_all_finite(marks, input_name="y")
        check_consistent_length(X, marks)
        self.labels_ = Labels.of(marks, "pu", self.pos_label)
        self.classes_ = self.labels_.classes
        labelled = self.labels_.encode(marks) == P
        for name, rows in ("labelled positive", labelled), ("unlabeled row", ~labelled):
            if rows.sum() < 2:
                raise ValueError(f"There is only one {name}; at least two are needed.")
        return labelled
