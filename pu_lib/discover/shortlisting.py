"""Both papers in one call: from positives and unlabeled rows to the rows worth following up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit

from ..decide.metrics import MetricLike
from ..decide.rules import Decision, best_decision, expected_utility
from ..learn.folds import Seed
from ..learn.labels import one_per_row
from ..theory.checks import check_fraction
from ..theory.risks import P
from .pu_classifier import PUClassifier


@dataclass(frozen=True)
class Shortlist:
    """The result of :func:`~pu_lib.shortlist`.

    Attributes
    ----------
    probability : ndarray of shape (n_rows,)
        Each row's out-of-sample probability of being positive: 1 for known positives, and 0 for
        known negatives.
    selected : ndarray of bool of shape (n_rows,)
        Marks the shortlist and the known positives.
    unlabeled : ndarray of bool of shape (n_rows,)
        Marks the rows over which the shortlist was optimised.
    k : int
        How many of the unlabeled rows are selected.
    utility : float
        The metric's expected value on them, if the probabilities are right.
    model : PUClassifier
        Fitted. It has the prior, and scores new rows.
    metric : str, Metric or callable
        What was optimised.
    method : str
        How its expected value was computed.

    Examples
    --------
    Of 250 red rows, 100 are labelled. The other 150 hide among 500 unlabeled rows.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y = [1] * 100 + [0] * 500
    >>> result = shortlist(X, y)
    >>> result.k, int(result.selected.sum())
    (150, 250)
    >>> round(result.expected("recall"), 1)
    1.0

    If three in five of the unlabeled rows were positive, it would be best to take them all.

    >>> result.under(0.6).k
    500
    """

    probability: np.ndarray
    selected: np.ndarray
    unlabeled: np.ndarray
    k: int
    utility: float
    model: PUClassifier
    metric: MetricLike
    method: str

    @property
    def hidden(self) -> tuple[float, float, float]:
        """The estimated number of positives among the unlabeled rows: (value, low, high).

        The interval is a 90% one, under the assumptions of :func:`estimate_prior`. It is what the
        data says, even if a prior was given.
        """
        estimate, n = self.model.prior_estimate_, int(self.unlabeled.sum())
        return n * estimate.value, n * estimate.low, n * estimate.high

    def expected(self, metric: MetricLike) -> float:
        """Compute what the shortlist can expect of another metric, if the probabilities are right.

        Parameters
        ----------
        metric : str, Metric or callable
            Such as "precision", "recall" or "f1"; see :func:`expected_utility`.

        Returns
        -------
        float
            Its expected value on the unlabeled rows.
        """
        return float(expected_utility(self.probability[self.unlabeled], metric)[self.k])

    def under(self, prior: float) -> Decision:
        """Decide again, with the odds of all the unlabeled rows scaled to meet another prior.

        The model is not refitted, so this can differ from :func:`shortlist` with that prior.

        Parameters
        ----------
        prior : float
            The share of positives to assume among the unlabeled rows.

        Returns
        -------
        Decision
            For the unlabeled rows only, in their order.
        """
        prior = check_fraction("prior", prior)
        odds = logit(self.probability[self.unlabeled].clip(1e-12, 1 - 1e-12))
        shift = brentq(lambda shift: expit(odds + shift).mean() - prior, -800, 800)
        return best_decision(expit(odds + shift), self.metric, self.method)


def shortlist(
    X: Any,
    y: ArrayLike,
    prior: float | None = None,
    metric: MetricLike = "f1",
    *,
    method: str = "exact",
    pos_label: Any = None,
    known_negative: ArrayLike | None = None,
    random_state: Seed = 0,
) -> Shortlist:
    """Choose the unlabeled rows that are worth following up.

    It fits a :class:`PUClassifier`, and applies :func:`best_decision` to the unlabeled rows'
    out-of-sample probabilities. It assumes that the labelled positives are typical of all
    positives, which the data cannot confirm.

    Parameters
    ----------
    X : array, sparse matrix or data frame of shape (n_rows, n_features)
        A pandas, polars or pyarrow table may have text, categories and dates. NaN means missing.
    y : array-like of shape (n_rows,)
        One value for the labelled positives, and another for the unlabeled rows.
    prior : float, optional
        The share of positives among the unlabeled rows. By default, see :func:`estimate_prior`.
    metric : str, Metric or callable
        What to optimise, as in :func:`expected_utility`. "f2" favours recall, and "f0.5" precision.
    method : {"exact", "second-order", "first-order"}
        How to compute the expected metric, as in :func:`expected_utility`.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels and blanks
        need it.
    known_negative : array-like of bool of shape (n_rows,), optional
        Marks rows that are known to be negative. They help to learn, and are never selected.
    random_state : int, RandomState or None
        Seeds the model. None draws from NumPy's global generator.

    Returns
    -------
    Shortlist
        The selection, each row's probability, the number of hidden positives, and the model.

    Examples
    --------
    Of 250 red rows, 100 are labelled. The other 150 hide among 500 unlabeled rows.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y = [1] * 100 + [0] * 500
    >>> result = shortlist(X, y)
    >>> X.colour[result.selected & result.unlabeled].value_counts().to_dict()
    {'red': 150}
    """
    best_decision([], metric, method)  # refuse a bad metric before the long part
    model = PUClassifier(prior, pos_label=pos_label, random_state=random_state)
    model.fit(X, y, known_negative)
    eta = model.training_proba_[:, model.labels_.positive_index]
    labelled, unlabeled = model.labels_.encode(one_per_row(y, eta)) == P, model.in_population_
    probability = np.where(unlabeled, eta, labelled)
    selected = labelled.copy()
    decision = best_decision(probability[unlabeled], metric, method)
    selected[unlabeled] = decision.selected
    return Shortlist(
        probability, selected, unlabeled, decision.k, decision.utility, model, metric, method
    )
