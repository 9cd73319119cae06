"""Estimating a model's accuracy, F-measure or AUC from positive and unlabeled rows."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

from ..decide.metrics import MetricLike, as_metric
from ..errors import InputError
from ..theory.checks import as_weights, check_fraction
from ..theory.risks import N, P, U, relative_weights
from .base import as_input_error
from .labels import Labels, one_per_row
from .wrappers import estimators_in


def pu_score(
    y: ArrayLike,
    output: ArrayLike,
    metric: MetricLike,
    prior: float,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Estimate a metric on the unlabeled rows' true classes, which are never seen.

    If the labelled positives are typical of all positives, they give the recall. The unlabeled
    rows give the share selected. With the prior, those fix the whole confusion matrix. It is
    clipped to be a possible one, so the estimate stays in the metric's range.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        Which rows are labelled positives, and which are unlabeled.
    output : array-like of shape (n_rows,)
        Predictions in ``y``'s own values or, for "auc", scores that rise for positives.
    metric : str, Metric or callable
        As in :func:`expected_utility`, except that "auc" is the area under the whole ROC curve.
    prior : float
        The share of positives among the unlabeled rows.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels and blanks
        need it.
    sample_weight : array-like of shape (n_rows,), optional
        Each row's weight within its sample, such as one that makes the positives typical.

    Returns
    -------
    float
        The estimate.

    Examples
    --------
    Four rows of ten are positive, and two of those are labelled. A perfect model scores 1, where
    F1 against ``y`` would be 2/3.

    >>> pu_score([1, 1] + [0] * 8, [1] * 4 + [0] * 6, "f1", prior=2 / 8)
    1.0
    """
    marks, answers = one_per_row(y, output), one_per_row(output, y)
    labels, prior = Labels.of(marks, "pu", pos_label), check_fraction("prior", prior)
    labelled = labels.encode(marks) == P
    weights = as_weights(sample_weight, len(marks)).copy()
    for sample, rows in (P, labelled), (U, ~labelled):
        weights[rows] = relative_weights(sample, weights[rows])
    if _is_ranking(metric):
        with as_input_error():
            against_unlabeled = roc_auc_score(labelled, answers, sample_weight=weights)
        # A share `prior` of those comparisons are between two positives, and so are coin tosses.
        return float(np.clip((against_unlabeled - prior / 2) / (1 - prior), 0, 1))
    selected = labels.encode(answers) == P
    recall = np.average(selected[labelled], weights=weights[labelled])
    selected_share = np.average(selected[~labelled], weights=weights[~labelled])
    true_share = np.clip(prior * recall, selected_share + prior - 1, selected_share)
    return float(as_metric(metric)(true_share, selected_share, prior))


def pu_scorer(
    metric: MetricLike = "accuracy", prior: float | None = None, pos_label: Any = None
) -> Callable[..., float]:
    """Make a ``scoring`` argument for ``GridSearchCV`` that applies :func:`pu_score`.

    It scores any classifier of positives against unlabeled rows, inside any wrappers.

    Parameters
    ----------
    metric : str, Metric or callable
        As in :func:`pu_score`.
    prior : float, optional
        The share of positives among the unlabeled rows. By default each model's own is used, and
        an ensemble whose members disagree is refused. To compare models that each estimate
        theirs, give one prior for all: otherwise a model can gain by assuming an easy task.
    pos_label : optional
        The label of the positives. By default the model's own ``pos_label``, or else the greater
        label. Text labels need one of the two.

    Returns
    -------
    callable
        From a fitted model, ``X``, ``y`` and perhaps ``sample_weight`` to the estimate.

    Examples
    --------
    The ten unlabeled rows at 1 are the hidden positives, and the model finds just those.

    >>> from pu_lib import RampClassifier
    >>> X, y = [[1]] * 20 + [[-1]] * 30, [1] * 10 + [0] * 40
    >>> model = RampClassifier(prior=0.25).fit(X, y)
    >>> pu_scorer("f1")(model, X, y)
    1.0
    """
    if not _is_ranking(metric):
        as_metric(metric)
    if prior is not None:
        check_fraction("prior", prior)
    return partial(_score, metric=metric, prior=prior, pos_label=pos_label)


def _is_ranking(metric: MetricLike) -> bool:
    return str(metric).strip().lower() in ("auc", "roc_auc")


def _score(
    model: Any,
    X: Any,
    y: ArrayLike,
    metric: MetricLike,
    prior: float | None,
    pos_label: Any,
    sample_weight: ArrayLike | None = None,
) -> float:
    fitted = [part for part in estimators_in(model) if hasattr(part, "classes_")]
    if prior is None:
        prior = _own_prior(fitted)
    own_label = _own_pos_label(model, fitted)
    pos_label = own_label if pos_label is None else pos_label
    if not _is_ranking(metric):
        return pu_score(y, model.predict(X), metric, prior, pos_label, sample_weight)
    has_probabilities = hasattr(model, "predict_proba")
    scores = model.predict_proba(X)[:, 1] if has_probabilities else model.decision_function(X)
    sign = Labels.of(one_per_row(y, scores), "pu", pos_label).sign
    return pu_score(y, sign * scores, metric, prior, pos_label, sample_weight)


def _own_prior(fitted: list[Any]) -> float:
    stated = (getattr(part, "prior_", getattr(part, "prior", None)) for part in fitted)
    priors = {float(prior) for prior in stated if isinstance(prior, Real)}
    if len(priors) != 1:
        amount = "several priors" if priors else "no prior"
        raise InputError(f"This model has {amount} of its own: pass one to pu_scorer.")
    return priors.pop()


def _own_pos_label(model: Any, fitted: list[Any]) -> Any:
    """The label that ``model``, or a classifier of ours inside it, was told is positive, if any."""
    ours = [part for part in fitted if isinstance(getattr(part, "labels_", None), Labels)]
    meanings = [part.labels_ for part in ours]
    if any({N, U} <= set(labels.samples.values()) for labels in meanings):
        raise InputError(
            "pu_scorer needs positive and unlabeled rows. Score an NU or PNU model with its own "
            "score method."
        )
    positions = {labels.positive_index for labels in meanings}
    if len(positions) > 1:
        raise InputError("The parts of this model disagree on which label is positive.")
    if all(part.pos_label is None for part in ours):
        return getattr(model, "pos_label", None)
    # An ensemble renumbers the labels for its members, but keeps their order.
    classes = getattr(model, "classes_", meanings[0].classes)
    return np.asarray(classes).tolist()[positions.pop()]
