"""Both papers in one call: from positives and unlabeled rows to the rows worth following up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit

from ..decide.metrics import MetricLike
from ..decide.rules import Decision, best_decision, expected_utility
from ..theory.checks import check_fraction
from ..theory.risks import P
from .pu_classifier import PUClassifier


@dataclass(frozen=True)
class Shortlist:
    """The result of :func:`~pu_lib.shortlist`.

    Attributes
    ----------
    probability, selected : ndarray
        For every row. Known positives have 1 and True; known negatives, 0 and False.
    unlabeled : ndarray
        Marks the rows over which the shortlist was optimised.
    k, utility
        How many of them are selected, and the metric's expected value.
    model : PUClassifier
        Fitted. It has the prior, and scores new rows.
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
        """The estimated number of positives among the unlabeled rows, and its 90% interval."""
        estimate, n = self.model.prior_estimate_, int(self.unlabeled.sum())
        return n * estimate.value, n * estimate.low, n * estimate.high

    def expected(self, metric: MetricLike) -> float:
        """The shortlist's expected "precision", "recall", "f1" or other metric."""
        return float(expected_utility(self.probability[self.unlabeled], metric)[self.k])

    def under(self, prior: float) -> Decision:
        """The decision for the unlabeled rows if all their odds are scaled to meet this prior."""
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
    random_state: int | None = None,
) -> Shortlist:
    """Fit a :class:`PUClassifier`, and apply :func:`best_decision` to the unlabeled rows."""
    best_decision([], metric, method)  # refuse a bad metric before the long part
    model = PUClassifier(prior, pos_label=pos_label, random_state=random_state)
    model.fit(X, y, known_negative)
    selected = model.labels_.encode(np.ravel(y)) == P
    unlabeled = ~selected & ~np.asarray(False if known_negative is None else known_negative, bool)
    probability = np.where(
        unlabeled, model.training_proba_[:, model.labels_.positive_index], selected
    )
    decision = best_decision(probability[unlabeled], metric, method)
    selected[unlabeled] = decision.selected
    return Shortlist(
        probability, selected, unlabeled, decision.k, decision.utility, model, metric, method
    )
