"""What a list is for: a metric, a budget of rows, or a profit."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.checks import check_count, check_positive
from .metrics import MetricLike, as_metric
from .rules import Decision, as_probabilities, best_decision, expected_utility


@dataclass(frozen=True)
class Goal:
    """One rule that turns probabilities into a list, for any batch of rows.

    Attributes
    ----------
    metric : str, Metric or callable
        What to maximise, as in :func:`expected_utility`.
    method : {"exact", "second-order", "first-order"}
        How to compute its expectation, as in :func:`expected_utility`.
    top : int or None
        List this many rows, or all of them if there are fewer. The metric only scores that list.
    gain, cost : float or None
        What a positive on the list brings, and what any row on it costs. Given together, they
        replace the metric by the profit: a row is listed if probability × gain exceeds the cost.

    Examples
    --------
    >>> from pu_lib import Goal
    >>> decision = Goal(gain=100, cost=30).decide([0.4, 0.9, 0.1])
    >>> decision.selected.tolist(), round(decision.utility)
    ([True, True, False], 70)
    >>> Goal(top=1).decide([0.4, 0.9, 0.1]).selected.tolist()
    [False, True, False]
    """

    metric: MetricLike = "f1"
    method: str = "exact"
    top: int | None = None
    gain: float | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        expected_utility([], self.metric, self.method)  # refuses a bad metric or method
        if self.top is not None:
            check_count("top", self.top)
        if self.gain is None and self.cost is None:
            return
        if self.top is not None:
            raise InputError("Give either top, or gain and cost.")
        if self.gain is None or self.cost is None:
            raise InputError("gain and cost must be given together.")
        check_positive("gain", self.gain)
        check_positive("cost", self.cost)

    def decide(self, eta: ArrayLike) -> Decision:
        """Choose the list. Of equally likely rows, the earlier comes first.

        Parameters
        ----------
        eta : array-like of shape (n,)
            Each row's probability of being positive.

        Returns
        -------
        Decision
            The listed rows, their number, and their entry of :meth:`utilities`.
        """
        eta = as_probabilities(eta)
        if self.top is not None:
            k = min(int(self.top), len(eta))
        elif self.gain is not None and self.cost is not None:
            k = int(np.sum(eta * self.gain > self.cost))
        else:
            best = best_decision(eta, self.metric, self.method)
            return best if best.k else replace(best, utility=self._utility_of_nothing(eta))
        return Decision(ranks(eta) <= k, k, float(self.utilities(eta)[k]))

    def utilities(self, eta: ArrayLike) -> np.ndarray:
        """Compute the expected profit or metric of listing the k likeliest rows, for every k.

        Parameters
        ----------
        eta : array-like of shape (n,)
            Each row's probability of being positive.

        Returns
        -------
        ndarray of shape (n + 1,)
            For k = 0, 1, ..., n. Unlike in :func:`expected_utility`, the empty list gets no
            credit for the chance that there was nothing to find: its F1 is 0.
        """
        eta = as_probabilities(eta)
        if self.gain is not None and self.cost is not None:
            return np.r_[0, np.cumsum(np.sort(eta)[::-1] * self.gain - self.cost)]
        utilities = expected_utility(eta, self.metric, self.method)
        utilities[0] = self._utility_of_nothing(eta)
        return utilities

    def _utility_of_nothing(self, eta: np.ndarray) -> float:
        missed = max(eta.sum(), 1e-9)  # above 0, so that no ratio is 0/0
        return float(as_metric(self.metric).of_counts(0, 0, missed, len(eta) - eta.sum()))


def ranks(eta: np.ndarray) -> np.ndarray:
    """1 for the likeliest row, 2 for the next, and so on. Ties go to the earlier row."""
    rank = np.empty(len(eta), int)
    rank[np.argsort(-eta, kind="stable")] = np.arange(1, len(eta) + 1)
    return rank
