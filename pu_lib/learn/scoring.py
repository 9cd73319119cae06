"""Estimating a model's accuracy, F-measure or AUC from positive and unlabeled rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, column_or_1d

from ..decide.metrics import MetricLike, as_metric
from ..theory.checks import check_fraction
from ..theory.risks import P
from .labels import Labels

RANKING = ("auc", "roc_auc")


def pu_score(
    y: ArrayLike, output: ArrayLike, metric: MetricLike, prior: float, pos_label: Any = None
) -> float:
    """Estimate a metric on the unlabeled rows' true classes, which are never seen.

    The labelled positives give the recall, and the unlabeled rows give the share selected. With
    the prior, those fix the whole confusion matrix. It is clipped to be a possible one, so the
    estimate stays in the metric's range.

    Parameters
    ----------
    y : array-like
        Which rows are labelled positives, and which are unlabeled.
    output : array-like
        Predictions in ``y``'s own values or, for "auc", scores that rise for positives.
    metric : str, Metric or callable
        As in :func:`expected_utility`, except that "auc" is the area under the whole ROC curve.
    prior : float
        The share of positives among the unlabeled rows.

    Examples
    --------
    >>> pu_score([1, 1] + [0] * 8, [1] * 4 + [0] * 6, "f1", prior=2 / 8)
    1.0
    """
    marks, answers = column_or_1d(y), column_or_1d(output)
    check_consistent_length(marks, answers)
    labels, prior = Labels.of(marks, "pu", pos_label), check_fraction("prior", prior)
    labelled = labels.encode(marks) == P
    if metric in RANKING:  # against U, a share `prior` of the comparisons are coin tosses
        return float(np.clip((roc_auc_score(labelled, answers) - prior / 2) / (1 - prior), 0, 1))
    selected = labels.encode(answers) == P
    v = selected[~labelled].mean()
    u = np.clip(prior * selected[labelled].mean(), v + prior - 1, v)
    return float(as_metric(metric)(u, v, prior))


def pu_scorer(metric: MetricLike = "accuracy", prior: float | None = None) -> Callable[..., float]:
    """A ``scoring`` argument for ``GridSearchCV`` that applies :func:`pu_score`.

    Without ``prior``, each model's own is used. To compare models that each estimate theirs, give
    one prior for all: otherwise a model can gain by assuming that its task is easy.
    """
    if metric not in RANKING:
        as_metric(metric)
    return partial(_score, metric=metric, prior=prior)


def last_step(model: Any) -> Any:
    return last_step(model[-1]) if isinstance(model, Pipeline) else model


def _score(model: Any, X: Any, y: ArrayLike, metric: MetricLike, prior: float | None) -> float:
    inner = last_step(getattr(last_step(model), "estimator_", model))
    holders = last_step(model), inner
    known = [getattr(m, name, None) for m in holders for name in ("prior_", "prior")]
    prior = next((value for value in (prior, *known) if value is not None), None)
    if prior is None:
        raise ValueError("This model has no prior of its own: pass one to pu_scorer.")
    pos_label = next(
        (m.pos_label for m in holders if getattr(m, "pos_label", None) is not None), None
    )
    if metric not in RANKING:
        return pu_score(y, model.predict(X), metric, prior, pos_label)
    scores = (
        model.predict_proba(X)[:, 1]
        if hasattr(model, "predict_proba")
        else model.decision_function(X)
    )
    sign = Labels.of(column_or_1d(y), "pu", pos_label).sign
    return pu_score(y, sign * scores, metric, prior, pos_label)
