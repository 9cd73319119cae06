"""Any probabilistic classifier, with its decisions tuned to a metric."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.utils import Tags, assert_all_finite, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted

from ..decide.metrics import MetricLike, as_metric
from ..decide.rules import best_decision, population_threshold
from ..theory.checks import check_choice
from .base import BinaryClassifier
from .labels import Labels
from .pu_model import PUModel
from .scoring import last_step


class MetricClassifier(MetaEstimatorMixin, BinaryClassifier):
    """Wrap a classifier that has ``predict_proba``, so that ``predict`` optimises a metric.

    With ``rule="population"``, ``fit`` chooses one threshold, and each row is decided alone.

    With ``rule="etu"`` (expected test utility), **predict decides for the whole batch at once**.
    The same row can be selected in one call and not in another, so pass all the rows that the
    metric will be computed on, together. This rule trusts the probabilities: calibrate them.

    Parameters
    ----------
    estimator : classifier
    metric, method
        As in :func:`expected_utility`. Only the "etu" rule uses ``method``.
    rule : {"population", "etu"}
    cv : int, splitter or None
        The folds whose held-out labels choose the threshold. With None, it is chosen from the
        probabilities of the training rows instead. A ``PUClassifier`` has no true labels to hold
        out, so its cross-fitted probabilities of the unlabeled rows are always used.
    pos_label : optional
        The positive class; by default the greater label.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all the rows.
    threshold_, utility_ : float
        For the "population" rule: the threshold, and the utility that it was chosen for.
    """

    def __init__(
        self,
        estimator: Any,
        metric: MetricLike = "f1",
        rule: str = "population",
        method: str = "exact",
        cv: Any = 5,
        pos_label: Any = None,
    ) -> None:
        self.estimator = estimator
        self.metric = metric
        self.rule = rule
        self.method = method
        self.cv = cv
        self.pos_label = pos_label

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the estimator and, for the "population" rule, the threshold."""
        check_choice("rule", self.rule, ("population", "etu"))
        best_decision([], self.metric, self.method)  # refuse a bad metric before the long part
        if not hasattr(self.estimator, "predict_proba"):
            raise ValueError(f"{type(self.estimator).__name__} has no predict_proba.")
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        last = last_step(self.estimator)
        pos_label = getattr(last, "pos_label", None) if self.pos_label is None else self.pos_label
        self.labels_ = Labels.of(labels, "pn", pos_label)
        self.classes_ = self.labels_.classes
        self.estimator_ = clone(self.estimator).fit(X, labels)
        for name in "n_features_in_", "feature_names_in_":
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        if self.rule == "population":
            eta, truth = self._evidence(X, labels)
            best = population_threshold(eta, self.metric, truth)
            self.threshold_, self.utility_ = best.threshold, best.utility
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The estimator's own probabilities."""
        check_is_fitted(self, "estimator_")
        return self.estimator_.predict_proba(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The positive label for the selected rows, and the other label for the rest."""
        eta = self.predict_proba(X)[:, self.labels_.positive_index]
        if self.rule == "population":
            return self.labels_.decode(eta >= self.threshold_)
        return self.labels_.decode(best_decision(eta, self.metric, self.method).selected)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The metric of ``predict(X)`` against the true labels ``y``."""
        if isinstance(last_step(self.estimator), PUModel):
            raise ValueError("Unlabeled rows are not negatives: score a PU model with pu_scorer.")
        predicted, truth = (self.labels_.encode(column_or_1d(v)) for v in (self.predict(X), y))
        (tp, fn), (fp, tn) = confusion_matrix(truth, predicted, labels=[1, -1])
        return float(as_metric(self.metric).of_counts(tp, fp, fn, tn))

    def _evidence(self, X: ArrayLike, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The probabilities to choose the threshold on, and their labels if those are held out."""
        column, sides = self.labels_.positive_index, self.labels_.encode(y)
        if isinstance(last := last_step(self.estimator_), PUModel):
            return last.training_proba_[sides < 0, column], None
        if self.cv is None:
            return self.predict_proba(X)[:, column], None
        folds = self.cv
        if isinstance(folds, int):
            rarer = min(np.count_nonzero(sides > 0), np.count_nonzero(sides < 0))
            if rarer < 2:
                raise ValueError("One class has a single row, too few to hold out. Set cv=None.")
            folds = StratifiedKFold(min(folds, rarer), shuffle=True, random_state=0)
        held_out = cross_val_predict(self.estimator, X, y, cv=folds, method="predict_proba")
        return held_out[:, column], sides

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator).input_tags
        tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags
