"""Any probabilistic classifier, with its decisions tuned to a metric."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.metrics import confusion_matrix
from sklearn.utils import Tags, _safe_indexing, get_tags, indexable
from sklearn.utils.validation import check_is_fitted

from ..decide.metrics import MetricLike, as_metric
from ..decide.rules import Threshold, best_decision, population_threshold
from ..errors import InputError
from ..theory.checks import check_choice
from ..theory.risks import N, P
from .base import BinaryClassifier
from .folds import split
from .labels import Labels, one_per_row
from .pu_model import PUModel
from .wrappers import holds_pu_model, source_of_probabilities


class MetricClassifier(MetaEstimatorMixin, BinaryClassifier):
    """Wrap a classifier that has ``predict_proba``, so that ``predict`` optimises a metric.

    The two rules are those of Dembczyński et al. (2017). With ``rule="population"``, ``fit``
    chooses one threshold, and each row is decided alone.

    With ``rule="etu"`` (expected test utility), **predict decides for the whole batch at once**.
    The same row can be selected in one call and not in another, so pass all the rows that the
    metric will be computed on, together. This rule trusts the probabilities: calibrate them.

    For several labels, put it in ``OneVsRestClassifier`` or ``MultiOutputClassifier``. Each label
    is then decided on its own, which optimises the metric's macro average.

    Parameters
    ----------
    estimator : classifier
        It needs ``predict_proba``. A PU model may be inside any wrapper that returns its
        probabilities unchanged, such as a pipeline or a search. Other wrappers of one are refused.
    metric : str, Metric or callable
        What to optimise, as in :func:`expected_utility`.
    rule : {"population", "etu"}
        One threshold for all rows, or the best selection for each batch.
    method : {"exact", "second-order", "first-order"}
        How the "etu" rule computes the expected metric, as in :func:`expected_utility`.
    cv : int, float, splitter, iterable of folds, "prefit" or None
        The held-out rows whose labels choose the threshold: a number of stratified folds, a share
        of the rows, or any scikit-learn splitter. The folds' held-out rows are pooled. With
        "prefit", ``estimator`` is already fitted and all the rows are held out. With None, the
        training rows' probabilities are trusted instead. A PU model has no true labels to hold
        out, so its own out-of-sample probabilities are always used.
    pos_label : optional
        The positive class. By default a PU model's own, or else the greater label.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all the rows.
    threshold_ : float
        For the "population" rule: rows with at least this probability are selected.
    utility_ : float
        For the "population" rule: the metric on the rows that chose the threshold.
    classes_ : ndarray of shape (2,)
        The two answers of ``predict``, sorted.

    Examples
    --------
    Of the rows at 1, two in five are positive. Cut at ½, the model would select nothing.

    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[0]] * 50 + [[1]] * 25, [0] * 65 + [1] * 10
    >>> LogisticRegression().fit(X, y).predict([[0], [1]]).tolist()
    [0, 0]
    >>> model = MetricClassifier(LogisticRegression(), "f1").fit(X, y)
    >>> model.predict([[0], [1]]).tolist()
    [0, 1]
    >>> round(model.score(X, y), 3)
    0.571
    """

    __metadata_request__fit: ClassVar = {"groups": True}  # as scikit-learn's group splitters do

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

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the estimator and, for the "population" rule, the threshold.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Whatever ``estimator`` takes.
        y : array-like of shape (n_rows,)
            The two classes or, for a PU model, the marks of its labelled positives.
        groups : array-like of shape (n_rows,), optional
            Passed to the splitter. A number of folds then keeps each group whole. A PU model
            uses no folds of this class, so it is refused with groups.

        Returns
        -------
        self
        """
        self._forget_fit()
        check_choice("rule", self.rule, ("population", "etu"))
        best_decision([], self.metric, self.method)  # refuse a bad metric before the long part
        if not hasattr(self.estimator, "predict_proba"):
            raise InputError(f"{type(self.estimator).__name__} has no predict_proba.")
        y = one_per_row(y, X)
        if not holds_pu_model(self.estimator):
            self.labels_ = Labels.of(y, "pn", self.pos_label)

        fitted = self.estimator if self._is_prefit() else clone(self.estimator).fit(X, y)
        pu_model = self._pu_model_in(fitted, X, groups)
        if pu_model is not None:
            self.labels_ = pu_model.labels_
        self.classes_ = self.labels_.classes
        self._check_same_labels(fitted, y)
        if self.rule == "population":
            best = self._best_threshold(fitted, pu_model, X, y, groups)
            self.threshold_, self.utility_ = best.threshold, best.utility

        self._check_numbered_columns(X, reset=True)
        for name in "n_features_in_", "feature_names_in_":
            if hasattr(fitted, name):
                setattr(self, name, getattr(fitted, name))
        self.estimator_ = fitted
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the estimator's own probabilities.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            One column for each of ``classes_``.
        """
        check_is_fitted(self, "estimator_")
        self._check_numbered_columns(X, reset=False)
        return self.estimator_.predict_proba(X)

    def decision_function(self, X: Any) -> np.ndarray:
        """Score the rows so that the sign is the decision, and the order is the probabilities'.

        ``OneVsRestClassifier`` decides by this, and not by ``predict``.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows,)
            1 plus the probability of the predicted class, negated if that is ``classes_[0]``.
        """
        eta = self.predict_proba(X)[:, self.labels_.positive_index].astype(float)
        if self.rule == "population":
            selected = eta >= self.threshold_
        else:
            selected = best_decision(eta, self.metric, self.method).selected
        # The gap matters: OneVsRestClassifier cuts at ½, not 0, if its first label is constant.
        return self.labels_.sign * np.where(selected, 1 + eta, eta - 2)

    def predict(self, X: Any) -> np.ndarray:
        """Select the rows that optimise the metric.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had. For the "etu" rule, the whole batch.

        Returns
        -------
        ndarray of shape (n_rows,)
            The positive label for the selected rows, and the other label for the rest.
        """
        selected = self.decision_function(X) * self.labels_.sign > 0
        return self.labels_.decode(selected)

    def score(self, X: Any, y: ArrayLike) -> float:
        """Compute the metric of ``predict(X)``. For a PU model, use :func:`pu_scorer` instead.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.
        y : array-like of shape (n_rows,)
            Their true classes.

        Returns
        -------
        float
            The value of ``metric``.
        """
        predicted = self.predict(X)
        if holds_pu_model(self.estimator_):
            raise InputError("Unlabeled rows are not negatives: score a PU model with pu_scorer.")
        truth = self.labels_.encode(one_per_row(y, predicted))
        counts = confusion_matrix(truth, self.labels_.encode(predicted), labels=[P, N])
        (tp, fn), (fp, tn) = counts
        return float(as_metric(self.metric).of_counts(tp, fp, fn, tn))

    def _is_prefit(self) -> bool:
        return isinstance(self.cv, str) and self.cv == "prefit"

    def _pu_model_in(self, fitted: Any, X: Any, groups: ArrayLike | None) -> PUModel | None:
        """The PU model that ``fitted`` speaks for, or None if it is an ordinary classifier."""
        if not holds_pu_model(fitted):
            return None
        model = source_of_probabilities(fitted, X)
        if model is None:
            raise InputError(
                f"{type(fitted).__name__} holds a PU model but does not return its probabilities "
                "unchanged, so it may take the unlabeled rows for negatives. Wrap the PU model "
                "itself. If you trust the probabilities, give them to population_threshold or "
                "best_decision."
            )
        if groups is not None:
            raise InputError("A PU model's own out-of-sample probabilities cannot follow groups.")
        return model

    def _check_same_labels(self, fitted: Any, y: np.ndarray) -> None:
        """An estimator that was fitted before, or has its own ``pos_label``, may disagree."""
        self.labels_.encode(y)  # refuses a label that the estimator does not know
        positive = self.classes_.tolist()[self.labels_.positive_index]
        if self.pos_label not in (None, positive):
            raise InputError(
                f"pos_label is {self.pos_label!r}, but the PU model takes {positive!r} for the "
                "positives. Set the PU model's own pos_label."
            )
        if not np.array_equal(getattr(fitted, "classes_", self.classes_), self.classes_):
            raise InputError(
                f"y has the labels {self.classes_}, but the estimator has {fitted.classes_}."
            )

    def _best_threshold(
        self, fitted: Any, pu_model: PUModel | None, X: Any, y: np.ndarray, groups: ArrayLike | None
    ) -> Threshold:
        column, truth = self.labels_.positive_index, self.labels_.encode(y)
        if pu_model is not None:
            eta = pu_model.training_proba_[pu_model.in_population_, column]
            return population_threshold(eta, self.metric)
        if self.cv is None:
            return population_threshold(fitted.predict_proba(X)[:, column], self.metric)
        if self._is_prefit():
            return population_threshold(fitted.predict_proba(X)[:, column], self.metric, truth)
        folds = split(self.cv, X, y, groups)
        eta = np.hstack([self._held_out(X, y, train, test)[:, column] for train, test in folds])
        held_out_truth = np.hstack([truth[test] for _, test in folds])
        return population_threshold(eta, self.metric, held_out_truth)

    def _held_out(self, X: Any, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """One fold's probabilities. ``cross_val_predict`` refuses folds that overlap."""
        if len(np.unique(y[train])) < 2:
            raise InputError("One fold's training rows have only one class. Choose another cv.")
        (X,) = indexable(X)
        if get_tags(self.estimator).input_tags.pairwise:  # a precomputed kernel
            X = _safe_indexing(X, train, axis=1)
        model = clone(self.estimator).fit(_safe_indexing(X, train), y[train])
        return model.predict_proba(_safe_indexing(X, test))

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator).input_tags
        tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        tags.input_tags.pairwise = inner.pairwise
        return tags
