"""From out-of-sample scores to the prior and to probabilities.

Suppose that an unlabeled row with standardised score s is positive with probability
η(s) = σ(slope·s + offset). The prior is the mean of η over U, and if the labelled positives are
typical ones, their scores have density η(s)/prior relative to U's. That is a likelihood for the
slope and the prior, which is small enough to evaluate on a grid.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

_PRIORS = expit(np.linspace(-11, 6, 171))
_SLOPES = np.geomspace(0.02, 20, 31)
_STRAYS = 0.005  # the share of labelled positives that may look like any unlabeled row
_MOST_EVIDENCE = 400  # positives; past this, the model's error outweighs the sampling noise


class _Belief(NamedTuple):
    """What curves to expect before seeing P's scores. The numbers were set on benchmark data."""

    slopes: np.ndarray
    separation: float  # how strongly to prefer curves that leave few rows of U in doubt


# The point estimate expects a usual slope or pure noise. The interval allows any slope.
_TAILS = np.select([_SLOPES < 0.1, _SLOPES > 1.55], [0.02, 0.01], 0.001)
_FIRM = _Belief(np.exp(-4 * np.log(_SLOPES / 1.55) ** 2) + _TAILS, 7)
_OPEN = _Belief(np.exp(-2 * np.log(_SLOPES / 2.2) ** 2) + 0.02, 3)


@dataclass(frozen=True)
class PriorEstimate:
    """The share of positives among the unlabeled rows, and a 90% interval for it.

    :func:`estimate_prior` returns one. All three numbers rest on the assumptions given there.

    Attributes
    ----------
    value : float
        The estimate.
    low : float
        The lower end of the interval.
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
    offsets: np.ndarray
    weights: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        curves = zip(self.slopes, self.offsets, self.weights, strict=True)
        total = sum(weight * expit(slope * scores + offset) for slope, offset, weight in curves)
        return np.minimum(total, 1)


class Mixture:
    """The likelihood for the scores of the labelled positives and of the unlabeled rows."""

    def __init__(self, scores: np.ndarray, positive: np.ndarray) -> None:
        self.centre, self.scale = scores[~positive].mean(), max(scores[~positive].std(), 0.1)
        standard = (scores - self.centre) / self.scale
        self.p, self.p_counts = _binned(standard[positive].clip(standard[~positive].min()))
        self.u, self.u_counts = _binned(standard[~positive])
        top = scores >= np.quantile(scores[positive], 0.75)
        self.top_ratio = float(min(top[~positive].mean() / top[positive].mean(), 1))
        reach = np.abs(self.u).max() * _SLOPES + 15
        self.offsets = np.outer(reach, np.linspace(-1, 1, 300))
        shares = self.u_counts / self.u_counts.sum()
        means = [
            expit(a * self.u + b[:, None]) @ shares
            for a, b in zip(_SLOPES, self.offsets, strict=True)
        ]
        self.log_odds = logit(np.clip(means, 1e-12, 1 - 1e-12))

    def prior(self) -> PriorEstimate:
        """A posterior median, and a central 90% interval."""
        fit, offsets = self._log_likelihood(_PRIORS), self._offsets(_PRIORS)
        eta = expit(_SLOPES[:, None, None] * self.u + offsets[:, :, None])
        doubt = np.average(eta * (1 - eta), 2, self.u_counts) / (_PRIORS * (1 - _PRIORS))
        # Two positives that lie together raise each other's score, so evidence is counted twice.
        (value,) = _quantiles(fit / 2, doubt, _FIRM, [0.5])
        # A few atypical positives would drag it to 0, so keep it near the top quarter's ratio.
        value = max(value, 0.6 * self.top_ratio)
        # The likelihood also takes U and the logistic shape as exact. The interval must not.
        n_p, hidden = self.p_counts.sum(), value * self.u_counts.sum()
        discount = 1 + n_p / max(hidden, 20) + n_p / _MOST_EVIDENCE
        low, high = _quantiles(fit / discount, doubt, _OPEN, [0.05, 0.95])
        return PriorEstimate(value, min(low, value), max(high, value))

    def calibration(self, prior: float) -> Calibration:
        """Probabilities whose mean over U is ``prior``, averaged over the likely slopes."""
        priors = np.array([prior])
        fit = self._log_likelihood(priors)[:, 0]
        weights = np.exp(fit - fit.max()) * _OPEN.slopes
        kept = weights > 1e-3 * weights.max()
        slopes = _SLOPES[kept] / self.scale
        offsets = self._offsets(priors)[kept, 0] - slopes * self.centre
        return Calibration(slopes, offsets, weights[kept] / weights[kept].sum())

    def _offsets(self, priors: np.ndarray) -> np.ndarray:
        """For each slope, the offsets that give these priors."""
        curves = zip(self.log_odds, self.offsets, strict=True)
        return np.array([np.interp(logit(priors), odds, offsets) for odds, offsets in curves])

    def _log_likelihood(self, priors: np.ndarray) -> np.ndarray:
        eta = expit(_SLOPES[:, None, None] * self.p + self._offsets(priors)[:, :, None])
        return np.log((1 - _STRAYS) * eta / priors[:, None] + _STRAYS) @ self.p_counts


def _quantiles(
    fit: np.ndarray, doubt: np.ndarray, belief: _Belief, levels: list[float]
) -> list[float]:
    """Of the prior's posterior, starting from a Beta(½, 1½) belief: positives tend to be rare."""
    mass = belief.slopes @ np.exp(fit - fit.max() - belief.separation * doubt)
    mass *= np.sqrt(_PRIORS) * (1 - _PRIORS) ** 1.5  # the grid is even in log-odds
    return np.interp(levels, (mass.cumsum() - mass / 2) / mass.sum(), _PRIORS).tolist()


def _binned(scores: np.ndarray, bins: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the count of each occupied bin."""
    index = ((scores - scores.min()) / (np.ptp(scores) + 1e-9) * bins).astype(int)
    counts, sums = np.bincount(index), np.bincount(index, scores)
    return sums[counts > 0] / counts[counts > 0], counts[counts > 0]
