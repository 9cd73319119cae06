"""From out-of-sample scores to the prior and to probabilities.

Suppose that an unlabeled row with score s is positive with probability η(s) = σ(a·(s − m)), for
some slope a and midpoint m. The prior is the mean of η over U, and if the labelled positives are
typical ones, their scores have density η(s)/prior relative to U's. That is a likelihood for a and
m, which is small enough to evaluate on a grid.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize.elementwise import find_root
from scipy.special import expit, softmax
from scipy.stats import norm, t

# Scores are measured from P's mean, in standard deviations of an even mixture of P and U.
SLOPES = np.geomspace(0.05, 30, 24)
MIDPOINTS = np.linspace(-3.5, 3, 80)
STRAYS = 0.01  # so a few mislabelled positives, which look like any row, cannot veto a curve
TOP = 0.98  # the quantile of P that stands for its best scores; the very best may be an outlier
NO_SIGNAL = 3**2 / 2  # no curve beats a flat one by three standard errors: any prior fits


class Belief(NamedTuple):
    """What curves to expect, and how far to trust the scores. benchmarks/constants.py sets it."""

    slope: float = 3.0  # the usual one
    slope_spread: float = 0.55  # of its logarithm, with heavy tails
    midpoint_spread: float = 1.0  # around P's mean
    worth: float = 0.5  # of one positive: close ones raise each other's scores, and so count twice
    most_evidence: float = 400  # positives; past this, the curve's wrong shape outweighs the noise


@dataclass(frozen=True)
class PriorEstimate:
    """The share of positives among the unlabeled rows, and a 90% interval for it.

    :func:`estimate_prior` returns one. All three numbers rest on the assumptions given there.

    Attributes
    ----------
    value : float
        The estimate, which is a ceiling: it takes the rows with the best scores to be all positive.
    low : float
        The lower end of the interval. It holds only if the chance of being positive is a logistic
        function of the score, which the data cannot confirm.
    high : float
        The upper end of the interval.

    Examples
    --------
    Of 250 red rows, 100 are labelled. The other 150 hide among 500 unlabeled rows.

    >>> import pandas as pd
    >>> from pu_lib import estimate_prior
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y = [1] * 100 + [0] * 500
    >>> estimate = estimate_prior(X, y)
    >>> round(estimate.value, 1), round(estimate.high, 1)
    (0.3, 0.3)

    The lower end is far below that, since some red rows could be negative.

    >>> estimate.low < 0.2
    True
    """

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Calibration:
    """A weighted mean of logistic curves: call it on scores for their probabilities."""

    slopes: np.ndarray
    midpoints: np.ndarray
    weights: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        curves = zip(self.slopes, self.midpoints, self.weights, strict=True)
        return np.minimum(sum(weight * expit(a * (scores - m)) for a, m, weight in curves), 1)


class Mixture:
    """The likelihood for the scores ``p`` of labelled positives and ``u`` of unlabeled rows."""

    def __init__(
        self, p: np.ndarray, u: np.ndarray, groups: np.ndarray, belief: Belief | None = None
    ) -> None:
        self.belief = belief = belief or Belief()
        self.centre = p.mean()
        self.scale = np.sqrt((p.var() + u.var()) / 2 + (p.mean() - u.mean()) ** 2 / 4) + 1e-9
        self.p, self.u = self._histogram(p), self._histogram(u)
        self.top = (np.quantile(p, TOP) - self.centre) / self.scale
        self.evidence = 1 / (1 / _independent_rows(p, groups) + 1 / belief.most_evidence)
        self.slope_belief = t.logpdf(np.log(SLOPES), 3, np.log(belief.slope), belief.slope_spread)

    def prior(self) -> PriorEstimate:
        """The posterior's median, and a central 90% interval."""
        slopes = SLOPES[:, None]
        fit, priors = self._log_likelihood(slopes, MIDPOINTS)
        belief = self.slope_belief[:, None] + norm.logpdf(MIDPOINTS, 0, self.belief.midpoint_spread)
        posterior = softmax(self.belief.worth * fit + belief)
        # Halving η everywhere changes no likelihood. So scale each curve up until it reaches 1.
        ceilings = np.minimum(priors / expit(slopes * (self.top - MIDPOINTS)), 1)
        value, high = np.quantile(ceilings, [0.5, 0.95], weights=posterior, method="inverted_cdf")
        low = np.quantile(priors, 0.05, weights=posterior, method="inverted_cdf")
        value = np.clip(value, 1e-6, 0.99)  # a prior of 0 or 1 would leave nothing to rank
        if fit.max() < NO_SIGNAL:
            low, high = 0, 1
        return PriorEstimate(float(value), float(min(low, value)), float(max(high, value)))

    def calibration(self, prior: float, scores: np.ndarray) -> Calibration:
        """Probabilities whose mean over ``scores`` is ``prior``, averaged over the likely slopes."""
        rows = self._histogram(scores)
        reach = np.abs(rows.centres).max() + 800 / SLOPES
        midpoints = find_root(
            lambda m, a: rows.curves(a, m) @ rows.shares - prior, (-reach, reach), args=(SLOPES,)
        ).x
        weights = softmax(self._log_likelihood(SLOPES, midpoints)[0] + self.slope_belief)
        return Calibration(SLOPES / self.scale, self.centre + self.scale * midpoints, weights)

    def _log_likelihood(
        self, slopes: np.ndarray, midpoints: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each curve, the log-likelihood, and the prior that the curve implies."""
        priors = self.u.curves(slopes, midpoints) @ self.u.shares + 1e-100
        density = (1 - STRAYS) * self.p.curves(slopes, midpoints) / priors[..., None] + STRAYS
        return self.evidence * np.log(density) @ self.p.shares, priors

    def _histogram(self, scores: np.ndarray, bins: int = 100) -> "_Histogram":
        standard = (scores - self.centre) / self.scale
        index = ((standard - standard.min()) / (np.ptp(standard) + 1e-9) * bins).astype(int)
        counts, sums = np.bincount(index), np.bincount(index, standard)
        return _Histogram(sums[counts > 0] / counts[counts > 0], counts[counts > 0] / len(scores))


class _Histogram(NamedTuple):
    """Scores in bins, so that a million cost no more than a hundred."""

    centres: np.ndarray
    shares: np.ndarray

    def curves(self, slopes: np.ndarray, midpoints: np.ndarray) -> np.ndarray:
        return expit(slopes[..., None] * (self.centres - midpoints[..., None]))


def _independent_rows(scores: np.ndarray, groups: np.ndarray) -> float:
    """How many rows these are worth: one for a group whose rows score alike, all if they do not."""
    deviations = pd.Series(scores - scores.mean())
    within, together = (deviations**2).sum(), (deviations.groupby(groups).sum() ** 2).sum()
    return len(scores) * (within / together if together > within else 1)
